//! From a run that went wrong to the smallest case, or the fewest cases, that make it go wrong.

use std::{
    slice,
    time::{Duration, Instant},
};

use anyhow::Result;
use indicatif::ProgressBar;

use super::{
    program::{Fault, Miss, Program},
    shrink,
};
use crate::check::generate::Case;

/// After this long, a failure is shown as small as it has become.
const SHRINKING_TIME: Duration = Duration::from_secs(20);
/// Into how many parts cases are cut to find a fault. A part that passes costs only a start, and
/// one that hangs costs a timeout, so many parts are quicker than two.
const PARTS: usize = 16;
/// How often a failure that seems to need earlier cases must repeat, to rule out chance.
const REPEATS: usize = 5;
/// Enough to find the few cases that matter among all of them. Where many matter, more is no help.
const THINNING_RUNS: usize = 60;

pub(super) struct Failure {
    pub(super) case: Case,
    pub(super) miss: Miss,
    pub(super) occasion: Occasion,
    /// How many cases had been tried when the first one failed, that one included.
    pub(super) tried: usize,
}

/// When the case fails.
pub(super) enum Occasion {
    Alone,
    /// Only after these, in the same process.
    After(Vec<Case>),
    Sometimes,
}

/// The cases `start..start + length` go wrong in one process, and no smaller part was seen to.
struct Culprits {
    start: usize,
    length: usize,
    miss: Miss,
}

pub(super) struct Search<'a> {
    pub(super) program: &'a Program<'a>,
    pub(super) timeout: Duration,
}

impl Search<'_> {
    pub(super) fn smallest_failure(
        &self,
        cases: &[Case],
        progress: &ProgressBar,
    ) -> Result<Option<Failure>> {
        // A program that goes wrong as its input ends would otherwise be blamed on the largest case.
        let mut culprits = self.find(&cases[..1])?;
        if culprits.is_none() {
            progress.set_message("checking");
            if let Some(miss) = self.program.run(cases, self.timeout, progress)? {
                progress.set_message("narrowing");
                culprits = self.blame(cases, miss)?;
            }
        }
        let Some(Culprits { start, length, miss }) = culprits else { return Ok(None) };
        let tried = start + miss.at + 1;
        let (case, miss, occasion) = match &cases[start..start + length] {
            [case] => {
                let (case, miss) = self.shrink(case.clone(), miss)?;
                (case, miss, Occasion::Alone)
            }
            several => self.shorten(several, miss)?,
        };
        Ok(Some(Failure { case, miss, occasion, tried }))
    }

    fn run(&self, cases: &[Case]) -> Result<Option<Miss>> {
        self.program.run(cases, self.timeout, &ProgressBar::hidden())
    }

    fn find(&self, cases: &[Case]) -> Result<Option<Culprits>> {
        match self.run(cases)? {
            Some(miss) => self.blame(cases, miss),
            None => Ok(None),
        }
    }

    /// Finds the case behind a miss. There is none if the program was only slow.
    fn blame(&self, cases: &[Case], miss: Miss) -> Result<Option<Culprits>> {
        let (at, began) = (miss.at, Instant::now());
        if cases.len() == 1 {
            return Ok(Some(Culprits { start: 0, length: 1, miss }));
        }
        if let Some(miss) = self.run(&cases[at..=at])? {
            return Ok(Some(Culprits { start: at, length: 1, miss }));
        }
        if self.may_be_early(&miss) {
            let size = (cases.len() - at).div_ceil(PARTS);
            for (start, part) in (at..).step_by(size).zip(cases[at..].chunks(size)) {
                if let Some(found) = self.find(part)? {
                    return Ok(Some(Culprits { start: start + found.start, ..found }));
                }
            }
        }
        let mut miss = miss;
        if let Fault::TimedOut(_) = miss.fault {
            // One that holds its answers back may need as long as all the parts took together.
            let timeout = self.timeout + 2 * began.elapsed();
            match self.program.run(cases, timeout, &ProgressBar::hidden())? {
                None => return Ok(None),
                Some(again) if matches!(again.fault, Fault::TimedOut(_)) => miss = again,
                Some(other) => return self.blame(cases, other),
            }
        }
        Ok(Some(Culprits { start: 0, length: cases.len(), miss }))
    }

    /// Whether the case at fault may come after the first that had no answer.
    fn may_be_early(&self, miss: &Miss) -> bool {
        self.program.may_buffer() && matches!(miss.fault, Fault::Ended(_) | Fault::TimedOut(_))
    }

    /// Moves to a smaller case that fails alone for as long as there is one, then to plainer values.
    fn shrink(&self, mut case: Case, mut miss: Miss) -> Result<(Case, Miss)> {
        let began = Instant::now();
        while case.n() > 1 && began.elapsed() < SHRINKING_TIME {
            let mut smaller = shrink::smaller(&case, self.program.task.question());
            let Some(Culprits { start, length: 1, miss: found }) = self.find(&smaller)? else {
                break;
            };
            (case, miss) = (smaller.swap_remove(start), found);
        }
        let plain = shrink::numbered_by_level(&case);
        if plain.values != case.values
            && !matches!(miss.fault, Fault::TimedOut(_))
            && let Some(found) = self.run(slice::from_ref(&plain))?
        {
            return Ok((plain, found));
        }
        Ok((case, miss))
    }

    /// Cuts cases that fail only together down to the one that fails and those it needs before it.
    fn shorten(&self, cases: &[Case], miss: Miss) -> Result<(Case, Miss, Occasion)> {
        let (cases, miss) = self.cut_end(cases, miss)?;
        let last = cases[cases.len() - 1].clone();
        // A slow leak passes the limit at another case on each run, and needs all those before it.
        if let (Fault::OutOfMemory(_), [earlier @ .., _]) = (&miss.fault, cases)
            && !earlier.is_empty()
        {
            return Ok((last, miss, Occasion::After(earlier.to_vec())));
        }
        let repeats = if let Fault::TimedOut(_) = miss.fault { 0 } else { REPEATS };
        for _ in 0..repeats {
            let fails_alone = self.run(slice::from_ref(&last))?.is_some();
            if fails_alone || self.fails_last(cases)?.is_none() {
                return Ok((last, miss, Occasion::Sometimes));
            }
        }
        let (mut earlier, miss) = self.thin_out(cases.to_vec(), miss)?;
        earlier.pop();
        let occasion =
            if earlier.is_empty() { Occasion::Sometimes } else { Occasion::After(earlier) };
        Ok((last, miss, occasion))
    }

    /// The cases up to the one that goes wrong.
    fn cut_end<'c>(&self, cases: &'c [Case], mut miss: Miss) -> Result<(&'c [Case], Miss)> {
        let mut passing = miss.at;
        let mut failing = if self.may_be_early(&miss) { cases.len() } else { passing + 1 };
        while passing + 1 < failing {
            let middle = passing.midpoint(failing);
            match self.run(&cases[..middle])? {
                Some(found) => (failing, miss) = (middle, found),
                None => passing = middle,
            }
        }
        Ok((&cases[..failing], miss))
    }

    /// Drops ever shorter stretches of the cases before the last, where it fails without them.
    fn thin_out(&self, mut cases: Vec<Case>, mut miss: Miss) -> Result<(Vec<Case>, Miss)> {
        let began = Instant::now();
        let (mut start, mut stretch) = (0, (cases.len() - 1) / 2);
        for _ in 0..THINNING_RUNS {
            if start + stretch >= cases.len() {
                (start, stretch) = (0, stretch / 2);
            }
            if stretch == 0 || cases.len() <= 2 || began.elapsed() > SHRINKING_TIME {
                break;
            }
            let fewer = [&cases[..start], &cases[start + stretch..]].concat();
            match self.fails_last(&fewer)? {
                Some(found) => (cases, miss) = (fewer, found),
                None => start += stretch,
            }
            stretch = stretch.min(cases.len() / 2);
        }
        Ok((cases, miss))
    }

    fn fails_last(&self, cases: &[Case]) -> Result<Option<Miss>> {
        Ok(self.run(cases)?.filter(|miss| miss.at + 1 == cases.len() || self.may_be_early(miss)))
    }
}
