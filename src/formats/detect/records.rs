//! Rows in brackets: arrays, objects, or two parallel arrays.

use std::borrow::Cow;

use super::{columns::Links, readings::Readings, rows, sheet::Sheet, table::Table};
use crate::error::{Error, Reason, quote};
use crate::formats::read::{Columns, edges, table};
use crate::formats::syntax::{MAX_CELLS, Row, Rows, Value, rows::KEY, rows::Source};
use crate::formats::text::number;
use crate::formats::{Format, Input, Parsed, Result, build::Draft};
use crate::tree::HashSet;

pub(super) fn read_arrays<'a>(
    input: &'a Input<'a>,
    list: Value<'a>,
    format: Option<Format>,
) -> Result<Parsed> {
    let all = Sheet::of(input, Rows::new(input, Source::Arrays(list.entries())))?;
    let mut readings = Readings::new(input);
    match Table::find(std::slice::from_ref(&all))? {
        Some(table) if table.is_signature => return table.read(),
        Some(table) => table.try_links(&mut readings)?,
        None => {}
    }
    rows::try_rows(&mut readings, &all, format)?;
    readings.decide()
}

pub(super) fn read_parallel<'a>(
    input: &'a Input<'a>,
    sources: Value<'a>,
    targets: Value<'a>,
) -> Result<Parsed> {
    if sources.len() != targets.len() {
        let message = "sources and targets differ in length";
        return Err(input.error(Reason::UnequalEdgeArrays, targets.at(), message));
    }
    let mut rows = Rows::new(input, Source::Parallel(sources.entries(), targets.entries()));
    edges::read(Draft::new(input), &mut rows, &Columns::EDGE)
}

/// The schema's `Columns`.
pub(super) fn read_columns<'a>(
    input: &'a Input<'a>,
    ids: Value<'a>,
    parents: Value<'a>,
    weights: Option<Value<'a>>,
) -> Result<Parsed> {
    let weights = weights.filter(|weights| weights.len() > 0);
    if let Some(other) = weights.into_iter().chain([parents]).find(|it| it.len() != ids.len()) {
        return Err(input.error(Reason::UnequalColumns, other.at(), "expected one for each id"));
    }
    let mut rows = Rows::new(input, Source::Parallel(ids.entries(), parents.entries()));
    let mut parsed = table::read(
        Draft::new(input),
        &mut rows,
        &Columns { parent: Some(1), ..Columns::default() },
    )?;
    if parsed.len() != ids.len() || !parsed.labels.is_empty() {
        return Err(ids.unexpected(input, "an integer id for every node"));
    }
    for (&id, value) in parsed.ids.iter().zip(weights.into_iter().flat_map(Value::items)) {
        let weight = number::integer(&value.text()).filter(|&weight| weight >= 0);
        let weight = weight.ok_or_else(|| value.unexpected(input, "a weight of 0 or more"))?;
        input.push(&mut parsed.weights, (id, weight))?;
    }
    Ok(parsed)
}

/// The keys of all the objects in `list`, which make their header.
pub(super) fn header<'a>(input: &Input, list: Value<'a>) -> Result<Vec<Cow<'a, str>>> {
    let (mut header, mut seen) = (Vec::new(), HashSet::default());
    for (key, _) in list.items().flat_map(Value::fields) {
        input.spend(1)?;
        if header.len() < MAX_CELLS && !seen.contains(&key) {
            input.grow(seen.len(), 128 + key.len())?;
            seen.insert(key.clone());
            header.push(key);
        }
    }
    input.spend(header.len() * 64)?;
    // The objects of a map have its keys for one more column.
    if list.has_braces() && list.is_object() && !seen.contains(KEY) {
        header.push(KEY.into());
    }
    Ok(header)
}

/// Whether the objects in `list` have keys that link them.
pub(super) fn has_links(input: &Input, list: Value) -> Result<bool> {
    Ok(Links::of(&input.options, &header(input, list)?).is_some())
}

pub(super) fn read_objects<'a>(input: &'a Input<'a>, list: Value<'a>) -> Result<Parsed> {
    let keys = Row::new(list.at(), header(input, list)?);
    let sheet = Sheet::of_objects(input, Source::Objects(list.entries(), 0), keys)?;
    let links = Links::of(&input.options, sheet.names()).filter(|_| !input.wants(Format::Paths));
    let mut parsed = match (links, children_key(list.items())) {
        (Some(links), _) => Table::new(sheet, links).read()?,
        (None, Some(key)) if input.options.id_column.is_empty() => {
            return Err(offer_children(input, list, key));
        }
        (None, _) => {
            let mut readings = Readings::new(input);
            rows::try_sheet(&mut readings, &sheet, input.options.format)?;
            readings.decide()?
        }
    };
    let unused = input.options.header.map(|_| "--header has no effect: the keys name the columns");
    parsed.notes.extend(unused.map(String::from));
    Ok(parsed)
}

/// The key under which one of the first `objects` lists objects like itself, or another's name.
pub(super) fn children_key<'a>(
    objects: impl Iterator<Item = Value<'a>> + Clone,
) -> Option<Cow<'a, str>> {
    let mut objects = objects.take(50);
    let names = Vec::from_iter(objects.clone().filter_map(|it| Some(it.items().next()?.source())));
    let (key, _) = objects.find_map(|object| {
        let (own, _) = object.fields().next()?;
        let is_child = |it: Value| it.get(&own).is_some() || names.contains(&it.source());
        object.fields().find(|(_, it)| it.items().next().is_some_and(is_child))
    })?;
    Some(key)
}

pub(super) fn offer_children(input: &Input, holder: Value, key: Cow<str>) -> Error {
    let message =
        format!("{} may hold a node's children: --children-column names that key", quote(&key));
    input.unreadable(holder.at(), message).offering([("children-column", key)])
}
