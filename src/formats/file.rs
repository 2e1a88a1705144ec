//! The library's way in.

use super::{Content, Format, Options, Parsed, parse, text::number};
use crate::{Error, Tree, meter::Unmetered};

/// Reads a file's bytes, in any of the formats and encodings that the command line reads.
pub fn read(data: impl AsRef<[u8]>, options: Options) -> Result<TreeFile, Error> {
    let parsed = parse(Content::Data(data.as_ref()), options, usize::MAX, &Unmetered)?;
    Ok(TreeFile { tree: parsed.tree()?, summary: parsed.summary(), parsed })
}

/// A tree, and what else its file said.
#[derive(Debug)]
pub struct TreeFile {
    tree: Tree,
    summary: String,
    parsed: Parsed,
}

impl TreeFile {
    /// With the file's weights and blocked nodes.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The format that was read.
    pub fn format(&self) -> Format {
        self.parsed.format
    }

    /// One line for people: how many nodes were read, as what, and how many lines were passed over.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// What was added or had no effect. Show these to whoever chose the file.
    pub fn notes(&self) -> &[String] {
        &self.parsed.notes
    }

    /// What the file calls a node. There are no labels where it calls them by distinct integers,
    /// which are then the ids.
    pub fn label(&self, id: i64) -> Option<&str> {
        self.parsed.labels.get(id)
    }

    /// The node that the file calls `label`, if there is exactly one.
    pub fn id(&self, label: &str) -> Option<i64> {
        if self.parsed.labels.is_empty() {
            return number::integer(label).filter(|&id| self.tree.find(id).is_some());
        }
        let mut ids = self.parsed.labels.ids_of(label);
        ids.next().filter(|_| ids.next().is_none())
    }

    /// A node's cell in [`Options::name_column`].
    pub fn name(&self, id: i64) -> Option<&str> {
        self.parsed.names.get(id)
    }

    /// A point is 10 to the minus this of the unit of the file's weights.
    pub fn weight_decimals(&self) -> u32 {
        self.parsed.weight_decimals
    }

    /// The `x` of a pasted LeetCode case.
    pub fn opponent_move(&self) -> Option<i64> {
        self.parsed.opponent_move
    }
}
