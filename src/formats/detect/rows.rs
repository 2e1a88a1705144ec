//! Rows whose header names no links, or that have none: tells titles and counts from data.

use super::columns::{self, position};
use super::grid::{self, Grid};
use super::positional::{self, read_edges};
use super::{levels, paths, readings::Readings, search, sheet::MAX_COLUMNS, sheet::Sheet};
use crate::formats::read::{Columns, Layout};
use crate::formats::syntax::Row;
use crate::formats::syntax::rows::{Rows, Source, inline_ends};
use crate::formats::text::{line, number, word};
use crate::formats::{Format, Input, Result};

/// The lines as cells, by the first separator that splits them all, or else the last of them.
pub(super) fn split<'a>(input: &'a Input<'a>) -> Result<Option<Grid<'a>>> {
    let body = input.body();
    if !body.contains('\n') {
        let line = body.trim_end_matches([',', ';']);
        let edges =
            line.split([';', ',', ' '].into_iter().find(|&it| line.contains(it)).unwrap_or(';'));
        if !line.contains('/') && edges.clone().all(|edge| inline_ends(edge).is_some()) {
            return Grid::of(input, Rows::new(input, Source::Inline(edges))).map(Some);
        }
        // Any other line is a level order or a path.
        if input.options.format.is_none() && !body.contains("->") && !body.ends_with('}') {
            return Ok(None);
        }
    }
    let mut fallback = None;
    for separator in grid::separators(input)? {
        let mut grid = Grid::split(input, separator, false)?;
        let is_split = |row: &Row| row.cells.len() > 1;
        // What follows an edge is ignored, but the `c` of `a -> b -> c` is a node.
        if let Source::Cells(cells) = &mut grid.rows.source
            && cells.has_arrows()
        {
            cells.max_cells = 2;
        }
        if !grid.sample.iter().any(|row| row.filled() > 1) {
            continue;
        }
        // The first line may be a title.
        if grid.sample.len() > 1 && grid.sample.iter().skip(1).all(is_split) {
            return Ok(Some(grid));
        }
        if fallback.is_none() && grid.sample.iter().rev().take(2).any(is_split) {
            fallback = Some(grid);
        }
    }
    Ok(fallback)
}

/// `format` says what the rows are, where that is known.
pub(super) fn try_rows<'a>(
    readings: &mut Readings<'a>,
    grid: Grid<'a>,
    format: Option<Format>,
) -> Result<()> {
    let (input, options) = (readings.input, &readings.input.options);
    let Some(first) = grid.sample.first() else {
        return readings.add(Layout::Edges(grid.rows, [0, 1]).read(input));
    };
    let mut sheet = find_top(input, &grid)?;
    // Under a header, `#1` is an id and no comment.
    if let Some(header) = sheet.header.clone().filter(|_| grid::is_spreadsheets(grid.separator())) {
        sheet = Sheet::under(input, &Grid::split(input, grid.separator(), true)?, &header)?;
    }
    if let Some(name) =
        options.columns().find(|it| position(it).is_none() && sheet.header.is_none())
    {
        return Err(sheet.lacks(name));
    }
    let count = first.number(0).filter(|_| options.header.is_none() && grid.rows.cells().is_some());
    let lines = || line::count(input.body()) as i64;
    match (count, first.cells.len()) {
        (Some(count @ 2..), 1) if format != Some(Format::Paths) => {
            let below = Sheet::below(input, &grid, first)?;
            let format = format.or((count == lines()).then_some(Format::Edges));
            let mut counted = Readings::new(input);
            try_sheet(&mut counted, &below, format)?;
            return readings.add(counted.decide().and_then(|tree| {
                let (nodes, rows) = (tree.len() as i64, tree.lines_read as i64 - 1);
                let message = format!("the count is {count}, but the tree has {nodes} nodes");
                if count == nodes || count == rows {
                    Ok(tree)
                } else {
                    Err(input.unreadable(first.at, message))
                }
            }));
        }
        // The numbers of the nodes and of the edges.
        (Some(count @ 2..), 2)
            if first.number(1) == Some(count - 1)
                && input.allows(Format::Edges)
                && count == lines() =>
        {
            readings.add(read_edges(&Sheet::below(input, &grid, first)?))?;
        }
        _ => {}
    }
    try_sheet(readings, &sheet, format)?;
    let is_prose = grid.separator() == " " && first.cells.len() > 2;
    if sheet.header.is_none()
        && options.header.is_none()
        && !is_prose
        && may_be_header(&grid, first)
    {
        readings.offer([("header", "yes")]);
    }
    Ok(())
}

/// The rows below any title and header. A header shows itself by a name that is asked for or known,
/// or by a word above numbers. A title is a lone cell above a header, or above numbers.
fn find_top<'a>(input: &'a Input<'a>, grid: &Grid<'a>) -> Result<Sheet<'a>> {
    let options = &input.options;
    let wide = grid.sample.iter().find(|row| row.filled() > 1 || row.cells.len() > 1);
    let Some(wide) = wide.filter(|_| options.header != Some(false)) else {
        return Ok(Sheet::whole(input, grid));
    };
    if let Some(name) = options.columns().find(|name| position(name).is_none()) {
        let header = grid.sample.iter().find(|row| columns::find(&row.cells, name).is_some());
        return Sheet::under(input, grid, header.unwrap_or(wide));
    }
    let heads_numbers = |column: usize| {
        let cells = grid.below(wide).iter().map(|row| row.cell(column));
        let mut cells = cells.filter(|cell| !word::is_blank(cell)).peekable();
        !word::is_blank(wide.cell(column)) && cells.peek().is_some() && cells.all(number::is_number)
    };
    let has_cells = grid::is_spreadsheets(grid.separator()) || grid.separator().is_empty();
    let is_evident = ((has_cells || grid.separator() == " ")
        && (0..wide.cells.len().min(MAX_COLUMNS)).any(heads_numbers))
        || (has_cells && wide.cells.iter().any(|name| columns::is_known(name)));
    if is_evident && !grid.has_heads() && may_be_header(grid, wide) {
        return Sheet::under(input, grid, wide);
    }
    let title =
        grid.above(wide).last().filter(|row| options.header.is_some() || row.number(0).is_none());
    match title {
        Some(title) if wide.number(0).is_some() || title.number(0).is_some() => {
            Sheet::below(input, grid, title)
        }
        _ if options.header == Some(true) => Sheet::under(input, grid, wide),
        _ => Ok(Sheet::whole(input, grid)),
    }
}

/// Whether `row` has only words, and no other row has any of them, nor begins a path as it does.
fn may_be_header(grid: &Grid, row: &Row) -> bool {
    let columns = Vec::from_iter(0..row.cells.len().min(MAX_COLUMNS));
    let is_words = row.cells.iter().take(2).all(|cell| !number::is_number(cell));
    let is_path = |&column: &usize| {
        let top = row.cell(column).split_once(['/', '\\', '>']).map(|(top, _)| top.trim_end());
        top.is_some_and(|top| grid.below(row).iter().any(|it| it.cell(column).starts_with(top)))
    };
    is_words
        && !columns.iter().any(is_path)
        && row.filled() > 1
        && !grid.below(row).is_empty()
        && !grid.recurs(row, &columns)
}

/// Tries the rows in each way that their cells allow.
pub(super) fn try_sheet<'a>(
    readings: &mut Readings<'a>,
    sheet: &Sheet<'a>,
    format: Option<Format>,
) -> Result<()> {
    let (input, options) = (sheet.input, &sheet.input.options);
    if options.names_links() {
        let find = |asked: &str| (!asked.is_empty()).then(|| sheet.find("", asked)).transpose();
        let [id, parent, left, right] =
            [options.id_column, options.parent_column, options.left_column, options.right_column]
                .map(find);
        let (id, parent) = (id?.unwrap_or(columns::numbered(options).id), parent?);
        let columns = Columns { id, parent, left: left?, right: right?, ..Columns::default() };
        return readings.add(sheet.read_links(&columns));
    } else if format == Some(Format::Edges) {
        return readings.add(read_edges(sheet));
    }
    let has_cells = sheet.rows.cells().is_none_or(|it| grid::is_spreadsheets(it.separator));
    if has_cells && input.allows(Format::Paths) {
        if sheet.header.is_some() || sheet.sample.iter().all(|row| row.cells.len() > 1) {
            paths::try_columns(readings, sheet)?;
        }
        levels::try_unnamed(readings, sheet)?;
    }
    if input.wants(Format::Paths) || !options.path_separator.is_empty() {
        return Ok(());
    }
    if sheet.header.is_none() || (sheet.width() == 2 && options.id_column.is_empty()) {
        positional::try_first_columns(readings, sheet, format)?;
    } else {
        readings.offer(sheet.flags(Format::Edges, &[]));
    }
    if sheet.header.is_some() || (sheet.width() > 2 && format.is_none()) {
        search::try_links(readings, sheet)?;
    }
    if sheet.header.is_some() {
        readings.add(Err(sheet.unlinked()))?;
    }
    Ok(())
}
