//! The `BatchAnalyze` pipeline: parcels of items run side by side, and their answers leave in order.
//!
//! A parcel starts at once, on the guess that it does not begin by reusing a tree. It stops early if
//! it does, if it lacks memory, if it takes long or if its answers pile up, and goes on when its turn comes. Every
//! queue is short, so a caller who does not read is soon not read from either.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use prost::Message;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;

use super::{
    budget::ReadAhead,
    call::{Call, shutting_down},
    connection::STREAM_WINDOW,
    frames,
    inbox::{Inbox, idle_for},
    work::{Allowance, Task},
};
use crate::{
    api::Session,
    error::{Error, Reason},
    v1::{BatchAnalyzeResponse, batch_analyze_response::Answer},
};

/// The bytes of small items that share one trip to a worker, and of answers that leave together.
const PARCEL: usize = 128 << 10;
/// How many places answers can wait in: the channel, the stream, tonic's two buffers, hyper and h2.
const ANSWER_COPIES: usize = 6;

/// The stream ends OK only if the pipeline does, after the last answer.
pub(super) fn analyze(inbox: Inbox) -> impl Stream<Item = Result<Bytes, Status>> {
    let call = inbox.call.clone();
    let (outbox, mut answers) = mpsc::channel(1);
    let pipeline = AbortOnDropHandle::new(tokio::spawn(async move {
        let call = inbox.call.clone();
        call.in_time(pipeline(inbox, outbox)).await
    }));
    let end = stream::once(pipeline).filter_map(move |result| {
        let failed = |_| Err(Error::new(Reason::Internal, "", "the stream failed in the server"));
        std::future::ready(result.unwrap_or_else(failed).err().map(|error| Err(call.refuse(error))))
    });
    stream::poll_fn(move |context| answers.poll_recv(context))
        .flat_map(stream::iter)
        .map(Ok)
        .chain(end)
}

async fn pipeline(mut inbox: Inbox, outbox: mpsc::Sender<Answers>) -> Result<(), Error> {
    let call = inbox.call.clone();
    let server = &call.server;
    // What HTTP/2 may buffer while the pipeline is full, the inbox, and ordinary answers.
    let mut buffers = server.budget.empty_lease();
    buffers.grow(STREAM_WINDOW + (2 + ANSWER_COPIES) * PARCEL).await?;

    let ahead = inbox.read_ahead.insert(ReadAhead::new(&server.budget).into()).clone();
    let (queue, mut started) = mpsc::channel(server.workers.current_num_threads() + 1);
    let read = async {
        let (queue, mut index) = (queue, 0);
        while let Ok(place) = queue.reserve().await {
            let parcel = tokio::select! {
                biased;
                () = server.stopping.cancelled() => return Err(shutting_down()),
                parcel = inbox.frames(PARCEL, None) => parcel?,
            };
            let mut run = Run { index, gzip: inbox.gzip, ..Run::default() };
            let (lease, share) = match parcel {
                Some(Ok(parcel)) => {
                    index += frames::split(&parcel.bytes).count() as u64;
                    run.items = parcel.bytes;
                    (parcel.lease, parcel.place)
                }
                Some(Err(refusal)) => {
                    index += 1;
                    run.refuse(refusal, &call);
                    (server.budget.empty_lease(), None)
                }
                None => break,
            };
            place.send((Allowance::new(call.clone(), lease).launch(run).await, share));
        }
        Ok(())
    };
    let write = async {
        let (mut session, mut remembered) = (Session::default(), server.budget.empty_lease());
        while let Some((run, _share)) = started.recv().await {
            let (mut run, mut allowance) = run.await;
            if run.has_begun {
                drop(session);
            } else {
                (run.session, run.has_begun) = (session, true);
                allowance.keep(run.held());
            }
            remembered.set(0);
            session = finish(run, allowance, &outbox).await?;
            remembered.set(session.footprint());
            ahead.remember(session.footprint());
        }
        Ok(())
    };
    // When reading fails, what was read is still answered. When writing fails, nothing can be.
    tokio::try_join!(async { Ok(read.await) }, write)?.0
}

/// Sends all of a run's answers, now that it is first in line.
async fn finish(
    mut run: Run,
    mut allowance: Allowance,
    outbox: &mpsc::Sender<Answers>,
) -> Result<Session, Error> {
    let call = allowance.call.clone();
    loop {
        if !run.answers.ends.is_empty() {
            let answers = run.take_answers();
            call.hold(ANSWER_COPIES * answers.bytes.len().saturating_sub(PARCEL));
            allowance.keep(run.held());
            let patience = call.server.config.idle_timeout;
            outbox.send_timeout(answers, patience).await.map_err(|_| idle_for(patience))?;
        }
        if run.unread() == 0 {
            return Ok(run.session);
        }
        match allowance.wait_for_memory(run.held()).await {
            Ok(()) => (run, allowance) = allowance.launch(run).await.await,
            Err(refusal) => run.refuse(refusal, &call),
        }
    }
}

/// A parcel of items on its way through.
#[derive(Default)]
struct Run {
    items: Bytes,
    at: usize,
    /// The next item's place in the stream.
    index: u64,
    gzip: bool,
    /// Until then, `session` is a guess.
    has_begun: bool,
    session: Session,
    answers: Encoded,
}

#[derive(Default)]
struct Encoded {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Run {
    fn held(&self) -> usize {
        let answers = self.answers.bytes.capacity() + size_of_val(&*self.answers.ends);
        self.items.len() + self.session.footprint() + answers
    }

    /// Fails the next item.
    fn refuse(&mut self, refusal: Error, call: &Call) {
        let response = self.session.refuse(refusal, self.index);
        self.push(&response, call);
        call.server.metrics.batch_items(1);
    }

    fn push(&mut self, response: &BatchAnalyzeResponse, call: &Call) {
        if let Some(Answer::Error(error)) = &response.answer {
            call.server.metrics.refusal(&error.reason);
        }
        response.encode_raw(&mut self.answers.bytes);
        self.answers.ends.push(self.answers.bytes.len());
        self.at += frames::declared_len(&self.items[self.at..]).unwrap_or(0);
        (self.index, self.has_begun) = (self.index + 1, true);
        if self.unread() == 0 {
            (self.items, self.at) = (Bytes::new(), 0);
        }
    }

    fn take_answers(&mut self) -> Answers {
        let Encoded { bytes, ends } = std::mem::take(&mut self.answers);
        Answers { bytes: bytes.into(), start: 0, ends: ends.into_iter() }
    }
}

impl Task for Run {
    fn unread(&self) -> usize {
        self.items.len() - self.at
    }

    fn advance(&mut self, allowance: &mut Allowance) {
        let (call, first): (Arc<Call>, _) = (allowance.call.clone(), self.index);
        let (limits, max_size) = (call.server.config.limits(), call.server.config.max_message_size);
        while self.answers.bytes.len() < PARCEL
            && !allowance.has_had_its_turn()
            && let Some(len) = frames::declared_len(&self.items[self.at..])
        {
            let attempt = allowance.attempt(len, self.held(), |meter| {
                let item = frames::open(&self.items[self.at..][..len], self.gzip, max_size, meter)?;
                Ok(self.session.answer(&item, self.index, &limits, meter))
            });
            let Some(result) = attempt else { break };
            let response = result.unwrap_or_else(|error| self.session.refuse(error, self.index));
            if !self.has_begun
                && let Some(Answer::Error(error)) = &response.answer
                && error.reason == Reason::NoTreeToReuse.name()
            {
                break;
            }
            self.push(&response, &call);
        }
        call.server.metrics.batch_items(self.index - first);
    }
}

/// Encoded answers, one at a time.
struct Answers {
    bytes: Bytes,
    start: usize,
    ends: std::vec::IntoIter<usize>,
}

impl Iterator for Answers {
    type Item = Bytes;

    fn next(&mut self) -> Option<Bytes> {
        let end = self.ends.next()?;
        Some(self.bytes.slice(std::mem::replace(&mut self.start, end)..end))
    }
}
