//! Tells a message that has stalled from one that arrives over a slow link.

use std::time::Duration;

use tokio::time::Instant;

use super::Activity;

/// Judges one message by what its whole link delivers, since callers on one link take turns.
#[derive(Debug)]
pub(crate) struct Pace {
    since: Instant,
    received: u64,
}

impl Pace {
    const PERIOD: Duration = Duration::from_secs(2);
    /// A message has stalled if it would take more periods than this: five minutes.
    const MOST_PERIODS: u64 = 150;

    /// `received` counts the link's bytes.
    pub(crate) fn new(now: Instant, received: u64) -> Self {
        Self { since: now, received }
    }

    pub(crate) fn next_review(&self) -> Instant {
        self.since + Self::PERIOD
    }

    /// The verdict on a message of `len` bytes, once in each period.
    pub(crate) fn review(&mut self, now: Instant, received: u64, len: usize) -> Option<Activity> {
        if now < self.next_review() {
            return None;
        }
        let is_moving = received - self.received > len as u64 / Self::MOST_PERIODS;
        *self = Self::new(now, received);
        Some(if is_moving { Activity::Busy } else { Activity::Stalled })
    }
}
