//! Finds a table's links in its data: the columns that hold the ids of other rows.

use std::hash::BuildHasher;

use super::{columns, columns::Links, readings::Readings, sheet::Sheet};
use crate::formats::read::Columns;
use crate::formats::syntax::Row;
use crate::formats::text::{number, word};
use crate::formats::{Format, Parsed, Result};
use crate::tree::{HashSet, Keyed};

/// How many ways to link the rows are read in full.
const MAX_WAYS: usize = 6;
/// How many rows' parents are looked for among the ids.
const SOUGHT_PARENTS: usize = 1000;

/// `3` and `3.0` have one hash.
fn hash(hasher: &Keyed, cell: &str) -> u64 {
    hasher.hash_one(number::integer(cell).ok_or(cell))
}

fn is_none(cell: &str) -> bool {
    word::is_blank(cell) || cell == "." || matches!(number::integer(cell), Some(-1 | 0))
}

/// The columns that `parent` refers to, among those with names for ids, or else among the others.
/// Where there is none, the likeliest column's reading will name the fault.
pub(super) fn ids(sheet: &Sheet, links: &Links, parent: Option<usize>) -> Result<Vec<usize>> {
    let (input, hasher, likeliest) = (sheet.input, Keyed::default(), links.columns.id);
    let mut ids = [&[likeliest][..], &links.other_ids].concat();
    let named = ids.len();
    let is_other = |it: &usize| !ids.contains(it) && Some(*it) != parent && !links.has_own_ids;
    ids.extend(Vec::from_iter((0..sheet.width()).filter(is_other)));
    let Some(mut parent) = parent.filter(|_| ids.len() > 1) else { return Ok(vec![likeliest]) };
    let mut places = ids.clone();
    let rows = sheet.project(places.iter_mut().chain([&mut parent]).collect(), 0);
    let (mut parents, mut has_root) = (HashSet::default(), false);
    for row in rows.clone().take(SOUGHT_PARENTS) {
        let Some(row) = input.attempt(row)? else { break };
        has_root |= is_none(row.cell(parent));
        parents.extend((!is_none(row.cell(parent))).then(|| hash(&hasher, row.cell(parent))));
    }
    // One parent for all the rows is a root that has none, and is in no column.
    let may_refer = parents.len() > usize::from(!has_root);
    let mut is_referred = vec![false; ids.len()];
    for (count, row) in rows.take_while(|_| may_refer).enumerate() {
        let Some(row) = input.attempt(row)? else { break };
        input.check_rows(count)?;
        for (is_referred, cell) in is_referred.iter_mut().zip(places.iter().map(|&it| row.cell(it)))
        {
            *is_referred = *is_referred
                || (cell != row.cell(parent) && parents.contains(&hash(&hasher, cell)));
        }
        // No other column can rival one called `id`, so the rest of the text need not be read.
        if is_referred[0] && (links.has_own_ids || named == 1) {
            return Ok(vec![likeliest]);
        }
    }
    let among = if is_referred[..named].contains(&true) { named } else { ids.len() };
    let referred = (0..among).filter(|&it| is_referred[it]).map(|it| ids[it]);
    let referred = Vec::from_iter(referred.take(MAX_WAYS));
    Ok(if referred.is_empty() { vec![likeliest] } else { referred })
}

/// Links that are found are taken only under a header, and only if each node has a row.
pub(super) fn try_links(readings: &mut Readings, sheet: &Sheet) -> Result<()> {
    for columns in sheet.input.attempt(links(sheet))?.unwrap_or_default() {
        let is_headed = sheet.header.is_some();
        if !is_headed && columns.id == 0 && columns.parent.or(columns.left) == Some(1) {
            // `positional` has tried these.
            continue;
        } else if columns.parent.is_some_and(|parent| sheet.is_constant(parent)) {
            // Any column that says the same in each row could be the parent of all.
            readings.offer(sheet.link_flags(Format::Table, &columns));
            continue;
        }
        match sheet.read_links(columns) {
            Ok(tree) if !is_headed && (!tree.has_all_rows || is_star(&tree)) => {
                readings.offer(tree.flags);
            }
            Ok(tree) => readings.add_if(is_headed && tree.has_all_rows, Ok(tree))?,
            fault => readings.add_if(is_headed, fault)?,
        }
    }
    Ok(())
}

/// A column of flags or counts may make one by chance.
fn is_star(tree: &Parsed) -> bool {
    let mut parents = tree.nodes().filter_map(|node| node.parent);
    parents.next().is_none_or(|first| parents.all(|parent| parent == first))
}

/// The links that fit the first rows: a column of ids with one of parents, or with two of children.
pub(super) fn links(sheet: &Sheet) -> Result<Vec<Columns>> {
    let (rows, hasher) = (&sheet.sample, Keyed::default());
    let (mut found, mut stars) = (Vec::new(), Vec::new());
    // A depth is a small number, as an id may be.
    let is_depth =
        |column: usize| sheet.names().get(column).is_some_and(|it| columns::is_depth(it));
    for (id, ids) in distinct_columns(sheet, &hasher)? {
        let mut sides = Vec::new();
        for other in (0..sheet.width()).filter(|&other| other != id && !is_depth(other)) {
            sheet.input.spend(sheet.column(other).map(|cell| cell.len() + 1).sum())?;
            let is_link = |row: &&Row| {
                row.cell(other) != row.cell(id) && ids.contains(&hash(&hasher, row.cell(other)))
            };
            let links = Vec::from_iter(rows.iter().filter(is_link).map(|row| row.cell(other)));
            let parents = Columns { id, parent: Some(other), ..Columns::default() };
            // The other rows may be the children of a root that has none.
            if !links.is_empty() && 2 * links.len() + 1 >= rows.len() {
                found.push(parents);
            } else if rows.len() > 1 && sheet.is_constant(other) && !is_none(rows[0].cell(other)) {
                stars.push(parents);
            }
            let are_children = HashSet::from_iter(&links).len() == links.len()
                && rows.iter().all(|row| is_link(&row) || is_none(row.cell(other)));
            sides.extend((are_children && !links.is_empty()).then_some(other));
        }
        if let [left, right] = sides[..] {
            found.push(Columns { id, left: Some(left), right: Some(right), ..Columns::default() });
        }
    }
    found.extend(stars.first());
    found.truncate(MAX_WAYS);
    Ok(found)
}

/// The columns in which each row has another cell, with the hashes of those.
fn distinct_columns(sheet: &Sheet, hasher: &Keyed) -> Result<Vec<(usize, HashSet<u64>)>> {
    let asked = columns::find(sheet.names(), sheet.input.options.id_column);
    let free = (0..sheet.width()).filter(|&column| asked.is_none_or(|asked| asked == column));
    let mut distinct = Vec::from_iter(free.map(|column| (column, HashSet::default())));
    for (count, row) in sheet.rows.clone().enumerate() {
        let row = row?;
        sheet.input.check_rows(count)?;
        sheet.input.grow(count, distinct.len() * 3 * size_of::<u64>())?;
        distinct.retain_mut(|(column, cells)| {
            !row.cell(*column).is_empty() && cells.insert(hash(hasher, row.cell(*column)))
        });
        if distinct.is_empty() {
            break;
        }
    }
    Ok(distinct)
}
