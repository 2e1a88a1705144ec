//! Tables with a column for each level.

use super::columns::{self, position};
use super::{readings::Readings, sheet::Sheet, split};
use crate::error::{Flags, quote};
use crate::formats::read::{self, Columns};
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
pub(super) fn read_named(input: &Input, sheets: &[Sheet]) -> Result<Option<Parsed>> {
    let options = &input.options;
    if !input.allows(Format::Paths) || options.names_links() || !options.id_column.is_empty() {
        return Ok(None);
    }
    let found = split::find_header(sheets, recognize)?;
    found.map(|(all, header, levels)| read(&all.under(&header)?, &levels)).transpose()
}

/// Nodes may be called `L1` and `L2`, and the levels' words may be in a row of data.
fn recognize(all: &Sheet, row: &Row) -> Option<Vec<usize>> {
    let is_top = all.above(row).iter().all(|title| title.filled() < row.filled());
    let levels = (is_top && all.separator() != " ").then(|| named(row))?;
    levels.filter(|levels| !all.recurs(row, levels))
}

/// The longest run of names such as `Level 1`, `Level 2`; `Category`, `Subcategory`; or of ranks.
fn named(header: &Row) -> Option<Vec<usize>> {
    let keys = columns::keys(&header.cells[..header.cells.len().min(200)]);
    let find = |key: &str| keys.iter().position(|it| it == key);
    let run = |first: usize, next: fn(&str) -> Option<String>| {
        Vec::from_iter(std::iter::successors(Some(first), |&column| find(&next(&keys[column])?)))
    };
    let numbered = (0..keys.len()).rev().map(|first| run(first, next_level));
    // Beside other columns, `Category` and `Subcategory` may be only the middle of a longer path.
    let subs = (0..keys.len()).map(|first| run(first, |key| Some(format!("sub{key}"))));
    let subs = subs.filter(|run| run.len() == header.filled());
    let ranks = Some(Vec::from_iter(RANKS.iter().filter_map(|rank| find(rank))));
    let runs = numbered.chain(subs).chain(ranks.filter(|ranks| ranks.len() > 2));
    runs.max_by_key(Vec::len).filter(|run| run.len() > 1)
}

/// `level2name` after `level1name`.
fn next_level(key: &str) -> Option<String> {
    let (stem, rest) = key.split_at(key.find(|c: char| c.is_ascii_digit())?);
    let suffix = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let number: u8 = rest[..rest.len() - suffix.len()].parse().ok()?;
    let is_level = STEMS.contains(&stem) || stem.ends_with("level");
    is_level.then(|| format!("{stem}{}{suffix}", u32::from(number) + 1))
}

/// Reads the columns of `--level-columns`.
pub(super) fn read_asked(input: &Input, sheets: &[Sheet]) -> Result<Parsed> {
    let options = &input.options;
    let asked = options.level_columns.split(',').map(str::trim);
    let read = |sheet: &Sheet| {
        let levels = asked.clone().filter_map(|name| sheet.find(name).transpose());
        read(sheet, &levels.collect::<Result<Vec<_>>>()?)
    };
    let by_name = asked.clone().chain(options.columns()).find(|name| position(name).is_none());
    let header = split::find_header(sheets, |all, row| match by_name {
        Some(name) => columns::find(&row.cells, name).filter(|_| row.filled() > 1),
        None => recognize(all, row).map(|levels| levels[0]),
    });
    if let Some((all, header, _)) = header? {
        return read(&all.under(&header)?);
    }
    let is_split = |all: &&Sheet| all.sample.iter().skip(1).all(|row| row.cells.len() > 1);
    let all = sheets.iter().find(is_split).or(sheets.first()).filter(|it| !it.sample.is_empty());
    let all = all.ok_or_else(|| input.unreadable(input.start, "these lines have no columns"))?;
    // A first row whose top level goes on below it is data.
    let (first, top) = (&all.sample[0], asked.clone().next().and_then(position).unwrap_or(0));
    let goes_on =
        all.recurs(first, &[top]) || all.sample.get(1).is_none_or(|it| it.cell(top).is_empty());
    match options.header.or(by_name.map(|_| true)).or(goes_on.then_some(false)) {
        Some(true) => read(&all.under(first)?),
        Some(false) => read(all),
        None => {
            let message = format!("{} may head a column or be a node", quote(first.cell(top)));
            let error = input.ambiguous(first.at, message);
            Err(error.offering([("header", "yes")]).offering([("header", "no")]))
        }
    }
}

/// Nearly any table can be read as levels, so under other names they are only offered.
pub(super) fn offer_unnamed(readings: &mut Readings, sheet: &Sheet) {
    let count = |&column: &usize| HashSet::from_iter(sheet.column(column)).len();
    let mut levels = Vec::from_iter((0..sheet.width()).filter(|&column| sheet.has_words(column)));
    // Each level has more names than the one above, unless some rows end early.
    if sheet.header.is_some() && !levels.is_sorted_by_key(count) {
        levels.sort_by_key(count);
        levels.dedup_by_key(|column| count(column));
    }
    if sheet.rows.cells().is_some() && levels.len() > 1 && count(&levels[0]) < sheet.sample.len() {
        readings.offer(flags(sheet, &levels).into_iter().filter(|(flag, _)| *flag != "format"));
    }
}

fn flags(sheet: &Sheet, levels: &[usize]) -> Flags {
    let names = Vec::from_iter(levels.iter().map(|&column| sheet.spell(column)));
    let mut flags = sheet.flags(Format::Paths, &[]);
    flags.push(("level-columns", names.join(",")));
    flags
}

fn read(sheet: &Sheet, levels: &[usize]) -> Result<Parsed> {
    sheet.read(flags(sheet, levels), Columns::default(), |draft, rows, columns| {
        read::levels::read(draft, rows, levels, columns)
    })
}
