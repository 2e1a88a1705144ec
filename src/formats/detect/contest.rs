//! The inputs of programming contests: a count, and edges or parents among values and queries.
//!
//! Nothing marks the parts of such a text. A layout fits if its counts account for every line, and
//! each case has a tree on exactly the nodes that it counts.

mod cases;

use self::cases::{Body, Case, Contest};
use super::{document, readings::Readings};
use crate::formats::read::{Columns, edges, parents};
use crate::formats::syntax::{Rows, rows::Cut};
use crate::formats::{Format, Input, Parsed, Result, build::Draft};

/// Returns whether the counts are a signature, which they are unless their line could be an edge.
pub(super) fn try_cases(readings: &mut Readings) -> Result<bool> {
    let (input, options) = (readings.input, &readings.input.options);
    let is_open = input.allows(Format::Edges) && options.columns().next().is_none();
    let Some(mut contest) = Contest::of(input)?.filter(|_| is_open) else { return Ok(false) };
    let bodies = [Body::Edges, Body::ParentRow];
    let Some(cases) = contest.find(&bodies[..if input.wants(Format::Edges) { 1 } else { 2 }])?
    else {
        if options.format.is_none() && contest.width(1) == 1 {
            readings.offer([("format", "parents")]);
        }
        return Ok(false);
    };
    let is_signature =
        options.header.is_some() || options.tree_number.is_some() || contest.width(0) == 1;
    // `3 1` above `1 2` and `2 3` may as well be a triangle.
    let is_triangle = cases[0].nodes <= 3
        && contest.number(0, 1) != Some(cases[0].nodes - 1)
        && contest.width(0) == contest.width(1);
    readings.add_if(is_signature || !is_triangle, read(input, &mut contest, &cases))?;
    Ok(is_signature)
}

/// For a text that is said to be an array of parents, with or without a count above it.
pub(super) fn read_parents<'a>(input: &'a Input<'a>) -> Result<Parsed> {
    let Some(mut contest) = Contest::of(input)? else { return document::read(input) };
    let cases = contest.find(&[Body::ParentRow, Body::ParentColumn(1), Body::ParentColumn(0)])?;
    // Reading the line below a count shows its fault.
    if let Some(cases) = cases.or_else(|| Some(vec![contest.parent_row()?])) {
        return read(input, &mut contest, &cases);
    } else if contest.is_one_list() && input.options.header.is_none() {
        return document::read(input);
    }
    Err(input.unreadable(input.start, "expected a count n, and below it n or n - 1 parents"))
}

fn read<'a>(input: &'a Input<'a>, contest: &mut Contest<'a>, cases: &[Case]) -> Result<Parsed> {
    if input.options.tree_number.is_none() && cases.len() > 1 {
        let message = format!("there are {} cases: --tree-number picks one", cases.len());
        let error = input.ambiguous(input.start, message);
        return Err(error.offering([("tree-number", "1")]).offering([("tree-number", "2")]));
    }
    let case = cases.get(input.options.tree_number.unwrap_or(1) as usize - 1);
    let case = case.ok_or_else(|| input.no_such_tree(cases.len()))?;
    if let Some(other) = contest.other_parents(case)? {
        let place = input.place(contest.at(case.tree.start));
        let message =
            format!("this line could be the parents, and so could {place}: delete the other");
        return Err(input.ambiguous(contest.at(other), message));
    }
    let mut draft = Draft::new(input);
    // The number has picked the case, and is not to pick a root in it.
    draft.tree_number = None;
    let mut parsed = if case.body != Body::Edges {
        parents::read(draft, contest.parents(case)?)?
    } else if case.nodes == 1 {
        draft.add("1".into(), contest.at(case.start), None)?;
        draft.finish(Format::Edges)?
    } else {
        let span = contest.at(case.tree.start)..contest.at(case.tree.end);
        edges::read(draft, &mut Rows::of_lines(input, span, Cut::Pair), &Columns::EDGE)?
    };
    parsed.lines_read = 1 + case.tree.len();
    parsed.flags.push(("header", "yes".into()));
    Ok(parsed)
}
