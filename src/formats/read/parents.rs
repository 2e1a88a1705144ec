//! An array in which each node's place holds its parent.

use crate::error::Reason;
use crate::formats::build::{Array, Draft};
use crate::formats::{Format, Parsed, Result};

pub(super) fn read(mut draft: Draft, array: &Array, first: u32) -> Result<Parsed> {
    let count = array.cells.len();
    for (node, &(number, at)) in array.cells.iter().enumerate() {
        let parent = array.parent(node, first);
        if parent.is_some_and(|parent| parent >= count) {
            let number = number.unwrap_or_default();
            let message = format!("{number} is no node: there are {count}, counted from {first}");
            return Err(draft.input.error(Reason::UnknownNode, at as usize, message));
        }
        draft.add((node + first as usize).to_string().into(), at as usize, parent)?;
    }
    draft.check_no_cycle()?;
    draft.finish(Format::Parents)
}
