//! Collects what the strict readers make of a text, and matches on none, one or many.

use std::hash::BuildHasher;

use crate::error::{Error, Flags, Reason};
use crate::formats::{Input, Parsed, Result};
use crate::tree::Keyed;

pub(super) struct Readings<'a> {
    pub(super) input: &'a Input<'a>,
    /// The first that was read.
    tree: Option<Parsed>,
    /// Whether some reading was added as more than a rival.
    may_be_taken: bool,
    /// Whether some reader gave other links.
    differ: bool,
    /// From the first reader that could read the text in two ways itself.
    doubt: Option<Error>,
    /// The fault that came latest: after all the text was read, or else at the highest offset.
    furthest: Option<((bool, usize), Error)>,
    /// The flags of each reading that worked.
    choices: Vec<Flags>,
    offers: Vec<Flags>,
}

impl<'a> Readings<'a> {
    pub(super) fn new(input: &'a Input<'a>) -> Self {
        let (tree, may_be_taken, differ, doubt, furthest, choices, offers) = Default::default();
        Self { input, tree, may_be_taken, differ, doubt, furthest, choices, offers }
    }

    /// Adds a reading that is the answer unless another differs.
    pub(super) fn add(&mut self, reading: Result<Parsed>) -> Result<()> {
        self.add_if(true, reading)
    }

    /// Without `may_be_taken` it is a rival: where it gives another tree the text is refused, and
    /// where it is the only reading it is offered.
    pub(super) fn add_if(&mut self, may_be_taken: bool, reading: Result<Parsed>) -> Result<()> {
        let parsed = match reading {
            Ok(parsed) => parsed,
            Err(error) => return self.add_fault(may_be_taken, error),
        };
        self.choices.push(parsed.flags.clone());
        if let Some(tree) = &self.tree {
            self.differ = self.differ || !have_same_links(self.input, tree, &parsed)?;
        }
        self.tree.get_or_insert(parsed);
        self.may_be_taken |= may_be_taken;
        Ok(())
    }

    fn add_fault(&mut self, may_be_shown: bool, error: Error) -> Result<()> {
        if !self.input.is_misreading(&error) && error.kind() != Reason::MissingTree {
            return Err(error);
        }
        let progress = (error.kind() != Reason::UnreadableTree, self.input.last_fault());
        if error.kind() == Reason::AmbiguousTree {
            self.offers.extend(error.readings().iter().map(|reading| reading.flags.clone()));
            self.doubt.get_or_insert(error);
        } else if may_be_shown && self.furthest.as_ref().is_none_or(|it| progress > it.0) {
            self.furthest = Some((progress, error));
        }
        Ok(())
    }

    /// Adds a way on for a refusal. It counts neither for nor against any reading.
    pub(super) fn offer(
        &mut self,
        flags: impl IntoIterator<Item = (&'static str, impl Into<String>)>,
    ) {
        self.offers.push(flags.into_iter().map(|(name, value)| (name, value.into())).collect());
    }

    pub(super) fn has_tree(&self) -> bool {
        self.may_be_taken
    }

    pub(super) fn decide(self) -> Result<Parsed> {
        let (input, at) = (self.input, self.input.start);
        let error = match (self.tree, self.doubt, self.furthest) {
            (_, Some(doubt), _) => doubt,
            (Some(_), ..) if self.differ => input.ambiguous(at, "this reads as more than one tree"),
            (Some(tree), ..) if self.may_be_taken => return Ok(tree),
            (.., Some((_, fault))) => fault,
            _ => input.unreadable(at, "nothing shows how these lines are linked into a tree"),
        };
        Err(self.choices.into_iter().chain(self.offers).fold(error, Error::offering))
    }
}

/// Whether the same nodes are neighbors, where nodes are matched by their order or by their labels.
fn have_same_links(input: &Input, a: &Parsed, b: &Parsed) -> Result<bool> {
    if a.len() != b.len() {
        return Ok(false);
    }
    input.meter.pass(2 * a.len(), size_of::<(i64, u64)>())?;
    let hasher = Keyed::default();
    // The sum of the edges' hashes, in which their order and their directions are lost.
    let digests = |tree: &Parsed| {
        let mut places = Vec::from_iter(tree.nodes().map(|node| node.id).zip(0u64..));
        places.sort_unstable();
        let by_order = |id| places[places.partition_point(|&(other, _)| other < id)].1;
        let by_label = |id| hasher.hash_one(tree.labels.get(id).ok_or(id));
        [&by_order as &dyn Fn(i64) -> u64, &by_label].map(|key| {
            let edges = tree.nodes().filter_map(|node| Some((key(node.parent?), key(node.id))));
            edges.map(|(a, b)| hasher.hash_one((a.min(b), a.max(b)))).fold(0, u64::wrapping_add)
        })
    };
    Ok(digests(a).into_iter().zip(digests(b)).any(|(a, b)| a == b))
}
