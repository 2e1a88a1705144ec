//! How the budget is divided.

use std::ops::{Add, Sub};

/// What a request's own call may hold beside it: its buffers, and what its caller has sent ahead.
const CALL_BUFFERS: usize = (2 << 20) + (64 << 10);

/// The three parts of the budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pool {
    /// For any call.
    Main,
    /// Set aside for small calls that end soon.
    Small,
    /// For what calls take up only because they wait. It has what `Main` leaves, and a little more.
    Lobby,
}

/// Bytes in each pool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Usage {
    pub(super) main: usize,
    pub(super) small: usize,
    pub(super) lobby: usize,
}

impl Usage {
    pub(super) fn of(pool: Pool, bytes: usize) -> Self {
        match pool {
            Pool::Main => Self { main: bytes, ..Self::default() },
            Pool::Small => Self { small: bytes, ..Self::default() },
            Pool::Lobby => Self { lobby: bytes, ..Self::default() },
        }
    }

    pub(super) fn total(self) -> usize {
        self.main + self.small + self.lobby
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            main: self.main + other.main,
            small: self.small + other.small,
            lobby: self.lobby + other.lobby,
        }
    }
}

impl Sub for Usage {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            main: self.main - other.main,
            small: self.small - other.small,
            lobby: self.lobby - other.lobby,
        }
    }
}

/// The sizes that follow from a budget of 16 MiB or more.
#[derive(Clone, Copy, Debug)]
pub(in crate::server) struct Shares {
    pub(in crate::server) budget: usize,
}

impl Shares {
    pub(super) fn allow(self, usage: Usage) -> bool {
        usage.small <= self.small()
            && usage.main <= self.main()
            && usage.main + usage.lobby <= self.budget - self.small()
    }

    /// It leaves the lobby a sixteenth and one MiB, so that even the least budget lets a call wait.
    pub(super) fn main(self) -> usize {
        self.budget / 16 * 14 - (1 << 20)
    }

    pub(super) fn small(self) -> usize {
        self.budget / 16
    }

    /// The most that a call in the small pool may hold.
    pub(super) fn small_call(self) -> usize {
        (self.small() / 2).min(1 << 20)
    }

    /// The most that one request may need. With its call's buffers and `read_ahead`, it fits `main`.
    pub(in crate::server) fn largest_request(self) -> usize {
        self.budget / 16 * 13 - CALL_BUFFERS
    }

    /// How many bytes of its later requests a stream may hold while it works on an earlier one.
    pub(in crate::server) fn read_ahead(self) -> usize {
        self.budget / 32
    }

    /// The room that must be left, after a message of `len` bytes is let in, to work on it.
    /// Without this, messages would fill the budget and most would have to be refused again.
    pub(super) fn headroom(self, len: usize) -> usize {
        /// Ordinary trees take up to this many times their message, the message included.
        const GROWTH: usize = 8;
        len.saturating_mul(GROWTH).min(self.largest_request() / 4 * 3).saturating_sub(len)
    }
}
