//! `BatchAnalyze`: a reader gathers items into chunks, and a writer sends their answers in order.
//!
//! While a worker has the chunk at the front, the writer starts later ones early. Only the front ever
//! waits for memory, and it first drops those early starts, so a stream never waits for itself.

use std::{
    collections::VecDeque,
    future::ready,
    iter, mem,
    pin::pin,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use bytes::{Buf, Bytes};
use futures_util::{
    FutureExt, StreamExt,
    stream::{self, BoxStream},
};
use tokio::{
    sync::{mpsc, oneshot},
    time::Instant,
};
use tokio_util::task::AbortOnDropHandle;
use tonic::{Status, Streaming};

use super::{items::Items, job::Job};
use crate::{
    api::Session,
    error::{Error, Reason},
    server::{
        budget::{FREE, Lease, Purpose},
        call::{
            Call,
            refusals::{made_way, shutting_down},
        },
        codec::Encoded,
    },
    v1::{BatchAnalyzeRequest, BatchAnalyzeResponse},
};

/// A chunk is full once it takes up this much.
const CHUNK: usize = 256 << 10;
/// What a message takes up beside its bytes.
const BYTES_PER_MESSAGE: usize = 2 * size_of::<Bytes>();

type Requests = Streaming<Encoded<BatchAnalyzeRequest>>;
pub(crate) type Answers = BoxStream<'static, Result<Encoded<BatchAnalyzeResponse>, Status>>;

/// The answers to `requests`, and then any error. They end OK only after the last answer.
///
/// The work has a task of its own, so that a caller who does not read cannot keep it from its
/// deadline or from making way.
pub(crate) fn batch(call: &Arc<Call>, requests: Requests) -> Answers {
    let (outbox, mut lists) = mpsc::channel(1);
    let task = AbortOnDropHandle::new(tokio::spawn(run(call.clone(), requests, outbox)));
    let (call, for_failure) = (call.clone(), call.clone());
    let answers = stream::poll_fn(move |context| lists.poll_recv(context))
        .flat_map(move |list| stream::iter(split(call.clone(), list)))
        .map(|answer| Ok(Encoded::new(answer)));
    let failure = task.into_stream().filter_map(move |ended| {
        let fault = || Error::new(Reason::Internal, "", "the stream failed in the server");
        ready(ended.unwrap_or_else(|_| Err(for_failure.refuse(fault()))).err().map(Err))
    });
    answers.chain(failure).boxed()
}

/// Answers, written as a repeated field, and their lease.
type List = (Bytes, Lease);

/// The messages in a list. Its lease goes to tonic with the last of them.
fn split(call: Arc<Call>, (mut list, mut lease): List) -> impl Iterator<Item = Bytes> {
    iter::from_fn(move || {
        list.try_get_u8().ok()?;
        let len = prost::decode_length_delimiter(&mut list).expect("`Items` wrote it");
        if len == list.len() {
            call.send_with(lease.split(usize::MAX));
        }
        Some(list.split_to(len))
    })
}

/// If reading fails, what was read before is still answered.
async fn run(
    call: Arc<Call>,
    requests: Requests,
    outbox: mpsc::Sender<List>,
) -> Result<(), Status> {
    let _busy = call.peer.busy();
    let (queue, chunks) = mpsc::channel(1);
    let reader = Reader { call: &call, queue, pending: Chunk::new(&call, 0) };
    let writer = Writer { call: &call, chunks, ahead: VecDeque::new(), outbox };
    let both = async { tokio::try_join!(biased; reader.run(requests).map(Ok), writer.run()) };
    let ended = call.in_time(both).await.flatten();
    call.cancel();
    call.release_intake();
    let (read, ()) = ended.map_err(|error| call.refuse(error))?;
    read
}

/// Items that go to a worker together.
pub(super) struct Chunk {
    pub(super) messages: Vec<Bytes>,
    pub(super) first_index: u64,
    bytes: usize,
    lease: Lease,
    /// Its receiver hears when the chunk is dropped.
    _answered: Option<oneshot::Sender<()>>,
}

impl Chunk {
    fn new(call: &Call, first_index: u64) -> Self {
        let lease = call.shared.budget.lease(Purpose::Upload);
        Self { messages: Vec::new(), first_index, bytes: 0, lease, _answered: None }
    }

    /// Returns whether the chunk's lease covers the message.
    fn push(&mut self, message: Bytes) -> bool {
        self.bytes += message.len() + BYTES_PER_MESSAGE;
        self.messages.push(message);
        self.bytes <= self.lease.bytes() || self.lease.try_grow(self.bytes + 2 * FREE)
    }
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

    /// Hands the pending chunk on whenever no more has arrived and the writer has room, so a lone
    /// question never waits for company.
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
            let is_leased = self.pending.push(request.bytes);
            if !is_leased || self.pending.bytes >= CHUNK {
                self.hand_on(is_leased).await.map_err(|error| self.call.refuse(error))?;
            }
        }
        // tonic takes a request that was cancelled for one that has ended.
        self.call.check_wanted().map_err(|error| self.call.refuse(error))
    }

    /// Stops reading until the writer has room for the pending chunk. If that has no lease, its last
    /// message is still under the gate's, which is free for the next once the chunk is answered.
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
            chunk._answered = Some(answered);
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
    /// The chunks after the front, and their early starts.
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

    /// `held` is what the stream keeps while it waits for its caller.
    async fn next_chunk(
        &mut self,
        held: usize,
    ) -> Result<Option<(Arc<Chunk>, Option<Early>)>, Error> {
        if let Some(next) = self.ahead.pop_front() {
            return Ok(Some(next));
        }
        let call = self.call;
        let neglected = async {
            loop {
                call.release_backlog();
                let error = call.neglected(Instant::now(), held, made_way).await;
                // The gate sees to a message that has begun.
                if !call.intake.is_arriving.load(Relaxed) {
                    return error;
                }
            }
        };
        tokio::select! {
            biased;
            chunk = self.chunks.recv() => Ok(chunk.map(|chunk| (chunk.into(), None))),
            error = neglected => Err(error),
        }
    }

    /// Sends all the answers of the front chunk.
    async fn answer(&mut self, mut job: Job, mut items: Items) -> Result<(Job, Session), Error> {
        loop {
            self.call.check_wanted()?;
            let (answers, tally) = items.take_answers()?;
            if !answers.is_empty() {
                self.call.count(tally);
                let lease = job.lease().split(answers.capacity());
                self.send((answers.into(), lease)).await?;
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
                // The tree may be what others are waiting for.
                Err(refusal) if items.session.footprint() > 0 => return Err(refusal),
                Err(refusal) => items.refuse(refusal),
            }
        }
    }

    async fn send(&self, list: List) -> Result<(), Error> {
        // With HTTP/2's buffer full of its answers, the stream holds much.
        let neglected = async { self.call.neglected(Instant::now(), usize::MAX, made_way).await };
        tokio::select! {
            biased;
            _ = self.outbox.send(list) => Ok(()),
            error = neglected => Err(error),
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

    /// A chunk that is not worth a worker waits for its turn.
    fn start_early(&mut self, chunk: Arc<Chunk>) {
        let early = (chunk.bytes > FREE).then(|| {
            let turn = Job::new(self.call).take_turn(Items::of_chunk(self.call, &chunk, None));
            AbortOnDropHandle::new(tokio::spawn(turn))
        });
        self.ahead.push_back((chunk, early));
    }
}
