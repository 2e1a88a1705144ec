//! Builds a tree from paths, in which ancestors that have no row of their own are implied.

use std::{borrow::Cow, hash::BuildHasher};

use super::{Draft, totals, totals::is_total};
use crate::formats::{Format, Labels, Parsed, Result};
use crate::tree::HashMap;

/// A label is a whole path, so the labels of one very deep path would be quadratic in its length.
const LABEL_BYTES: usize = 16 << 20;
const LABEL_BYTES_PER_BYTE: usize = 32;

/// A parent, and the last part of its child's path.
type Step<'a> = (Option<u32>, Cow<'a, str>);

pub(crate) struct Trie<'a> {
    pub(crate) draft: Draft<'a>,
    children: HashMap<Step<'a>, u32>,
    /// The latest steps from a top down. Neighboring rows mostly share them, and then hash nothing.
    trail: Vec<(Step<'a>, u32)>,
    /// How many steps the current row has taken.
    depth: usize,
    /// Whether each node has a row.
    pub(crate) is_listed: Vec<bool>,
    label_bytes: usize,
    first_repeat: Option<usize>,
}

impl<'a> Trie<'a> {
    pub(crate) fn new(draft: Draft<'a>) -> Self {
        Self {
            draft,
            children: HashMap::default(),
            trail: Vec::new(),
            depth: 0,
            is_listed: Vec::new(),
            label_bytes: 0,
            first_repeat: None,
        }
    }

    /// Finds or adds the node for `part` under `parent`. `label` makes its whole path.
    pub(crate) fn step(
        &mut self,
        parent: Option<usize>,
        part: Cow<'a, str>,
        at: usize,
        label: impl FnOnce(&Draft<'a>) -> Cow<'a, str>,
    ) -> Result<usize> {
        let input = self.draft.input;
        input.spend(1)?;
        let key = (parent.map(|parent| parent as u32), part);
        self.depth += 1;
        if let Some((_, known)) = self.trail.get(self.depth - 1).filter(|(step, _)| *step == key) {
            return Ok(*known as usize);
        }
        let node = match self.children.get(&key) {
            Some(&known) => known as usize,
            None => self.add(key.clone(), label(&self.draft), at)?,
        };
        self.trail.truncate(self.depth - 1);
        input.push(&mut self.trail, (key, node as u32))?;
        Ok(node)
    }

    fn add(&mut self, key: Step<'a>, label: Cow<'a, str>, at: usize) -> Result<usize> {
        let (input, parent) = (self.draft.input, key.0.map(|parent| parent as usize));
        input.spend(label.len())?;
        self.label_bytes += label.len();
        self.check_depth(self.label_bytes, at)?;
        let node = self.draft.add(label, at, parent)?;
        input.push(&mut self.is_listed, false)?;
        input.grow(node, 2 * (size_of_val(&key) + size_of::<u64>()))?;
        input.keep(&key.1)?;
        self.children.insert(key, node as u32);
        Ok(node)
    }

    pub(crate) fn check_depth(&self, label_bytes: usize, at: usize) -> Result<()> {
        let most = LABEL_BYTES + LABEL_BYTES_PER_BYTE * self.draft.input.text.len();
        if label_bytes <= most.min(Labels::MAX_BYTES) {
            return Ok(());
        }
        let message = "these paths are too deep to label each node with its own: \
                       write them as edges or as nested JSON";
        Err(self.draft.input.unreadable(at, message))
    }

    pub(crate) fn has_top(&self, name: &str) -> bool {
        self.children.contains_key(&(None, name.into()))
    }

    /// Records that the row at offset `at` is that of `node`.
    pub(crate) fn list(&mut self, node: usize, at: usize) {
        self.depth = 0;
        if std::mem::replace(&mut self.is_listed[node], true) {
            self.first_repeat.get_or_insert(at);
        }
    }

    /// Refuses a spreadsheet's totals at any level: `Total`, and beside `Garden` also `Garden Total`
    /// and `Total Garden`.
    pub(crate) fn check_totals(&self) -> Result<()> {
        let is_subtotal = |parent, part: &str| {
            let cuts = [part.split_once(' '), part.rsplit_once(' ').map(|(a, b)| (b, a))];
            cuts.into_iter().flatten().any(|(word, group)| {
                is_total(word) && self.children.contains_key(&(parent, group.into()))
            })
        };
        let steps = self.children.iter().filter(|((_, part), _)| totals::mentions_total(part));
        let totals =
            steps.filter(|((parent, part), _)| is_total(part) || is_subtotal(*parent, part));
        self.draft.input.spend(self.label_bytes)?;
        totals::check_leaves(&self.draft, totals.map(|(_, &node)| node as usize))
    }

    /// Refuses siblings such as `Acme`, `ACME` and `Acme.`, unless `--format` says that they are two nodes.
    pub(crate) fn check_case(&self) -> Result<()> {
        let (draft, input) = (&self.draft, self.draft.input);
        input.meter.pass(self.children.len(), size_of::<(u64, u32)>())?;
        let hasher = self.children.hasher();
        let fold = |(parent, part): &Step| {
            hasher.hash_one((parent, part.trim_end_matches('.').to_lowercase()))
        };
        let mut folded = Vec::from_iter(self.children.iter().map(|(it, &node)| (fold(it), node)));
        folded.sort_unstable();
        let twins = folded.array_windows().filter(|[a, b]| a.0 == b.0);
        let doubt =
            twins.map(|[a, b]| [b.1 as usize, a.1 as usize]).min().map(|[second, first]| {
                let (name, other) = (draft.name(second), draft.cite(first));
                (
                    draft.nodes[second].at(),
                    format!("{name} may be {other}: if so, spell them alike"),
                )
            });
        input.check_doubt(Format::Paths, doubt)
    }

    pub(crate) fn finish(mut self) -> Result<Parsed> {
        drop(self.children);
        let input = self.draft.input;
        if let Some(at) = self.first_repeat.filter(|_| !input.options.weight_column.is_empty()) {
            self.draft
                .notes
                .push(input.note(at, "repeats a path: such rows' weights are added up"));
        }
        self.draft.finish_listing(Format::Paths)
    }
}
