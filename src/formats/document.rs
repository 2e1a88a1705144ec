//! Finds the tree in bracketed text: bare, in a LeetCode case, or in a JSON wrapper such as the
//! schema's own messages.

use super::{
    Format, Parsed, extras,
    input::Input,
    level_order,
    literal::{KEY_ENDS, Literal, Value, is_type},
    nested, records, word,
};
use crate::Error;

/// The keys under which a wrapper holds its tree. In node-link JSON, the links outrank the nodes.
const TREES: [&str; 9] =
    ["tree", "root", "levelOrder", "edges", "links", "nodes", "respond", "open", "evaluate"];
/// As in `{"respond": {"tree": {"edges": ...`. This bounds the recursion.
const MAX_WRAPPERS: usize = 4;

pub(super) fn read<'a>(input: &'a Input<'a>, start: usize) -> Result<Parsed, Error> {
    let literal = Literal::parse(input, start..input.text.len())?;
    let top = literal.top();
    // An empty list may be part of a label, as in `root[] =`.
    let is_tree = |item: Value| match item.is_list() {
        true => !item.is_empty_list() || !input.text[item.span().end..].contains(['[', '{']),
        false => item.is_quoted() && item.inside().starts_with('['),
    };
    let Some((key, tree)) = top.entries().find(|&(_, item)| is_tree(item)) else {
        return read_bare(input, top);
    };
    if top.len() > 1 && top.entries().all(|(key, item)| key.is_none() && item.is_list()) {
        // JSON lines, or a pair on each line.
        return read_list(input, top, input.options.format, 0);
    }
    // In `a(b,c)`, the `a` is a node and must not pass for a label.
    let before = &input.text[start..tree.at()];
    if !is_label(before) && !before.trim_end_matches(' ').ends_with('\n') {
        return Err(input.unreadable(tree.at(), "expected = or : before this bracket"));
    }
    let mut parsed = read_value(input, &key.map(Value::text).unwrap_or_default(), tree, 0)?;
    extras::read_case(input, top, tree, &mut parsed)?;
    Ok(parsed)
}

/// Whether `text` may introduce a tree in brackets, as `Input: root =` does in any language.
pub(super) fn is_label(text: &str) -> bool {
    let label = text.trim_end_matches(|c: char| c.is_whitespace() || "\\`*(".contains(c));
    let is_heading = text.ends_with('\n') && label.chars().all(char::is_alphanumeric);
    label.is_empty() || label.ends_with(KEY_ENDS) || is_heading || is_type(label)
}

fn read_bare<'a>(input: &'a Input<'a>, top: Value<'a>) -> Result<Parsed, Error> {
    if let Some((Some(key), first)) = top.entries().next() {
        if !word::is_any(key.source(), &["input", "root", "tree"]) {
            return Err(key.unexpected(input, "a value without a key"));
        }
        let others = top.entries().skip(1).take_while(|(key, _)| key.is_none());
        let (count, last) = others.fold((1, first), |(count, _), (_, item)| (count + 1, item));
        let mut parsed = level_order::read(input, top, count)?;
        extras::read_case(input, top, last, &mut parsed)?;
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
    // An array of parents looks just like a level order, but for its name.
    if depth > MAX_WRAPPERS || word::is_any(key, &["parent", "parents"]) {
        Err(value.unexpected(input, "a level order, rows, edges or nested nodes"))
    } else if value.is_quoted() {
        read_quoted(input, value)
    } else if value.is_object() {
        read_object(input, value, depth)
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
    } else {
        records::read_objects(input, list)
    }
}

fn read_object<'a>(input: &'a Input<'a>, object: Value<'a>, depth: usize) -> Result<Parsed, Error> {
    if nested::has_children(input, object) {
        return nested::read(input, object);
    }
    if let Some((sources, targets)) = object.get("sources").zip(object.get("targets")) {
        return records::read_parallel(input, sources, targets);
    }
    let holds_tree = |key: &str, value: Value| match key {
        "levelOrder" => value.is_quoted() && !value.text().is_empty(),
        _ => value.len() > 0,
    };
    let known = TREES
        .into_iter()
        .find_map(|key| Some((key, object.get(key).filter(|&it| holds_tree(key, it))?)));
    let has_name = nested::name(input, object).is_some();
    let mut lists = object.items().filter(|item| item.len() > 0);
    // A named object with an unknown list is a node whose children must not be lost.
    let (key, tree) = match (known, lists.next(), lists.next()) {
        (Some((key, tree)), ..) if !has_name || key != "nodes" || tree.len() > 1 => (key, tree),
        (None, None, _) if has_name => return nested::read(input, object),
        (None, Some(only), None) if !has_name && only.items().any(Value::is_list) => ("", only),
        _ => {
            let message = "expected children, left and right, nodes, edges or levelOrder; \
                           --children-column names another key for children. Save a map of \
                           nodes as a list of edges, and a data frame with orient=\"records\"";
            return Err(input.unreadable(object.at(), message));
        }
    };
    let mut parsed = read_value(input, key, tree, depth + 1)?;
    let is_proto = match key {
        "nodes" => parsed.labels.is_empty(),
        "edges" => tree.is_object(),
        other => other == "levelOrder",
    };
    if is_proto {
        parsed.format = Format::Proto;
    }
    extras::read_wrapper(input, object, tree, &mut parsed)?;
    Ok(parsed)
}
