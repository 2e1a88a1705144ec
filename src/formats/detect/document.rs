//! Finds the tree in bracketed text: bare, in a LeetCode case, or in a JSON wrapper such as the
//! schema's own messages.

use super::label::{TREES, is_label};
use super::{columns, keyed, records};
use crate::error::quote;
use crate::formats::build::{Array, Draft};
use crate::formats::read::{extras, extras::is_links, level_order, nested, nested::Keys, parents};
use crate::formats::syntax::{Value, literal::Literal};
use crate::formats::text::{line, word};
use crate::formats::{Format, Input, Parsed, Result};

/// As in `{"respond": {"tree": {"edges": ...`. This bounds the recursion.
const MAX_WRAPPERS: usize = 6;

/// What may stand before a level order without brackets.
pub(super) const KEYS: [&str; 3] = ["input", "root", "tree"];

pub(super) fn read<'a>(input: &'a Input<'a>) -> Result<Parsed> {
    let literal = Literal::parse(input, input.start..input.text.len())?;
    let top = literal.top();
    let (mut parsed, tree) = read_top(input, top)?;
    // The summary counts `root =` and the lines of n and x as read, and not as passed over.
    let is_own = |&(key, item): &(Option<Value>, Value)| {
        item.at() >= tree.at() && key.is_some_and(|key| word::is_any(key.source(), &["n", "x"]))
    };
    let unkeyed =
        top.entries().skip_while(|it| it.1.at() <= tree.at()).take_while(|it| it.0.is_none());
    let ends = unkeyed.chain(top.entries().filter(is_own)).map(|(_, item)| item.span().end);
    parsed.lines_read =
        line::count(&input.text[input.start..ends.fold(tree.span().end, usize::max)]);
    Ok(parsed)
}

/// Also returns the value that holds the tree.
fn read_top<'a>(input: &'a Input<'a>, top: Value<'a>) -> Result<(Parsed, Value<'a>)> {
    // An empty list may be part of a label, as in `root[] =`.
    let last_opener = memchr::memrchr2(b'[', b'{', input.text.as_bytes()).unwrap_or(0);
    let is_tree = |item: Value| {
        let is_list = item.is_list() && (!item.is_empty_list() || item.span().end > last_opener);
        is_list || (item.is_quoted() && item.inside().starts_with('['))
    };
    let Some(first) = top.entries().find(|&(_, item)| is_tree(item)) else {
        return Ok((read_bare(input, top)?, top));
    };
    if top.len() > 1 && top.entries().all(|(key, item)| key.is_none() && item.is_list()) {
        // JSON lines, or a pair on each line.
        return Ok((read_list(input, top, input.options.format, 0)?, top));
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
    let mut parsed = read_value(input, &key, tree, 0).map_err(|error| {
        // A map whose leaves have values needs the flag.
        if keyed::has_one_top(tree) { error.offering([("format", "nested")]) } else { error }
    })?;
    extras::read_case(input, top, (&key, tree), &mut parsed)?;
    Ok((parsed, tree))
}

fn is_parents(key: &str) -> bool {
    word::is_any(key, &["parent", "parents"])
}

/// The first `count` values of a list that has no lists in it.
fn read_flat<'a>(input: &'a Input<'a>, list: Value<'a>, count: usize) -> Result<Parsed> {
    if input.wants(Format::Parents) {
        return read_parents(input, list);
    }
    level_order::read(input, list, count)
}

/// Unlike a contest's line of parents, a list always has a place for the root.
fn read_parents<'a>(input: &'a Input<'a>, list: Value) -> Result<Parsed> {
    let mut array = Array::default();
    for value in list.items() {
        if !array.push(input, &value.name(input)?, value.at())? {
            return Err(value.unexpected(input, "the number of a parent"));
        }
    }
    let mut parsed = parents::read(Draft::new(input), &array)?;
    let is_unused = input.options.header.is_some() && list.source().starts_with(['[', '{', '(']);
    parsed.notes.extend(
        is_unused.then(|| "--header has no effect: an array in brackets has no count".into()),
    );
    Ok(parsed)
}

fn read_bare<'a>(input: &'a Input<'a>, top: Value<'a>) -> Result<Parsed> {
    if let Some((Some(key), first)) = top.entries().next() {
        if !word::is_any(key.source(), &KEYS) {
            return Err(key.unexpected(input, "a value without a key"));
        }
        let others = top.entries().skip(1).take_while(|(key, _)| key.is_none());
        let (count, last) = others.fold((1, first), |(count, _), (_, item)| (count + 1, item));
        let mut parsed = read_flat(input, top, count)?;
        extras::read_case(input, top, ("", last), &mut parsed)?;
        return Ok(parsed);
    }
    read_flat(input, top, usize::MAX)
}

fn read_value<'a>(
    input: &'a Input<'a>,
    key: &str,
    value: Value<'a>,
    depth: usize,
) -> Result<Parsed> {
    if depth > MAX_WRAPPERS || (is_parents(key) && (value.is_object() || !value.is_list())) {
        Err(value.unexpected(input, "a level order, rows, edges or nested nodes"))
    } else if is_parents(key) {
        // An array of parents looks just like a level order, but for its name.
        read_parents(input, value)
    } else if value.is_quoted() {
        read_quoted(input, value)
    } else if value.is_object() {
        read_object(input, value, if depth > 0 { key } else { "" }, depth)
    } else {
        let implied = word::is_any(key, &["edges", "links"]).then_some(Format::Edges);
        let asked = input.options.format.filter(|&format| format != Format::Proto);
        read_list(input, value, asked.or(implied), depth)
    }
}

/// A level order in a string, read in place so that errors point into the file.
fn read_quoted<'a>(input: &'a Input<'a>, string: Value<'a>) -> Result<Parsed> {
    let start = input.offset(string.inside());
    let literal = Literal::parse(input, start..start + string.inside().len())?;
    let top = literal.top();
    let list = top.items().next().filter(|first| first.is_list() && top.len() == 1).unwrap_or(top);
    match list.entries().next() {
        Some((Some(key), _)) => Err(key.unexpected(input, "a value without a key")),
        _ => read_flat(input, list, usize::MAX),
    }
}

fn read_list<'a>(
    input: &'a Input<'a>,
    list: Value<'a>,
    format: Option<Format>,
    depth: usize,
) -> Result<Parsed> {
    let Some(first) = list.items().next().filter(|first| first.is_list()) else {
        return read_flat(input, list, usize::MAX);
    };
    if let Some(stray) = list.items().find(|item| !item.is_list()) {
        return Err(stray.unexpected(input, "a row in brackets"));
    }
    let is_alone = list.len() == 1;
    if is_alone && list.source().starts_with("([") {
        // As in `array([1, 2])`.
        read_value(input, "", first, depth + 1)
    } else if !first.is_object() {
        // A level order in two pairs of brackets must not shrink to one edge.
        if is_alone && first.items().filter(|it| !it.is_list()).count() > 2 && format.is_none() {
            return Err(first.unexpected(input, "an edge or a row"));
        }
        records::read_arrays(input, list, format)
    } else if is_alone && (first.len() == 1 || nested::has_children(input, first)) {
        read_value(input, "", first, depth + 1)
    } else if list.items().any(|item| nested::has_children(input, item)) {
        read_rows_or_trees(input, list)
    } else {
        records::read_objects(input, list)
    }
}

/// Objects that have children are rows if they link to one another, and otherwise each is a root.
fn read_rows_or_trees<'a>(input: &'a Input<'a>, list: Value<'a>) -> Result<Parsed> {
    let are_nested = list.items().any(|item| nested::has_nested_children(input, item));
    let has_links = records::has_links(input, list)?;
    if has_links && !are_nested {
        return records::read_objects(input, list);
    }
    if has_links
        && !input.wants(Format::Nested)
        && let Some(rows) = input.attempt(records::read_objects(input, list))?
        && rows.len() == list.len()
    {
        // What is nested in the rows only repeats them.
        return Ok(rows);
    }
    nested::read(input, list.entries(), Keys::Fields)
}

fn read_object<'a>(
    input: &'a Input<'a>,
    object: Value<'a>,
    outer_key: &str,
    depth: usize,
) -> Result<Parsed> {
    let read_node = || nested::read(input, object.alone(), Keys::Fields);
    if nested::has_children(input, object) {
        return read_node();
    }
    if let Some((sources, targets)) = object.get("sources").zip(object.get("targets")) {
        return records::read_parallel(input, sources, targets);
    }
    if let Some((ids, parents)) =
        object.get("ids").zip(object.get("parents")).filter(|_| outer_key == "columns")
    {
        return records::read_columns(input, ids, parents, object.get("weights"));
    }
    if let Some(parsed) = keyed::read(input, object, outer_key)? {
        return Ok(parsed);
    }
    let holds_tree = |key: &str, value: Value| match key {
        "levelOrder" => value.is_quoted() && !value.text().is_empty(),
        // A reply's links lead to its other pages.
        "links" if value.is_object() => value.get("sources").is_some(),
        "columns" => value.get("ids").is_some(),
        _ => value.len() > 0,
    };
    let known = TREES
        .into_iter()
        .find_map(|key| Some((key, object.get(key).filter(|&it| holds_tree(key, it))?)));
    let has_name = nested::name(input, object).is_some();
    let mut lists = object.fields().filter(|(_, item)| item.len() > 0);
    // In `{"name": "a", "kids": [...]}`, reading only the list would lose the node `a`.
    let (key, tree) = match (known, lists.next(), lists.next()) {
        (Some((key, tree)), ..) if !has_name || key != "nodes" || tree.len() > 1 => {
            (key.into(), tree)
        }
        (None, None, _) if has_name => return read_node(),
        (None, Some((key, only)), None)
            if !has_name && (is_parents(&key) || only.items().any(Value::is_list)) =>
        {
            (key, only)
        }
        _ => return read_reply(input, object, depth),
    };
    let mut parsed = read_value(input, &key, tree, depth + 1)?;
    extras::read_wrapper(input, object, (&key, tree), &mut parsed)?;
    Ok(parsed)
}

/// Finds the one value inside an API's reply that has children or rows.
fn read_reply<'a>(input: &'a Input<'a>, reply: Value<'a>, depth: usize) -> Result<Parsed> {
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
            // `{"id": 0, "data": ...}` is a reply, but `{"name": "a", "kids": ...}` may be a node.
            let has_name = nested::name(input, reply).is_some_and(Value::is_quoted)
                && reply.get("id").is_none();
            let parsed = read_value(input, "", *tree, depth + 1)?;
            if has_name && input.options.format.is_none() {
                let message =
                    format!("what is around {} may be a node, or only hold the tree", quote(key));
                let error = input.ambiguous(tree.at(), message).offering(parsed.flags);
                return Err(error.offering([("children-column", &**key)]));
            }
            Ok(parsed)
        }
        [(first, _), (second, at), ..] => {
            let (first, second) = (quote(first), quote(second));
            let message = format!("both {first} and {second} hold a tree: keep one");
            Err(input.ambiguous(at.at(), message))
        }
        [] => {
            let keys = columns::list(reply.fields().map(|(key, _)| key));
            let message = format!(
                "expected children, left and right, nodes, edges or levelOrder but found {keys}: \
                 save a map of parents as a list of edges, and a data frame with orient=\"records\""
            );
            Err(match records::children_key(std::iter::once(reply)) {
                Some(key) => records::offer_children(input, reply, key),
                None => input.unreadable(reply.at(), message),
            })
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
