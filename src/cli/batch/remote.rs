//! A batch that servers answer, over as many streams as it takes.
//!
//! Requests stay in a backlog until they are answered. When a stream ends early, or a request is
//! refused only for now, a stream to the next server starts from the backlog's front. If that request
//! reuses a tree, the one that brought the tree goes first, and its second answer is dropped.

use std::{
    sync::{
        Arc,
        mpsc::{self, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use http::uri::PathAndQuery;
use tokio::runtime::Runtime;
use tonic::{Request, Streaming};

use super::{
    backlog::Backlog,
    chunk::{Chunk, Origin},
    layout::Layout,
    output::Output,
    rows::RowWriter,
};
use crate::{
    api::Session,
    cli::{
        connection::{self, EncodedRequests, Server, Setback, all_of},
        questions::Ticket,
    },
    printable::printable,
    v1::{BatchAnalyzeResponse, batch_analyze_response::Answer},
};

const PATH: &str = "/treegame.v1.TreeGameService/BatchAnalyze";
/// How many chunks may await their answers: enough to fill a network, and a bound on memory.
const CHUNKS_IN_FLIGHT: usize = 32;
const FIRST_PAUSE: Duration = Duration::from_millis(50);
/// Also what an overloaded server asks for.
const MAX_PAUSE: Duration = Duration::from_secs(1);

/// One thread reads questions while this one writes their answers, a few chunks behind.
pub(super) fn run(
    chunks: impl Iterator<Item = Result<Chunk>> + Send + 'static,
    layout: &Arc<Layout>,
    mut remote: Remote,
    output: &mut Output,
) -> Result<()> {
    let (sender, sent) = mpsc::sync_channel(CHUNKS_IN_FLIGHT);
    let (backlog, reader_layout) = (remote.backlog.clone(), layout.clone());
    // A failure below does not wait for this thread, which may be waiting for input.
    let reader = thread::spawn(move || {
        let read = read(chunks, &reader_layout, &backlog, sender);
        backlog.complete();
        read
    });
    for (origin, tickets) in sent {
        // A run that resumes may start with a tree that it never sent.
        if remote.tree_request.is_none() {
            remote.tree_request = origin.request(layout).map(Bytes::from);
        }
        let mut rows = RowWriter::new(layout);
        let answered = tickets.into_iter().try_for_each(|(ticket, request)| {
            let unanswered = || format!("line {} and those after it are unanswered", ticket.line);
            let answer = remote.answer(request).with_context(unanswered)?;
            rows.add(ticket, answer);
            anyhow::Ok(())
        });
        // Even after a failure: every line before the one that it names has its answer.
        output.write(rows.finish())?;
        answered?;
    }
    reader.join().expect("reading does not panic")
}

/// A chunk whose requests have joined the backlog.
type Sent = (Arc<Origin>, Vec<(Ticket, Bytes)>);

fn read(
    chunks: impl Iterator<Item = Result<Chunk>>,
    layout: &Layout,
    backlog: &Backlog,
    sender: SyncSender<Sent>,
) -> Result<()> {
    for chunk in chunks {
        let Chunk { entries, origin } = chunk?;
        let tickets = Vec::from_iter(entries.iter().map(|entry| {
            let mut ticket = layout.ticket(entry);
            let request = Bytes::from(std::mem::take(&mut ticket.request));
            (ticket, request)
        }));
        backlog.extend(tickets.iter().map(|(_, request)| request.clone()));
        if sender.send((origin, tickets)).is_err() {
            break;
        }
    }
    Ok(())
}

pub(super) struct Remote {
    /// The first is the one in use.
    servers: Vec<Server>,
    retry_for: Duration,
    backlog: Backlog,
    /// The last request that set or cleared the stream's tree.
    tree_request: Option<Bytes>,
    call: Option<Call>,
    /// Until then, a failure to connect is more likely a wrong address than an outage.
    has_reached_server: bool,
}

impl Remote {
    /// It connects once there is a question.
    pub(super) fn new(servers: Vec<Server>, retry_for: Duration) -> Self {
        let backlog = Backlog::default();
        Self {
            servers,
            retry_for,
            backlog,
            tree_request: None,
            call: None,
            has_reached_server: false,
        }
    }

    /// The answer to `request`, which is at the backlog's front.
    fn answer(&mut self, request: Bytes) -> Result<Option<Answer>> {
        let (mut first_failure, mut pause, mut errors) = (None, Duration::ZERO, Vec::new());
        let response = loop {
            let was_open = self.call.is_some();
            let setback = match self.attempt(&request) {
                Ok(response) => break response,
                Err(setback) => setback,
            };
            self.call = None;
            self.has_reached_server |= !matches!(setback, Setback::Broken(_));
            match setback {
                Setback::Final(error) => return Err(error),
                // Nothing has failed yet, so the time for retries does not start.
                Setback::Idle(_) if was_open => continue,
                Setback::Overloaded(_) => pause = MAX_PAUSE,
                _ => {}
            }
            let failing_since = *first_failure.get_or_insert_with(Instant::now);
            errors.push(setback.into_error());
            self.servers.rotate_left(1);
            if errors.len() < self.servers.len() {
                continue;
            }
            if !self.has_reached_server || failing_since.elapsed() >= self.retry_for {
                return Err(all_of(&errors));
            }
            errors.clear();
            thread::sleep(pause);
            pause = (2 * pause).clamp(FIRST_PAUSE, MAX_PAUSE);
        };
        self.backlog.pop();
        if !Session::keeps_tree(&request) {
            self.tree_request = Some(request);
        }
        Ok(response.answer)
    }

    fn attempt(&mut self, request: &[u8]) -> Result<BatchAnalyzeResponse, Setback> {
        if let Some(call) = &mut self.call {
            return call.next();
        }
        let again = if Session::keeps_tree(request) { self.tree_request.clone() } else { None };
        let requests = stream::iter(again.clone()).chain(self.backlog.follow());
        let call = self.call.insert(Call::open(&self.servers[0], requests)?);
        self.has_reached_server = true;
        if again.is_some() {
            call.next()?;
        }
        call.next()
    }
}

/// One stream on a connection of its own. Dropping the runtime closes both.
struct Call {
    answers: Streaming<BatchAnalyzeResponse>,
    /// How many answers have come.
    count: u64,
    runtime: Runtime,
}

impl Call {
    fn open(
        server: &Server,
        requests: impl Stream<Item = Bytes> + Send + 'static,
    ) -> Result<Self, Setback> {
        let runtime = connection::runtime().map_err(Setback::Final)?;
        let answers = runtime.block_on(async {
            let (path, codec) = (PathAndQuery::from_static(PATH), EncodedRequests::default());
            let response =
                server.client().await?.streaming(Request::new(requests), path, codec).await?;
            Ok::<_, Setback>(response.into_inner())
        })?;
        Ok(Self { answers, count: 0, runtime })
    }

    fn next(&mut self) -> Result<BatchAnalyzeResponse, Setback> {
        let answer = self.runtime.block_on(self.answers.message())?;
        let Some(answer) = answer.filter(|answer| answer.index == Some(self.count)) else {
            return Err(Setback::Broken(anyhow!("the server gave no answer")));
        };
        self.count += 1;
        if let Some(Answer::Error(error)) = &answer.answer
            && let Some(setback) = Setback::passing(error.code.into(), &error.reason)
        {
            return Err(setback(anyhow!("{}", printable(&error.message))));
        }
        Ok(answer)
    }
}
