//! `BatchAnalyze`: a reader gathers items into chunks, and a writer sends their answers in order.
//!
//! While a worker has the oldest chunk, the writer starts later ones early on other workers. Only the
//! oldest may wait for memory, and it first drops those early starts, so that a stream never waits
//! for memory that it holds itself.

use std::{
    collections::VecDeque,
    mem,
    pin::pin,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use bytes::{Buf, Bytes};
use futures_util::{
    FutureExt, StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use tokio::{
    sync::{mpsc, oneshot},
    time::Instant,
};
use tokio_util::task::AbortOnDropHandle;
use tonic::{Status, Streaming};

use super::{chunk::Chunk, items::Items, job::Job};
use crate::{
    api::Session,
    error::Error,
    server::{
        budget::{FREE, Lease},
        call::{
            Call, from_task,
            refusals::{made_way, shutting_down},
        },
        codec::Encoded,
    },
    v1::{BatchAnalyzeRequest, BatchAnalyzeResponse},
};

/// A chunk is full once it takes up this much.
const CHUNK: usize = 256 << 10;

type Requests = Streaming<Encoded<BatchAnalyzeRequest>>;
pub(crate) type Answers = BoxStream<'static, Result<Encoded<BatchAnalyzeResponse>, Status>>;

/// The answers to `requests`, and then any error. They end OK only after the last answer.
///
/// The work has a task of its own, so that it goes on reading while its answers wait to be read.
pub(crate) fn batch(call: &Arc<Call>, requests: Requests) -> Answers {
    let call = call.clone();
    let lists = from_task(|outbox| run(call, requests, outbox));
    lists.map_ok(|list| stream::iter(list.map(Ok))).try_flatten().boxed()
}

/// Answers, written as a repeated field, and their lease.
struct List {
    answers: Bytes,
    _lease: Lease,
}

impl Iterator for List {
    type Item = Encoded<BatchAnalyzeResponse>;

    fn next(&mut self) -> Option<Self::Item> {
        let _key = self.answers.try_get_u8().ok()?;
        let len = prost::decode_length_delimiter(&mut self.answers).expect("`Items` wrote it");
        Some(Encoded::new(self.answers.split_to(len)))
    }
}

/// If reading fails, what was read before is still answered.
async fn run(
    call: Arc<Call>,
    requests: Requests,
    outbox: mpsc::Sender<List>,
) -> Result<(), Status> {
    let (queue, chunks) = mpsc::channel(1);
    let reader = Reader { call: &call, queue, pending: Chunk::new(&call, 0) };
    let writer = Writer { call: &call, chunks, ahead: VecDeque::new(), outbox };
    let both = async { tokio::try_join!(biased; reader.run(requests).map(Ok), writer.run()) };
    let ended = call.in_time(both).await.flatten();
    call.release();
    let (read, ()) = ended.map_err(|error| call.refuse(error))?;
    read
}

struct Reader<'a> {
    call: &'a Call,
    queue: mpsc::Sender<Chunk>,
    pending: Chunk,
}

impl Reader<'_> {
    async fn run(mut self, requests: Requests) -> Result<(), Status> {
        let call = self.call;
        let ended = call.shared.stopping.run_until_cancelled(self.read(requests)).await;
        if !self.pending.messages.is_empty() {
            _ = self.queue.send(self.pending).await;
        }
        ended.unwrap_or_else(|| Err(call.refuse(shutting_down())))
    }

    /// Hands the pending chunk on whenever no more has arrived and the writer has room, so a single
    /// question does not wait for a chunk to fill.
    async fn read(&mut self, mut requests: Requests) -> Result<(), Status> {
        let queue = self.queue.clone();
        loop {
            let request = match requests.next().now_or_never() {
                Some(request) => request,
                None => tokio::select! {
                    biased;
                    request = requests.next() => request,
                    Ok(place) = queue.reserve(), if !self.pending.messages.is_empty() => {
                        place.send(self.take_pending());
                        continue;
                    }
                },
            };
            let Some(request) = request.transpose()? else { break };
            let is_leased = self.pending.push(request.bytes, self.call);
            if !is_leased || self.pending.bytes >= CHUNK {
                self.hand_on(is_leased).await.map_err(|error| self.call.refuse(error))?;
            }
        }
        // tonic takes a request that was cancelled for one that has ended.
        self.call.check_wanted().map_err(|error| self.call.refuse(error))
    }

    /// Stops reading until the writer has room for the pending chunk.
    ///
    /// If the chunk got no lease for its last message, the gate's lease has to go on covering that
    /// message. Reading then stops until the chunk is answered.
    async fn hand_on(&mut self, is_leased: bool) -> Result<(), Error> {
        if !is_leased || self.queue.capacity() == 0 {
            self.call.lease_backlog()?;
        }
        let Ok(place) = self.queue.clone().reserve_owned().await else { return Ok(()) };
        let mut chunk = self.take_pending();
        self.pending.messages.reserve(chunk.messages.len());
        if is_leased {
            place.send(chunk);
        } else {
            let (answered, until_answered) = oneshot::channel();
            chunk.answered = Some(answered);
            place.send(chunk);
            _ = until_answered.await;
        }
        Ok(())
    }

    fn take_pending(&mut self) -> Chunk {
        let next_index = self.pending.first_index + self.pending.messages.len() as u64;
        mem::replace(&mut self.pending, Chunk::new(self.call, next_index))
    }
}

struct Writer<'a> {
    call: &'a Arc<Call>,
    chunks: mpsc::Receiver<Chunk>,
    /// The chunks after the oldest, and their early starts.
    ahead: VecDeque<(Arc<Chunk>, Option<Early>)>,
    outbox: mpsc::Sender<List>,
}

type Early = AbortOnDropHandle<(Job, Items)>;

impl Writer<'_> {
    async fn run(mut self) -> Result<(), Error> {
        // The remembered tree, and the job whose lease covers it.
        let (mut job, mut session) = (Job::new(self.call), Session::default());
        while let Some((chunk, early)) = self.next_chunk(job.lease().bytes()).await? {
            let started = match early {
                Some(early) => self.while_starting_others(early).await.ok(),
                None => None,
            };
            let items;
            (job, items) = match started.filter(|(_, items)| !items.is_early) {
                Some(started) => {
                    drop((job, session));
                    started
                }
                None => (job, Items::of_chunk(self.call, &chunk, Some(session))),
            };
            (job, session) = self.answer(job, items).await?;
        }
        Ok(())
    }

    /// `held` is the size of the remembered tree, which counts if the caller pauses.
    async fn next_chunk(
        &mut self,
        held: usize,
    ) -> Result<Option<(Arc<Chunk>, Option<Early>)>, Error> {
        if let Some(next) = self.ahead.pop_front() {
            return Ok(Some(next));
        }
        if self.chunks.is_empty() {
            self.call.release_backlog();
        }
        loop {
            let next = self.chunks.recv();
            match self.call.wait_for_caller(Instant::now(), held, made_way, next).await {
                // The gate decides how long a message that has begun may take.
                Err(_) if self.call.is_arriving.load(Relaxed) => {}
                next => return Ok(next?.map(|chunk| (chunk.into(), None))),
            }
        }
    }

    /// Sends all the answers of the oldest chunk.
    async fn answer(&mut self, mut job: Job, mut items: Items) -> Result<(Job, Session), Error> {
        loop {
            self.call.check_wanted()?;
            let (answers, tally) = items.take_answers()?;
            if !answers.is_empty() {
                self.call.count(tally);
                let _lease = job.lease().split(answers.capacity());
                _ = self.outbox.send(List { answers: answers.into(), _lease }).await;
            }
            if items.is_done() {
                job.lease().shrink(items.session.footprint());
                return Ok((job, items.session));
            }
            if job.lacks_memory() {
                self.ahead.iter_mut().for_each(|(_, early)| *early = None);
            }
            match job.wait_for_memory().await {
                Ok(()) => (job, items) = self.while_starting_others(job.take_turn(items)).await,
                // The stream ends, as others may be waiting for the memory of its tree.
                Err(refusal) if items.session.footprint() > 0 => return Err(refusal),
                Err(refusal) => items.refuse(refusal),
            }
        }
    }

    /// Waits for `work`, and meanwhile starts later chunks, until each core has one.
    async fn while_starting_others<T>(&mut self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        loop {
            let has_room = self.ahead.len() < self.call.shared.workers.cores;
            tokio::select! {
                biased;
                done = &mut work => return done,
                Some(chunk) = self.chunks.recv(), if has_room => self.start_early(chunk.into()),
            }
        }
    }

    /// A small chunk is only queued, as it is not worth a worker.
    fn start_early(&mut self, chunk: Arc<Chunk>) {
        let early = (chunk.bytes > FREE).then(|| {
            let turn = Job::new(self.call).take_turn(Items::of_chunk(self.call, &chunk, None));
            AbortOnDropHandle::new(tokio::spawn(turn))
        });
        self.ahead.push_back((chunk, early));
    }
}
