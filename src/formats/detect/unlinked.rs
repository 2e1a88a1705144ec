//! Explains why a text that no format took is no table either, by what can be seen in it.

use super::grid::{self, GRID_ROWS, Grid, TITLE_ROWS};
use crate::formats::read::{Layout, Plan};
use crate::formats::syntax::{Row, Rows};
use crate::formats::text::{line, number, word};
use crate::formats::{Input, Result};
use crate::{Error, tree::HashSet};

/// How many columns are compared with one another.
const MAX_COLUMNS: usize = 25;

/// Replaces the `error` of a guess, where the `rows` have a header that was not understood.
pub(super) fn explain<'a>(
    input: &'a Input<'a>,
    rows: Option<Rows<'a>>,
    error: Error,
) -> Result<Error> {
    let options = &input.options;
    let is_guess =
        !options.names_links() && options.format.is_none() && options.id_column.is_empty();
    let Some(rows) = rows.filter(|_| is_guess && input.is_misreading(&error)) else {
        return Ok(error);
    };
    let grid = Grid::of(input, rows, GRID_ROWS)?;
    let Some(header) = unknown_header(input, &grid)? else { return Ok(error) };
    // Above two columns of numbers a header is passed over, so then the fault is the rows' own.
    let is_numbers =
        |row: &Row| (0..2).all(|it| row.number(it).is_some() || word::is_blank(row.cell(it)));
    let body = grid.below(header);
    if header.cells.len() == 2 && (options.header.is_some() || body.iter().all(is_numbers)) {
        return Ok(error);
    }
    input.meter.pass(body.len() * MAX_COLUMNS, 8 * size_of::<&str>())?;
    input.spend(MAX_COLUMNS * (body[body.len() - 1].at - header.at))?;
    let named = header.cells.iter().enumerate().take(MAX_COLUMNS);
    let columns = Vec::from_iter(named.map(|(column, name)| {
        let cells = Vec::from_iter(body.iter().map(|row| row.cell(column)));
        Column { name, distinct: cells.iter().copied().collect(), cells }
    }));
    let edges_hint = are_edges(input, grid.rows.after(header.at)?)?
        .then(|| "if the first two are an edge, pass --header yes --format edges".into());
    let hint = (links_hint(&columns).or_else(|| paths_hint(&columns)))
        .or_else(|| levels_hint(&columns, if edges_hint.is_some() { 3 } else { 2 }))
        .or(edges_hint)
        .unwrap_or("if each row names its parent, pass --id-column and --parent-column".into());
    let names = grid::list(header.cells.iter());
    let message = format!("no columns that link the rows were recognized among {names}: {hint}");
    Ok(input.error(error.kind(), header.at, message))
}

/// The first row that is as wide as the next, if it has words that no other row has.
fn unknown_header<'g, 'a>(input: &Input, grid: &'g Grid<'a>) -> Result<Option<&'g Row<'a>>> {
    let found = grid.find_header(input, TITLE_ROWS, |row| {
        let is_as_wide = grid.below(row).first()?.cells.len() == row.cells.len();
        (is_as_wide && row.filled() > 1 && !row.is_comment).then_some(())
    })?;
    Ok(found.map(|(row, ())| row).filter(|row| {
        let names = HashSet::from_iter(row.cells.iter().filter(|name| !name.is_empty()));
        let mut below = grid.below(row).iter().flat_map(|row| &row.cells);
        let is_words = (0..2).all(|column| !number::is_number(row.cell(column)));
        let has_neighbors = row.cell(0).contains([':', '>']);
        let is_table = is_words && !has_neighbors && grid.below(row).len() > 1;
        is_table && !below.any(|cell| names.contains(cell))
    }))
}

/// Adds a flag to `error` where the first row counts the others, or rows have more than an edge.
pub(super) fn advise<'a>(
    input: &'a Input<'a>,
    rows: Option<Rows<'a>>,
    error: Error,
) -> Result<Error> {
    let Some(rows) = rows.filter(|_| input.options.columns().next().is_none()) else {
        return Ok(error);
    };
    let has_arrows = rows.cells().is_some_and(|cells| cells.has_arrows());
    let Some(first) = input.attempt(rows.peek())?.flatten() else { return Ok(error) };
    let counts_lines = first.number(0) == Some(line::count(input.body()) as i64);
    if counts_lines && are_edges(input, rows.after(first.at)?)? {
        Ok(input.advise(error, "if the first line holds counts, pass --header yes"))
    } else if input.options.format.is_none() && !has_arrows && are_edges(input, rows)? {
        Ok(input.advise(error, "if only the first two cells are nodes, pass --format edges"))
    } else {
        Ok(error)
    }
}

fn are_edges<'a>(input: &'a Input<'a>, rows: Rows<'a>) -> Result<bool> {
    Ok(input.attempt(Plan::new(Layout::Edges(rows, [0, 1])).checked(input))?.is_some())
}

struct Column<'a> {
    name: &'a str,
    cells: Vec<&'a str>,
    distinct: HashSet<&'a str>,
}

/// One column has distinct ids, and another one of those ids in all but a few rows.
fn links_hint(columns: &[Column]) -> Option<String> {
    let are_linked = |id: &Column, parent: &Column| {
        let is_link = |&(own, up): &(&&str, &&str)| own != up && id.distinct.contains(up);
        let links = id.cells.iter().zip(&parent.cells).filter(is_link).count();
        let roots = id.cells.len() - links;
        let is_depth = word::is_any(parent.name, &["level", "depth"]);
        links > 0 && (1..=1 + links / 4).contains(&roots) && !is_depth
    };
    let mut ids = columns.iter().filter(|id| id.distinct.len() == id.cells.len());
    let (id, parent) =
        ids.find_map(|id| Some((id, columns.iter().find(|it| are_linked(id, it))?)))?;
    let (id, parent) = (spell(&[id])?, spell(&[parent])?);
    Some(format!(
        "if {parent} holds each row's parent, pass --id-column {id} --parent-column {parent}"
    ))
}

/// Most cells of a column have three parts or more, and few first parts.
fn paths_hint(columns: &[Column]) -> Option<String> {
    let has_paths = |column: &Column, mark: char| {
        let is_path =
            |cell: &&&str| cell.matches(mark).count() > 1 && cell.starts_with(char::is_alphabetic);
        let tops = HashSet::from_iter(column.distinct.iter().map(|cell| cell.split(mark).next()));
        let distinct = column.distinct.len();
        2 * column.distinct.iter().filter(is_path).count() > distinct && 2 * tops.len() <= distinct
    };
    let mut ways =
        columns.iter().flat_map(|column| [';', '|', ':', '.', '/'].map(|mark| (column, mark)));
    let (column, mark) = ways.find(|&(column, mark)| has_paths(column, mark))?;
    let name = spell(&[column])?;
    Some(format!("if {name} holds paths, pass --path-separator '{mark}' --id-column {name}"))
}

/// At least `least` columns of words, of which each has as many different ones as the last or more,
/// from either end.
fn levels_hint(columns: &[Column], least: usize) -> Option<String> {
    let is_words =
        |column: &&Column| column.cells.iter().any(|it| it.starts_with(char::is_alphabetic));
    let mut levels = Vec::from_iter(columns.iter().filter(is_words));
    if levels.first()?.distinct.len() > levels.last()?.distinct.len() {
        levels.reverse();
    }
    let widens = levels.is_sorted_by_key(|level| level.distinct.len())
        && levels[0].distinct.len() < levels[levels.len() - 1].distinct.len();
    let names = spell(&levels)?;
    (widens && levels.len() >= least)
        .then(|| format!("if each is a level, pass --level-columns {names}"))
}

/// As a flag's value, unless a shell would make something else of a name.
fn spell(columns: &[&Column]) -> Option<String> {
    let names = Vec::from_iter(columns.iter().map(|column| column.name));
    names.iter().all(|name| word::is_safe(name)).then(|| format!("\"{}\"", names.join(",")))
}
