//! An array in which each node's place holds its parent, counted from 0 or from 1.

use super::Pieces;
use crate::formats::text::{number, word};
use crate::formats::{Input, Result};

#[derive(Default)]
pub(crate) struct Array {
    /// A parent's number, unless the cell says "none", and the cell's offset.
    pub(crate) cells: Vec<(Option<u32>, u32)>,
}

impl Array {
    /// False where `cell` is neither a node's number nor a word for none.
    pub(crate) fn push(&mut self, input: &Input, cell: &str, at: usize) -> Result<bool> {
        let parent = match number::integer(cell) {
            Some(-1) => None,
            // 0 is a node or not, as the array counts from 0 or from 1.
            Some(0) => Some(0),
            _ if cell.is_empty() || input.is_given_null(cell) => None,
            Some(number) if let Ok(number) = u32::try_from(number) => Some(number),
            None if word::is_blank(cell) => None,
            _ => return Ok(false),
        };
        input.push(&mut self.cells, (parent, at as u32))?;
        Ok(true)
    }

    /// Whether it is one tree, counted from 0 or from 1.
    pub(crate) fn is_tree(&self, input: &Input, pieces: &mut Pieces) -> Result<bool> {
        Ok(self.is_tree_from(input, pieces, 0)? || self.is_tree_from(input, pieces, 1)?)
    }

    pub(crate) fn is_tree_from(
        &self,
        input: &Input,
        pieces: &mut Pieces,
        first: u32,
    ) -> Result<bool> {
        let count = self.cells.len();
        pieces.reset(input, count)?;
        let mut links = (0..count).filter_map(|node| Some((node, self.parent(node, first)?)));
        let has_one_root = links.clone().count() + 1 == count;
        Ok(has_one_root && links.all(|(node, parent)| parent < count && pieces.join(node, parent)))
    }

    /// The place of a node's parent. A root may be its own.
    pub(crate) fn parent(&self, node: usize, first: u32) -> Option<usize> {
        Some(self.cells[node].0?.checked_sub(first)? as usize).filter(|&parent| parent != node)
    }
}
