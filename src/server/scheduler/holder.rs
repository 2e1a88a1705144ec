//! What the ledger knows of each holder of memory, and of all of them together.

use super::shares::{Kind, Shares, Usage};

/// A place in the order of arrival. Lower is older.
pub(super) type Ticket = u64;

/// What a holder is doing with its memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activity {
    /// Working, or receiving at a fair pace. Others wait for it.
    Busy,
    /// In the middle of a message that has all but stopped arriving. It gives way at once.
    Stalled,
    /// Keeping memory for later. It gives way to a waiter that is overdue.
    Resting,
}

/// A request for memory.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Demand {
    pub(super) more: usize,
    /// Room that busy holders must leave free beside it. It is not leased.
    pub(super) headroom: usize,
    /// What may pile up for the holder for as long as it waits.
    pub(super) buffer: usize,
}

/// Where a holder's latest demand stands.
#[derive(Clone, Copy, Debug)]
pub(super) enum Turn {
    Granted,
    Waiting {
        demand: Demand,
        is_overdue: bool,
    },
    Refused,
    /// Refused because an older waiter needs what the holder already has.
    Displaced,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Holder {
    pub(super) ticket: Ticket,
    pub(super) bytes: usize,
    /// What its bytes counted as when it last grew.
    pub(super) kind: Kind,
    /// It last grew while an older holder waited.
    pub(super) is_passing: bool,
    /// It may take long, and so is not tiny whatever its size.
    pub(super) is_searching: bool,
    pub(super) activity: Activity,
    /// Its caller is not reading an answer, which counts as resting.
    pub(super) has_unread: bool,
    /// It has been told to end.
    pub(super) is_evicted: bool,
    pub(super) turn: Turn,
}

/// When a holder's memory will come free.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outlook {
    /// By itself.
    Busy,
    /// In a moment, since it has been evicted.
    Leaving,
    /// If it is evicted.
    Stalled,
    Resting,
    /// Not before it has had its turn, unless it is displaced.
    Waiting,
}

impl Holder {
    pub(super) fn new(ticket: Ticket) -> Self {
        Self {
            ticket,
            bytes: 0,
            kind: Kind::Tiny,
            is_passing: false,
            is_searching: false,
            activity: Activity::Busy,
            has_unread: false,
            is_evicted: false,
            turn: Turn::Granted,
        }
    }

    /// What it waits for, if anything.
    pub(super) fn demand(&self) -> Option<Demand> {
        let Turn::Waiting { demand, .. } = self.turn else { return None };
        Some(demand)
    }

    /// What it is likely to hold once it has put the demand to use.
    pub(super) fn size_with(&self, demand: Demand) -> usize {
        self.bytes + demand.more + demand.headroom
    }

    pub(super) fn kind_with(&self, demand: Demand, shares: Shares) -> Kind {
        let is_tiny = !self.is_searching && self.size_with(demand) <= shares.tiny_call();
        if is_tiny { Kind::Tiny } else { Kind::Large }
    }

    pub(super) fn outlook(&self) -> Outlook {
        match self.activity {
            _ if self.demand().is_some() => Outlook::Waiting,
            _ if self.is_evicted => Outlook::Leaving,
            Activity::Stalled => Outlook::Stalled,
            Activity::Resting => Outlook::Resting,
            Activity::Busy if self.has_unread => Outlook::Resting,
            Activity::Busy => Outlook::Busy,
        }
    }

    fn usage(&self) -> Usage {
        let Some(demand) = self.demand() else { return Usage::of(self.kind, self.bytes) };
        // Waiters must not fill the part that is kept for tiny calls.
        let kind = if self.kind == Kind::Tiny { Kind::Waiting } else { self.kind };
        Usage::of(kind, self.bytes) + Usage::of(Kind::Waiting, demand.buffer)
    }
}

/// What some holders use, by their outlook.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    all: [Usage; 5],
    passing: [Usage; 5],
}

impl Totals {
    pub(super) fn with(self, holder: &Holder) -> Self {
        self.adjust(holder, |usage| usage + holder.usage())
    }

    pub(super) fn without(self, holder: &Holder) -> Self {
        self.adjust(holder, |usage| usage - holder.usage())
    }

    pub(super) fn only(self, outlooks: &[Outlook]) -> Self {
        let mut kept = Self::default();
        for &outlook in outlooks {
            kept.all[outlook as usize] = self.all[outlook as usize];
            kept.passing[outlook as usize] = self.passing[outlook as usize];
        }
        kept
    }

    pub(super) fn all(&self) -> Usage {
        self.all.into_iter().fold(Usage::default(), |sum, usage| sum + usage)
    }

    pub(super) fn passing(&self) -> Usage {
        self.passing.into_iter().fold(Usage::default(), |sum, usage| sum + usage)
    }

    pub(super) fn passing_or_waiting(&self) -> Usage {
        let waiting = Outlook::Waiting as usize;
        self.passing() + self.all[waiting] - self.passing[waiting]
    }

    fn adjust(mut self, holder: &Holder, change: impl Fn(Usage) -> Usage) -> Self {
        let outlook = holder.outlook() as usize;
        self.all[outlook] = change(self.all[outlook]);
        if holder.is_passing {
            self.passing[outlook] = change(self.passing[outlook]);
        }
        self
    }
}
