//! Who answers: this process, or a server. Both get the same requests.

use anyhow::Result;
use bytes::Bytes;
use clap::Args;
use http::uri::PathAndQuery;
use prost::Message;
use tonic::Request;

use super::connection::{self, Connection, EncodedRequests, Server, Setback, all_of};
use crate::{
    api::{self, Limits, Method},
    meter::Unmetered,
    v1::{
        EvaluateRequest, EvaluateResponse, OpenRequest, OpenResponse, RespondRequest,
        RespondResponse, ReviewRequest, ReviewResponse,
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

pub(super) struct Solver {
    /// With none, this process answers.
    servers: Vec<Server>,
    limits: Limits,
}

impl Solver {
    pub(super) fn new(connection: &Connection, work: WorkLimit) -> Result<Self> {
        Ok(Self { servers: connection.servers()?, limits: work.limits() })
    }

    pub(super) fn respond(&mut self, request: RespondRequest) -> Result<RespondResponse> {
        self.call(Method::Respond, request)
    }

    pub(super) fn open(&mut self, request: OpenRequest) -> Result<OpenResponse> {
        self.call(Method::Open, request)
    }

    pub(super) fn evaluate(&mut self, request: EvaluateRequest) -> Result<EvaluateResponse> {
        self.call(Method::Evaluate, request)
    }

    pub(super) fn review(&mut self, request: ReviewRequest) -> Result<ReviewResponse> {
        self.call(Method::Review, request)
    }

    fn call<Answer: Message + Default + 'static>(
        &mut self,
        method: Method,
        request: impl Message,
    ) -> Result<Answer> {
        let bytes = Bytes::from(request.encode_to_vec());
        drop(request);
        if self.servers.is_empty() {
            let answer = api::answer(method, &bytes, &self.limits, &Unmetered)?;
            return Ok(Answer::decode(&*answer).expect("prost reads what it wrote"));
        }
        let (runtime, mut errors) = (connection::runtime()?, Vec::new());
        while errors.len() < self.servers.len() {
            match runtime.block_on(ask(&self.servers[0], method, bytes.clone())) {
                Ok(answer) => return Ok(answer),
                Err(Setback::Final(error)) => return Err(error),
                Err(setback) => errors.push(setback.into_error()),
            }
            self.servers.rotate_left(1);
        }
        Err(all_of(&errors))
    }
}

async fn ask<Answer: Message + Default + 'static>(
    server: &Server,
    method: Method,
    request: Bytes,
) -> Result<Answer, Setback> {
    let path = PathAndQuery::try_from(format!("/treegame.v1.TreeGameService/{method:?}"));
    let path = path.expect("a method is named as its RPC");
    let mut client = server.client().await?;
    Ok(client.unary(Request::new(request), path, EncodedRequests::default()).await?.into_inner())
}
