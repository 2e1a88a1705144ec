//! The inputs of programming contests: a count, and edges or parents among values and queries.

mod layout;

use self::layout::{Body, Case, Contest};
use super::candidate::{Candidate, Evidence, Sniffed};
use super::{document, parents, sample::Sample};
use crate::formats::read::{Layout, Plan};
use crate::formats::syntax::{Rows, rows::Cut};
use crate::formats::{Format, Input, Result};

pub(super) fn sniff<'a>(sample: &'a Sample<'a>) -> Sniffed<'a> {
    let input = sample.input;
    let options = &input.options;
    if input.wants(Format::Table) || options.header == Some(false) || options.names_links() {
        return Ok(None);
    }
    let is_asked = options.header.is_some() || options.tree_number.is_some();
    // Only `--format edges` makes a lone 1 a count.
    let is_lone_count = input.wants(Format::Edges) && input.body() == "1";
    let Some(mut contest) = Contest::of(input, is_asked || is_lone_count)? else { return Ok(None) };
    let bodies = if input.wants(Format::Edges) { &Body::ALL[..1] } else { &Body::ALL };
    let Some(cases) = contest.find_cases(bodies)? else { return Ok(None) };
    let case = &cases[0];
    let is_bare = contest.is_all(case) && case.body == Body::Edges && case.nodes > 1;
    // Rows read a count of the nodes, or of the nodes and the edges, by themselves.
    if is_bare && (contest.counts_only_tree(case) || options.header.is_some()) {
        return Ok(None);
    }
    let (what, hint) = match case.body {
        Body::Edges if is_bare => ("a contest's counts above its edges", "pass --header yes"),
        _ if case.body == Body::Edges || cases.len() > 1 => {
            ("a contest's input", "pass --tree-number 1")
        }
        _ => ("a count above an array of parents", "pass --format parents"),
    };
    // Told to read rows, a reader would take the first two of a line of values for an edge.
    let has_values = case.tree.start > case.lines.start + 1 && case.nodes > 2;
    let is_sure = is_lone_count
        || options.tree_number.is_some()
        || (has_values && (is_asked || options.format.is_some()));
    let evidence = if is_sure { Evidence::Shape } else { Evidence::Fit };
    let plan = plan_case(input, &mut contest, &cases);
    Candidate::new(evidence, what, hint).with_plan(input, plan).map(Some)
}

/// For a text that is said to be an array of parents, with or without a count above it.
pub(super) fn plan_parents<'a>(sample: &'a Sample<'a>) -> Result<Plan<'a>> {
    let input = sample.input;
    let contest =
        if input.options.header == Some(false) { None } else { Contest::of(input, true)? };
    let Some(mut contest) = contest else { return document::plan(sample) };
    if let Some(cases) = contest.find_cases(&Body::ALL[1..])? {
        return plan_case(input, &mut contest, &cases);
    }
    if contest.is_one_list() && input.options.header.is_none() {
        return document::plan(sample);
    }
    // Reading it as it most likely is shows the fault.
    let message = "expected a count n, and below it n or n - 1 parents";
    let case = contest.likeliest_parents().ok_or_else(|| input.unreadable(input.start, message))?;
    plan_case(input, &mut contest, &[case])
}

fn plan_case<'a>(
    input: &'a Input<'a>,
    contest: &mut Contest<'a>,
    cases: &[Case],
) -> Result<Plan<'a>> {
    let case = match input.options.tree_number {
        Some(number) => {
            cases.get(number as usize - 1).ok_or_else(|| input.no_such_tree(cases.len()))?
        }
        None if cases.len() == 1 => &cases[0],
        None => {
            let message =
                format!("there are {} cases: pass --tree-number to pick one", cases.len());
            return Err(input.ambiguous(input.start, message));
        }
    };
    if let Some(other) = contest.other_parents(case)? {
        let place = input.place(contest.at(case.tree.start));
        let message =
            format!("this line could be the parents, and so could {place}: delete the other");
        return Err(input.ambiguous(contest.at(other), message));
    }
    let mut plan = if case.body != Body::Edges {
        parents::plan(input, contest.parents(case)?)?
    } else if case.nodes == 1 {
        Plan::new(Layout::LoneNode(contest.at(case.lines.start)))
    } else {
        let span = contest.at(case.tree.start)..contest.at(case.tree.end);
        Plan::new(Layout::Edges(Rows::of_lines(input, span, Cut::Pair), [0, 1]))
    };
    plan.has_picked_tree = true;
    plan.lines_read = 1 + if case.body == Body::Edges { 0 } else { case.tree.len() };
    Ok(plan.with_notes(note(input, contest, case)))
}

/// Says what the first line was taken for, where that is in doubt.
fn note(input: &Input, contest: &Contest, case: &Case) -> Option<String> {
    let count = contest.at(case.lines.start);
    if case.lines.len() > 1 + case.tree.len() && !case.tree.is_empty() {
        let what = if case.body == Body::Edges { "edges" } else { "parents" };
        let (nodes, tree) = (case.nodes, input.place(contest.at(case.tree.start)));
        let doubt = format!("counts {nodes} nodes, whose {what} start on {tree}");
        return Some(
            input.note(count, doubt + ": the other lines are taken for values and queries"),
        );
    }
    let is_inferred = input.options.header.is_none() && !contest.counts_only_tree(case);
    (is_inferred && case.body == Body::Edges)
        .then(|| input.note(count, "is read as counts; --header no makes it an edge"))
}
