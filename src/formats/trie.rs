//! Builds a tree from paths, in which ancestors that have no row of their own are implied.

use std::borrow::Cow;

use super::{Format, Parsed, columns::Columns, draft::Draft, input::Input, sheet::Row};
use crate::{Error, tree::HashMap};

/// A label is a whole path, so the labels of one very deep path would be quadratic in its length.
const LABEL_BYTES: usize = 16 << 20;
const LABEL_BYTES_PER_BYTE: usize = 32;

pub(super) struct Trie<'a> {
    input: &'a Input<'a>,
    pub(super) draft: Draft<'a>,
    /// By parent and last part.
    children: HashMap<(Option<u32>, Cow<'a, str>), u32>,
    /// Whether each node has a row.
    pub(super) is_listed: Vec<bool>,
    label_bytes: usize,
    first_repeat: Option<usize>,
}

impl<'a> Trie<'a> {
    pub(super) fn new(input: &'a Input<'a>) -> Self {
        Self {
            input,
            draft: Draft::new(input),
            children: HashMap::default(),
            is_listed: Vec::new(),
            label_bytes: 0,
            first_repeat: None,
        }
    }

    /// Finds or adds the node for `part` under `parent`. `label` makes its whole path.
    pub(super) fn step(
        &mut self,
        parent: Option<usize>,
        part: Cow<'a, str>,
        at: usize,
        label: impl FnOnce(&Draft<'a>) -> Cow<'a, str>,
    ) -> Result<usize, Error> {
        let input = self.input;
        input.spend(1)?;
        let key = (parent.map(|parent| parent as u32), part);
        if let Some(&known) = self.children.get(&key) {
            return Ok(known as usize);
        }
        let label = label(&self.draft);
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

    pub(super) fn check_depth(&self, label_bytes: usize, at: usize) -> Result<(), Error> {
        if label_bytes <= LABEL_BYTES + LABEL_BYTES_PER_BYTE * self.input.text.len() {
            return Ok(());
        }
        let message = "these paths are too deep to label each node with its own: \
                       write them as edges or as nested JSON";
        Err(self.input.unreadable(at, message))
    }

    /// Makes `row` that of `node`.
    pub(super) fn list(
        &mut self,
        node: usize,
        row: &Row<'a>,
        columns: &Columns,
    ) -> Result<(), Error> {
        if std::mem::replace(&mut self.is_listed[node], true) {
            self.first_repeat.get_or_insert(row.at);
        }
        row.give_extras(&mut self.draft, node, columns)
    }

    pub(super) fn finish(mut self) -> Result<Parsed, Error> {
        drop(self.children);
        if let Some(at) = self.first_repeat.filter(|_| !self.input.options.weight_column.is_empty())
        {
            let place = self.input.place(at);
            self.draft
                .notes
                .push(format!("{place} repeats a path: such rows' weights are added up"));
        }
        self.draft.finish_listing(Format::Paths)
    }
}
