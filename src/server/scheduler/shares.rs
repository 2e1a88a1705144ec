//! How much of the budget each kind of use may take.

use std::ops::{Add, Sub};

/// What a request's own call may hold beside it: its buffers, and what its caller has sent ahead.
const CALL_BUFFERS: usize = (2 << 20) + (64 << 10);

/// What memory is used for. Each kind may fill the budget a little further than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Any call, up to fifteen sixteenths.
    Large,
    /// What a call takes up only because it waits, up to half of the rest.
    Waiting,
    /// A tiny call or a new stream, up to the whole.
    Tiny,
}

/// Bytes of each kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Usage([usize; 3]);

impl Usage {
    pub(super) fn of(kind: Kind, bytes: usize) -> Self {
        let mut usage = Self::default();
        usage.0[kind as usize] = bytes;
        usage
    }

    pub(super) fn total(self) -> usize {
        self.0.iter().sum()
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|kind| self.0[kind] + other.0[kind]))
    }
}

impl Sub for Usage {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|kind| self.0[kind] - other.0[kind]))
    }
}

/// The sizes that follow from a budget of 16 MiB or more.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shares {
    pub(crate) budget: usize,
}

impl Shares {
    /// How many bytes of a kind fit beside `usage`.
    pub(super) fn room(self, kind: Kind, usage: Usage) -> usize {
        let Usage([large, waiting, tiny]) = usage;
        let (most_large, most_with_waiting) = (self.budget / 16 * 15, self.budget / 32 * 31);
        // `usage` may be a forecast, which counts for no more than could come true.
        let with_waiting = (large + waiting).min(most_with_waiting);
        let free = self.budget.saturating_sub(with_waiting + tiny);
        let free_for_waiting = free.min(most_with_waiting - with_waiting);
        match kind {
            Kind::Tiny => free,
            Kind::Waiting => free_for_waiting,
            Kind::Large => free_for_waiting.min(most_large.saturating_sub(large)),
        }
    }

    /// The most that a tiny call holds.
    pub(super) fn tiny_call(self) -> usize {
        (self.budget / 32).min(1 << 20)
    }

    /// The most that one request may need.
    pub(crate) fn largest_request(self) -> usize {
        self.budget / 16 * 13 - CALL_BUFFERS
    }

    /// The most that a call with such a request holds.
    pub(super) fn largest_call(self) -> usize {
        self.largest_request() + CALL_BUFFERS + self.read_ahead()
    }

    /// What HTTP/2 may buffer for a call that is not being read. More makes uploads and streams faster,
    /// but each waiter has to lease it.
    pub(crate) fn stream_window(self) -> usize {
        (self.budget / 2048).clamp(256 << 10, 1 << 20)
    }

    /// The most bytes of a stream's small messages that go to a worker together.
    pub(crate) fn chunk(self) -> usize {
        (self.stream_window() / 4).max(128 << 10)
    }

    /// How many bytes of its later requests a stream may hold while it works on an earlier one.
    pub(crate) fn read_ahead(self) -> usize {
        self.budget / 32
    }

    /// The room that must be left, after a message of `len` bytes is let in, to work on it.
    /// Without this, messages would fill the budget and most would have to be refused again.
    pub(super) fn headroom(self, len: usize) -> usize {
        /// Ordinary trees take up to this many times their message, the message included.
        const GROWTH: usize = 8;
        len.saturating_mul(GROWTH).min(self.largest_request() / 6 * 5).saturating_sub(len)
    }
}
