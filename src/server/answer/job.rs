//! The meter that questions run under.
//!
//! A question starts on the I/O thread. If it turns out too heavy for that, or needs memory that is
//! not free, its [`Meter`] interrupts it. It gives back what it took, and runs again in a heavier lane
//! or once there is room. So running work never waits.

use std::{
    cell::{Cell, RefCell},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use crate::{
    error::{Error, Reason},
    meter::Meter,
    server::{
        budget::{Lease, Purpose},
        call::Call,
        workers::Lane,
    },
};

/// The most steps that run on an I/O thread: a few times the cost of a hop to a worker and back.
const INLINE_STEPS: usize = 8192;
const BYTES_PER_STEP: usize = 2;
/// Work leaves the short lane after this many steps, and starts there if its input is this short.
const SHORT_STEPS: usize = 1 << 21;
const SHORT_BYTES: usize = 512 << 10;
/// A task of many questions queues again after this many steps, in the short lane or another.
const SHORT_TURN: usize = 1 << 19;
const LONG_TURN: usize = 1 << 21;
/// A question moves to the search lane once its search has taken this many steps more than the rest
/// of its work.
const SHORT_SEARCH: usize = 1 << 16;
/// A lease grows by this much more than it must, so that it seldom has to.
const LEASE_STEP: usize = 32 << 10;
/// The work on an ordinary tree takes up to this many times its message.
const GROWTH: usize = 8;

/// Work that can stop between questions and go on elsewhere.
pub(super) trait Task: Send + 'static {
    /// How many bytes it has yet to read.
    fn unread(&self) -> usize;

    /// Goes on until it is done, has had its turn or is interrupted. Returns the bytes that it keeps.
    fn advance(&mut self, job: &mut Job) -> usize;
}

/// Why a question was interrupted.
#[derive(Clone, Copy, Debug)]
enum Need {
    Lane(Lane),
    /// A lease of this size, or more.
    Memory(usize),
}

/// The time and memory of one task.
pub(super) struct Job {
    call: Arc<Call>,
    lease: RefCell<Lease>,
    /// What the task keeps between questions, plus the current question's reservations.
    reserved: Cell<usize>,
    /// The bytes of a stream's finished answers. They are leased too, but are sent before any wait.
    pub(super) unsent: usize,
    /// The length of the current question.
    len: usize,
    /// None on the I/O thread.
    lane: Option<Lane>,
    /// The steps of this turn.
    steps: Cell<usize>,
    /// The steps of search that the current question may still take outside the search lane.
    search_credit: Cell<usize>,
    need: Cell<Option<Need>>,
    /// The size of the tree that the last attempt built.
    pub(super) tree_size: Cell<Option<usize>>,
}

impl Job {
    pub(super) fn new(call: &Arc<Call>) -> Self {
        Self {
            call: call.clone(),
            lease: call.shared.budget.lease(Purpose::Work).into(),
            reserved: 0.into(),
            unsent: 0,
            len: 0,
            lane: None,
            steps: 0.into(),
            search_credit: 0.into(),
            need: None.into(),
            tree_size: None.into(),
        }
    }

    pub(super) fn lease(&mut self) -> &mut Lease {
        self.lease.get_mut()
    }

    pub(super) fn into_lease(self) -> Lease {
        self.lease.into_inner()
    }

    pub(super) fn lacks_memory(&self) -> bool {
        matches!(self.need.get(), Some(Need::Memory(_)))
    }

    /// Waits for the memory that the last attempt lacked, if any, and for what it may lack next.
    pub(super) async fn wait_for_memory(&mut self) -> Result<(), Error> {
        let Some(Need::Memory(needed)) = self.need.get() else { return Ok(()) };
        let expected = (2 * needed).max(GROWTH * self.len);
        let plenty = self.lease().plenty(needed + needed / 16, expected);
        self.lease().grow(plenty).await.inspect_err(|_| self.need.set(None))
    }

    /// Gives a task its next turn, on the lightest thread that may do.
    pub(super) async fn take_turn<T: Task>(mut self, mut task: T) -> (Self, T) {
        self.lane = match self.need.take() {
            Some(Need::Lane(lane)) => Some(lane),
            Some(Need::Memory(_)) if self.lane.is_some() => self.lane,
            _ if task.unread() <= INLINE_STEPS * BYTES_PER_STEP => None,
            _ if task.unread() <= SHORT_BYTES => Some(Lane::Short),
            _ => Some(Lane::Long),
        };
        self.steps.set(0);
        let on_worker = self.lane.map(|lane| (lane, self.call.clone()));
        let turn = move || {
            let kept = task.advance(&mut self);
            self.lease().shrink(kept);
            (self, task)
        };
        match on_worker {
            None => turn(),
            Some((lane, call)) => {
                Box::pin(call.shared.workers.run(lane, &call.peer.turns, turn)).await
            }
        }
    }

    pub(super) fn has_had_its_turn(&self) -> bool {
        self.steps.get() > if self.lane == Some(Lane::Short) { SHORT_TURN } else { LONG_TURN }
    }

    /// Runs one question of `len` bytes, while the task keeps `kept`. `None` means that it was
    /// interrupted. A panic fails this question alone.
    pub(super) fn attempt<R>(
        &mut self,
        len: usize,
        kept: usize,
        question: impl FnOnce(&Self) -> Result<R, Error>,
    ) -> Option<Result<R, Error>> {
        self.len = len;
        self.reserved.set(kept);
        self.search_credit.set(SHORT_SEARCH);
        self.tree_size.set(None);
        let result = catch_unwind(AssertUnwindSafe(|| {
            self.spend(len / BYTES_PER_STEP + 1)?;
            question(self)
        }));
        self.need.get().is_none().then(|| {
            result.unwrap_or_else(|_| {
                let message = "the analysis failed through a fault in the server: please report it";
                Err(Error::new(Reason::Internal, "", message))
            })
        })
    }

    /// Says that the question has freed all that it reserved above `bytes`.
    pub(super) fn release_above(&self, bytes: usize) {
        self.reserved.update(|reserved| reserved.min(bytes));
    }

    fn interrupt(&self, need: Need) -> Result<(), Error> {
        self.need.set(Some(need));
        Err(Error::interruption())
    }

    fn count(&self, steps: usize) -> Result<(), Error> {
        self.call.check_wanted()?;
        self.steps.update(|spent| spent.saturating_add(steps));
        match self.lane {
            None | Some(Lane::Short) if self.steps.get() > SHORT_STEPS => {
                self.interrupt(Need::Lane(Lane::Long))
            }
            None if self.steps.get() > INLINE_STEPS => self.interrupt(Need::Lane(Lane::Short)),
            _ => Ok(()),
        }
    }
}

impl Meter for Job {
    fn reserve(&self, bytes: usize) -> Result<(), Error> {
        let reserved = self.reserved.get().saturating_add(bytes);
        let mut lease = self.lease.borrow_mut();
        lease.check(reserved)?;
        let total = reserved + self.unsent;
        if total > lease.bytes() && !lease.try_grow(total + LEASE_STEP) && !lease.try_grow(total) {
            return self.interrupt(Need::Memory(reserved));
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
            None if self.lane == Some(Lane::Search) => {}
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
