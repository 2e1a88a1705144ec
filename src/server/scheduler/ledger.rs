//! Who holds what, who waits, and who goes next. It has no clock and does no I/O.
//!
//! Memory is given out in one place, [`Ledger::grant`], which keeps the bound and the order.
//! Every change ends in [`Ledger::serve`], which lets waiters in and clears the way for the oldest.

use std::{collections::BTreeMap, task::Waker};

use slab::Slab;

use super::shares::{Pool, Shares, Usage};

/// Names a holder for as long as it exists.
pub(super) type Key = usize;
/// A place in the order of arrival. Lower is older.
type Ticket = u64;

/// What a holder is doing with its memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::server) enum Activity {
    /// Working, or receiving at a fair pace. Others wait for it.
    Busy,
    /// In the middle of a message that has all but stopped arriving. It gives way at once.
    Stalled,
    /// Keeping memory for later. It gives way to a waiter that has run out of patience.
    Resting,
}

/// A request for memory.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Demand {
    pub(super) more: usize,
    /// Room that busy holders must leave free beside it. It is not leased.
    pub(super) headroom: usize,
    /// What the holder takes up in the lobby for as long as it waits.
    pub(super) buffer: usize,
}

/// Where a holder's latest demand stands.
#[derive(Clone, Copy, Debug)]
pub(super) enum Turn {
    Granted,
    Waiting { demand: Demand, is_impatient: bool },
    Refused,
}

#[derive(Debug)]
pub(super) struct Holder {
    pub(super) ticket: Ticket,
    /// Whether it ends soon, and so may use the small pool.
    pub(super) is_brief: bool,
    pub(super) pool: Pool,
    pub(super) bytes: usize,
    pub(super) activity: Activity,
    /// Its caller is not reading an answer, which counts as resting.
    pub(super) has_unread: bool,
    /// It has been told to end.
    pub(super) is_evicted: bool,
    pub(super) turn: Turn,
    waker: Option<Waker>,
}

/// When a holder's memory will come free.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outlook {
    /// By itself.
    Busy,
    /// In a moment, since it has been evicted.
    Leaving,
    /// If it is evicted.
    Stalled,
    Resting,
    /// Not before the oldest waiter has had its turn, unless it is refused.
    Waiting,
}

/// Usage by outlook.
#[derive(Clone, Copy, Debug, Default)]
struct Totals([Usage; 5]);

#[derive(Debug)]
pub(super) struct Ledger {
    shares: Shares,
    holders: Slab<Holder>,
    totals: Totals,
    main_queue: BTreeMap<Ticket, Key>,
    small_queue: BTreeMap<Ticket, Key>,
    tickets: Ticket,
}

impl Ledger {
    pub(super) fn new(shares: Shares) -> Self {
        Self {
            shares,
            holders: Slab::new(),
            totals: Totals::default(),
            main_queue: BTreeMap::new(),
            small_queue: BTreeMap::new(),
            tickets: 0,
        }
    }

    pub(super) fn enter(&mut self, is_brief: bool) -> Key {
        let ticket = self.next_ticket();
        self.holders.insert(Holder {
            ticket,
            is_brief,
            pool: Pool::Main,
            bytes: 0,
            activity: Activity::Busy,
            has_unread: false,
            is_evicted: false,
            turn: Turn::Granted,
            waker: None,
        })
    }

    /// The holder has given everything back, and does not wait.
    pub(super) fn leave(&mut self, key: Key) {
        self.holders.remove(key);
    }

    pub(super) fn holder(&self, key: Key) -> &Holder {
        &self.holders[key]
    }

    pub(super) fn used(&self) -> usize {
        self.totals.sum().total()
    }

    /// Asks to be woken when the holder is granted, refused or evicted.
    pub(super) fn watch(&mut self, key: Key, waker: &Waker) {
        self.holders[key].waker = Some(waker.clone());
    }

    /// Makes the holder the youngest, for its next request.
    pub(super) fn renew(&mut self, key: Key) {
        let ticket = self.next_ticket();
        self.update(key, |holder| holder.ticket = ticket);
    }

    /// Changes a holder in a way that takes no more memory.
    pub(super) fn update(&mut self, key: Key, change: impl FnOnce(&mut Holder)) {
        self.change(key, change);
        self.serve();
    }

    /// Grants a demand if that takes no waiting.
    pub(super) fn try_grow(&mut self, key: Key, demand: Demand) -> bool {
        let is_granted = self.grant(key, demand);
        // A holder that moves to another pool leaves room behind.
        self.serve();
        is_granted
    }

    /// Grants a demand if there is room now, in a pool for which nobody older waits.
    fn grant(&mut self, key: Key, demand: Demand) -> bool {
        let holder = &self.holders[key];
        let others = self.totals.without(holder, self.shares);
        let is_open = |&pool: &Pool| {
            let is_first = self.oldest(pool).is_none_or(|(ticket, _)| ticket >= holder.ticket);
            is_first && self.fits(holder, demand, pool, others)
        };
        let pools = [Pool::Main, holder.pool_for(demand, self.shares)];
        let Some(pool) = pools.into_iter().find(is_open) else { return false };
        self.change(key, |holder| {
            holder.pool = pool;
            holder.bytes += demand.more;
            holder.turn = Turn::Granted;
        });
        true
    }

    /// Whether the demand could be granted if there were nobody else.
    pub(super) fn fits_alone(&self, key: Key, demand: Demand) -> bool {
        self.fits(&self.holders[key], demand, Pool::Main, Totals::default())
    }

    /// Queues a demand, or refuses it if there is no room even to wait.
    pub(super) fn wait(&mut self, key: Key, demand: Demand) {
        let holder = &self.holders[key];
        // A waiter must not keep small calls out of their pool.
        let pool = if holder.pool == Pool::Main { Pool::Main } else { Pool::Lobby };
        let usage = self.totals.without(holder, self.shares).sum()
            + Usage::of(pool, holder.bytes)
            + Usage::of(Pool::Lobby, demand.buffer);
        let can_wait = self.shares.allow(usage) && !holder.is_evicted;
        self.update(key, |holder| {
            if can_wait {
                holder.pool = pool;
                holder.turn = Turn::Waiting { demand, is_impatient: false };
            } else {
                holder.turn = Turn::Refused;
            }
        });
    }

    fn serve(&mut self) {
        while self.serve_oldest(Pool::Small) || self.serve_oldest(Pool::Main) {}
    }

    /// Returns whether the pool's queue has become shorter.
    fn serve_oldest(&mut self, pool: Pool) -> bool {
        let Some((_, key)) = self.oldest(pool) else { return false };
        let Turn::Waiting { demand, is_impatient } = self.holders[key].turn else {
            unreachable!("only waiters are queued")
        };
        if self.grant(key, demand) {
            self.wake(key);
            return true;
        }
        let has_refused = self.refuse_waiters(key, demand, pool);
        if !has_refused {
            self.evict_idlers(key, demand, pool, is_impatient);
        }
        has_refused
    }

    /// Refuses the waiters whose memory the oldest would lack even if all others left.
    /// Returns whether there were any.
    fn refuse_waiters(&mut self, oldest: Key, demand: Demand, pool: Pool) -> bool {
        let others = self.totals.without(&self.holders[oldest], self.shares);
        let waiters = others.only(&[Outlook::Waiting]);
        if self.fits(&self.holders[oldest], demand, pool, waiters) {
            return false;
        }
        let by_age = self.main_queue.values().copied().filter(|&key| key != oldest);
        let refused = self.in_the_way(oldest, demand, pool, Totals::default(), by_age);
        for &key in &refused {
            self.change(key, |holder| holder.turn = Turn::Refused);
            self.wake(key);
        }
        !refused.is_empty()
    }

    /// Evicts stalled holders, and for an impatient waiter resting ones, where that lets it in.
    fn evict_idlers(&mut self, oldest: Key, demand: Demand, pool: Pool, is_impatient: bool) {
        use Outlook::{Busy, Resting, Stalled, Waiting};
        let waiter = &self.holders[oldest];
        let (staying, idle): (&[_], &[_]) = match is_impatient {
            true => (&[Busy, Waiting], &[Resting, Stalled]),
            false => (&[Busy, Waiting, Resting], &[Stalled]),
        };
        let staying = self.totals.without(waiter, self.shares).only(staying);
        if !self.fits(waiter, demand, pool, staying) {
            return;
        }
        // Those at rest are spared before the stalled, and the most recent first.
        let is_idle = |holder: &Holder| idle.contains(&holder.outlook(self.shares));
        let mut idlers = Vec::from_iter(self.holders.iter().filter(|(_, it)| is_idle(it)));
        idlers.sort_by_key(|(_, it)| (it.activity == Activity::Stalled, Ticket::MAX - it.ticket));
        let idlers = idlers.into_iter().map(|(key, _)| key);
        for key in self.in_the_way(oldest, demand, pool, staying, idlers) {
            self.change(key, |holder| holder.is_evicted = true);
            self.wake(key);
        }
    }

    /// Spares each candidate in turn if the waiter still fits beside it, and returns the rest.
    fn in_the_way(
        &self,
        waiter: Key,
        demand: Demand,
        pool: Pool,
        mut staying: Totals,
        candidates: impl Iterator<Item = Key>,
    ) -> Vec<Key> {
        let mut unspared = Vec::new();
        for key in candidates {
            let with_candidate = staying.with(&self.holders[key], self.shares);
            if self.fits(&self.holders[waiter], demand, pool, with_candidate) {
                staying = with_candidate;
            } else {
                unspared.push(key);
            }
        }
        unspared
    }

    /// Whether the holder could have its demand from `pool`, beside what `others` hold.
    fn fits(&self, holder: &Holder, demand: Demand, pool: Pool, others: Totals) -> bool {
        let active = others.only(&[Outlook::Busy, Outlook::Stalled, Outlook::Leaving]).sum();
        let has_headroom = pool == Pool::Small
            || active.main + demand.more + demand.headroom <= self.shares.main();
        has_headroom
            && self.shares.allow(others.sum() + Usage::of(pool, holder.bytes + demand.more))
    }

    fn oldest(&self, pool: Pool) -> Option<(Ticket, Key)> {
        let queue = if pool == Pool::Small { &self.small_queue } else { &self.main_queue };
        queue.first_key_value().map(|(&ticket, &key)| (ticket, key))
    }

    /// Keeps the totals and the queues true to the holders.
    fn change(&mut self, key: Key, change: impl FnOnce(&mut Holder)) {
        let holder = &mut self.holders[key];
        self.totals = self.totals.without(holder, self.shares);
        if holder.queue(self.shares).is_some() {
            self.main_queue.remove(&holder.ticket);
            self.small_queue.remove(&holder.ticket);
        }
        change(holder);
        self.totals = self.totals.with(holder, self.shares);
        match holder.queue(self.shares) {
            Some(Pool::Small) => self.small_queue.insert(holder.ticket, key),
            Some(_) => self.main_queue.insert(holder.ticket, key),
            None => None,
        };
    }

    fn wake(&mut self, key: Key) {
        if let Some(waker) = self.holders[key].waker.take() {
            waker.wake();
        }
    }

    fn next_ticket(&mut self) -> Ticket {
        self.tickets += 1;
        self.tickets
    }
}

impl Holder {
    /// The pool that it falls back on when the main one is not open to it.
    fn pool_for(&self, demand: Demand, shares: Shares) -> Pool {
        let is_small = self.bytes + demand.more + demand.headroom <= shares.small_call();
        if self.is_brief && is_small { Pool::Small } else { Pool::Main }
    }

    /// The pool that it waits for, if any.
    pub(super) fn queue(&self, shares: Shares) -> Option<Pool> {
        let Turn::Waiting { demand, .. } = self.turn else { return None };
        Some(self.pool_for(demand, shares))
    }

    pub(super) fn usage(&self) -> Usage {
        let buffer = if let Turn::Waiting { demand, .. } = self.turn { demand.buffer } else { 0 };
        Usage::of(self.pool, self.bytes) + Usage::of(Pool::Lobby, buffer)
    }

    fn outlook(&self, shares: Shares) -> Outlook {
        match (self.queue(shares), self.activity) {
            // It is served whatever the large waiters do.
            (Some(Pool::Small), _) => Outlook::Busy,
            (Some(_), _) => Outlook::Waiting,
            _ if self.is_evicted => Outlook::Leaving,
            (_, Activity::Stalled) => Outlook::Stalled,
            (_, Activity::Resting) => Outlook::Resting,
            _ if self.has_unread => Outlook::Resting,
            (_, Activity::Busy) => Outlook::Busy,
        }
    }
}

impl Totals {
    fn with(mut self, holder: &Holder, shares: Shares) -> Self {
        let usage = &mut self.0[holder.outlook(shares) as usize];
        *usage = *usage + holder.usage();
        self
    }

    fn without(mut self, holder: &Holder, shares: Shares) -> Self {
        let usage = &mut self.0[holder.outlook(shares) as usize];
        *usage = *usage - holder.usage();
        self
    }

    fn only(self, outlooks: &[Outlook]) -> Self {
        let mut kept = Self::default();
        for &outlook in outlooks {
            kept.0[outlook as usize] = self.0[outlook as usize];
        }
        kept
    }

    fn sum(self) -> Usage {
        self.0.into_iter().fold(Usage::default(), |sum, usage| sum + usage)
    }
}
