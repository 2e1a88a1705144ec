//! Counts the steps of a search, so that one that is too long fails the same way on any machine.

use crate::{
    error::{Error, Reason},
    meter::Meter,
};

/// How many steps the meter is asked for at a time.
const BATCH: u64 = 256;

pub(super) struct Effort<'a> {
    pub(super) meter: &'a dyn Meter,
    limit: u64,
    spent: u64,
    /// How far the meter has been told. Never over `limit`.
    announced: u64,
}

impl<'a> Effort<'a> {
    pub(super) fn new(limit: u64, meter: &'a dyn Meter) -> Self {
        Self { meter, limit, spent: 0, announced: 0 }
    }

    #[inline]
    pub(super) fn spend(&mut self, steps: u64) -> Result<(), Error> {
        self.spent += steps;
        if self.spent > self.announced {
            self.check_limit(0)?;
            let announced = self.limit.min(self.spent + BATCH);
            self.meter.search((announced - self.announced) as usize)?;
            self.announced = announced;
        }
        Ok(())
    }

    /// Fails now if `steps` that are sure to come would pass the limit.
    pub(super) fn check_limit(&self, steps: u64) -> Result<(), Error> {
        if self.spent + steps <= self.limit {
            return Ok(());
        }
        let message = format!(
            "an exact answer takes more than the {} steps of search allowed (--max-work): \
             ask about a later position, a smaller tree or fewer players",
            self.limit
        );
        Err(Error::new(Reason::TooMuchWork, "", message))
    }
}
