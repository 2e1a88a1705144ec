//! Rows in brackets: arrays, objects, or two parallel arrays.

use std::{borrow::Cow, mem, rc::Rc};

use super::table::{self, Table};
use super::{columns::Choice, grid, grid::HEADER_ROWS, positional};
use crate::error::{Reason, quote};
use crate::formats::read::{Columns, Layout, Plan};
use crate::formats::syntax::{MAX_CELLS, Row, Rows, Value, rows::KEY, rows::Source};
use crate::formats::text::word;
use crate::formats::{Format, Input, Result};
use crate::tree::HashSet;

pub(super) fn plan_arrays<'a>(
    input: &'a Input<'a>,
    list: Value<'a>,
    format: Option<Format>,
) -> Result<Plan<'a>> {
    let rows = Rows::new(input, Source::Arrays(list.entries()));
    match Table::of(input, rows.clone())? {
        Some(table) => table.plan(input),
        None => positional::plan_rows(input, rows, format),
    }
}

pub(super) fn plan_parallel<'a>(
    input: &'a Input<'a>,
    sources: Value<'a>,
    targets: Value<'a>,
) -> Result<Plan<'a>> {
    if sources.len() != targets.len() {
        let message = "sources and targets differ in length";
        return Err(input.error(Reason::UnequalEdgeArrays, targets.at(), message));
    }
    let rows = Rows::new(input, Source::Parallel(sources.entries(), targets.entries()));
    Ok(Plan::new(Layout::Edges(rows, [0, 1])))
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
    Ok(Choice::named(&input.options, &header(input, list)?).is_some())
}

pub(super) fn plan_objects<'a>(input: &'a Input<'a>, list: Value<'a>) -> Result<Plan<'a>> {
    let header = header(input, list)?;
    let Some(mut choice) = Choice::named(&input.options, &header) else {
        let hint = children_hint(list.items());
        let hint = hint.unwrap_or("--id-column and --parent-column name those that do".into());
        let keys = grid::list(header.iter());
        let message = format!("no keys that link these rows were recognized among {keys}: {hint}");
        return Err(input.unreadable(list.at(), message));
    };
    if let Some(key) = choice.missing(&input.options) {
        return Err(input.unreadable(list.at(), format!("no row has the key {}", quote(key))));
    }
    // Rows hold only the cells that may be read, however many keys there are.
    let Columns { id, parent, left, right, weight, name, .. } = &mut choice.columns;
    let needed = Vec::from_iter([parent, left, right, weight].into_iter().flatten().chain([id]));
    let mut rows = Rows::new(input, Source::Objects(list.entries(), needed.len()));
    let kept = needed.into_iter().chain(name).chain(&mut choice.other_ids).enumerate();
    let keys =
        Vec::from_iter(kept.map(|(place, column)| header[mem::replace(column, place)].clone()));
    rows.header = Some(Rc::new(Row::new(list.at(), keys.clone())));
    table::settle_ids(input, &rows, &keys, &mut choice)?;
    let mut plan = Plan::new(table::layout(input, rows, &choice.columns));
    plan.columns = header.into_iter().map(Cow::into_owned).collect();
    let unused = input.options.header.map(|_| "--header has no effect: the keys name the columns");
    Ok(plan.with_notes(choice.into_notes()).with_notes(unused))
}

/// Offers the key under which one of `objects` lists objects like itself, or another's name.
pub(super) fn children_hint<'a>(
    objects: impl Iterator<Item = Value<'a>> + Clone,
) -> Option<String> {
    let mut objects = objects.take(HEADER_ROWS);
    let names = Vec::from_iter(objects.clone().filter_map(|it| Some(it.items().next()?.source())));
    let (key, _) = objects.find_map(|object| {
        let (own, _) = object.fields().next()?;
        let is_child = |it: Value| it.get(&own).is_some() || names.contains(&it.source());
        object
            .fields()
            .find(|(key, it)| it.items().next().is_some_and(is_child) && word::is_safe(key))
    })?;
    Some(format!("if {0} holds a node's children, pass --children-column {0}", quote(&key)))
}
