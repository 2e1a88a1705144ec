//! Rows whose header names no links, or that have none: tells titles and counts from data.

use super::columns::{self, position};
use super::sheet::{MAX_COLUMNS, Sheet};
use super::{levels, paths, positional, readings::Readings, search, split::is_spreadsheets};
use crate::formats::syntax::Row;
use crate::formats::text::{line, number, word};
use crate::formats::{Format, Result};

/// `format` says what the rows are, where that is known.
pub(super) fn try_rows<'a>(
    readings: &mut Readings<'a>,
    all: &Sheet<'a>,
    format: Option<Format>,
) -> Result<()> {
    let (input, options) = (all.input, &all.input.options);
    let Some(first) = all.sample.first() else { return readings.add(all.read_edges()) };
    let mut sheet = below_top(all)?;
    // Under a header, `#1` is an id and no comment.
    if let Some(header) = sheet.header.as_ref().filter(|_| is_spreadsheets(all.separator())) {
        sheet = Sheet::split(input, all.separator(), true)?.under(header)?;
    }
    let count = first.number(0).filter(|_| options.header.is_none() && all.rows.cells().is_some());
    // A tree has one node more than it has edges, and so as many as the text has lines.
    let counts_nodes = || count == Some(line::count(input.body()) as i64);
    match (count, first.cells.len()) {
        (Some(count @ 2..), 1) if format != Some(Format::Paths) => {
            let (mut counted, format) =
                (Readings::new(input), format.or(counts_nodes().then_some(Format::Edges)));
            try_sheet(&mut counted, &all.after(first)?, format)?;
            return readings.add(counted.decide().and_then(|tree| {
                let (nodes, rows) = (tree.len() as i64, tree.lines_read as i64 - 1);
                let message = format!("the count is {count}, but the tree has {nodes} nodes");
                let fits = count == nodes || count == rows;
                if fits { Ok(tree) } else { Err(input.unreadable(first.at, message)) }
            }));
        }
        // `3 2` may count the nodes and the edges.
        (Some(count @ 2..), 2)
            if first.number(1) == Some(count - 1)
                && input.allows(Format::Edges)
                && counts_nodes() =>
        {
            readings.add(all.after(first)?.read_edges())?;
        }
        _ => {}
    }
    try_sheet(readings, &sheet, format)?;
    let is_prose = all.separator() == " " && first.cells.len() > 2;
    if sheet.header.is_none() && !is_prose && options.header.is_none() && may_be_header(all, first)
    {
        readings.offer([("header", "yes")]);
    }
    Ok(())
}

/// The rows below any title and header. A header shows itself by a name that is asked for or known,
/// or by a word above numbers. A title is a lone cell above a header, or above numbers.
fn below_top<'a>(all: &Sheet<'a>) -> Result<Sheet<'a>> {
    let options = &all.input.options;
    let wide = all.sample.iter().find(|row| row.cells.len() > 1);
    let Some(wide) = wide.filter(|_| options.header != Some(false)) else { return Ok(all.clone()) };
    if let Some(name) = options.columns().find(|name| position(name).is_none()) {
        let header = all.sample.iter().find(|row| columns::find(&row.cells, name).is_some());
        return all.under(header.unwrap_or(wide));
    }
    let heads_numbers = |column: usize| {
        let cells = all.below(wide).iter().map(|row| row.cell(column));
        let mut cells = cells.filter(|cell| !word::is_blank(cell)).peekable();
        !word::is_blank(wide.cell(column)) && cells.peek().is_some() && cells.all(number::is_number)
    };
    let heads_numbers = (0..wide.cells.len().min(MAX_COLUMNS)).any(heads_numbers);
    let is_evident = match has_cells(all) {
        true => heads_numbers || wide.cells.iter().any(|name| columns::is_known(name)),
        false => heads_numbers && all.separator() == " ",
    };
    if is_evident && !all.lists_neighbors() && may_be_header(all, wide) {
        return all.under(wide);
    }
    let title =
        all.above(wide).last().filter(|row| options.header.is_some() || row.number(0).is_none());
    match title {
        Some(title) if wide.number(0).is_some() || title.number(0).is_some() => all.after(title),
        _ if options.header == Some(true) => all.under(wide),
        _ => Ok(all.clone()),
    }
}

/// Whether the rows are a program's, and not words with spaces or arrows between them.
fn has_cells(sheet: &Sheet) -> bool {
    sheet.rows.cells().is_none_or(|cells| is_spreadsheets(cells.separator))
}

/// Whether `row` has only words, and no other row has any of them, nor begins a path as it does.
fn may_be_header(all: &Sheet, row: &Row) -> bool {
    let columns = Vec::from_iter(0..row.cells.len().min(MAX_COLUMNS));
    let is_words = row.cells.iter().take(2).all(|cell| !number::is_number(cell));
    let is_path = |&column: &usize| {
        let top = row.cell(column).split_once(['/', '\\', '>']).map(|(top, _)| top.trim_end());
        top.is_some_and(|top| all.below(row).iter().any(|it| it.cell(column).starts_with(top)))
    };
    is_words
        && !columns.iter().any(is_path)
        && row.filled() > 1
        && !all.below(row).is_empty()
        && !all.recurs(row, &columns)
}

/// Tries the rows in each way that their cells allow.
pub(super) fn try_sheet<'a>(
    readings: &mut Readings<'a>,
    sheet: &Sheet<'a>,
    format: Option<Format>,
) -> Result<()> {
    let (input, options) = (sheet.input, &sheet.input.options);
    if options.names_links() {
        return readings.add(sheet.read_links(sheet.asked_links()?));
    } else if format == Some(Format::Edges) {
        return readings.add(positional::read_edges(sheet));
    }
    if has_cells(sheet) && input.allows(Format::Paths) {
        paths::try_columns(readings, sheet)?;
        levels::offer_unnamed(readings, sheet);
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
