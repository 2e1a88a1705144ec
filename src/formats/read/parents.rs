//! An array in which each node's place holds its parent.

use crate::error::Reason;
use crate::formats::build::{Array, Draft, Pieces};
use crate::formats::{Format, Input, Parsed, Result};

pub(crate) fn read(mut draft: Draft, array: &Array) -> Result<Parsed> {
    let (count, first) = (array.cells.len(), first_number(draft.input, array)?);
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

/// Whether the nodes count from 0 or from 1.
fn first_number(input: &Input, array: &Array) -> Result<u32> {
    let (count, pieces) = (array.cells.len(), &mut Pieces::default());
    let fits = [array.is_tree_from(input, pieces, 0)?, array.is_tree_from(input, pieces, 1)?];
    let has = |cell| array.cells.iter().any(|&(parent, _)| parent == cell);
    let is_from_zero = match fits {
        _ if input.is_given_null("0") => false,
        [from_zero, from_one] if from_zero != from_one => from_zero,
        [true, true] if count > 1 && !input.is_given_null("-1") => {
            let error = input.ambiguous(input.start, "these nodes may count from 0 or from 1");
            return Err(error.offering([("null", "-1")]).offering([("null", "0")]));
        }
        // Those who count from 0 mark a root with -1.
        _ => (has(None) || input.is_given_null("-1")) && !has(Some(count as u32)),
    };
    Ok(u32::from(!is_from_zero))
}
