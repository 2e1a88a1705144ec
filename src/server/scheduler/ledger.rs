//! Who holds what, who waits, and who goes next. It has no clock and does no I/O.
//!
//! Memory is given out in one place, [`Ledger::grant`], and only where it [fits](Ledger::fits).
//! Every change ends in [`Ledger::serve`], which lets waiters in and clears the way for them.

use std::{collections::BTreeMap, task::Waker};

use slab::Slab;

use super::{
    holder::{Activity, Demand, Holder, Outlook, Ticket, Totals, Turn},
    shares::{Kind, Shares, Usage},
};

/// Names a holder for as long as it exists.
pub(super) type Key = usize;

#[derive(Debug)]
pub(super) struct Ledger {
    shares: Shares,
    holders: Slab<(Holder, Option<Waker>)>,
    totals: Totals,
    /// The waiters, in two orders.
    by_age: BTreeMap<Ticket, Key>,
    by_size: BTreeMap<(usize, Ticket), Key>,
    tickets: Ticket,
}

impl Ledger {
    pub(super) fn new(shares: Shares) -> Self {
        Self {
            shares,
            holders: Slab::new(),
            totals: Totals::default(),
            by_age: BTreeMap::new(),
            by_size: BTreeMap::new(),
            tickets: 0,
        }
    }

    pub(super) fn enter(&mut self) -> Key {
        self.tickets += 1;
        self.holders.insert((Holder::new(self.tickets), None))
    }

    /// The holder has given everything back, and does not wait.
    pub(super) fn leave(&mut self, key: Key) {
        self.holders.remove(key);
    }

    pub(super) fn holder(&self, key: Key) -> &Holder {
        &self.holders[key].0
    }

    pub(super) fn used(&self) -> usize {
        self.totals.all().total()
    }

    /// Asks to be woken when the holder is granted, refused or evicted.
    pub(super) fn watch(&mut self, key: Key, waker: &Waker) {
        self.holders[key].1 = Some(waker.clone());
    }

    /// Makes the holder the youngest, for its next request.
    pub(super) fn renew(&mut self, key: Key) {
        self.tickets += 1;
        let ticket = self.tickets;
        self.update(key, |holder| (holder.ticket, holder.is_searching) = (ticket, false));
    }

    /// Changes a holder in a way that takes no more memory.
    pub(super) fn update(&mut self, key: Key, change: impl FnOnce(&mut Holder)) {
        self.change(key, change);
        self.serve();
    }

    /// Grants a demand if that takes no waiting.
    pub(super) fn try_grow(&mut self, key: Key, demand: Demand) -> bool {
        let is_granted = self.grant(key, demand);
        // A holder whose bytes now count as another kind leaves room behind.
        self.serve();
        is_granted
    }

    /// Whether the demand could be granted if there were nobody else.
    pub(super) fn fits_alone(&self, key: Key, demand: Demand) -> bool {
        self.holder(key).bytes + demand.more <= self.shares.room(Kind::Large, Usage::default())
    }

    /// Queues a demand, or refuses it if there is no room even to wait.
    pub(super) fn wait(&mut self, key: Key, demand: Demand) {
        let holder = self.holder(key);
        let room = self.shares.room(Kind::Waiting, self.totals.without(holder).all());
        let can_wait = holder.bytes + demand.buffer <= room && !holder.is_evicted;
        let turn =
            if can_wait { Turn::Waiting { demand, is_overdue: false } } else { Turn::Refused };
        self.update(key, |holder| holder.turn = turn);
    }

    fn grant(&mut self, key: Key, demand: Demand) -> bool {
        let holder = self.holder(key);
        if !self.fits(holder, demand, self.totals.without(holder)) {
            return false;
        }
        let kind = holder.kind_with(demand, self.shares);
        let is_passing = self.older_demand(holder).is_some();
        self.change(key, |holder| {
            holder.bytes += demand.more;
            (holder.kind, holder.is_passing, holder.turn) = (kind, is_passing, Turn::Granted);
        });
        true
    }

    /// Whether the holder could have its demand, beside what `others` hold.
    fn fits(&self, holder: &Holder, demand: Demand, others: Totals) -> bool {
        let kind = holder.kind_with(demand, self.shares);
        let room_beside = |usage| self.shares.room(kind, usage);
        if holder.bytes + demand.more > room_beside(others.all()) {
            return false;
        }
        let active = others.only(&[Outlook::Busy, Outlook::Stalled, Outlook::Leaving]);
        if kind == Kind::Large && demand.more + demand.headroom > room_beside(active.all()) {
            return false;
        }
        // To pass the oldest waiter, leave room for what it asks now and for all that it may ask.
        let Some(oldest) = self.older_demand(holder) else { return true };
        let now = others.passing_or_waiting() + Usage::of(Kind::Large, oldest.more);
        let later = others.passing() + Usage::of(Kind::Large, self.shares.largest_call());
        holder.size_with(demand) <= room_beside(now).min(room_beside(later))
    }

    /// What the oldest waiter asks for, if it is older than `holder`.
    fn older_demand(&self, holder: &Holder) -> Option<Demand> {
        let (&ticket, &oldest) = self.by_age.first_key_value()?;
        self.holder(oldest).demand().filter(|_| ticket < holder.ticket)
    }

    fn serve(&mut self) {
        while let Some(&oldest) = self.by_age.values().next() {
            let smallest = *self.by_size.values().next().expect("both orders hold all waiters");
            let has_moved =
                self.let_in(oldest) || self.displace_waiters(oldest) || self.let_in(smallest);
            if !has_moved {
                self.evict_idlers(oldest);
                self.evict_idlers(smallest);
                return;
            }
        }
    }

    /// Returns whether the waiter fits now.
    fn let_in(&mut self, key: Key) -> bool {
        let is_granted = self.grant(key, self.holder(key).demand().expect("it waits"));
        if is_granted {
            self.wake(key);
        }
        is_granted
    }

    /// Refuses the waiters whose memory the oldest would lack even if all others left.
    /// Returns whether there were any.
    fn displace_waiters(&mut self, oldest: Key) -> bool {
        let waiters = self.totals.without(self.holder(oldest)).only(&[Outlook::Waiting]);
        if self.would_fit(oldest, waiters) {
            return false;
        }
        let by_age = self.by_age.values().copied().filter(|&key| key != oldest);
        let displaced = self.in_the_way(oldest, Totals::default(), by_age);
        for &key in &displaced {
            self.change(key, |holder| holder.turn = Turn::Displaced);
            self.wake(key);
        }
        !displaced.is_empty()
    }

    /// Evicts stalled holders, and for an overdue waiter resting ones, where that lets it in.
    fn evict_idlers(&mut self, waiter: Key) {
        use Outlook::{Busy, Resting, Stalled, Waiting};
        let (staying, idle): (&[_], &[_]) = match self.holder(waiter).turn {
            Turn::Waiting { is_overdue: true, .. } => (&[Busy, Waiting], &[Resting, Stalled]),
            _ => (&[Busy, Waiting, Resting], &[Stalled]),
        };
        let others = self.totals.without(self.holder(waiter));
        let staying = others.only(staying);
        if others.only(idle).all().total() == 0 || !self.would_fit(waiter, staying) {
            return;
        }
        let holders = self.holders.iter().map(|(key, (holder, _))| (key, holder));
        let mut idlers = Vec::from_iter(holders.filter(|(_, it)| idle.contains(&it.outlook())));
        // Those at rest are spared before the stalled, and the most recent first.
        idlers.sort_by_key(|(_, it)| (it.activity == Activity::Stalled, Ticket::MAX - it.ticket));
        for key in self.in_the_way(waiter, staying, idlers.into_iter().map(|(key, _)| key)) {
            self.change(key, |holder| holder.is_evicted = true);
            self.wake(key);
        }
    }

    /// Spares each candidate in turn if the waiter still fits beside it, and returns the rest.
    fn in_the_way(
        &self,
        waiter: Key,
        mut staying: Totals,
        candidates: impl Iterator<Item = Key>,
    ) -> Vec<Key> {
        let mut unspared = Vec::new();
        for key in candidates {
            let with_candidate = staying.with(self.holder(key));
            if self.would_fit(waiter, with_candidate) {
                staying = with_candidate;
            } else {
                unspared.push(key);
            }
        }
        unspared
    }

    fn would_fit(&self, waiter: Key, others: Totals) -> bool {
        let waiter = self.holder(waiter);
        self.fits(waiter, waiter.demand().expect("it waits"), others)
    }

    /// Keeps the totals and the orders true to the holders.
    fn change(&mut self, key: Key, change: impl FnOnce(&mut Holder)) {
        let (holder, _) = &mut self.holders[key];
        self.totals = self.totals.without(holder);
        if let Some(demand) = holder.demand() {
            self.by_age.remove(&holder.ticket);
            self.by_size.remove(&(holder.size_with(demand), holder.ticket));
        }
        change(holder);
        self.totals = self.totals.with(holder);
        if let Some(demand) = holder.demand() {
            self.by_age.insert(holder.ticket, key);
            self.by_size.insert((holder.size_with(demand), holder.ticket), key);
        }
    }

    fn wake(&mut self, key: Key) {
        if let Some(waker) = self.holders[key].1.take() {
            waker.wake();
        }
    }
}
