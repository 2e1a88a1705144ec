//! Who answers: this process, or a server. Both get the same requests.

use anyhow::{Result, anyhow};
use clap::Args;
use prost::Message;
use tokio::runtime::Runtime;
use tonic::{Response, Status, transport::Channel};

use super::{
    connection::{self, Connection},
    names::printable,
};
use crate::{
    api::{self, Limits, Method},
    meter::Unmetered,
    v1::{
        EvaluateRequest, EvaluateResponse, OpenRequest, OpenResponse, RespondRequest,
        RespondResponse, ReviewRequest, ReviewResponse,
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
    InProcess(Limits),
    Server(Runtime, Box<Client>),
}

impl Solver {
    pub(super) fn new(connection: &Connection, work: WorkLimit) -> Result<Self> {
        let Some(url) = &connection.server else {
            return Ok(Self::InProcess(work.limits()));
        };
        let runtime = connection::runtime()?;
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
}

/// A refusal speaks for itself. A failure of the transport hides its cause at the end of a chain.
pub(super) fn describe(status: Status) -> anyhow::Error {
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
