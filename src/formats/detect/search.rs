//! Finds a table's links in its data: the columns that hold the ids of other rows.

use std::hash::BuildHasher;

use super::{columns, readings::Readings, sheet::Sheet};
use crate::formats::read::Columns;
use crate::formats::syntax::Row;
use crate::formats::text::{number, word};
use crate::formats::{Format, Parsed, Result};
use crate::tree::{HashSet, Keyed};

/// How many ways to link the rows are read in full.
const MAX_WAYS: usize = 6;

pub(super) struct Found {
    /// Worth reading: they fit the first rows.
    pub(super) columns: Vec<Columns>,
    rows: usize,
}

/// Without a header, links in other columns than the first two count only against those.
pub(super) fn try_links(readings: &mut Readings, sheet: &Sheet) -> Result<()> {
    let Some(found) = sheet.input.attempt(links(sheet))? else { return Ok(()) };
    for columns in &found.columns {
        let is_tried =
            sheet.header.is_none() && columns.id == 0 && columns.parent.or(columns.left) == Some(1);
        // Any column that says the same in each row could be the parent of all.

        if columns.parent.is_some_and(|parent| sheet.is_constant(parent)) {
            readings.offer(sheet.table_flags(Format::Table, columns));
        } else if !is_tried {
            let reading = sheet.read_links(columns);
            let is_whole =
                |it: &Parsed| it.len() == found.rows + usize::from(it.added_root.is_some());
            match (&sheet.header, &reading) {
                (Some(_), _) => {
                    readings.add_if(reading.as_ref().map_or(true, is_whole), reading)?
                }
                (None, Ok(tree)) if !is_whole(tree) || is_star(tree) => {
                    readings.offer(tree.flags.clone())
                }
                (None, _) => readings.add_if(false, reading)?,
            }
        }
    }
    Ok(())
}

/// A column of flags or counts may make one by chance.
fn is_star(tree: &Parsed) -> bool {
    let mut parents = tree.nodes().filter_map(|node| node.parent);
    parents.next().is_none_or(|first| parents.all(|parent| parent == first))
}

/// Each column of distinct cells, with each column of their parents, or two of their children.
pub(super) fn links(sheet: &Sheet) -> Result<Found> {
    let (input, hasher) = (sheet.input, Keyed::default());
    let hash = |cell: &str| hasher.hash_one(number::integer(cell).ok_or(cell));
    let asked = columns::find(sheet.names(), input.options.id_column);
    let free = (0..sheet.width()).filter(|&column| asked.is_none_or(|asked| asked == column));
    let mut distinct = Vec::from_iter(free.map(|column| (column, HashSet::default())));
    let mut found = Found { columns: Vec::new(), rows: 0 };
    for row in sheet.rows.clone() {
        let row = row?;
        input.check_rows(found.rows)?;
        input.grow(found.rows, distinct.len() * 3 * size_of::<u64>())?;
        distinct.retain_mut(|(column, ids)| {
            !row.cell(*column).is_empty() && ids.insert(hash(row.cell(*column)))
        });
        found.rows += 1;
        if distinct.is_empty() {
            break;
        }
    }
    let (rows, mut stars) = (&sheet.sample, Vec::new());
    for &(id, ref ids) in &distinct {
        let mut sides = Vec::new();
        // A depth is a small number, as an id may be.
        let is_depth =
            |&column: &usize| sheet.names().get(column).is_some_and(|name| columns::is_depth(name));
        for other in (0..sheet.width()).filter(|other| *other != id && !is_depth(other)) {
            input.spend(sheet.column(other).map(|cell| cell.len() + 1).sum())?;
            let is_link = |row: &&Row| {
                row.cell(other) != row.cell(id) && ids.contains(&hash(row.cell(other)))
            };
            let links = rows.iter().filter(is_link).count();
            let targets =
                HashSet::from_iter(rows.iter().filter(is_link).map(|row| row.cell(other)));
            let is_none = |cell: &str| word::is_blank(cell) || matches!(cell, "0" | "-1" | ".");
            let parents = Columns { id, parent: Some(other), ..Columns::default() };
            if links > 0 && 2 * links + 1 >= rows.len() {
                found.columns.push(parents);
            } else if rows.len() > 1 && sheet.is_constant(other) && !is_none(rows[0].cell(other)) {
                stars.push(parents);
            }
            if links > 0
                && targets.len() == links
                && rows.iter().all(|row| is_link(&row) || is_none(row.cell(other)))
            {
                sides.push(other);
            }
        }
        if let [left, right] = sides[..] {
            found.columns.push(Columns {
                id,
                left: Some(left),
                right: Some(right),
                ..Columns::default()
            });
        }
    }
    found.columns.extend(stars.into_iter().take(1));
    found.columns.truncate(MAX_WAYS);
    Ok(found)
}
