//! Finds the tree in bracketed text: bare, in a LeetCode case, or in a JSON wrapper such as the
//! schema's own messages.

use super::{
    Format, Parsed, extras,
    input::Input,
    level_order,
    literal::{Literal, Value},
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
    let is_quoted_list = |item: Value| item.is_quoted() && item.inside().starts_with('[');
    let Some((key, tree)) = top.entries().find(|&(_, item)| item.is_list() || is_quoted_list(item))
    else {
        return read_bare(input, top);
    };
    if top.len() > 1 && top.entries().all(|(key, item)| key.is_none() && item.is_list()) {
        // JSON lines, or a pair on each line.
        return read_list(input, top, input.options.format, 0);
    }
    let mut parsed = read_value(input, &key.map(Value::text).unwrap_or_default(), tree, 0)?;
    extras::read_case(input, top, tree, &mut parsed)?;
    Ok(parsed)
}

/// Without brackets, any sentence would pass for a level order of names.
fn read_bare<'a>(input: &'a Input<'a>, values: Value<'a>) -> Result<Parsed, Error> {
    let mut parsed = level_order::read(input, values)?;
    let has_words = parsed.labels.iter().any(|(_, name)| word::integer(name).is_none());
    if has_words && input.options.format.is_none() {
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
    level_order::read(input, bracketed.unwrap_or(top))
}

fn read_list<'a>(
    input: &'a Input<'a>,
    list: Value<'a>,
    format: Option<Format>,
    depth: usize,
) -> Result<Parsed, Error> {
    let Some(first) = list.items().next().filter(|first| first.is_list()) else {
        return level_order::read(input, list);
    };
    if let Some(stray) = list.items().find(|item| !item.is_list()) {
        return Err(stray.unexpected(input, "a row in brackets"));
    }
    let is_alone = list.len() == 1;
    if !first.is_object() {
        // A level order in two pairs of brackets must not shrink to one edge.
        if is_alone && first.len() > 3 && format.is_none() {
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
                           --children-column names another key for children";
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
