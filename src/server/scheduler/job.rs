//! The meter that questions run under.
//!
//! No thread ever waits for memory, and none is held up by work too heavy for it. A question that
//! needs more than it has is interrupted at its [`Meter`], and runs again once the need is met.

use std::{
    cell::{Cell, RefCell},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use super::{Lease, Permit};
use crate::{
    error::{Error, Reason},
    meter::Meter,
};

/// What an I/O thread does itself: a few times what a hop to a worker and back would cost.
const INLINE_STEPS: usize = 8192;
const BYTES_PER_STEP: usize = 2;
/// The most steps of a short question, and the longest input that is taken for one.
const SHORT_STEPS: usize = 1 << 21;
const SHORT_BYTES: usize = 512 << 10;
/// After this much, a task of many questions lets others at a short worker, or at any other.
const SHORT_TURN: usize = 1 << 19;
const LONG_TURN: usize = 1 << 21;
/// Search counts as linear work up to this many steps, and as many again as the rest has taken.
const SHORT_SEARCH: usize = 1 << 16;
/// A job keeps this much between questions and grows by no less, so that small ones never wait.
const LEASE_STEP: usize = 32 << 10;

/// The threads that a job runs on. Work never waits behind that of a heavier lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lane {
    Short,
    Long,
    Search,
    /// The I/O thread that the call is on.
    Inline,
}

/// Why a job stopped short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Lane(Lane),
    /// A lease of this size.
    Memory(usize),
}

/// The time and memory of one task.
#[derive(Debug)]
pub(crate) struct Job {
    permit: Arc<Permit>,
    lease: RefCell<Lease>,
    /// The task's input, which is leased apart but counts toward what one request may have.
    input: usize,
    /// What the task keeps between questions, plus the current question's reservations.
    reserved: Cell<usize>,
    pub(super) lane: Lane,
    /// Steps in this turn, and how many of the current question's were not search.
    steps: Cell<usize>,
    search_credit: Cell<usize>,
    need: Cell<Option<Need>>,
    tree_size: Cell<Option<usize>>,
}

impl Job {
    /// The longest input that is read on an I/O thread.
    pub(crate) const INLINE_BYTES: usize = INLINE_STEPS * BYTES_PER_STEP;

    pub(crate) fn new(permit: &Arc<Permit>) -> Self {
        Self {
            permit: permit.clone(),
            lease: permit.lease().into(),
            input: 0,
            reserved: 0.into(),
            lane: Lane::Inline,
            steps: 0.into(),
            search_credit: 0.into(),
            need: None.into(),
            tree_size: None.into(),
        }
    }

    /// Why the last attempt was interrupted, if it was.
    pub(crate) fn need(&self) -> Option<Need> {
        self.need.get()
    }

    /// Runs one question that reads `len` bytes, from an input of `input` bytes, while the task keeps
    /// `kept`. `None` means that it was interrupted. A panic fails this question alone.
    pub(crate) fn attempt<R>(
        &mut self,
        Footprint { len, input, kept }: Footprint,
        question: impl FnOnce(&Self) -> Result<R, Error>,
    ) -> Option<Result<R, Error>> {
        self.input = input;
        self.reserved.set(kept);
        self.search_credit.set(SHORT_SEARCH);
        self.need.set(None);
        self.tree_size.set(None);
        let result = catch_unwind(AssertUnwindSafe(|| {
            self.spend(len / BYTES_PER_STEP + 1)?;
            question(self)
        }));
        self.need().is_none().then(|| {
            result.unwrap_or_else(|_| {
                let message = "the analysis failed through a fault in the server: please report it";
                Err(Error::new(Reason::Internal, "", message))
            })
        })
    }

    /// The size of the tree that the last attempt built.
    pub(crate) fn tree_size(&self) -> Option<usize> {
        self.tree_size.get()
    }

    pub(crate) fn has_had_its_turn(&self) -> bool {
        self.steps.get() > if self.lane == Lane::Short { SHORT_TURN } else { LONG_TURN }
    }

    /// Says that the question has freed all that it reserved above `bytes`.
    pub(crate) fn release_above(&self, bytes: usize) {
        self.reserved.update(|reserved| reserved.min(bytes));
    }

    /// Gives back all but what the task keeps.
    pub(crate) fn keep(&mut self, kept: usize) {
        self.lease.get_mut().shrink(kept.max(LEASE_STEP));
    }

    /// Hands over the lease on something that the task has made.
    pub(crate) fn split(&mut self, bytes: usize) -> Lease {
        self.lease.get_mut().split(bytes)
    }

    /// Waits for what the last attempt lacked. `buffer` is what may pile up for the call meanwhile.
    pub(crate) async fn meet_need(&mut self, buffer: usize) -> Result<(), Error> {
        let met = match self.need() {
            Some(Need::Lane(Lane::Search)) => self.permit.begin_search(buffer).await,
            Some(Need::Lane(_)) | None => return Ok(()),
            Some(Need::Memory(bytes)) => self.lease.get_mut().grow(bytes, buffer).await,
        };
        met.inspect_err(|_| self.need.set(None))
    }

    /// Picks the lightest lane that may do, for a task with `unread` bytes of input left.
    pub(super) fn begin_turn(&mut self, unread: usize) {
        self.lane = match self.need.take() {
            Some(Need::Lane(lane)) => lane,
            Some(Need::Memory(_)) if self.lane != Lane::Inline => self.lane,
            _ if unread <= Self::INLINE_BYTES => Lane::Inline,
            _ if unread <= SHORT_BYTES => Lane::Short,
            _ => Lane::Long,
        };
        self.steps.set(0);
    }

    fn interrupt(&self, need: Need) -> Result<(), Error> {
        self.need.set(Some(need));
        Err(Error::interruption())
    }

    fn count(&self, steps: usize) -> Result<(), Error> {
        if self.permit.is_cancelled() {
            return Err(Error::new(Reason::Cancelled, "", "the caller has gone"));
        }
        self.steps.update(|spent| spent.saturating_add(steps));
        match self.lane {
            Lane::Inline | Lane::Short if self.steps.get() > SHORT_STEPS => {
                self.interrupt(Need::Lane(Lane::Long))
            }
            Lane::Inline if self.steps.get() > INLINE_STEPS => {
                self.interrupt(Need::Lane(Lane::Short))
            }
            _ => Ok(()),
        }
    }
}

/// The bytes that a question starts with. See [`Job::attempt`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    pub(crate) len: usize,
    pub(crate) input: usize,
    pub(crate) kept: usize,
}

impl Meter for Job {
    fn reserve(&self, bytes: usize) -> Result<(), Error> {
        let reserved = self.reserved.get().saturating_add(bytes);
        let mut lease = self.lease.borrow_mut();
        if reserved > lease.bytes() {
            self.permit.check(reserved.saturating_add(self.input))?;
            let with_spare = reserved.max(lease.bytes() + LEASE_STEP);
            if !lease.try_grow(with_spare) && !lease.try_grow(reserved) {
                return self.interrupt(Need::Memory(with_spare));
            }
        }
        self.reserved.set(reserved);
        Ok(())
    }

    fn spend(&self, steps: usize) -> Result<(), Error> {
        self.search_credit.update(|credit| credit.saturating_add(steps));
        self.count(steps)
    }

    fn search(&self, steps: usize) -> Result<(), Error> {
        match self.search_credit.get().checked_sub(steps) {
            Some(left) => self.search_credit.set(left),
            None if self.lane == Lane::Search => {}
            None => return self.interrupt(Need::Lane(Lane::Search)),
        }
        self.count(steps)
    }

    fn release(&self, bytes: usize) {
        self.reserved.update(|reserved| reserved.saturating_sub(bytes));
    }

    fn built(&self, nodes: usize) {
        self.tree_size.set(Some(nodes));
    }
}
