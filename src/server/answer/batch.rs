//! The `BatchAnalyze` pipeline: chunks of items run side by side, and their answers leave in order.
//!
//! One chunk is at the front. While a worker has it, later ones are read and started too, on the guess
//! that they do not begin by reusing a tree. Only the front ever waits for memory, and it first undoes
//! those guesses, so a stream never waits for what it holds itself. `StreamExt::buffered` could not.

use std::{collections::VecDeque, mem, pin::pin, sync::Arc};

use super::{items::Items, outbox::Outbox};
use crate::{
    api::Session,
    error::Error,
    server::{
        call::{
            Call,
            refusals::{made_way, shutting_down},
        },
        layers::{Arrival, Arrivals, Chunk},
        metrics::Tally,
        scheduler::{Job, Need, Running, Workers},
    },
    v1::BatchAnalyzeRequest,
};

/// Unsent answers up to this size are covered by the call's own lease.
const SMALL_ANSWERS: usize = 8 << 10;
/// With more than this unsent, the stream stops until its caller reads.
const UNSENT_ANSWERS: usize = 512 << 10;

pub(crate) struct Batch {
    call: Arc<Call>,
    arrivals: Arrivals<BatchAnalyzeRequest>,
    outbox: Outbox,
    /// The chunks after the front.
    ahead: VecDeque<Queued>,
    /// How many items have been read.
    items_read: u64,
}

struct Queued {
    chunk: Arc<Chunk>,
    first_index: u64,
    guess: Option<Running<Items>>,
}

/// The remembered tree, and the job whose lease covers it.
struct Memory {
    session: Session,
    job: Job,
}

impl Batch {
    pub(crate) fn new(arrivals: Arrivals<BatchAnalyzeRequest>, outbox: Outbox) -> Self {
        let call = arrivals.handover.call.clone();
        Self { call, arrivals, outbox, ahead: VecDeque::new(), items_read: 0 }
    }

    /// Ends OK only after the last answer. On an error, what was read before has been answered.
    pub(crate) async fn run(mut self) -> Result<(), Error> {
        let mut memory = Memory { session: Session::default(), job: Job::new(&self.call.permit) };
        loop {
            if let Some(front) = self.ahead.pop_front() {
                memory = self.answer(front, memory).await?;
                continue;
            }
            match self.next_arrival().await? {
                Arrival::Chunk(chunk) => self.queue(chunk),
                Arrival::Large(len) => self.make_room(len, &mut memory),
                Arrival::Refused(refusal) => self.refuse_unread(refusal, &mut memory).await?,
                Arrival::End => return Ok(()),
            }
        }
    }

    async fn next_arrival(&mut self) -> Result<Arrival, Error> {
        if self.call.permit.is_evicted() {
            return Err(made_way());
        }
        let arrival = self.call.peer().closing.run_until_cancelled(self.arrivals.next()).await;
        arrival.unwrap_or_else(|| Err(shutting_down()))
    }

    fn queue(&mut self, chunk: Chunk) {
        let first_index = self.items_read;
        self.items_read += chunk.messages.len() as u64;
        self.ahead.push_back(Queued { chunk: chunk.into(), first_index, guess: None });
    }

    /// An item that cannot be held beside the remembered tree cannot be about it either.
    fn make_room(&self, len: usize, memory: &mut Memory) {
        if self.call.permit.check(len + memory.session.footprint_once_reused()).is_err() {
            memory.session = Session::default();
            memory.job.keep(0);
        }
    }

    async fn refuse_unread(&mut self, refusal: Error, memory: &mut Memory) -> Result<(), Error> {
        let answer = memory.session.refuse(&[], refusal, self.items_read);
        self.items_read += 1;
        memory.job.keep(0);
        let mut tally = Tally::default();
        tally.item(&answer);
        self.call.count(tally);
        self.outbox.send_one(&answer, None);
        self.call.permit.renew();
        self.drain_to(SMALL_ANSWERS).await
    }

    /// Sends all the answers to the front chunk.
    async fn answer(&mut self, mut front: Queued, memory: Memory) -> Result<Memory, Error> {
        let guessed = match front.guess.take() {
            Some(guess) => Some(self.while_reading_ahead(guess.finish()).await),
            None => None,
        };
        let (mut items, mut job) = match guessed.filter(|(items, _)| !items.is_guessing()) {
            Some(guessed) => {
                drop(memory);
                guessed
            }
            None => (self.items(&front, Some(memory.session)), memory.job),
        };
        if front.chunk.is_full {
            self.arrivals.lease_window().await?;
        }
        loop {
            self.send(&mut items, &mut job).await?;
            if items.is_done() {
                return Ok(Memory { session: mem::take(&mut items.session), job });
            }
            if matches!(job.need(), Some(Need::Memory(_))) {
                self.give_back().await?;
            }
            match self.advance_inline(&mut items, &mut job).await {
                // A task that always has input would never let others have its thread.
                Ok(true) => tokio::task::consume_budget().await,
                Ok(false) => {
                    let call = self.call.clone();
                    let work = call.shared.workers.run(&call.peer().turns, items, job);
                    (items, job) = self.while_reading_ahead(work).await;
                }
                Err(refusal) => self.refuse(refusal, &mut items)?,
            }
        }
    }

    /// Leases what the items' next turn needs, and takes that turn. False if it is for a worker.
    async fn advance_inline(&mut self, items: &mut Items, job: &mut Job) -> Result<bool, Error> {
        self.call.wait(job.meet_need(self.arrivals.unleased_window())).await?;
        if Workers::run_inline(items, job) {
            return Ok(true);
        }
        self.arrivals.lease_window().await?;
        Ok(false)
    }

    /// Fails the next item, or the whole stream if that would keep a tree that is in a waiter's way.
    fn refuse(&self, refusal: Error, items: &mut Items) -> Result<(), Error> {
        items.refuse(refusal.clone());
        let is_in_the_way = self.call.permit.is_displaced() && items.session.footprint() > 0;
        if is_in_the_way { Err(refusal) } else { Ok(()) }
    }

    /// Sends the answers so far, and waits if the caller has fallen behind in reading them.
    async fn send(&mut self, items: &mut Items, job: &mut Job) -> Result<(), Error> {
        let (answers, tally) = items.take_answers()?;
        if answers.is_empty() {
            return Ok(());
        }
        self.call.count(tally);
        let is_small = self.outbox.unsent() + answers.capacity() <= SMALL_ANSWERS;
        let lease = (!is_small).then(|| job.split(Items::footprint_of(&answers)));
        // Refusals may have got no lease.
        let is_leased = lease.as_ref().is_none_or(|lease| lease.bytes() >= answers.capacity());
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
            self.arrivals.lease_window().await?;
            self.outbox.drain_to(bytes).await?;
        }
        Ok(())
    }

    async fn while_reading_ahead<T>(&mut self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        tokio::select! {
            biased;
            done = &mut work => done,
            () = self.read_ahead() => work.await,
        }
    }

    /// Reads and starts chunks, until each core has one or one is too light for a worker.
    async fn read_ahead(&mut self) {
        let call = self.call.clone();
        let workers = &call.shared.workers;
        while self.ahead.len() < workers.count && !call.peer().closing.is_cancelled() {
            let held: usize = self.ahead.iter().map(|queued| queued.chunk.lease.bytes()).sum();
            let room = call.permit.shares().read_ahead().saturating_sub(held);
            let chunk = self.arrivals.next_ahead(room).await;
            self.queue(chunk);
            let last = self.ahead.len() - 1;
            let items = self.items(&self.ahead[last], None);
            let guess = workers.try_start(&call.peer().turns, items, Job::new(&call.permit));
            let Some(guess) = guess else { return };
            self.ahead[last].guess = Some(guess);
        }
    }

    fn items(&self, queued: &Queued, session: Option<Session>) -> Items {
        let (gzip, limits) = (self.arrivals.handover.gzip, self.call.shared.config.limits());
        Items::of_stream(queued.chunk.clone(), gzip, limits, queued.first_index, session)
    }
}
