//! Rows in brackets: arrays, objects, or two parallel arrays.

use std::borrow::Cow;

use super::{
    Format, Parsed,
    columns::Columns,
    edges,
    input::Input,
    literal::Value,
    positional,
    sheet::{self, MAX_CELLS, Row, Sheet},
    word,
};
use crate::{
    Error,
    error::{Reason, quote},
    tree::HashSet,
};

const KEY: &str = "key";

pub(super) fn read_arrays<'a>(
    input: &'a Input<'a>,
    list: Value<'a>,
    format: Option<Format>,
) -> Result<Parsed, Error> {
    let rows = list.items().map(|row| {
        // networkx ends an edge with a dictionary.
        let cells = row.items().enumerate().filter(|(column, cell)| *column < 2 || !cell.is_list());
        let cells = cells.take(MAX_CELLS).map(|(_, cell)| cell.name(input));
        input.spend(row.source().len())?;
        Ok(Row::new(row.at(), cells.collect::<Result<_, _>>()?))
    });
    match Sheet::of(input, rows.clone())? {
        Some(sheet) => sheet.read(input),
        None => positional::read(input, rows, format),
    }
}

pub(super) fn read_parallel<'a>(
    input: &'a Input<'a>,
    sources: Value<'a>,
    targets: Value<'a>,
) -> Result<Parsed, Error> {
    if sources.len() != targets.len() {
        let message = "sources and targets differ in length";
        return Err(input.error(Reason::UnequalEdgeArrays, targets.at(), message));
    }
    let rows = sources.items().zip(targets.items()).map(|(source, target)| {
        Ok(Row::new(source.at(), vec![source.name(input)?, target.name(input)?]))
    });
    edges::read(input, rows, [0, 1])
}

/// The keys of all the objects in `list`, which make their header.
pub(super) fn header<'a>(input: &Input, list: Value<'a>) -> Result<Vec<Cow<'a, str>>, Error> {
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

pub(super) fn read_objects<'a>(input: &'a Input<'a>, list: Value<'a>) -> Result<Parsed, Error> {
    let header = header(input, list)?;
    let columns = Columns::named(&input.options, &header).ok_or_else(|| {
        let message = "expected rows with an id and a parent, or left and right: \
                       name their keys with --id-column and --parent-column";
        input.unreadable(list.at(), message)
    })?;
    if let Some(key) = columns.missing(&input.options) {
        return Err(input.unreadable(list.at(), format!("no row has the key {}", quote(key))));
    }
    // Rows hold only the cells that may be read, however many keys there are.
    let (kept, columns) = columns.narrowed();
    let keys = Vec::from_iter(kept.iter().map(|&column| header[column].clone()));
    let rows = list.entries().map(|(own_key, object)| {
        object.check_keys(input)?;
        let own_key = |key| own_key.filter(|_| key == KEY).map(Value::text).unwrap_or_default();
        let mut cells = Vec::from_iter(keys.iter().map(own_key));
        for (key, value) in object.fields() {
            input.spend(keys.len())?;
            for (column, cell) in cells.iter_mut().enumerate() {
                let is_ignored = value.is_list() && !columns.needs(column);
                if word::same_key(&keys[column], &key) && !is_ignored {
                    *cell = value.name(input)?;
                }
            }
        }
        Ok(Row::new(object.at(), cells))
    });
    let settled = sheet::settle_ids(input, rows.clone(), &keys, columns.clone())?;
    let mut parsed = sheet::read_columns(input, rows, &settled)?;
    if input.options.header.is_some() {
        parsed.notes.push("--header has no effect: the keys name the columns".into());
    }
    parsed.columns = header.into_iter().map(Cow::into_owned).collect();
    Ok(parsed)
}
