//! Recognizes a tree in brackets, and tells Newick from JSON and Python.

use super::candidate::{Candidate, Sniffed};
use super::{document, label, sample::Sample, table::Table};
use crate::error::Reason;
use crate::formats::read::{Layout, Plan, newick};
use crate::formats::syntax::outline;
use crate::formats::{Format, Result};

pub(super) fn sniff<'a>(sample: &'a Sample<'a>) -> Sniffed<'a> {
    let (input, body) = (sample.input, sample.input.body());
    let opens = body.starts_with(['[', '{', '(']);
    let is_drawn = input.sample()?.iter().any(|line| outline::has_twig(line));
    if is_drawn || !(opens || label::find(body).is_some()) {
        return Ok(None);
    }
    let is_round = input.options.format.is_none() && newick::begins(input)?;
    let plan = if is_round { plan_round(sample) } else { plan_square(sample) };
    // A path, an outline or a title may begin with a word in brackets.
    let (first, _) = body.split_once('\n').unwrap_or_default();
    let count = |marks: [char; 3]| first.matches(marks).count();
    let is_word = opens
        && !first.is_empty()
        && !first.contains([',', '{'])
        && count(['[', '{', '(']) == count([']', '}', ')'])
        && !body.ends_with([']', '}', ';']);
    if is_word || outline::has_bullet(first) {
        return Candidate::tried(input, "a tree in brackets", plan, |tree| tree.labels.is_empty());
    }
    Candidate::marked(plan?)
}

/// Without its semicolon, Newick may also be Python's tuples.
fn plan_round<'a>(sample: &'a Sample<'a>) -> Result<Plan<'a>> {
    let (input, mut newick) = (sample.input, Plan::new(Layout::Newick));
    if input.text.contains(';') || input.text.contains("#H") {
        return Ok(newick);
    }
    let is_newick = input.attempt(newick.trial(input))?.is_some();
    let Some(mut tuples) = input.attempt(plan_square(sample))? else { return Ok(newick) };
    let Some(tree) = input.attempt(tuples.trial(input))? else { return Ok(newick) };
    if is_newick && (tree.labels.is_empty() || tree.format != Format::LevelOrder) {
        let other = tree.format.name();
        let message = format!(
            "this reads both as Newick and as {other}: pass --format newick or --format {other}"
        );
        return Err(input.ambiguous(input.start, message));
    }
    Ok(if is_newick { newick } else { tuples })
}

/// A table's title or header may be in brackets too.
fn plan_square<'a>(sample: &'a Sample<'a>) -> Result<Plan<'a>> {
    let input = sample.input;
    let is_json = input.body().starts_with('{') || input.body().ends_with(['}', ']']);
    let error = match document::plan(sample).and_then(|plan| plan.checked(input)) {
        Err(error) if input.is_misreading(&error) && !is_json => error,
        other => return other,
    };
    let Some(table) = Table::find(sample)? else { return Err(error) };
    match table.plan(input).and_then(|plan| plan.checked(input)) {
        // A fault in the weights shows that the rest is a table.
        Err(own) if input.is_misreading(&own) && own.kind() != Reason::InvalidWeight => Err(error),
        table => table,
    }
}
