//! Finds the tree in bracketed text: bare, in a LeetCode case, or in a JSON wrapper such as the
//! schema's own messages.

use std::iter;

use super::{
    Format, Parsed,
    brackets::is_label,
    columns::Columns,
    extras,
    input::Input,
    keyed, level_order,
    literal::{Literal, Value},
    nested::{self, Keys},
    parents, records, word,
};
use crate::{Error, error::quote};

/// The keys under which a wrapper holds its tree. In node-link JSON, the links outrank the nodes.
pub(super) const TREES: [&str; 9] =
    ["tree", "root", "levelOrder", "edges", "links", "nodes", "respond", "open", "evaluate"];
/// As in `{"respond": {"tree": {"edges": ...`. This bounds the recursion.
const MAX_WRAPPERS: usize = 6;

pub(super) fn read<'a>(input: &'a Input<'a>) -> Result<Parsed, Error> {
    let start = input.start;
    let literal = Literal::parse(input, start..input.text.len())?;
    let top = literal.top();
    // An empty list may be part of a label, as in `root[] =`.
    let last_opener = memchr::memrchr2(b'[', b'{', input.text.as_bytes()).unwrap_or(0);
    let is_tree = |item: Value| match item.is_list() {
        true => !item.is_empty_list() || item.span().end > last_opener,
        false => item.is_quoted() && item.inside().starts_with('['),
    };
    let Some(first) = top.entries().find(|&(_, item)| is_tree(item)) else {
        return read_bare(input, top);
    };
    if top.len() > 1 && top.entries().all(|(key, item)| key.is_none() && item.is_list()) {
        // JSON lines, or a pair on each line.
        return read_list(input, top, input.options.format, 0);
    }
    // In `a(b,c)`, the `a` is a node and must not pass for a label.
    let before = &input.text[start..first.1.at()];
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
    let mut parsed =
        read_value(input, &key, tree, 0).map_err(|error| keyed::advise(input, tree, error))?;
    extras::read_case(input, top, (&key, tree), &mut parsed)?;
    Ok(parsed)
}

/// Whether `key` is one under which a problem's statement lists a tree's links.
pub(super) fn is_links(key: &str) -> bool {
    key == "edges" || is_parents(key)
}

fn is_parents(key: &str) -> bool {
    word::is_any(key, &["parent", "parents"])
}

fn read_bare<'a>(input: &'a Input<'a>, top: Value<'a>) -> Result<Parsed, Error> {
    if let Some((Some(key), first)) = top.entries().next() {
        if !word::is_any(key.source(), &["input", "root", "tree"]) {
            return Err(key.unexpected(input, "a value without a key"));
        }
        let others = top.entries().skip(1).take_while(|(key, _)| key.is_none());
        let (count, last) = others.fold((1, first), |(count, _), (_, item)| (count + 1, item));
        let mut parsed = level_order::read(input, top, count)?;
        extras::read_case(input, top, ("", last), &mut parsed)?;
        return Ok(parsed);
    }
    // Without brackets, any sentence or outline would pass for a level order of names.
    let mut parsed = level_order::read(input, top, usize::MAX)?;
    let has_words = parsed.labels.iter().any(|(_, name)| word::integer(name).is_none());
    if has_words && input.options.format.is_none() {
        if top.source().trim_end().contains('\n') {
            let message = "found names but no links: if they are a level order, \
                           pass --format level-order";
            return Err(input.ambiguous(top.at(), message));
        }
        parsed.notes.push("the words are read as the names of nodes in level order".into());
    }
    Ok(parsed)
}

fn read_value<'a>(
    input: &'a Input<'a>,
    key: &str,
    value: Value<'a>,
    depth: usize,
) -> Result<Parsed, Error> {
    if depth > MAX_WRAPPERS || (is_parents(key) && (value.is_object() || !value.is_list())) {
        Err(value.unexpected(input, "a level order, rows, edges or nested nodes"))
    } else if is_parents(key) {
        // An array of parents looks just like a level order, but for its name.
        parents::read_list(input, value)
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
fn read_quoted<'a>(input: &'a Input<'a>, string: Value<'a>) -> Result<Parsed, Error> {
    let start = string.at() + (string.source().len() - string.inside().len()) / 2;
    let length = string.inside().trim_end_matches("\\n").len();
    let literal = Literal::parse(input, start..start + length)?;
    let top = literal.top();
    let bracketed = top.items().next().filter(|first| first.is_list() && top.len() == 1);
    let list = bracketed.unwrap_or(top);
    match list.entries().next() {
        Some((Some(key), _)) => Err(key.unexpected(input, "a value without a key")),
        _ => level_order::read(input, list, usize::MAX),
    }
}

fn read_list<'a>(
    input: &'a Input<'a>,
    list: Value<'a>,
    format: Option<Format>,
    depth: usize,
) -> Result<Parsed, Error> {
    let Some(first) = list.items().next().filter(|first| first.is_list()) else {
        return level_order::read(input, list, usize::MAX);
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
fn read_rows_or_trees<'a>(input: &'a Input<'a>, list: Value<'a>) -> Result<Parsed, Error> {
    let are_nested = list.items().any(|item| nested::has_nested_children(input, item));
    let has_links = Columns::named(&input.options, &records::header(input, list)?).is_some();
    if has_links && !are_nested {
        return records::read_objects(input, list);
    }
    let rows = if has_links { input.attempt(records::read_objects(input, list))? } else { None };
    match rows.filter(|rows| rows.nodes.len() == list.len() && !input.wants(Format::Nested)) {
        Some(mut rows) => {
            let note = "the rows link to one another, so what is nested in them is skipped";
            rows.notes.push(note.into());
            Ok(rows)
        }
        None => nested::read(input, list.entries(), Keys::Fields),
    }
}

fn read_object<'a>(
    input: &'a Input<'a>,
    object: Value<'a>,
    outer_key: &str,
    depth: usize,
) -> Result<Parsed, Error> {
    let read_node = || nested::read(input, iter::once((None, object)), Keys::Fields);
    if nested::has_children(input, object) {
        return read_node();
    }
    if let Some((sources, targets)) = object.get("sources").zip(object.get("targets")) {
        return records::read_parallel(input, sources, targets);
    }
    if let Some(parsed) = keyed::read(input, object, outer_key)? {
        return Ok(parsed);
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
        (None, None, _) if has_name => return read_node(),
        (None, Some((key, only)), None)
            if !has_name && (is_parents(&key) || only.items().any(Value::is_list)) =>
        {
            (key, only)
        }
        _ => return read_reply(input, object, depth),
    };
    let mut parsed = read_value(input, &key, tree, depth + 1)?;
    let is_proto = match &*key {
        "nodes" => parsed.labels.is_empty(),
        "edges" => tree.is_object(),
        other => other == "levelOrder",
    };
    if is_proto && parsed.format != Format::Proto {
        parsed.notes.extend(input.options.unused(parsed.format));
        parsed.format = Format::Proto;
    }
    extras::read_wrapper(input, object, tree, &mut parsed)?;
    Ok(parsed)
}

/// Reads the one value inside an API's reply that has children or rows.
fn read_reply<'a>(input: &'a Input<'a>, reply: Value<'a>, depth: usize) -> Result<Parsed, Error> {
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
            let mut parsed = read_value(input, "", *tree, depth + 1)?;
            if nested::name(input, reply).is_some() {
                let (key, place) = (quote(key), input.place(tree.at()));
                parsed.notes.push(format!(
                    "the tree is read from {key} ({place}), and what is around it is no node"
                ));
            }
            Ok(parsed)
        }
        [(first, _), (second, at), ..] => {
            let (first, second) = (quote(first), quote(second));
            Err(input
                .ambiguous(at.at(), format!("both {first} and {second} hold a tree: keep one")))
        }
        [] => {
            let message = "expected children, left and right, nodes, edges or levelOrder; \
                           --children-column names another key for children. Save a map of \
                           parents as a list of edges, and a data frame with orient=\"records\"";
            Err(input.unreadable(reply.at(), message))
        }
    }
}

/// Whether `value` is a node with children, or a list of such nodes or of rows.
fn shows_tree(input: &Input, value: Value) -> Result<bool, Error> {
    input.spend(8)?;
    if value.is_object() {
        return Ok(nested::has_children(input, value));
    }
    Ok(value.items().next().is_some_and(Value::is_object)
        && (value.items().any(|item| nested::has_children(input, item))
            || Columns::named(&input.options, &records::header(input, value)?).is_some()))
}
