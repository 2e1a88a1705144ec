//! Weights that already include those below them, as `du`'s sizes and a budget's subtotals do.
//!
//! Nodes without a weight are looked through: a node's contents are the nearest weights below it.

use super::Draft;
use super::weights::{Points, SURE_DIGITS};
use crate::error::{Error, Reason};
use crate::formats::{Result, text::number::decimal};

/// The weights next below a node.
#[derive(Clone, Copy, Default)]
struct Contents {
    sum: i64,
    count: i64,
}

/// A node that has a weight, and weights below it.
struct Parent {
    node: usize,
    weight: i64,
    contents: Contents,
    /// How far floats may have moved the weight from the sum, in points.
    noise: i64,
}

impl Parent {
    fn shortfall(&self) -> i64 {
        self.contents.sum - self.weight
    }

    /// Rounding n numbers and their total in the same way parts the sums by n - 1 points at most.
    fn is_within_rounding(&self) -> bool {
        self.shortfall() < self.noise + self.contents.count
    }
}

/// Leaves each node its own points where the weights are rolled up, and says whether they were.
pub(super) fn take_out(draft: &Draft, points: &mut Points) -> Result<bool> {
    let asked = draft.input.options.rolled_up;
    let is_in_doubt = || draft.weights.are_sizes || !has_heavier_child(draft, points);
    if !asked.unwrap_or_else(is_in_doubt) {
        return Ok(false);
    }
    let holders = holders(draft, points)?;
    let parents = parents(draft, points, &holders)?;
    if asked.is_none() && !are_rolled_up(draft, &parents, &holders)? {
        return Ok(false);
    }
    for parent in parents {
        if !parent.is_within_rounding() {
            let amount = |it| decimal(it, points.decimals);
            let message = format!(
                "{} weighs {}, which is less than the {} below it",
                draft.name(parent.node),
                amount(parent.weight),
                amount(parent.contents.sum),
            );
            let at = draft.nodes[parent.node].at();
            let error = draft.input.error(Reason::InvalidWeight, at, message);
            return Err(error.offering([("rolled-up", "no")]));
        }
        points.by_node[parent.node] = Some((-parent.shortfall()).max(0));
    }
    Ok(true)
}

/// Decides where the caller has not said, or refuses.
fn are_rolled_up(draft: &Draft, parents: &[Parent], holders: &[Option<u32>]) -> Result<bool> {
    let Some(first) = parents.first() else { return Ok(false) };
    let all = |holds: fn(&Parent) -> bool| parents.iter().all(holds);
    let forks = parents.iter().filter(|parent| parent.contents.count > 1).count();
    let evidence = if draft.weights.are_sizes {
        let is_in_order = follows_contents(draft, holders)?;
        if is_in_order && all(|it| it.shortfall() <= 0) {
            return Ok(true);
        } else if is_in_order {
            "each folder comes after its contents, as du lists them"
        } else if all(Parent::is_within_rounding) {
            "each folder is as large as its contents or larger, as du counts them"
        } else {
            return Ok(false);
        }
    } else if forks > 0 && all(|it| it.shortfall().abs() <= it.noise) {
        "each parent weighs as much as its children together"
    } else if forks > 2 && all(|it| it.is_within_rounding() && it.shortfall() <= it.weight / 100) {
        // Without the hundredth, a column of ones would pass for rounded totals.
        "each parent weighs as much as its children together or more"
    } else {
        return Ok(false);
    };
    let message = format!(
        "{evidence}: --rolled-up says whether the weight of {} includes what is below it",
        draft.cite(first.node)
    );
    let error = Error::new(Reason::AmbiguousTree, "options.rolled_up", message);
    Err(error.offering([("rolled-up", "yes")]).offering([("rolled-up", "no")]))
}

/// Shows at once that most columns are not rolled up.
fn has_heavier_child(draft: &Draft, points: &Points) -> bool {
    draft.nodes.iter().zip(&points.by_node).any(|(entry, &weight)| {
        let above = entry.parent().and_then(|parent| points.by_node[parent]);
        weight.zip(above).is_some_and(|(weight, above)| weight - above > 1 + weight / 100)
    })
}

/// For each node, its nearest ancestor that has a weight.
fn holders(draft: &Draft, points: &Points) -> Result<Vec<Option<u32>>> {
    draft.input.meter.pass(draft.nodes.len(), size_of::<Option<u32>>())?;
    let mut holders = Vec::from_iter(draft.nodes.iter().map(|entry| entry.parent));
    let is_blank = |&node: &u32| points.by_node[node as usize].is_none();
    for start in 0..holders.len() {
        let mut holder = holders[start];
        while let Some(blank) = holder.filter(is_blank) {
            holder = holders[blank as usize];
        }
        // The blanks on the way have the same one, and are not walked again.
        let mut node = start;
        while let Some(blank) = std::mem::replace(&mut holders[node], holder).filter(is_blank) {
            node = blank as usize;
        }
    }
    Ok(holders)
}

fn parents(draft: &Draft, points: &Points, holders: &[Option<u32>]) -> Result<Vec<Parent>> {
    draft.input.meter.pass(holders.len(), size_of::<Contents>())?;
    let mut contents = vec![Contents::default(); holders.len()];
    for (holder, weight) in holders.iter().zip(&points.by_node).filter_map(|(a, b)| a.zip(*b)) {
        let Contents { sum, count } = &mut contents[holder as usize];
        (*sum, *count) = (*sum + weight, *count + 1);
    }
    // Each weight may be off in the last of the total's sure digits.
    let noise_each = points.total / 10i64.pow(SURE_DIGITS - 1);
    let mut parents = Vec::new();
    for (node, contents) in contents.into_iter().enumerate().filter(|(_, it)| it.sum > 0) {
        let (weight, noise) = (points.by_node[node].unwrap_or(0), noise_each * contents.count);
        draft.input.push(&mut parents, Parent { node, weight, contents, noise })?;
    }
    Ok(parents)
}

/// Whether each weight comes before that of its holder in the text.
fn follows_contents(draft: &Draft, holders: &[Option<u32>]) -> Result<bool> {
    draft.input.meter.pass(holders.len(), size_of::<bool>())?;
    let mut has_come = vec![false; holders.len()];
    Ok(draft.weights.nodes().all(|node| {
        has_come[node] = true;
        holders[node].is_none_or(|holder| !has_come[holder as usize])
    }))
}
