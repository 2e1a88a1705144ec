//! Objects inside objects: under `children`, or under `left` and `right`.

use super::{
    Format, Parsed,
    draft::{Draft, Side},
    input::Input,
    literal::Value,
    word,
};
use crate::{Error, error::quote};

/// The keys that may name a node, the likeliest first.
const NAMES: [&str; 9] = ["id", "name", "label", "title", "val", "value", "key", "data", "text"];

pub(super) fn has_children(input: &Input, object: Value) -> bool {
    [children_key(input), side_key(input, Side::Left), side_key(input, Side::Right)]
        .into_iter()
        .any(|key| object.get(key).is_some())
}

pub(super) fn name<'a>(input: &Input, object: Value<'a>) -> Option<Value<'a>> {
    match input.options.id_column {
        "" => NAMES
            .iter()
            .filter_map(|key| object.get(key))
            .find(|name| !name.is_list() && !name.is_null()),
        key => object.get(key),
    }
}

fn children_key<'a>(input: &Input<'a>) -> &'a str {
    or(input.options.children_column, "children")
}

fn side_key<'a>(input: &Input<'a>, side: Side) -> &'a str {
    match side {
        Side::Left => or(input.options.left_column, "left"),
        Side::Right => or(input.options.right_column, "right"),
    }
}

fn or<'a>(given: &'a str, usual: &'a str) -> &'a str {
    if given.is_empty() { usual } else { given }
}

pub(super) fn read<'a>(input: &'a Input<'a>, root: Value<'a>) -> Result<Parsed, Error> {
    let mut draft = Draft::new(input);
    // Beside `children`, `left` and `right` are coordinates.
    let binary = root.get(children_key(input)).is_none();
    let mut queue = vec![(root, None, None)];
    while let Some(&(value, parent, side)) = queue.get(draft.nodes.len()) {
        let name = if value.is_list() { name(input, value) } else { Some(value) };
        let name = name.map_or(Ok("".into()), |name| name.name(input))?;
        let node = draft.add(name, value.at(), parent)?;
        draft.nodes[node].side = side;
        value.check_keys(input)?;
        let mut has_side = [false; 2];
        for (key, item) in value.fields().filter(|(_, item)| !item.is_null()) {
            input.spend(NAMES.len())?;
            let side = [Side::Left, Side::Right]
                .into_iter()
                .find(|&side| binary && word::same_key(&key, side_key(input, side)));
            if let Some(side) = side {
                if std::mem::replace(&mut has_side[side as usize], true) {
                    return Err(input.unreadable(item.at(), format!("a second {}", quote(&key))));
                }
                if !is_absent(input, item)? {
                    input.push(&mut queue, (item, Some(node), Some(side)))?;
                }
            } else if word::same_key(&key, children_key(input)) {
                if binary || !item.is_list() || item.is_object() {
                    let expected = if binary { "left and right" } else { "a list of children" };
                    return Err(item.unexpected(input, expected));
                }
                for child in item.items().filter(|child| !child.is_null()) {
                    input.push(&mut queue, (child, Some(node), None))?;
                }
            } else if draft.notes.is_empty()
                && item.items().any(|it| self::name(input, it).is_some())
            {
                let (key, place) = (quote(&key), input.place(item.at()));
                draft.notes.push(format!("what is under {key} ({place}) is not read as children"));
            }
        }
        let weight_key = Some(input.options.weight_column).filter(|key| !key.is_empty());
        if let Some(weight) = weight_key.and_then(|key| value.get(key)) {
            draft.weigh(node, &weight.text(), weight.at())?;
        }
    }
    for key in [input.options.id_column, input.options.weight_column] {
        if !key.is_empty() && queue.iter().all(|&(value, ..)| value.get(key).is_none()) {
            return Err(input.unreadable(root.at(), format!("no node has the key {}", quote(key))));
        }
    }
    draft.finish(Format::Nested)
}

/// Besides null, `{}`, `""` and `false` stand for a missing left or right child.
fn is_absent(input: &Input, child: Value) -> Result<bool, Error> {
    if child.is_list() {
        return Ok(child.is_empty_list());
    } else if input.options.null.is_empty() && matches!(word::integer(child.source()), Some(-1 | 0))
    {
        return Err(child.gap_or_node(input));
    }
    let text = child.text();
    Ok(text.is_empty() || input.is_given_null(&text) || word::is_any(child.source(), &["false"]))
}
