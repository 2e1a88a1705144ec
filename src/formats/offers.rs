//! Turns the flags that a refusal offers into readings, by reading the text with each.

use std::{cell::Cell, hash::BuildHasher};

use super::{Options, Parsed, Result};
use crate::error::{Error, Flags, Reading, Reason};
use crate::{meter::Meter, tree::Keyed};

/// An offer may be refused with offers of its own: an encoding, then a key, then a tree's number.
const MAX_DEPTH: usize = 3;
/// So a refusal takes at most this many times as long as one reading.
const MAX_TRIALS: usize = 12;

const FOREST: &[&str] = &["roots", "tree-number"];

/// What `read` gives with `options`. A refusal keeps only the offers that give a tree.
pub(super) fn read_or_offer(
    options: Options,
    meter: &dyn Meter,
    read: impl Fn(Options, &dyn Meter) -> Result<Parsed>,
) -> Result<Parsed> {
    let meter = Reused { meter, used: Cell::new(0), reserved: Cell::new(0) };
    let error = match read(options, &meter) {
        // A limit holds for every reading.
        Err(error) if error.field().is_empty() || error.kind() == Reason::TooManyNodes => {
            return Err(error.with_readings(Vec::new()));
        }
        Err(error) if !error.readings().is_empty() => error,
        other => return other,
    };
    let mut waiting = Vec::from_iter(error.readings().iter().rev().map(|it| (1, it.flags.clone())));
    let (mut tried, mut readings) = (Vec::<Flags>::new(), Vec::new());
    let (hasher, mut trees) = (Keyed::default(), Vec::new());
    while let Some((depth, flags)) = waiting.pop().filter(|_| tried.len() < MAX_TRIALS) {
        let (given, mut flags) = (options.flags(), without_repeats(flags));
        flags.retain(|flag| !given.contains(flag));
        let is_same =
            |other: &Flags| other.len() == flags.len() && flags.iter().all(|it| other.contains(it));
        // A value comes from the text, and goes to a terminal and a shell.
        let is_typable = flags.iter().all(|(_, value)| !value.contains(char::is_control));
        if flags.is_empty()
            || !is_typable
            || options.with(&flags).check().is_err()
            || tried.iter().any(is_same)
        {
            continue;
        }
        tried.push(flags.clone());
        meter.used.set(0);
        match read(options.with(&flags), &meter) {
            Ok(parsed) => {
                let tree = digest(&parsed, &hasher);
                if !trees.contains(&tree) {
                    trees.push(tree);
                    let is_forest = has(&flags, FOREST);
                    let rank = (is_forest, is_forest || parsed.added_root.is_some());
                    readings.push((rank, Reading { flags, summary: parsed.summary() }));
                }
            }
            Err(error) if is_from_host(&error) => return Err(error),
            Err(error) => {
                // Once roots are joined or picked, nearly any reader makes a tree of any text.
                let is_last = depth == MAX_DEPTH || has(&flags, FOREST);
                let is_guess = has(&flags, &["format", "header"]);
                let further = error.readings().iter().rev();
                let further =
                    further.filter(|it| !(is_last || (is_guess && has(&it.flags, FOREST))));
                waiting.extend(further.map(|it| (depth + 1, [&*flags, &it.flags].concat())));
            }
        }
    }
    // Joining or picking roots makes a tree of nearly anything, so those come last.
    readings.sort_by_key(|&(rank, _)| rank);
    Err(error.with_readings(readings.into_iter().map(|(_, reading)| reading).collect()))
}

fn has(flags: &Flags, names: &[&str]) -> bool {
    flags.iter().any(|(name, _)| names.contains(name))
}

/// Shows where other flags have given the same tree.
fn digest(tree: &Parsed, hasher: &Keyed) -> u64 {
    let nodes = tree.nodes().map(|node| hasher.hash_one((node.id, node.parent, node.left)));
    let labels = tree.labels.iter().map(|label| hasher.hash_one(label));
    nodes.chain(labels).fold(hasher.hash_one(&tree.weights), u64::wrapping_add)
}

/// Of two values for one flag, the later counts.
fn without_repeats(mut flags: Flags) -> Flags {
    for place in (0..flags.len()).rev() {
        if flags[place + 1..].iter().any(|later| later.0 == flags[place].0) {
            flags.remove(place);
        }
    }
    flags
}

/// Whether the meter has stopped the work, so that `error` says nothing about the text.
fn is_from_host(error: &Error) -> bool {
    error.field().is_empty() && error.kind() != Reason::AnswerTooLarge
}

/// Lets each trial use the memory that the ones before it reserved, and have freed.
struct Reused<'a> {
    meter: &'a dyn Meter,
    used: Cell<usize>,
    reserved: Cell<usize>,
}

impl Meter for Reused<'_> {
    fn reserve(&self, bytes: usize) -> Result<()> {
        self.used.update(|used| used.saturating_add(bytes));
        self.meter.reserve(self.used.get().saturating_sub(self.reserved.get()))?;
        self.reserved.update(|reserved| reserved.max(self.used.get()));
        Ok(())
    }

    fn spend(&self, steps: usize) -> Result<()> {
        self.meter.spend(steps)
    }
}
