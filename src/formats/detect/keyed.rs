//! JSON whose keys are the names of nodes, and how it is told from JSON whose keys are fields.

use super::{columns::Links, label::TREES, records};
use crate::error::quote;
use crate::formats::read::{nested, nested::Keys};
use crate::formats::syntax::Value;
use crate::formats::text::{number, word};
use crate::formats::{Format, Input, Parsed, Result};

/// Keys that say where something is, and not what it is called.
const WRAPPERS: [&str; 7] = ["data", "result", "results", "response", "payload", "body", "value"];

/// `None` where the keys of `object` are fields. `outer_key` is the key that it is under, if any.
pub(super) fn read<'a>(
    input: &'a Input<'a>,
    object: Value<'a>,
    outer_key: &str,
) -> Result<Option<Parsed>> {
    // A key that is no wrapper, such as `a` in `{"n": 1, "a": {"b": {}}}`, could be a node too.
    let may_be_map = outer_key.is_empty() || is_wrapper(outer_key);
    let takes_values = input.wants(Format::Nested) && has_one_top(object);
    if has_rows(input, object)? {
        records::read_objects(input, object).map(Some)
    } else if has_nodes(input, object) {
        nested::read(input, object.entries(), Keys::Fields).map(Some)
    } else if may_be_map && is_map(input, object, takes_values)? {
        let top = nested::only_entry(object).map(|(key, _)| key.text());
        let tree = nested::read(input, object.entries(), Keys::Children)?;
        match top.filter(|top| is_wrapper(top) && top != "root" && !input.wants(Format::Nested)) {
            Some(top) => {
                let message =
                    format!("the key {} may be a node, or only hold the tree", quote(&top));
                Err(input.ambiguous(object.at(), message).offering(tree.flags))
            }
            None => Ok(Some(tree)),
        }
    } else {
        Ok(None)
    }
}

pub(super) fn has_one_top(object: Value) -> bool {
    nested::only_entry(object).is_some_and(|(key, top)| top.is_object() && !is_wrapper(&key.text()))
}

fn is_wrapper(key: &str) -> bool {
    word::is_any(key, &TREES) || word::is_any(key, &WRAPPERS)
}

/// Whether `object` is a table with a row under each id: `{"a": {}, "b": {"parent": "a"}}`.
fn has_rows(input: &Input, object: Value) -> Result<bool> {
    let count = object.len();
    if count < 2 || !object.items().all(Value::has_braces) {
        return Ok(false);
    }
    let header = records::header(input, object)?;
    let Some(Links { columns, .. }) = Links::of(&input.options, &header) else {
        return Ok(false);
    };
    let cells = |column: usize| {
        let key = &header[column];
        object.items().filter_map(move |row| row.get(key))
    };
    let mut links =
        [columns.parent, columns.left, columns.right].into_iter().flatten().flat_map(cells);
    let are_trees = object.items().any(|row| nested::has_nested_children(input, row));
    let have_parents = columns.parent.is_none_or(|parent| 2 * cells(parent).count() >= count);
    Ok(!are_trees && have_parents && links.all(|link| !link.is_list()))
}

/// Whether each key of `object` names a node that has its children under the usual key, as treelib
/// writes: `{"a": {"children": ["b", {"c": {"children": []}}]}}`.
fn has_nodes(input: &Input, object: Value) -> bool {
    let mut entries = object.fields();
    let (Some((key, node)), None) = (entries.next(), entries.next()) else {
        let is_node = |node: Value| node.is_empty_list() || nested::has_children(input, node);
        let has_wrapper = object.fields().any(|(key, _)| word::is_any(&key, &TREES));
        let refers = |node: Value| nested::children(input, node).any(|child| !child.is_list());
        return object.items().all(|node| node.has_braces() && is_node(node))
            && object.items().any(|node| if has_wrapper { refers(node) } else { node.len() > 0 });
    };
    let is_keyed = |child: Value| {
        nested::only_entry(child).is_some_and(|(_, body)| {
            nested::has_children(input, body) || body.get("data").is_some()
        })
    };
    let is_name = |child: Value| child.is_quoted() && !is_wrapper(&key);
    nested::own_name(input, node).is_none()
        && nested::children(input, node).any(|child| is_keyed(child) || is_name(child))
}

/// Whether every key at every depth is a node: `{"a": {"b": {}, "c": ["d", "e"]}}`.
///
/// A key with a number or a string for its value may be a field, and so needs `--format nested`.
fn is_map(input: &Input, object: Value, takes_values: bool) -> Result<bool> {
    if wraps_list(object) || object.items().all(|value| value.len() == 0) {
        return Ok(false);
    }
    let is_asked = input.wants(Format::Nested);
    // Whether each list's key is a number, so that numbers in it may be nodes too.
    let mut lists = vec![(object, false)];
    // `{"kids": [{"kids": []}]}` has one key at every depth: it holds children, and is no name.
    let (top, mut has_other_name) = (object.fields().next().map(|(key, _)| key), false);
    while let Some((list, is_numbered)) = lists.pop() {
        for (key, value) in list.entries() {
            input.spend(8)?;
            let key = key.map(Value::text);
            has_other_name |= if key.is_some() { key != top } else { !value.is_list() };
            let is_node = match &key {
                Some(key) if nested::is_link(input, key) => false,
                Some(key) if word::is_any(key, &["sources", "targets", "parent", "parents"]) => {
                    value.is_empty_list() || value.has_braces()
                }
                Some(_) if value.is_list() || value.is_null() => true,
                Some(key) => takes_values && !word::is_any(key, &["id", "name"]),
                None if list.has_braces() => false,
                None => {
                    value.is_quoted()
                        || value.has_braces()
                        || (!value.is_list() && !value.is_null() && (is_numbered || is_asked))
                }
            };
            if !is_node {
                return Ok(false);
            }
            if value.is_list() {
                input.push(
                    &mut lists,
                    (value, key.is_some_and(|key| number::integer(&key).is_some())),
                )?;
            }
        }
    }
    Ok(has_other_name)
}

/// Whether wrappers lead to a level order, as in `{"data": {"root": [1, 2]}}`. In an adjacency list
/// such as `{"root": ["a"], "a": []}`, the values are other keys.
fn wraps_list<'a>(mut object: Value<'a>) -> bool {
    let wrapped = |object: Value<'a>| {
        let known = TREES.iter().find_map(|key| object.get(key).filter(|it| it.len() > 0));
        known
            .or_else(|| WRAPPERS.iter().find_map(|key| object.get(key).filter(|it| it.is_object())))
    };
    while let Some(inner) = wrapped(object) {
        if !inner.is_object() {
            let names_key = inner.items().take(8).any(|item| object.get(&item.text()).is_some());
            return !names_key && !inner.items().any(Value::is_list);
        }
        object = inner;
    }
    false
}
