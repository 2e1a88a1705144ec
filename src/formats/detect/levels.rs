//! Tables with a column for each level.

use super::columns::{self, position};
use super::grid::{self, Grid};
use super::{readings::Readings, sheet::Sheet};
use crate::error::{Flags, quote};
use crate::formats::read::{Columns, Layout};
use crate::formats::syntax::Row;
use crate::formats::{Format, Input, Parsed, Result};
use crate::tree::HashSet;

/// Headers that count levels, as `Level 1` does, without their number.
const STEMS: &[&str] =
    &["l", "lv", "lvl", "tier", "cat", "category", "depth", "rank", "ebene", "niveau", "nivel"];
#[rustfmt::skip]
const RANKS: &[&str] =
    &["domain", "superkingdom", "kingdom", "phylum", "class", "order", "family", "genus", "species"];

/// `None` where no header names levels.
pub(super) fn read_named<'a>(input: &'a Input<'a>, grids: &[Grid<'a>]) -> Result<Option<Parsed>> {
    let options = &input.options;
    if !input.allows(Format::Paths) || options.names_links() || !options.id_column.is_empty() {
        return Ok(None);
    }
    let Some((grid, header, levels)) = grid::find_header(input, grids, recognize)? else {
        return Ok(None);
    };
    read(&Sheet::under(input, grid, header)?, levels).map(Some)
}

/// Nodes may be called `L1` and `L2`, and the levels' words may be in a row of data.
fn recognize(grid: &Grid, row: &Row) -> Option<Vec<usize>> {
    let is_top = !row.is_comment && grid.above(row).iter().all(|it| it.filled() < row.filled());
    let levels = (is_top && grid.separator() != " ").then(|| named(row))?;
    levels.filter(|levels| !grid.recurs(row, levels))
}

fn named(header: &Row) -> Option<Vec<usize>> {
    let keys = columns::keys(&header.cells[..header.cells.len().min(200)]);
    let find = |key: &str| keys.iter().position(|it| it == key);
    let chain = |first: usize, next: &dyn Fn(&str) -> Option<String>| {
        Vec::from_iter(std::iter::successors(Some(first), |&column| find(&next(&keys[column])?)))
    };
    let next_number = |key: &str| {
        let (stem, rest) = key.split_at(key.find(|c: char| c.is_ascii_digit())?);
        let suffix = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let number: u8 = rest[..rest.len() - suffix.len()].parse().ok()?;
        let is_level = STEMS.contains(&stem) || stem.ends_with("level");
        is_level.then(|| format!("{stem}{}{suffix}", u32::from(number) + 1))
    };
    let next_sub = |key: &str| Some(format!("sub{key}")).filter(|_| !key.is_empty());
    let ranks = Vec::from_iter(RANKS.iter().filter_map(|rank| find(rank)));
    let chains = (0..keys.len())
        .rev()
        .flat_map(|first| [chain(first, &next_sub), chain(first, &next_number)]);
    let longest = chains.chain(Some(ranks).filter(|ranks| ranks.len() > 2)).max_by_key(Vec::len)?;
    // `Category` and `Subcategory` may be only the middle of a longer path.
    let is_whole = |columns: &Vec<usize>| {
        !keys[columns[1]].starts_with("sub") || columns.len() == header.filled()
    };
    Some(longest).filter(|columns| columns.len() > 1 && is_whole(columns))
}

/// Reads the columns of `--level-columns`.
pub(super) fn read_asked<'a>(input: &'a Input<'a>, grids: &[Grid<'a>]) -> Result<Parsed> {
    let options = &input.options;
    let asked = options.level_columns.split(',').map(str::trim);
    let by_name = asked.clone().chain(options.columns()).find(|name| position(name).is_none());
    let is_header = |grid: &Grid, row: &Row| match by_name {
        Some(name) => columns::find(&row.cells, name).filter(|_| row.filled() > 1).map(|_| ()),
        None => recognize(grid, row).map(|_| ()),
    };
    if let Some((grid, header, ())) = grid::find_header(input, grids, is_header)? {
        return read_columns(&Sheet::under(input, grid, header)?);
    }
    let is_split = |grid: &&Grid| grid.sample.iter().skip(1).all(|row| row.cells.len() > 1);
    let grid = grids.iter().find(is_split).or(grids.first()).filter(|it| !it.sample.is_empty());
    let grid = grid.ok_or_else(|| input.unreadable(input.start, "these lines have no columns"))?;
    // A first row whose top level goes on below it is data.
    let (first, top) = (&grid.sample[0], asked.clone().next().and_then(position).unwrap_or(0));
    let goes_on =
        grid.recurs(first, &[top]) || grid.sample.get(1).is_none_or(|it| it.cell(top).is_empty());
    match options.header.or(by_name.map(|_| true)).or(goes_on.then_some(false)) {
        Some(true) => read_columns(&Sheet::under(input, grid, first)?),
        Some(false) => read_columns(&Sheet::whole(input, grid)),
        None => {
            let message = format!("{} may head a column or be a node", quote(first.cell(top)));
            let error = input.ambiguous(first.at, message);
            Err(error.offering([("header", "yes")]).offering([("header", "no")]))
        }
    }
}

fn read_columns(sheet: &Sheet) -> Result<Parsed> {
    let asked = sheet.input.options.level_columns.split(',');
    read(sheet, asked.map(|name| sheet.find("", name.trim())).collect::<Result<_>>()?)
}

/// Nearly any table can be read as levels, so they are only offered. The exception is an outline as
/// a spreadsheet saves it, with one cell in each row.
pub(super) fn try_unnamed(readings: &mut Readings, sheet: &Sheet) -> Result<()> {
    let Some(cells) = sheet.rows.cells() else { return Ok(()) };
    let has_one = |row: &Row| row.cells.iter().filter(|cell| !cell.is_empty()).count() == 1;
    if sheet.sample.first().is_some_and(|row| row.filled() == 1)
        && sheet.sample.iter().all(has_one)
        && sheet.width() > 1
    {
        let width = sheet.sample.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        // With tabs, and no blank cells after the names, it is an outline like any other.
        let is_outline = cells.separator == "\t" && sheet.sample[0].cells.len() == 1;
        return if is_outline { Ok(()) } else { readings.add(read(sheet, (0..width).collect())) };
    }
    let count = |&column: &usize| HashSet::from_iter(sheet.column(column)).len();
    let mut levels = Vec::from_iter((0..sheet.width()).filter(|&column| sheet.has_words(column)));
    // Each level has more names than the one above, unless some rows end early.
    if sheet.header.is_some() && !levels.is_sorted_by_key(count) {
        levels.sort_by_key(count);
        levels.dedup_by_key(|column| count(column));
    }
    if levels.len() > 1 && count(&levels[0]) < sheet.sample.len() {
        readings.offer(flags(sheet, &levels).into_iter().filter(|(flag, _)| *flag != "format"));
    }
    Ok(())
}

fn flags(sheet: &Sheet, levels: &[usize]) -> Flags {
    let names = Vec::from_iter(levels.iter().map(|&column| sheet.spell(column)));
    let mut flags = sheet.flags(Format::Paths, &[]);
    flags.push(("level-columns", names.join(",")));
    flags
}

fn read(sheet: &Sheet, levels: Vec<usize>) -> Result<Parsed> {
    let flags = flags(sheet, &levels);
    sheet.read(flags, Columns::default(), |rows, columns| Layout::Levels(rows, levels, columns))
}
