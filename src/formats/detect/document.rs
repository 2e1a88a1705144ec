//! Finds the tree in bracketed text: bare, in a LeetCode case, or in a JSON wrapper such as the
//! schema's own messages.

use super::label::{TREES, is_label};
use super::{grid, keyed};
use super::{parents, records, sample::Sample};
use crate::error::quote;
use crate::formats::read::{Layout, Plan, extras::Extras, extras::is_links, nested, nested::Keys};
use crate::formats::syntax::Value;
use crate::formats::text::{line, number, word};
use crate::formats::{Format, Input, Result};

/// As in `{"respond": {"tree": {"edges": ...`. This bounds the recursion.
const MAX_WRAPPERS: usize = 6;

pub(super) fn plan<'a>(sample: &'a Sample<'a>) -> Result<Plan<'a>> {
    let input = sample.input;
    let top = sample.literal(input.start..input.text.len())?;
    let (mut plan, tree) = plan_top(sample, top)?;
    // A label and the lines of n and x belong to the tree.
    let is_own = |&(key, item): &(Option<Value>, Value)| {
        item.at() >= tree.at() && key.is_some_and(|key| word::is_any(key.source(), &["n", "x"]))
    };
    let unkeyed =
        top.entries().skip_while(|it| it.1.at() <= tree.at()).take_while(|it| it.0.is_none());
    let ends = unkeyed.chain(top.entries().filter(is_own)).map(|(_, item)| item.span().end);
    plan.lines_read +=
        line::count(&input.text[input.start..ends.fold(tree.span().end, usize::max)]);
    Ok(plan)
}

/// Also returns the value that holds the tree.
fn plan_top<'a>(sample: &'a Sample<'a>, top: Value<'a>) -> Result<(Plan<'a>, Value<'a>)> {
    let input = sample.input;
    // An empty list may be part of a label, as in `root[] =`.
    let last_opener = memchr::memrchr2(b'[', b'{', input.text.as_bytes()).unwrap_or(0);
    let is_tree = |item: Value| {
        let is_list = item.is_list() && (!item.is_empty_list() || item.span().end > last_opener);
        is_list || (item.is_quoted() && item.inside().starts_with('['))
    };
    let Some(first) = top.entries().find(|&(_, item)| is_tree(item)) else {
        return Ok((plan_bare(input, top)?, top));
    };
    if top.len() > 1 && top.entries().all(|(key, item)| key.is_none() && item.is_list()) {
        // JSON lines, or a pair on each line.
        return Ok((plan_list(sample, top, input.options.format, 0)?, top));
    }
    // In `a(b,c)`, the `a` is a node and must not pass for a label.
    let before = &input.text[input.start..first.1.at()];
    if !is_label(before) && !before.trim_end_matches(' ').ends_with('\n') {
        return Err(input.unreadable(first.1.at(), "expected = or : before this bracket"));
    }
    // The nodes' values may come first, as in `nums = [5,4], edges = [[0,1]]`.
    let key_of = |(key, _): (Option<Value<'_>>, _)| {
        key.map(|key| key.text().into_owned()).unwrap_or_default()
    };
    let links = top.entries().find(|&entry| entry.1.is_list() && is_links(&key_of(entry)));
    let entry = links.unwrap_or(first);
    let (key, tree) = (key_of(entry), entry.1);
    let mut plan =
        plan_value(sample, &key, tree, 0).map_err(|it| keyed::advise(input, tree, it))?;
    plan.extras.push(Extras { outer: top, key, tree, is_case: true });
    Ok((plan, tree))
}

fn is_parents(key: &str) -> bool {
    word::is_any(key, &["parent", "parents"])
}

/// The first `count` values of a list that has no lists in it.
fn plan_flat<'a>(input: &Input, list: Value<'a>, count: usize) -> Result<Plan<'a>> {
    if input.wants(Format::Parents) {
        return parents::plan_list(input, list);
    }
    Ok(Plan::new(Layout::LevelOrder(list, count)))
}

fn plan_bare<'a>(input: &'a Input<'a>, top: Value<'a>) -> Result<Plan<'a>> {
    if let Some((Some(key), first)) = top.entries().next() {
        if !word::is_any(key.source(), &["input", "root", "tree"]) {
            return Err(key.unexpected(input, "a value without a key"));
        }
        let others = top.entries().skip(1).take_while(|(key, _)| key.is_none());
        let (count, last) = others.fold((1, first), |(count, _), (_, item)| (count + 1, item));
        let mut plan = plan_flat(input, top, count)?;
        plan.extras.push(Extras { outer: top, key: String::new(), tree: last, is_case: true });
        return Ok(plan);
    }
    // Without brackets, any sentence or outline would pass for a level order of names.
    let mut plan = plan_flat(input, top, usize::MAX)?;
    let has_words =
        plan.trial(input)?.labels.iter().any(|(_, name)| number::integer(name).is_none());
    if has_words && input.options.format.is_none() {
        if top.source().trim_end().contains('\n') {
            let message = "found names but no links: if they are a level order, \
                           pass --format level-order";
            return Err(input.ambiguous(top.at(), message));
        }
        plan.notes.push("the words are read as the names of nodes in level order".into());
    }
    Ok(plan)
}

fn plan_value<'a>(
    sample: &'a Sample<'a>,
    key: &str,
    value: Value<'a>,
    depth: usize,
) -> Result<Plan<'a>> {
    let input = sample.input;
    if depth > MAX_WRAPPERS || (is_parents(key) && (value.is_object() || !value.is_list())) {
        Err(value.unexpected(input, "a level order, rows, edges or nested nodes"))
    } else if is_parents(key) {
        // An array of parents looks just like a level order, but for its name.
        parents::plan_list(input, value)
    } else if value.is_quoted() {
        plan_quoted(sample, value)
    } else if value.is_object() {
        plan_object(sample, value, if depth > 0 { key } else { "" }, depth)
    } else {
        let implied = word::is_any(key, &["edges", "links"]).then_some(Format::Edges);
        let asked = input.options.format.filter(|&format| format != Format::Proto);
        plan_list(sample, value, asked.or(implied), depth)
    }
}

/// A level order in a string, read in place so that errors point into the file.
fn plan_quoted<'a>(sample: &'a Sample<'a>, string: Value<'a>) -> Result<Plan<'a>> {
    let start = sample.input.offset(string.inside());
    let top = sample.literal(start..start + string.inside().len())?;
    let list = top.items().next().filter(|first| first.is_list() && top.len() == 1).unwrap_or(top);
    match list.entries().next() {
        Some((Some(key), _)) => Err(key.unexpected(sample.input, "a value without a key")),
        _ => plan_flat(sample.input, list, usize::MAX),
    }
}

fn plan_list<'a>(
    sample: &'a Sample<'a>,
    list: Value<'a>,
    format: Option<Format>,
    depth: usize,
) -> Result<Plan<'a>> {
    let input = sample.input;
    let Some(first) = list.items().next().filter(|first| first.is_list()) else {
        return plan_flat(input, list, usize::MAX);
    };
    if let Some(stray) = list.items().find(|item| !item.is_list()) {
        return Err(stray.unexpected(input, "a row in brackets"));
    }
    let is_alone = list.len() == 1;
    if is_alone && list.source().starts_with("([") {
        // As in `array([1, 2])`.
        plan_value(sample, "", first, depth + 1)
    } else if !first.is_object() {
        // A level order in two pairs of brackets must not shrink to one edge.
        if is_alone && first.items().filter(|it| !it.is_list()).count() > 2 && format.is_none() {
            return Err(first.unexpected(input, "an edge or a row"));
        }
        records::plan_arrays(input, list, format)
    } else if is_alone && (first.len() == 1 || nested::has_children(input, first)) {
        plan_value(sample, "", first, depth + 1)
    } else if list.items().any(|item| nested::has_children(input, item)) {
        plan_rows_or_trees(input, list)
    } else {
        records::plan_objects(input, list)
    }
}

/// Objects that have children are rows if they link to one another, and otherwise each is a root.
fn plan_rows_or_trees<'a>(input: &'a Input<'a>, list: Value<'a>) -> Result<Plan<'a>> {
    let are_nested = list.items().any(|item| nested::has_nested_children(input, item));
    let has_links = records::has_links(input, list)?;
    if has_links && !are_nested {
        return records::plan_objects(input, list);
    }
    if has_links
        && !input.wants(Format::Nested)
        && let Some(mut rows) = input.attempt(records::plan_objects(input, list))?
        && input.attempt(rows.trial(input))?.is_some_and(|tree| tree.len() == list.len())
    {
        let note = "the rows link to one another, so what is nested in them is ignored";
        return Ok(rows.with_notes([note]));
    }
    Ok(Plan::new(Layout::Nested(list.entries(), Keys::Fields)))
}

fn plan_object<'a>(
    sample: &'a Sample<'a>,
    object: Value<'a>,
    outer_key: &str,
    depth: usize,
) -> Result<Plan<'a>> {
    let input = sample.input;
    let plan_node = || Ok(Plan::new(Layout::Nested(object.alone(), Keys::Fields)));
    if nested::has_children(input, object) {
        return plan_node();
    }
    if let Some((sources, targets)) = object.get("sources").zip(object.get("targets")) {
        return records::plan_parallel(input, sources, targets);
    }
    if let Some(plan) = keyed::plan(input, object, outer_key)? {
        return Ok(plan);
    }
    let holds_tree = |key: &str, value: Value| match key {
        "levelOrder" => value.is_quoted() && !value.text().is_empty(),
        // A reply's links lead to its other pages.
        "links" if value.is_object() => value.get("sources").is_some(),
        _ => value.len() > 0,
    };
    let known = TREES
        .into_iter()
        .find_map(|key| Some((key, object.get(key).filter(|&it| holds_tree(key, it))?)));
    let has_name = nested::name(input, object).is_some();
    let mut lists = object.fields().filter(|(_, item)| item.len() > 0);
    // A named object with an unknown list is a node whose children must not be lost.
    let (key, tree) = match (known, lists.next(), lists.next()) {
        (Some((key, tree)), ..) if !has_name || key != "nodes" || tree.len() > 1 => {
            (key.into(), tree)
        }
        (None, None, _) if has_name => return plan_node(),
        (None, Some((key, only)), None)
            if !has_name && (is_parents(&key) || only.items().any(Value::is_list)) =>
        {
            (key, only)
        }
        _ => return plan_reply(sample, object, depth),
    };
    let mut plan = plan_value(sample, &key, tree, depth + 1)?;
    plan.extras.push(Extras { outer: object, key: key.into(), tree, is_case: false });
    Ok(plan)
}

/// Finds the one value inside an API's reply that has children or rows.
fn plan_reply<'a>(sample: &'a Sample<'a>, reply: Value<'a>, depth: usize) -> Result<Plan<'a>> {
    let input = sample.input;
    let (mut found, mut objects) = (Vec::new(), vec![(reply, depth)]);
    while let Some((object, depth)) = objects.pop().filter(|_| found.len() < 2) {
        for (key, value) in object.fields() {
            if shows_tree(input, value)? {
                input.push(&mut found, (key, value))?;
            } else if value.is_object() && depth < MAX_WRAPPERS {
                input.push(&mut objects, (value, depth + 1))?;
            }
        }
    }
    match &found[..] {
        [(key, tree)] => {
            let mut plan = plan_value(sample, "", *tree, depth + 1)?;
            if nested::name(input, reply).is_some() {
                let (key, place) = (quote(key), input.place(tree.at()));
                plan.notes.push(format!(
                    "the tree is read from {key} ({place}), and what is around it is no node"
                ));
            }
            Ok(plan)
        }
        [(first, _), (second, at), ..] => {
            let (first, second) = (quote(first), quote(second));
            let message = format!("both {first} and {second} hold a tree: keep one");
            Err(input.ambiguous(at.at(), message))
        }
        [] => {
            let other = "save a map of parents as a list of edges, \
                         and a data frame with orient=\"records\"";
            let hint = records::children_hint(std::iter::once(reply)).unwrap_or(other.into());
            let keys = grid::list(reply.fields().map(|(key, _)| key));
            let known = "children, left and right, nodes, edges or levelOrder";
            Err(input.unreadable(reply.at(), format!("expected {known} but found {keys}: {hint}")))
        }
    }
}

/// Whether `value` is a node with children, or a list of such nodes or of rows.
fn shows_tree(input: &Input, value: Value) -> Result<bool> {
    input.spend(8)?;
    if value.is_object() {
        return Ok(nested::has_children(input, value));
    }
    Ok(value.items().next().is_some_and(Value::is_object)
        && (value.items().any(|item| nested::has_children(input, item))
            || records::has_links(input, value)?))
}
