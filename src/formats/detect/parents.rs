//! Whether an array of parents counts its nodes from 0 or from 1.

use crate::formats::build::{Array, Pieces};
use crate::formats::read::{Layout, Plan};
use crate::formats::syntax::Value;
use crate::formats::{Input, Result};

/// For a list in brackets, which has a place for the root.
pub(super) fn plan_list<'a>(input: &Input, list: Value) -> Result<Plan<'a>> {
    let mut array = Array::default();
    for value in list.items() {
        if !array.push(input, &value.name(input)?, value.at())? {
            return Err(value.unexpected(input, "the number of a parent"));
        }
    }
    let is_unused = input.options.header.is_some() && list.source().starts_with(['[', '{', '(']);
    let note = is_unused.then_some("--header has no effect: an array in brackets has no count");
    Ok(plan(input, array)?.with_notes(note))
}

pub(super) fn plan<'a>(input: &Input, array: Array) -> Result<Plan<'a>> {
    let (count, pieces) = (array.cells.len(), &mut Pieces::default());
    let fits = [array.is_tree_from(input, pieces, 0)?, array.is_tree_from(input, pieces, 1)?];
    let has = |cell| array.cells.iter().any(|&(parent, _)| parent == cell);
    // Those who count from 0 mark a root with -1.
    let is_from_zero = match fits {
        _ if input.is_given_null("0") => false,
        [from_zero, from_one] if from_zero != from_one => from_zero,
        _ => (has(None) || input.is_given_null("-1")) && !has(Some(count as u32)),
    };
    let first = u32::from(!is_from_zero);
    let is_doubtful = fits[0] == fits[1] && count > 1 && input.options.null.is_empty();
    let other = if is_from_zero { "--null 0 counts from 1" } else { "--null -1 counts from 0" };
    let note = is_doubtful.then(|| format!("the nodes are counted from {first}; {other}"));
    Ok(Plan::new(Layout::Parents(array, first)).with_notes(note))
}
