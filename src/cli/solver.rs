//! Who answers: this process, or a server. Either holds one tree, which the requests leave out.

use anyhow::Result;
use bytes::Bytes;
use clap::Args;
use http::uri::PathAndQuery;
use prost::Message;
use tonic::Request;

use super::connection::{self, Connection, EncodedRequests, Server, Setback, all_of};
use crate::{
    api::{self, Kind, Limits},
    formats::Parsed,
    game::Analyzer,
    v1::{
        Edges, EvaluateRequest, EvaluateResponse, OpenRequest, OpenResponse, RespondRequest,
        RespondResponse, ReviewRequest, ReviewResponse, batch_analyze_response::Answer,
    },
};

#[derive(Args, Clone, Copy)]
pub(super) struct WorkLimit {
    /// Most steps of search for one answer with three players or more. A server has its own limit
    #[arg(long, env = "TREEGAME_MAX_WORK", value_name = "STEPS", default_value_t = Limits::DEFAULT_MAX_WORK)]
    max_work: u64,
}

impl WorkLimit {
    pub(super) fn limits(self) -> Limits {
        Limits { max_work: self.max_work, ..Limits::NONE }
    }
}

impl Default for WorkLimit {
    fn default() -> Self {
        Self { max_work: Limits::DEFAULT_MAX_WORK }
    }
}

pub(super) enum Solver {
    Local(Analyzer, Limits),
    /// With the tree, encoded as the field that it is in every request.
    Remote(Vec<Server>, Vec<u8>),
}

impl Solver {
    pub(super) fn new(parsed: &Parsed, connection: &Connection, work: WorkLimit) -> Result<Self> {
        let servers = connection.servers()?;
        if servers.is_empty() {
            return Ok(Self::Local(Analyzer::unprepared(parsed.tree()?), work.limits()));
        }
        let mut tree = parsed.message();
        if parsed.is_undirected() {
            let links = tree.nodes.drain(..).filter_map(|node| node.parent.zip(node.id));
            let (sources, targets) = links.unzip();
            tree.edges = Some(Edges { sources, targets });
        }
        let request = OpenRequest { tree: Some(tree), ..OpenRequest::default() };
        Ok(Self::Remote(servers, request.encode_to_vec()))
    }

    pub(super) fn respond(&mut self, request: RespondRequest) -> Result<RespondResponse> {
        self.call(Kind::Respond, request, |answer| match answer {
            Answer::Respond(answer) => Some(answer),
            _ => None,
        })
    }

    pub(super) fn open(&mut self, request: OpenRequest) -> Result<OpenResponse> {
        self.call(Kind::Open, request, |answer| match answer {
            Answer::Open(answer) => Some(answer),
            _ => None,
        })
    }

    pub(super) fn evaluate(&mut self, request: EvaluateRequest) -> Result<EvaluateResponse> {
        self.call(Kind::Evaluate, request, |answer| match answer {
            Answer::Evaluate(answer) => Some(answer),
            _ => None,
        })
    }

    pub(super) fn review(&mut self, request: ReviewRequest) -> Result<ReviewResponse> {
        self.call(Kind::Review, request, |answer| match answer {
            Answer::Review(answer) => Some(answer),
            _ => None,
        })
    }

    fn call<Response: Message + Default + 'static>(
        &mut self,
        kind: Kind,
        request: impl Message,
        unwrap: fn(Answer) -> Option<Response>,
    ) -> Result<Response> {
        let request = request.encode_to_vec();
        let (servers, tree) = match self {
            Self::Local(analyzer, limits) => {
                let answer = api::answer_about(analyzer, kind, &request, limits)?;
                return Ok(unwrap(answer).expect("an answer is of its question's kind"));
            }
            Self::Remote(servers, tree) => (servers, tree),
        };
        // Protobuf reads two messages in a row as one.
        let request = Bytes::from([&tree[..], &request].concat());
        let (runtime, mut errors) = (connection::runtime()?, Vec::new());
        while errors.len() < servers.len() {
            match runtime.block_on(ask(&servers[0], kind, request.clone())) {
                Ok(answer) => return Ok(answer),
                Err(Setback::Final(error)) => return Err(error),
                Err(setback) => errors.push(setback.into_error()),
            }
            servers.rotate_left(1);
        }
        Err(all_of(&errors))
    }
}

async fn ask<Response: Message + Default + 'static>(
    server: &Server,
    kind: Kind,
    request: Bytes,
) -> Result<Response, Setback> {
    let path = PathAndQuery::try_from(format!("/treegame.v1.TreeGameService/{kind:?}"));
    let path = path.expect("a kind is named as its RPC");
    let mut client = server.client().await?;
    Ok(client.unary(Request::new(request), path, EncodedRequests::default()).await?.into_inner())
}
