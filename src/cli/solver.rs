//! Who answers: this process, or a server. Both get the same requests.

use std::vec;

use anyhow::{Context, Result, anyhow};
use clap::Args;
use futures_util::{StreamExt, stream};
use prost::Message;
use tokio::{runtime::Runtime, sync::mpsc::Receiver};
use tonic::{Response, Status, Streaming, transport::Channel};

use super::{connection::Connection, names::printable};
use crate::{
    api::{self, Limits, Method, Session},
    meter::Unmetered,
    v1::{
        BatchAnalyzeRequest, BatchAnalyzeResponse, EvaluateRequest, EvaluateResponse, OpenRequest,
        OpenResponse, RespondRequest, RespondResponse, ReviewRequest, ReviewResponse,
        tree_game_service_client::TreeGameServiceClient,
    },
};

type Client = TreeGameServiceClient<Channel>;

#[derive(Args, Clone, Copy)]
pub(super) struct WorkLimit {
    /// Most steps of search for one answer with three players or more. A server has its own limit
    #[arg(long, env = "TREEGAME_MAX_WORK", value_name = "STEPS", default_value_t = Limits::DEFAULT_MAX_WORK)]
    max_work: u64,
}

impl Default for WorkLimit {
    fn default() -> Self {
        Self { max_work: Limits::DEFAULT_MAX_WORK }
    }
}

pub(super) enum Solver {
    InProcess(Limits),
    Server(Runtime, Box<Client>),
}

/// The answers of a batch, in order.
pub(super) enum Answers {
    InProcess {
        chunks: Receiver<Vec<BatchAnalyzeRequest>>,
        chunk: vec::IntoIter<BatchAnalyzeRequest>,
        session: Box<Session>,
        bytes: Vec<u8>,
        limits: Limits,
    },
    Server(Runtime, Box<Streaming<BatchAnalyzeResponse>>),
}

impl Solver {
    pub(super) fn new(connection: &Connection, WorkLimit { max_work }: WorkLimit) -> Result<Self> {
        let Some(url) = &connection.server else {
            return Ok(Self::InProcess(Limits { max_work, ..Limits::NONE }));
        };
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let client = Client::new(runtime.block_on(connection.open(url))?);
        // The server has its own limit on the size of an answer.
        Ok(Self::Server(runtime, Box::new(client.max_decoding_message_size(usize::MAX))))
    }

    pub(super) fn respond(&mut self, request: RespondRequest) -> Result<RespondResponse> {
        self.call(Method::Respond, request, async |client, request| client.respond(request).await)
    }

    pub(super) fn open(&mut self, request: OpenRequest) -> Result<OpenResponse> {
        self.call(Method::Open, request, async |client, request| client.open(request).await)
    }

    pub(super) fn evaluate(&mut self, request: EvaluateRequest) -> Result<EvaluateResponse> {
        self.call(Method::Evaluate, request, async |client, request| client.evaluate(request).await)
    }

    pub(super) fn review(&mut self, request: ReviewRequest) -> Result<ReviewResponse> {
        self.call(Method::Review, request, async |client, request| client.review(request).await)
    }

    fn call<Question: Message, Answer: Message + Default>(
        &mut self,
        method: Method,
        request: Question,
        rpc: impl AsyncFnOnce(&mut Client, Question) -> Result<Response<Answer>, Status>,
    ) -> Result<Answer> {
        match self {
            Self::InProcess(limits) => {
                let bytes = request.encode_to_vec();
                drop(request);
                let answer = api::answer(method, &bytes, limits, &Unmetered)?;
                Ok(Answer::decode(&*answer).expect("prost reads what it wrote"))
            }
            Self::Server(runtime, client) => {
                runtime.block_on(rpc(client, request)).map(Response::into_inner).map_err(describe)
            }
        }
    }

    pub(super) fn batch(self, mut chunks: Receiver<Vec<BatchAnalyzeRequest>>) -> Result<Answers> {
        match self {
            Self::InProcess(limits) => Ok(Answers::InProcess {
                chunks,
                chunk: Vec::new().into_iter(),
                session: Box::default(),
                bytes: Vec::new(),
                limits,
            }),
            Self::Server(runtime, mut client) => {
                let requests = stream::poll_fn(move |context| chunks.poll_recv(context))
                    .flat_map(stream::iter);
                let answers = runtime.block_on(client.batch_analyze(requests)).map_err(describe)?;
                Ok(Answers::Server(runtime, Box::new(answers.into_inner())))
            }
        }
    }
}

impl Answers {
    /// The answer to the next request, which has been sent or is about to be.
    pub(super) fn next(&mut self, index: u64) -> Result<BatchAnalyzeResponse> {
        let answer = match self {
            Self::InProcess { chunks, chunk, session, bytes, limits } => {
                if chunk.len() == 0 {
                    *chunk = chunks.blocking_recv().unwrap_or_default().into_iter();
                }
                chunk.next().map(|request| {
                    bytes.clear();
                    request.encode(bytes).expect("a Vec grows");
                    session.answer(bytes, index, limits, &Unmetered)
                })
            }
            Self::Server(runtime, answers) => {
                runtime.block_on(answers.message()).map_err(describe)?
            }
        };
        answer.filter(|answer| answer.index == Some(index)).context("the server gave no answer")
    }
}

/// A refusal speaks for itself. A failure of the transport hides its cause at the end of a chain.
fn describe(status: Status) -> anyhow::Error {
    if let Some(faulty_move) = crate::Error::from_status(&status) {
        return faulty_move.into();
    }
    let causes = std::iter::successors(std::error::Error::source(&status), |cause| cause.source());
    match causes.last() {
        Some(cause) => anyhow!("the connection to the server failed: {cause}"),
        None if status.message().is_empty() => anyhow!("the server failed: {}", status.code()),
        None => anyhow!("{}", printable(status.message())),
    }
}
