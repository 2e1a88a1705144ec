//! A batch that a server answers, over as many streams as it takes.
//!
//! Requests stay in a backlog until they are answered. When a stream ends early, or a request is
//! refused only for now, the next stream starts from the backlog's front. If that request reuses a
//! tree, the one that brought the tree goes first, and its second answer is dropped.

use std::{
    collections::VecDeque,
    error::Error,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use prost::Message;
use tokio::{runtime::Runtime, sync::watch};
use tonic::{Code, Request, Status, Streaming, client::Grpc};
use tonic_types::StatusExt;

use super::codec::EncodedRequests;
use crate::{
    cli::{
        connection::{self, Connection},
        names::printable,
        solver::describe,
    },
    error::Reason,
    v1::{
        BatchAnalyzeRequest, BatchAnalyzeResponse, Edges, Tree, batch_analyze_request::Question,
        batch_analyze_response::Answer,
    },
};

const PATH: &str = "/treegame.v1.TreeGameService/BatchAnalyze";
const FIRST_PAUSE: Duration = Duration::from_millis(50);
/// Also what an overloaded server asks for.
const MAX_PAUSE: Duration = Duration::from_secs(1);

/// The requests without an answer. The queue of lines that wait to be printed bounds them.
#[derive(Clone, Default)]
pub(super) struct Backlog(watch::Sender<Unanswered>);

#[derive(Default)]
struct Unanswered {
    answered: u64,
    requests: VecDeque<Bytes>,
    is_complete: bool,
}

impl Backlog {
    pub(super) fn extend(&self, requests: impl Iterator<Item = Bytes>) {
        self.0.send_modify(|backlog| backlog.requests.extend(requests));
    }

    /// No more will come.
    pub(super) fn complete(&self) {
        self.0.send_modify(|backlog| backlog.is_complete = true);
    }

    fn pop(&self) {
        // The sender waits for more requests, so this need not wake it.
        self.0.send_if_modified(|backlog| {
            backlog.requests.pop_front();
            backlog.answered += 1;
            false
        });
    }

    /// All that it has now, and all that it gets.
    fn follow(&self) -> impl Stream<Item = Bytes> + use<> {
        let start = (self.0.subscribe(), self.0.borrow().answered);
        let chunks = stream::unfold(start, async |(mut watcher, sent)| {
            let end = |it: &Unanswered| it.answered + it.requests.len() as u64;
            let backlog = watcher.wait_for(|it| end(it) > sent || it.is_complete).await.ok()?;
            let unsent = backlog.requests.iter().skip(sent.checked_sub(backlog.answered)? as usize);
            let (unsent, sent) = (Vec::from_iter(unsent.cloned()), end(&backlog));
            drop(backlog);
            (!unsent.is_empty()).then_some((unsent, (watcher, sent)))
        });
        chunks.flat_map(stream::iter)
    }
}

pub(super) struct Remote {
    connection: Connection,
    url: String,
    retry_for: Duration,
    backlog: Backlog,
    /// The last request that set or cleared the stream's tree.
    tree_request: Option<Bytes>,
    call: Option<Call>,
    /// Until then, a failure to connect is more likely a wrong address than an outage.
    has_reached_server: bool,
}

/// One stream on a connection of its own. Dropping the runtime closes both.
struct Call {
    answers: Streaming<BatchAnalyzeResponse>,
    /// How many answers have come.
    count: u64,
    runtime: Runtime,
}

/// Why an answer did not come.
enum Setback {
    /// The connection could not be made, or broke.
    Broken(anyhow::Error),
    /// The server has ended a stream on which nothing moved.
    Idle(anyhow::Error),
    /// The server has ended the stream, or takes no more for now.
    Postponed(anyhow::Error),
    Overloaded(anyhow::Error),
    Final(anyhow::Error),
}

impl Remote {
    /// None without a `--server`. It connects once there is a question.
    pub(super) fn new(connection: &Connection, retry_for: Duration) -> Option<Self> {
        Some(Self {
            url: connection.server.clone()?,
            connection: connection.clone(),
            retry_for,
            backlog: Backlog::default(),
            tree_request: None,
            call: None,
            has_reached_server: false,
        })
    }

    pub(super) fn backlog(&self) -> Backlog {
        self.backlog.clone()
    }

    /// The answer to `request`, which is at the backlog's front.
    pub(super) fn answer(&mut self, request: &Bytes, index: u64) -> Result<BatchAnalyzeResponse> {
        let (mut first_failure, mut pause) = (None, Duration::ZERO);
        let answer = loop {
            let was_open = self.call.is_some();
            let error = match self.attempt(request) {
                Ok(answer) => break answer,
                // Nothing has failed yet, so the time for retries does not start.
                Err(Setback::Idle(_)) if was_open => {
                    self.call = None;
                    continue;
                }
                Err(Setback::Final(error)) => return Err(error),
                Err(Setback::Broken(error)) if !self.has_reached_server => return Err(error),
                Err(Setback::Broken(error) | Setback::Idle(error) | Setback::Postponed(error)) => {
                    error
                }
                Err(Setback::Overloaded(error)) => {
                    pause = MAX_PAUSE;
                    error
                }
            };
            self.call = None;
            self.has_reached_server = true;
            if first_failure.get_or_insert_with(Instant::now).elapsed() >= self.retry_for {
                return Err(error);
            }
            thread::sleep(pause);
            pause = (2 * pause).clamp(FIRST_PAUSE, MAX_PAUSE);
        };
        self.backlog.pop();
        // Only a refused request can both reuse a tree and bring one.
        let is_refused = matches!(answer.answer, Some(Answer::Error(_)));
        if !reuses_tree(request) || (is_refused && brings_tree(request)) {
            self.tree_request = Some(request.clone());
        }
        Ok(BatchAnalyzeResponse { index: Some(index), ..answer })
    }

    fn attempt(&mut self, request: &[u8]) -> Result<BatchAnalyzeResponse, Setback> {
        if let Some(call) = &mut self.call {
            return call.next();
        }
        let again = self.tree_request.clone().filter(|_| reuses_tree(request));
        let call = self.open(stream::iter(again.clone()).chain(self.backlog.follow()))?;
        self.has_reached_server = true;
        let call = self.call.insert(call);
        if again.is_some() {
            call.next()?;
        }
        call.next()
    }

    fn open(&self, requests: impl Stream<Item = Bytes> + Send + 'static) -> Result<Call, Setback> {
        let runtime = connection::runtime().map_err(Setback::Final)?;
        let answers = runtime.block_on(async {
            let channel = self.connection.open(&self.url).await.map_err(Setback::Broken)?;
            // The server has its own limit on the size of an answer.
            let mut client = Grpc::new(channel).max_decoding_message_size(usize::MAX);
            client.ready().await.map_err(|error| Setback::Broken(error.into()))?;
            let path = http::uri::PathAndQuery::from_static(PATH);
            let response = client.streaming(Request::new(requests), path, EncodedRequests).await?;
            Ok::<_, Setback>(response.into_inner())
        })?;
        Ok(Call { answers, count: 0, runtime })
    }
}

impl Call {
    fn next(&mut self) -> Result<BatchAnalyzeResponse, Setback> {
        let answer = self.runtime.block_on(self.answers.message())?;
        let Some(answer) = answer.filter(|answer| answer.index == Some(self.count)) else {
            return Err(Setback::Broken(anyhow!("the server gave no answer")));
        };
        self.count += 1;
        if let Some(Answer::Error(error)) = &answer.answer
            && let Some(setback) = passing(error.code.into(), &error.reason)
        {
            return Err(setback(anyhow!("{}", printable(&error.message))));
        }
        Ok(answer)
    }
}

impl From<Status> for Setback {
    fn from(status: Status) -> Self {
        let setback = match (status.get_details_error_info(), status.code()) {
            (Some(info), code) => passing(code, &info.reason).unwrap_or(Self::Final),
            // What tonic makes of a connection that breaks depends on where it does.
            (None, Code::Unavailable | Code::Cancelled | Code::Unknown | Code::Internal) => {
                Self::Broken
            }
            (None, _) if status.source().is_some() => Self::Broken,
            (None, _) => Self::Final,
        };
        setback(describe(status))
    }
}

/// The kind of setback that a server's refusal is, if asking again may get past it.
fn passing(code: Code, reason: &str) -> Option<fn(anyhow::Error) -> Setback> {
    if reason == Reason::Overloaded.name() {
        Some(Setback::Overloaded)
    } else if reason == Reason::Idle.name() {
        Some(Setback::Idle)
    } else if code == Code::Unavailable || reason == Reason::SlowSender.name() {
        Some(Setback::Postponed)
    } else {
        None
    }
}

fn reuses_tree(request: &[u8]) -> bool {
    /// The one field of a `BatchAnalyzeRequest`, which is read without reading its tree.
    #[derive(Message)]
    struct Envelope {
        #[prost(bool, tag = "5")]
        reuse_tree: bool,
    }
    Envelope::decode(request).is_ok_and(|it| it.reuse_tree)
}

fn brings_tree(request: &[u8]) -> bool {
    let tree = match BatchAnalyzeRequest::decode(request).unwrap_or_default().question {
        Some(Question::Respond(question)) => question.tree,
        Some(Question::Open(question)) => question.tree,
        Some(Question::Evaluate(question)) => question.tree,
        Some(Question::Review(question)) => question.tree,
        None => None,
    };
    let mut tree = tree.unwrap_or_default();
    tree.edges.take_if(|edges| *edges == Edges::default());
    tree != Tree::default()
}
