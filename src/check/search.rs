//! Tries a program on every case. From a run that went wrong, it finds the smallest case, or the
//! fewest cases, that make it go wrong.

use std::{
    slice,
    time::{Duration, Instant},
};

use anyhow::Result;
use indicatif::ProgressBar;

use super::{
    answer::Task,
    generate::{Case, LEETCODE_NODES, SMALL_NODES},
    language::Target,
    process::End,
    program::{Fault, Miss, Program},
    shrink,
};

/// How many random cases follow the small ones.
const LARGER_CASES: u64 = 5000;
/// After this long, a failure is shown as small as it has become.
const SHRINKING_TIME: Duration = Duration::from_secs(20);
/// Into how many parts cases are cut to find a fault. A part that passes costs only a start, and
/// one that hangs costs a timeout, so many parts are quicker than two.
const PARTS: usize = 16;
/// How often a failure that seems to need earlier cases must repeat, to rule out chance.
const REPEATS: usize = 5;
/// Enough to find the few cases that matter among all of them. Where many matter, more is no help.
const THINNING_RUNS: usize = 60;

pub(super) struct Trial {
    /// Absent for a command, and for a file that could not be built.
    pub(super) function: Option<Target>,
    pub(super) task: Task,
    /// How many were tried, up to the first that failed.
    pub(super) cases: usize,
    pub(super) result: Result<Option<Failure>>,
}

pub(super) struct Failure {
    pub(super) case: Case,
    pub(super) miss: Miss,
    pub(super) occasion: Occasion,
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

impl Trial {
    pub(super) fn run(program: &Program, timeout: Duration, progress: &ProgressBar) -> Self {
        let (cases, result) = match (Search { program, timeout }).smallest_failure(progress) {
            Ok((cases, failure)) => (cases, Ok(failure)),
            Err(error) => (0, Err(error)),
        };
        let function = program.function.map(|(_, target)| target.clone());
        Self { function, task: program.task, cases, result }
    }

    pub(super) fn failure(&self) -> Option<&Failure> {
        self.result.as_ref().ok()?.as_ref()
    }
}

struct Search<'a> {
    program: &'a Program<'a>,
    timeout: Duration,
}

impl Search<'_> {
    /// Also returns how many cases were tried.
    fn smallest_failure(&self, progress: &ProgressBar) -> Result<(usize, Option<Failure>)> {
        let question = self.program.task.question();
        let mut small = question.every_case(1..=SMALL_NODES, 0);
        // A program that goes wrong as its input ends would otherwise be blamed on the largest case.
        let mut cases = Vec::from_iter(small.next());
        let mut culprits = self.find(&cases)?;
        if culprits.is_none() {
            let larger =
                question.random_cases(SMALL_NODES + 1..=LEETCODE_NODES, LARGER_CASES, None, 0);
            cases.extend(small.chain(larger));
            progress.set_position(0);
            progress.set_length(cases.len() as u64);
            progress.set_message("checking");
            if let Some(miss) = self.program.run(&cases, self.timeout, progress)? {
                progress.set_message("narrowing");
                culprits = self.blame(&cases, miss)?;
            }
        }
        let Some(Culprits { start, length, miss }) = culprits else {
            return Ok((cases.len(), None));
        };
        let tried = start + miss.at + 1;
        let failure = match &cases[start..start + length] {
            [case] => self.shrink(case.clone(), miss)?,
            several => self.shorten(several, miss)?,
        };
        Ok((tried, Some(failure)))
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
    fn blame(&self, cases: &[Case], mut miss: Miss) -> Result<Option<Culprits>> {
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
        if miss.is_timeout() {
            // One that holds its answers back may need as long as all the parts took together.
            let timeout = self.timeout + 2 * began.elapsed();
            match self.program.run(cases, timeout, &ProgressBar::hidden())? {
                None => return Ok(None),
                Some(again) if again.is_timeout() => miss = again,
                Some(other) => return self.blame(cases, other),
            }
        }
        Ok(Some(Culprits { start: 0, length: cases.len(), miss }))
    }

    /// Whether the case at fault may come after the first that had no answer: a command's buffered
    /// answers are lost in a crash, and held back during a hang.
    fn may_be_early(&self, miss: &Miss) -> bool {
        self.program.function.is_none() && (miss.is_crash() || miss.is_timeout())
    }

    /// Moves to a smaller case that fails alone for as long as there is one, then to plainer values.
    fn shrink(&self, mut case: Case, mut miss: Miss) -> Result<Failure> {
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
            && !miss.is_timeout()
            && let Some(found) = self.run(slice::from_ref(&plain))?
        {
            (case, miss) = (plain, found);
        }
        Ok(Failure { case, miss, occasion: Occasion::Alone })
    }

    /// Cuts cases that fail only together down to the one that fails and those it needs before it.
    fn shorten(&self, cases: &[Case], miss: Miss) -> Result<Failure> {
        let (cases, mut miss) = self.cut_end(cases, miss)?;
        let (case, mut earlier) = (cases[cases.len() - 1].clone(), cases.to_vec());
        // A slow leak passes the limit at another case on each run, and needs all those before it.
        if !matches!(miss.fault, Fault::Ended(End::OverLimit(_))) {
            for _ in 0..if miss.is_timeout() { 0 } else { REPEATS } {
                if self.run(slice::from_ref(&case))?.is_some() || self.fails_last(cases)?.is_none()
                {
                    return Ok(Failure { case, miss, occasion: Occasion::Sometimes });
                }
            }
            (earlier, miss) = self.thin_out(earlier, miss)?;
        }
        earlier.pop();
        let occasion =
            if earlier.is_empty() { Occasion::Sometimes } else { Occasion::After(earlier) };
        Ok(Failure { case, miss, occasion })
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
