//! The `BatchAnalyze` pipeline: parcels of items run side by side, and their answers leave in order.
//!
//! One parcel is at the front. While a worker has it, later ones are read and started too, on the guess
//! that they do not begin by reusing a tree. Only the front ever waits for memory, and it first undoes
//! those guesses, so a stream never waits for what it holds itself.

use std::{collections::VecDeque, mem, pin::pin, sync::Arc, time::Duration};

use tokio_util::sync::CancellationToken;

use super::{
    call::Call,
    frames::{self, Framing},
    inbox::{Arrived, HEAD, Inbox, PARCEL, Parcel},
    items::{Items, Layout},
    outbox::Outbox,
    refusals::{made_way, shutting_down},
};
use crate::{
    api::{Limits, Session},
    error::Error,
    server::{
        net::STREAM_WINDOW,
        scheduler::{Job, Lease, Need, Running, Workers},
    },
};

/// Unsent answers up to this size are covered by the call's own lease.
const SMALL_ANSWERS: usize = 8 << 10;
/// With more than this unsent, the stream stops until its caller reads.
const UNSENT_ANSWERS: usize = 512 << 10;

pub(super) struct Stream {
    call: Arc<Call>,
    inbox: Inbox,
    outbox: Outbox,
    setup: Setup,
    /// What HTTP/2 may buffer, leased for as long as the stream does not keep up with its caller.
    window: Lease,
    /// The parcels after the front.
    ahead: VecDeque<Queued>,
    /// How many items have been read.
    items_read: u64,
}

pub(super) struct Setup {
    pub(super) framing: Framing,
    pub(super) limits: Limits,
    pub(super) idle_timeout: Duration,
    pub(super) workers: Arc<Workers>,
    pub(super) stopping: CancellationToken,
}

struct Queued {
    parcel: Parcel,
    first_index: u64,
    guess: Option<Running<Items>>,
}

/// The remembered tree, and the job whose lease covers it.
struct Memory {
    session: Session,
    job: Job,
}

impl Stream {
    pub(super) fn new(call: Arc<Call>, inbox: Inbox, outbox: Outbox, setup: Setup) -> Self {
        let window = call.permit.lease();
        Self { call, inbox, outbox, setup, window, ahead: VecDeque::new(), items_read: 0 }
    }

    /// Ends OK only after the last answer. On an error, what was read before has been answered.
    pub(super) async fn run(mut self) -> Result<(), Error> {
        let mut memory = Memory { session: Session::default(), job: Job::new(&self.call.permit) };
        loop {
            let front = match self.ahead.pop_front() {
                Some(queued) => queued,
                None => match self.read(&mut memory).await? {
                    Some(parcel) => self.number(parcel),
                    None => return Ok(()),
                },
            };
            memory = self.answer(front, memory).await?;
        }
    }

    /// Waits for the next parcel, with nothing else to do. It answers the items that find no room.
    async fn read(&mut self, memory: &mut Memory) -> Result<Option<Parcel>, Error> {
        let stopping = self.setup.stopping.clone();
        loop {
            if stopping.is_cancelled() {
                return Err(shutting_down());
            } else if self.call.permit.is_evicted() {
                return Err(made_way());
            }
            match self.inbox.gather(PARCEL)? {
                Arrived::Frames(parcel) => return Ok(Some(parcel)),
                Arrived::End => return Ok(None),
                Arrived::Large(len) => self.admit(len, memory).await?,
                Arrived::Nothing => {
                    self.window.shrink(0);
                    stopping.run_until_cancelled(self.wait_for_caller()).await.transpose()?;
                }
            }
        }
    }

    async fn wait_for_caller(&mut self) -> Result<(), Error> {
        if !self.inbox.is_between_frames() {
            return self.inbox.wait().await;
        }
        self.inbox.body.stop_pacing();
        self.inbox.body.rest().await?;
        self.call.permit.renew();
        Ok(())
    }

    async fn admit(&mut self, len: usize, memory: &mut Memory) -> Result<(), Error> {
        // An item that cannot be held beside the remembered tree cannot be about it either.
        if self.call.permit.check(len + memory.session.footprint_once_reused()).is_err() {
            memory.session = Session::default();
            memory.job.keep(0);
        }
        self.drain_to(UNSENT_ANSWERS).await?;
        if let Err(refusal) = self.inbox.admit(len, self.unleased_window()).await {
            self.inbox.skip(len);
            let mut items = self.items(&[][..], self.items_read, Some(Session::default()));
            self.items_read += 1;
            items.refuse(refusal);
            memory.session = Session::default();
            self.send(&mut items, &mut memory.job).await?;
        }
        Ok(())
    }

    /// Sends all the answers to the front parcel.
    async fn answer(&mut self, front: Queued, memory: Memory) -> Result<Memory, Error> {
        let guessed = match front.guess {
            Some(guess) => Some(self.while_reading_ahead(guess.finish()).await),
            None => None,
        };
        let (mut items, mut job) = match guessed.filter(|(items, _)| !items.is_guessing()) {
            Some(guessed) => {
                drop(memory);
                guessed
            }
            None => {
                let bytes = front.parcel.bytes.clone();
                (self.items(bytes, front.first_index, Some(memory.session)), memory.job)
            }
        };
        let is_behind = front.parcel.bytes.len() > HEAD / 2 && self.inbox.body.has_more();
        if is_behind {
            self.lease_window().await?;
        }
        loop {
            self.send(&mut items, &mut job).await?;
            if items.is_done() {
                return Ok(Memory { session: mem::take(&mut items.session), job });
            }
            if matches!(job.need(), Some(Need::Memory(_))) {
                self.give_back().await?;
            }
            if let Err(refusal) = self.call.wait(job.meet_need(self.unleased_window())).await {
                items.refuse(refusal);
            } else if Workers::run_inline(&mut items, &mut job) {
                // A task that always has input would never let others have its thread.
                tokio::task::consume_budget().await;
            } else if let Err(refusal) = self.lease_window().await {
                items.refuse(refusal);
            } else {
                let (workers, peer) = (self.setup.workers.clone(), self.call.peer().clone());
                (items, job) = self.while_reading_ahead(workers.run(&peer.turns, items, job)).await;
            }
        }
    }

    /// Sends the answers so far, and waits if the caller has fallen behind in reading them.
    async fn send(&mut self, items: &mut Items, job: &mut Job) -> Result<(), Error> {
        let (answers, tally) = items.take_answers()?;
        if answers.is_empty() {
            return Ok(());
        }
        self.call.count(tally);
        let is_small = self.outbox.unsent() + answers.capacity() <= SMALL_ANSWERS;
        let lease = (!is_small).then(|| job.split(answers.capacity()));
        let is_leased = lease.as_ref().is_none_or(|lease| lease.bytes() == answers.capacity());
        self.outbox.send(answers, lease);
        job.keep(items.session.footprint_once_reused());
        self.call.permit.renew();
        self.drain_to(if is_leased { UNSENT_ANSWERS } else { SMALL_ANSWERS }).await
    }

    /// Frees all that the stream holds and the front does not need, but for the bytes read ahead.
    async fn give_back(&mut self) -> Result<(), Error> {
        for guess in self.ahead.iter_mut().filter_map(|queued| queued.guess.take()) {
            guess.finish().await;
        }
        self.drain_to(SMALL_ANSWERS).await
    }

    async fn drain_to(&mut self, bytes: usize) -> Result<(), Error> {
        if self.outbox.unsent() > bytes {
            self.lease_window().await?;
            self.outbox.drain_to(bytes, self.setup.idle_timeout).await?;
        }
        Ok(())
    }

    async fn lease_window(&mut self) -> Result<(), Error> {
        let more = self.unleased_window();
        self.call.wait(self.window.grow(more, more)).await
    }

    fn unleased_window(&self) -> usize {
        if self.inbox.body.is_open() { STREAM_WINDOW - self.window.bytes() } else { 0 }
    }

    async fn while_reading_ahead<T>(&mut self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        tokio::select! {
            biased;
            done = &mut work => done,
            () = self.read_ahead() => work.await,
        }
    }

    /// Reads and starts parcels for as long as that takes no waiting for memory. Whatever else it
    /// meets, `read` meets again in its turn.
    async fn read_ahead(&mut self) {
        while self.ahead.len() < self.setup.workers.count() && !self.setup.stopping.is_cancelled() {
            let held: usize = self.ahead.iter().map(|queued| queued.parcel.lease.bytes()).sum();
            let room = self.call.permit.shares().read_ahead().saturating_sub(held);
            if room < PARCEL {
                return;
            }
            match self.inbox.gather(PARCEL) {
                Ok(Arrived::Frames(parcel)) => {
                    // What little has come is not worth a worker, and more is better left to gather.
                    let is_light = parcel.bytes.len() <= Job::INLINE_BYTES;
                    let mut queued = self.number(parcel);
                    queued.guess = if is_light { None } else { self.guess(&queued) };
                    self.ahead.push_back(queued);
                    if is_light {
                        return;
                    }
                }
                Ok(Arrived::Large(len)) if len <= room && self.inbox.try_admit(len) => {}
                Ok(Arrived::Nothing) => self.inbox.body.arrival().await,
                Ok(Arrived::Large(_) | Arrived::End) | Err(_) => return,
            }
        }
    }

    fn guess(&self, queued: &Queued) -> Option<Running<Items>> {
        let items = self.items(queued.parcel.bytes.clone(), queued.first_index, None);
        self.setup.workers.try_start(&self.call.peer().turns, items, Job::new(&self.call.permit))
    }

    fn number(&mut self, parcel: Parcel) -> Queued {
        let first_index = self.items_read;
        self.items_read += frames::split(&parcel.bytes).count() as u64;
        Queued { parcel, first_index, guess: None }
    }

    fn items(&self, input: impl Into<bytes::Bytes>, index: u64, session: Option<Session>) -> Items {
        let layout = Layout::Frames(self.setup.framing);
        Items::new(input.into(), layout, self.setup.limits, index, session)
    }
}
