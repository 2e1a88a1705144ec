//! An array in which each node's place holds its parent, counted from 0 or from 1.

use super::{Format, Parsed, draft::Draft, input::Input, literal::Value, pieces::Pieces, word};
use crate::{Error, error::Reason};

/// Reads a list in brackets, which has a place for the root.
pub(super) fn read_list<'a>(input: &'a Input<'a>, list: Value<'a>) -> Result<Parsed, Error> {
    let mut array = Array::default();
    for value in list.items() {
        if !array.push(input, &value.name(input)?, value.at())? {
            return Err(value.unexpected(input, "the number of a parent"));
        }
    }
    let mut draft = Draft::new(input);
    if input.options.header.is_some() && list.source().starts_with(['[', '{', '(']) {
        draft.notes.push("--header has no effect: an array in brackets has no count".into());
    }
    array.read(input, draft)
}

#[derive(Default)]
pub(super) struct Array {
    /// A parent's number, unless the cell says "none", and the cell's offset.
    cells: Vec<(Option<u32>, u32)>,
}

impl Array {
    /// False where `cell` is neither a node's number nor a word for none.
    pub(super) fn push(&mut self, input: &Input, cell: &str, at: usize) -> Result<bool, Error> {
        let parent = match word::integer(cell) {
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

    pub(super) fn clear(&mut self) {
        self.cells.clear();
    }

    /// Whether it is one tree, counted from 0 or from 1.
    pub(super) fn is_tree(&self, input: &Input, pieces: &mut Pieces) -> Result<bool, Error> {
        Ok(self.is_tree_from(input, pieces, 0)? || self.is_tree_from(input, pieces, 1)?)
    }

    fn is_tree_from(&self, input: &Input, pieces: &mut Pieces, first: u32) -> Result<bool, Error> {
        let count = self.cells.len();
        pieces.reset(input, count)?;
        let mut links = (0..count).filter_map(|node| Some((node, self.parent(node, first)?)));
        let has_one_root = links.clone().count() + 1 == count;
        Ok(has_one_root && links.all(|(node, parent)| parent < count && pieces.join(node, parent)))
    }

    /// The place of a node's parent. A root may be its own.
    fn parent(&self, node: usize, first: u32) -> Option<usize> {
        Some(self.cells[node].0?.checked_sub(first)? as usize).filter(|&parent| parent != node)
    }

    pub(super) fn read<'a>(
        &self,
        input: &'a Input<'a>,
        mut draft: Draft<'a>,
    ) -> Result<Parsed, Error> {
        let (count, pieces) = (self.cells.len(), &mut Pieces::default());
        let fits = [self.is_tree_from(input, pieces, 0)?, self.is_tree_from(input, pieces, 1)?];
        let has = |cell| self.cells.iter().any(|&(parent, _)| parent == cell);
        // Those who count from 0 mark a root with -1.
        let is_from_zero = match fits {
            _ if input.is_given_null("0") => false,
            [from_zero, from_one] if from_zero != from_one => from_zero,
            _ => (has(None) || input.is_given_null("-1")) && !has(Some(count as u32)),
        };
        let first = u32::from(!is_from_zero);
        if fits[0] == fits[1] && count > 1 && input.options.null.is_empty() {
            let other =
                if is_from_zero { "--null 0 counts from 1" } else { "--null -1 counts from 0" };
            draft.notes.push(format!("the nodes are counted from {first}; {other}"));
        }
        for (node, &(number, at)) in self.cells.iter().enumerate() {
            let parent = self.parent(node, first);
            if parent.is_some_and(|parent| parent >= count) {
                let number = number.unwrap_or_default();
                let message =
                    format!("{number} is no node: there are {count}, counted from {first}");
                return Err(input.error(Reason::UnknownNode, at as usize, message));
            }
            draft.add((node + first as usize).to_string().into(), at as usize, parent)?;
        }
        draft.check_no_cycle()?;
        draft.finish(Format::Parents)
    }
}
