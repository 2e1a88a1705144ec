//! Rows in brackets: arrays, objects, or two parallel arrays.

use std::borrow::Cow;

use ahash::AHashSet;

use super::{
    Format, Parsed,
    columns::Columns,
    edges,
    input::Input,
    literal::Value,
    positional,
    sheet::{self, MAX_CELLS, Row},
    word,
};
use crate::{
    Error,
    error::{Reason, quote},
};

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
    match sheet::read_headed(input, rows.clone())? {
        Some(parsed) => Ok(parsed),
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

/// The keys of all the objects make the header.
pub(super) fn read_objects<'a>(input: &'a Input<'a>, list: Value<'a>) -> Result<Parsed, Error> {
    let (mut header, mut seen) = (Vec::new(), AHashSet::new());
    for (key, _) in list.items().flat_map(Value::fields) {
        input.spend(1)?;
        if header.len() < MAX_CELLS && !seen.contains(&key) {
            input.grow(seen.len(), 128 + key.len())?;
            seen.insert(key.clone());
            header.push(key);
        }
    }
    let found = Columns::named(&input.options, &header).ok_or_else(|| {
        let message = "expected rows with an id and a parent, or left and right: \
                       name their keys with --id-column and --parent-column";
        input.unreadable(list.at(), message)
    })?;
    if let Some(key) = found.missing(&input.options) {
        return Err(input.unreadable(list.at(), format!("no row has the key {}", quote(key))));
    }
    // Rows hold only these cells, however many keys there are.
    let keys = [Some(found.id), found.parent, found.left, found.right, found.weight];
    let [_, parent, left, right, weight] = std::array::from_fn(|cell| keys[cell].map(|_| cell));
    let columns = Columns { id: 0, parent, left, right, weight, ..found };
    let rows = list.items().map(|object| {
        object.check_keys(input)?;
        let mut cells = vec![Cow::from(""); keys.len()];
        for (key, value) in object.fields() {
            input.spend(keys.len())?;
            for (cell, column) in cells.iter_mut().zip(keys) {
                if column.is_some_and(|column| word::same_key(&header[column], &key)) {
                    *cell = value.name(input)?;
                }
            }
        }
        Ok(Row::new(object.at(), cells))
    });
    sheet::read_columns(input, rows, &columns)
}
