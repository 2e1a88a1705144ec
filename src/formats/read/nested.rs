//! Objects inside objects: under `children`, under `left` and `right`, or under their own names.

use std::borrow::Cow;

use serde_json::value::RawValue;

use crate::formats::build::{Draft, Side};
use crate::formats::convert;
use crate::formats::syntax::{Value, literal::Entries};
use crate::formats::text::{number, word};
use crate::formats::{Format, Input, Parsed, Result};
use crate::{error::quote, tree::HashSet};

/// The keys that may name a node, the likeliest first.
const NAMES: [&str; 9] = ["id", "name", "label", "title", "val", "value", "key", "data", "text"];

/// What the keys inside a node are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keys {
    /// Its name, its children, and whatever else is known of it.
    Fields,
    /// The names of its children.
    Children,
}

pub(crate) fn has_children(input: &Input, object: Value) -> bool {
    link_keys(input).into_iter().any(|key| object.get(key).is_some())
}

/// Whether some child is written out inside `object`, and not merely named.
pub(crate) fn has_nested_children(input: &Input, object: Value) -> bool {
    let sides = [Side::Left, Side::Right].map(|side| object.get(side_key(input, side)));
    children(input, object).chain(sides.into_iter().flatten()).any(Value::is_object)
}

pub(crate) fn children<'a>(
    input: &Input,
    object: Value<'a>,
) -> impl Iterator<Item = Value<'a>> + use<'a> {
    object.get(children_key(input)).into_iter().flat_map(Value::items)
}

pub(crate) fn is_link(input: &Input, key: &str) -> bool {
    link_keys(input).into_iter().any(|link| word::same_key(key, link))
}

pub(crate) fn name<'a>(input: &Input, object: Value<'a>) -> Option<Value<'a>> {
    name_among(input, object, NAMES.into_iter())
}

/// The name inside a node that stands under a key. treelib keeps anything in `data`.
pub(crate) fn own_name<'a>(input: &Input, object: Value<'a>) -> Option<Value<'a>> {
    name_among(input, object, NAMES.into_iter().filter(|&key| key != "data"))
}

fn name_among<'a>(
    input: &Input,
    object: Value<'a>,
    keys: impl Iterator<Item = &'static str>,
) -> Option<Value<'a>> {
    match input.options.id_column {
        "" => {
            keys.filter_map(|key| object.get(key)).find(|name| !name.is_list() && !name.is_null())
        }
        key => object.get(key),
    }
}

/// The key and the value of an object that has one of each.
pub(crate) fn only_entry(object: Value<'_>) -> Option<(Value<'_>, Value<'_>)> {
    let mut entries = object.entries();
    let (key, value) = entries.next().filter(|_| entries.next().is_none())?;
    Some((key?, value))
}

fn link_keys<'a>(input: &Input<'a>) -> [&'a str; 3] {
    [children_key(input), side_key(input, Side::Left), side_key(input, Side::Right)]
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

/// Reads the trees under `tops`, each of which is named by its key if it has one.
pub(crate) fn read<'a>(input: &'a Input<'a>, tops: Entries<'a>, keys: Keys) -> Result<Parsed> {
    let mut draft = Draft::new(input);
    draft.weights.are_json = true;
    let mut reader = Reader {
        input,
        draft,
        queue: Vec::new(),
        // Beside `children`, `left` and `right` are coordinates.
        is_binary: tops.clone().all(|(_, top)| top.get(children_key(input)).is_none()),
        is_keyed: tops.clone().any(|(key, _)| key.is_some()),
    };
    for (key, value) in tops {
        reader.wait(Pending { key, value, parent: None, side: None })?;
    }
    while let Some(&Pending { key, value, parent, side }) =
        reader.queue.get(reader.draft.nodes.len())
    {
        let name = key.or_else(|| if value.is_list() { name(input, value) } else { Some(value) });
        let name = name.map_or(Ok("".into()), |name| name.name(input))?;
        let node = reader.draft.add(name, key.unwrap_or(value).at(), parent)?;
        reader.draft.nodes[node].side = side;
        if keys == Keys::Children || (key.is_some() && !value.is_object()) {
            reader.add_keyed(node, value, keys)?;
        } else {
            reader.add_fields(node, value)?;
        }
    }
    reader.check()?;
    // Under any other key, a top may be a report, as the last of `tree -J` is.
    let are_known = keys == Keys::Fields
        && !reader.is_binary
        && word::same_key(children_key(input), "children");
    let draft = reader.draft;
    if are_known && draft.tops().all(|top| !draft.nodes[top].name.is_empty()) {
        return draft.finish_listing(Format::Nested);
    }
    draft.finish(Format::Nested)
}

#[derive(Clone, Copy)]
struct Pending<'a> {
    key: Option<Value<'a>>,
    value: Value<'a>,
    parent: Option<usize>,
    side: Option<Side>,
}

struct Reader<'a> {
    input: &'a Input<'a>,
    draft: Draft<'a>,
    /// Every node so far, in the draft's order, and then those that wait.
    queue: Vec<Pending<'a>>,
    is_binary: bool,
    is_keyed: bool,
}

impl<'a> Reader<'a> {
    fn wait(&mut self, pending: Pending<'a>) -> Result<()> {
        self.input.push(&mut self.queue, pending)
    }

    /// Queues a child, which may be wrapped in an object whose one key is its name.
    fn add_child(&mut self, parent: usize, key: Option<Value<'a>>, value: Value<'a>) -> Result<()> {
        let is_wrapped = |&(key, body): &(Value, Value)| {
            let is_node = has_children(self.input, body) || (self.is_keyed && body.is_list());
            is_node && (body.is_object() || !is_link(self.input, &key.text()))
        };
        let (key, value) = match only_entry(value).filter(|_| key.is_none()).filter(is_wrapped) {
            Some((key, body)) => (Some(own_name(self.input, body).unwrap_or(key)), body),
            None => (key, value),
        };
        self.wait(Pending { key, value, parent: Some(parent), side: None })
    }

    /// Queues everything in `list` as a child.
    fn add_keyed(&mut self, parent: usize, list: Value<'a>, keys: Keys) -> Result<()> {
        for (key, value) in list.entries().filter(|(key, value)| key.is_some() || !value.is_null())
        {
            if keys == Keys::Fields {
                self.add_child(parent, key, value)?;
            } else if key.is_some() || !value.is_list() {
                self.wait(Pending { key, value, parent: Some(parent), side: None })?;
            } else {
                // An object in an array only holds its keys together.
                for (key, value) in value.entries() {
                    self.wait(Pending { key, value, parent: Some(parent), side: None })?;
                }
            }
        }
        Ok(())
    }

    fn add_fields(&mut self, node: usize, object: Value<'a>) -> Result<()> {
        let input = self.input;
        object.check_keys(input)?;
        let mut has_side = [false; 2];
        for (key, item) in object.fields().filter(|(_, item)| !item.is_null()) {
            input.spend(NAMES.len())?;
            let side = [Side::Left, Side::Right]
                .into_iter()
                .find(|&side| self.is_binary && word::same_key(&key, side_key(input, side)));
            if let Some(side) = side {
                if std::mem::replace(&mut has_side[side as usize], true) {
                    return Err(input.unreadable(item.at(), format!("a second {}", quote(&key))));
                }
                if !is_absent(input, item)? {
                    self.wait(Pending {
                        key: None,
                        value: item,
                        parent: Some(node),
                        side: Some(side),
                    })?;
                }
            } else if word::same_key(&key, children_key(input)) {
                // A map of children has an object under each name, which a lone child has not.
                let is_lone =
                    item.is_object() && !item.items().all(|it| it.has_braces() || it.is_null());
                if self.is_binary || !item.is_list() || is_lone {
                    let expected =
                        if self.is_binary { "left and right" } else { "a list of children" };
                    return Err(item.unexpected(input, expected));
                }
                self.add_keyed(node, item, Keys::Fields)?;
            } else if input.options.children_column.is_empty() && self.may_hold_nodes(object, item)
            {
                let message = format!("what is under {} may be children too", quote(&key));
                let error = input.ambiguous(item.at(), message);
                let error = error.offering([("children-column", "children")]);
                return Err(error.offering([("children-column", key)]));
            }
        }
        let field =
            |key: &str| Some(key).filter(|key| !key.is_empty()).and_then(|key| object.get(key));
        if let Some(weight) = field(input.options.weight_column) {
            self.draft.weigh(node, &weight.text(), weight.at())?;
        }
        let finds_name = input.options.finds_names
            && input.options.id_column.is_empty()
            && object.get("id").is_some_and(|id| !id.is_null());
        let name = field(or(input.options.name_column, if finds_name { "name" } else { "" }));
        name.filter(|name| !name.is_list())
            .map_or(Ok(()), |name| self.draft.call(node, name.text()))
    }

    /// Whether `list` has nodes with children, or named ones in an `object` that has no children.
    fn may_hold_nodes(&self, object: Value, list: Value) -> bool {
        let is_leaf = !has_children(self.input, object);
        let is_node =
            |it| has_children(self.input, it) || (is_leaf && name(self.input, it).is_some());
        list.items().any(is_node) || children(self.input, list).next().is_some()
    }

    fn check(&self) -> Result<()> {
        let (input, nodes) = (self.input, &self.draft.nodes);
        let options = &input.options;
        for key in [options.id_column, options.weight_column, options.name_column] {
            if !key.is_empty() && self.queue.iter().all(|node| node.value.get(key).is_none()) {
                let at = nodes.first().map_or(0, |root| root.at());
                return Err(input.unreadable(at, format!("no node has the key {}", quote(key))));
            }
        }
        // Tops that name one another as their children are rows, and not separate trees.
        let tops = nodes.partition_point(|node| node.parent().is_none());
        let is_flat = nodes.last().is_some_and(|last| last.parent() < Some(tops));
        if tops < 2 || !is_flat || (input.wants(Format::Nested) && self.draft.takes_forest()) {
            return Ok(());
        }
        input.meter.pass(tops, 3 * size_of::<&Cow<str>>())?;
        let names = HashSet::from_iter(nodes[..tops].iter().map(|top| &top.name));
        if nodes[tops..].iter().any(|child| !child.name.is_empty() && names.contains(&child.name)) {
            let hint = self.conversion().map_or("save it as a list of edges".into(), |command| {
                format!("convert it with: {command}")
            });
            return Err(
                input.looks_like("an adjacency list", &format!("that is not read, so {hint}"))
            );
        }
        Ok(())
    }

    /// The command that turns the tops into edges, unless it would not find them.
    fn conversion(&self) -> Option<String> {
        let (input, Pending { key, value, .. }) = (self.input, self.queue[0]);
        let mut values = serde_json::Deserializer::from_str(input.text).into_iter::<&RawValue>();
        let is_outermost = key.is_none_or(|key| input.text[..key.at()].trim() == "{");
        if !is_outermost || !values.all(|value| value.is_ok()) {
            return None;
        }
        // jq needs the keys as the file spells them.
        let mut fields = self.queue.iter().flat_map(|node| node.value.fields());
        let children = fields.find(|(key, _)| word::same_key(key, children_key(input)));
        let children = children.map_or("children".into(), |(key, _)| key);
        let id = name(input, value).filter(|_| key.is_none());
        let id = id.and_then(|id| value.fields().find(|(_, it)| it.at() == id.at()));
        let id = id.as_ref().map(|(key, _)| &**key);
        let is_safe = word::is_safe(&children) && id.map_or(key.is_some(), word::is_safe);
        is_safe.then(|| convert::adjacency_json(id, &children))
    }
}

/// Besides null, `{}`, `""` and `false` stand for a missing left or right child.
fn is_absent(input: &Input, child: Value) -> Result<bool> {
    if child.is_list() {
        return Ok(child.is_empty_list());
    } else if input.options.null.is_empty()
        && matches!(number::integer(child.source()), Some(-1 | 0))
    {
        return Err(child.gap_or_node(input));
    }
    let text = child.text();
    Ok(text.is_empty() || input.is_given_null(&text) || word::is_any(child.source(), &["false"]))
}
