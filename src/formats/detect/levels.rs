//! Recognizes a table with a column for each level.

use super::candidate::{Candidate, Evidence, Sniffed};
use super::columns::{self, Choice, position};
use super::grid::{self, GRID_ROWS, Grid, HEADER_ROWS, TITLE_ROWS};
use super::{links::Links, sample::Sample};
use crate::formats::read::{Layout, Plan};
use crate::formats::{Format, Input, Result};
use crate::formats::{syntax::Row, text::word};
use crate::{error::quote, tree::HashSet};

/// Headers that count levels, as `Level 1` does, without their number.
const STEMS: &[&str] =
    &["l", "lv", "lvl", "tier", "cat", "category", "depth", "rank", "ebene", "niveau", "nivel"];
#[rustfmt::skip]
const RANKS: &[&str] =
    &["domain", "superkingdom", "kingdom", "phylum", "class", "order", "family", "genus", "species"];

pub(super) fn sniff_asked<'a>(sample: &'a Sample<'a>) -> Sniffed<'a> {
    let input = sample.input;
    if input.options.level_columns.is_empty() || !input.allows(Format::Paths) {
        return Ok(None);
    }
    Candidate::marked(match sample.grid()? {
        Some(grid) => plan_asked(input, grid)?,
        None => plan_asked(input, &Grid::of(input, sample.rows(" ", true), GRID_ROWS)?)?,
    })
}

pub(super) fn sniff<'a>(sample: &'a Sample<'a>) -> Sniffed<'a> {
    let (input, options) = (sample.input, &sample.input.options);
    if !input.allows(Format::Paths) || options.names_links() || !options.id_column.is_empty() {
        return Ok(None);
    }
    let Some(grid) = sample.grid()? else { return Ok(None) };
    let what = "a table with a column for each level";
    if let Some((header, levels)) = find_header(input, grid)? {
        // Two columns may be edges under any header.
        let links = if levels.len() == 2 { sample.links()? } else { Links::None };
        let hint = format!("pass --level-columns {} --header yes", numbers(&levels));
        let plan = plan(input, grid, Some(header), levels);
        return Ok(Some(
            Candidate::new(Evidence::Mark, what, hint).with_plan(input, plan)?.despite(links),
        ));
    }
    if is_staircase(&grid.sample) {
        let levels = Vec::from_iter(0..grid.width());
        let hint = format!("pass --level-columns {} --header no", numbers(&levels));
        let plan = plan(input, grid, None, levels);
        return Candidate::new(Evidence::Fit, what, hint).with_plan(input, plan).map(Some);
    }
    Ok(guess(input, &grid.sample).map(|hint| Candidate::new(Evidence::Fit, what, hint)))
}

/// The flags for rows of three words or more whose first repeats, and never comes second.
fn guess(input: &Input, rows: &[Row]) -> Option<String> {
    let is_words = |&column: &usize| {
        let cells = rows.iter().skip(1).map(|row| row.cell(column)).filter(|cell| !cell.is_empty());
        cells.clone().next().is_some()
            && cells.clone().any(|cell| cell.contains(char::is_alphabetic))
    };
    let width = rows.iter().map(Row::filled).max()?;
    // Under one top, rows that end in blanks are paths of unequal depth, whatever their cells.
    let is_ragged = rows.iter().all(|row| row.cell(0) == rows[0].cell(0))
        && rows.iter().any(|row| row.filled() < row.cells.len());
    let is_level = |column: &usize| is_ragged || is_words(column);
    let columns = Vec::from_iter(
        (0..width.min(HEADER_ROWS)).skip_while(|it| !is_level(it)).take_while(is_level),
    );
    let [top, second, _, ..] = columns[..] else { return None };
    let tops = Vec::from_iter(rows.iter().map(|row| row.cell(top)));
    let distinct = HashSet::from_iter(tops.iter().copied());
    let recurs = |row: &&Row| !row.cell(second).is_empty() && distinct.contains(row.cell(second));
    if distinct.len() == tops.len() || 2 * rows.iter().filter(recurs).count() >= rows.len() {
        return None;
    }
    let flags = format!("pass --level-columns {}", numbers(&columns));
    Some(match input.options.header {
        Some(_) => flags,
        None if tops[1..].contains(&tops[0]) => format!("{flags} --header no"),
        None => format!("{flags}, and say with --header whether its first row is one"),
    })
}

fn numbers(columns: &[usize]) -> String {
    let numbers = columns.iter().take(HEADER_ROWS).map(|column| (column + 1).to_string());
    Vec::from_iter(numbers).join(",")
}

/// An outline as a spreadsheet saves it, with one cell in each row.
fn is_staircase(rows: &[Row]) -> bool {
    rows.iter().all(|row| row.cells.iter().filter(|cell| !cell.is_empty()).count() == 1)
        && rows[0].filled() == 1
        && rows.iter().any(|row| row.filled() > 1)
}

/// The first row that names levels, and their columns.
fn find_header<'g, 'a>(
    input: &Input,
    grid: &'g Grid<'a>,
) -> Result<Option<(&'g Row<'a>, Vec<usize>)>> {
    let found =
        grid.find_header(input, TITLE_ROWS, |row| named(row).filter(|_| !row.is_comment))?;
    // Nodes may be called `L1` and `L2`.
    Ok(found.filter(|(header, levels)| {
        let names = [levels[0], levels[1]].map(|column| header.cell(column));
        grid.below(header).iter().flat_map(|row| &row.cells).all(|cell| !names.contains(&&**cell))
    }))
}

fn named(header: &Row) -> Option<Vec<usize>> {
    let keys =
        Vec::from_iter(header.cells.iter().take(200).map(|it| String::from_iter(word::key(it))));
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

fn plan_asked<'a>(input: &Input, grid: &Grid<'a>) -> Result<Plan<'a>> {
    let options = &input.options;
    let asked = Vec::from_iter(options.level_columns.split(',').map(str::trim));
    let Some(first) = grid.sample.first() else { return Err(input.empty()) };
    let others =
        [options.weight_column, options.name_column].into_iter().filter(|it| !it.is_empty());
    let by_name = asked.iter().copied().chain(others).find(|name| position(name).is_none());
    let header = match (by_name, options.header) {
        (Some(name), _) => {
            let has_name = |row: &&Row| columns::find(&row.cells, name, &[]).is_some();
            Some(grid.sample.iter().find(has_name).ok_or_else(|| grid::lacks(input, first, name))?)
        }
        (None, Some(header)) => header.then_some(first),
        (None, None) => guess_header(input, grid, position(asked[0]).unwrap_or(0))?,
    };
    let (row, is_cut) = (header.unwrap_or(first), grid.sample.len() == GRID_ROWS);
    let find = |name: &&str| {
        let number = position(name);
        let found =
            number.filter(|&it| it < grid.width()).or_else(|| columns::find(&row.cells, name, &[]));
        found.or(number.filter(|_| is_cut)).ok_or_else(|| grid::lacks(input, row, name))
    };
    plan(input, grid, header, asked.iter().map(find).collect::<Result<_, _>>()?)
}

/// A first row whose `top` level recurs is data.
fn guess_header<'g, 'a>(
    input: &Input,
    grid: &'g Grid<'a>,
    top: usize,
) -> Result<Option<&'g Row<'a>>> {
    if let Some((header, _)) = find_header(input, grid)? {
        return Ok(Some(header));
    }
    let (first, below) = (&grid.sample[0], &grid.sample[1..]);
    let is_continued = below.first().is_none_or(|row| row.cell(top).is_empty());
    if is_continued || below.iter().any(|row| row.cell(top) == first.cell(top)) {
        return Ok(None);
    }
    let name = quote(first.cell(top));
    Err(input.ambiguous(
        first.at,
        format!("{name} may head a column or be a node: pass --header yes or no"),
    ))
}

fn plan<'a>(
    input: &Input,
    grid: &Grid<'a>,
    header: Option<&Row<'a>>,
    levels: Vec<usize>,
) -> Result<Plan<'a>> {
    let options = &input.options;
    let Some(header) = header else {
        let columns = Choice::numbered(options).columns;
        return Ok(Plan::new(Layout::Levels(grid.rows.clone(), levels, columns)));
    };
    let mut choice = Choice::default().with_extras(options, &header.cells);
    choice.columns.name.take_if(|_| options.name_column.is_empty());
    let layout =
        Layout::Levels(grid.body(input, header, &mut choice)?, levels, choice.columns.clone());
    Ok(grid.plan(input, header, layout).with_notes(choice.into_notes()))
}
