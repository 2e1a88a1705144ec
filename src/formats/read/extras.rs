//! What stands beside a tree: a LeetCode case's `n` and `x`, or the other fields of a message.

use crate::error::{Reason, quote};
use crate::formats::text::{number, number::MAX_DECIMALS, word};
use crate::formats::{Format, Input, Labels, Parsed, Result, syntax::Value};
use crate::tree::HashSet;

/// Whether `key` is one under which a problem's statement lists a tree's links.
pub(crate) fn is_links(key: &str) -> bool {
    key == "edges" || word::is_any(key, &["parent", "parents"])
}

/// Reads `n` and `x`: by their keys, or as the two lines under the tree in LeetCode's test box.
pub(crate) fn read_case(
    input: &Input,
    top: Value,
    (tree_key, tree): (&str, Value),
    parsed: &mut Parsed,
) -> Result<()> {
    // Beside edges or parents, a list under another key holds values or queries, unless it names the nodes.
    let is_values = |key: &Option<Value>| {
        let names = ["id", "ids", "name", "names", "labels", "nodes", "root", "tree"];
        is_links(tree_key)
            && key.is_some_and(|key| !is_links(&key.text()) && !word::is_any(&key.text(), &names))
    };
    let is_other_tree = |(key, item): &(Option<Value>, Value)| {
        item.at() != tree.at()
            && item.source().starts_with(['[', '{'])
            && !is_values(key)
            && !(item.is_empty_list() && item.at() < tree.at())
            && !key.is_some_and(|key| word::is_any(key.source(), &["output", "输出"]))
    };
    if let Some((_, second)) = top.entries().find(is_other_tree) {
        return Err(second.unexpected(input, "one tree (the batch command takes many)"));
    }
    let (mut n, mut x) = (top.get("n"), top.get("x"));
    // Words after a key are prose, such as an explanation.
    let after = top.entries().skip_while(|(_, item)| item.at() <= tree.at());
    let mut bare = after.take_while(|(key, _)| key.is_none()).map(|(_, item)| item);
    match (bare.next(), bare.next(), bare.next()) {
        (None, ..) => {}
        (Some(first), Some(second), None) => (n, x) = (Some(first), Some(second)),
        (Some(first), ..) => {
            return Err(first.unexpected(input, "nothing after the tree, or n and x"));
        }
    }
    // A listing may have a name in brackets, and then its other lines are no prose.
    let is_lone_name = parsed.len() == 1 && !parsed.labels.is_empty() && tree_key.is_empty();
    if is_lone_name && top.len() > 1 && n.or(x).is_none() {
        let error = input.unreadable(tree.at(), "one name in brackets among other text is no tree");
        return Err(error.offering([("format", "outline")]).offering([("format", "paths")]));
    }
    if let Some(n) = n {
        check_count(input, n, parsed)?;
    }
    if let Some(x) = x {
        parsed.opponent_move = Some(node_named(input, x, parsed)?);
    }
    Ok(())
}

/// Reads the fields of the `object` that has the tree under `key`.
pub(crate) fn read_wrapper(
    input: &Input,
    object: Value,
    (key, tree): (&str, Value),
    parsed: &mut Parsed,
) -> Result<()> {
    let is_proto = match key {
        "nodes" => parsed.labels.is_empty(),
        "edges" | "columns" => tree.is_object(),
        other => other == "levelOrder",
    };
    if is_proto && parsed.format != Format::Proto {
        parsed.notes.extend(input.options.unused(parsed.format));
        (parsed.format, parsed.flags) = (Format::Proto, vec![("format", "proto".into())]);
    }
    let field = |key| object.get(key).filter(|value| !value.is_null());
    for other in ["nodes", "levelOrder"].into_iter().filter_map(field) {
        if other.at() == tree.at() || matches!(&*other.text(), "" | "[]") {
            continue;
        }
        // Node-link JSON lists its nodes beside its edges.
        if tree.is_quoted() || tree.is_object() || other.len() != parsed.len() {
            let message = "this describes other nodes than the rest of the text does";
            return Err(input.error(Reason::ConflictingShapes, other.at(), message));
        }
    }
    if let Some(n) = field("n") {
        check_count(input, n, parsed)?;
    }
    if let Some(x) = field("opponentMove").or_else(|| field("x")) {
        parsed.opponent_move = Some(node_named(input, x, parsed)?);
    }
    if let Some(decimals) = field("weightDecimals") {
        let number = number::integer(&decimals.text());
        let number = number.filter(|number| (0..=MAX_DECIMALS.into()).contains(number));
        let expected = format!("a number from 0 to {MAX_DECIMALS}");
        parsed.weight_decimals =
            number.ok_or_else(|| decimals.unexpected(input, &expected))? as u32;
    }
    // Other programs keep lists under this key.
    let names = field("names").filter(|names| names.is_object() && parsed.format == Format::Proto);
    let (weights, blocked, labels) = (field("weights"), field("blocked"), field("labels"));
    let lists = [weights, blocked, labels, names];
    if lists.iter().all(Option::is_none) {
        return Ok(());
    }
    input.meter.pass(parsed.len(), 24)?;
    let ids: HashSet<_> = parsed.ids.iter().copied().collect();
    let has_ids = parsed.labels.is_empty();
    let id = |value: Value| {
        let id = number::integer(&value.text()).filter(|id| has_ids && ids.contains(id));
        id.ok_or_else(|| value.unexpected(input, "the integer id of a node"))
    };
    let keyed = |key: Option<Value>, value: Value| {
        id(key.ok_or_else(|| value.unexpected(input, "an id as a key"))?)
    };
    if let Some(scalar) = lists.into_iter().flatten().find(|value| !value.is_list()) {
        return Err(scalar.unexpected(input, "brackets"));
    }
    for (key, value) in weights.into_iter().flat_map(Value::entries) {
        let weight =
            number::amount(&value.text(), b'.').filter(|it| it.decimals == 0 && !it.is_cut);
        let weight = weight.ok_or_else(|| value.unexpected(input, "a weight of 0 or more"))?.digits;
        input.push(&mut parsed.weights, (keyed(key, value)?, weight))?;
    }
    for value in blocked.into_iter().flat_map(Value::items) {
        input.push(&mut parsed.blocked, id(value)?)?;
    }
    for (list, labels) in [(labels, &mut parsed.labels), (names, &mut parsed.names)] {
        let mut entries = Vec::new();
        for (key, value) in list.into_iter().flat_map(Value::entries) {
            // The label's text and entry.
            input.meter.reserve(value.source().len() + Labels::BYTES_PER_ENTRY)?;
            input.push(&mut entries, (keyed(key, value)?, value.name(input)?))?;
        }
        if !entries.is_empty() {
            *labels = Labels::new(entries.iter().map(|(id, label)| (*id, &**label)));
        }
    }
    Ok(())
}

fn check_count(input: &Input, n: Value, parsed: &Parsed) -> Result<()> {
    let count = parsed.len();
    if number::integer(&n.text()) == Some(count as i64) {
        return Ok(());
    }
    let message = format!("n is {}, but the tree has {count} nodes", quote(&n.text()));
    Err(input.unreadable(n.at(), message))
}

fn node_named(input: &Input, x: Value, parsed: &Parsed) -> Result<i64> {
    let name = x.text();
    let by_id =
        number::integer(&name).filter(|&id| parsed.labels.is_empty() && parsed.ids.contains(&id));
    let mut by_label = parsed.labels.iter().filter(|(_, label)| *label == name).map(|(id, _)| id);
    let problem = match (by_id.or_else(|| by_label.next()), by_label.next()) {
        (Some(id), None) => return Ok(id),
        (None, _) => "is not in the tree",
        _ => "names several nodes",
    };
    let message = format!("the opponent's move {} {problem}", quote(&name));
    Err(input.error(Reason::UnknownMove, x.at(), message))
}
