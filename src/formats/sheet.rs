//! Rows of cells, from lines or from JSON, and the header that names their columns.

use std::borrow::Cow;

use super::{
    Format, Parsed,
    columns::{Columns, Kind},
    edges,
    input::Input,
    table, word,
};
use crate::{Error, error::quote};

/// How many rows are searched for a header or a separator.
pub(super) const SAMPLE: usize = 50;
/// As in Excel.
pub(super) const MAX_CELLS: usize = 1 << 14;

pub(super) struct Row<'a> {
    pub(super) at: usize,
    pub(super) cells: Vec<Cow<'a, str>>,
    /// A comment is never data, but may be the header.
    pub(super) is_comment: bool,
}

impl<'a> Row<'a> {
    pub(super) fn new(at: usize, cells: Vec<Cow<'a, str>>) -> Self {
        Self { at, cells, is_comment: false }
    }

    pub(super) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell)
    }

    /// The number of cells up to the last that holds something.
    pub(super) fn filled(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub(super) fn number(&self, column: usize) -> Option<i64> {
        word::integer(self.cell(column))
    }
}

/// Rows are read again rather than kept, so that columns of no interest cost no memory.
pub(super) trait Rows<'a>: Iterator<Item = Result<Row<'a>, Error>> + Clone {}

impl<'a, T: Iterator<Item = Result<Row<'a>, Error>> + Clone> Rows<'a> for T {}

/// Reads the rows under a header with known names. `None` where there is no such header.
pub(super) fn read_headed<'a>(
    input: &'a Input<'a>,
    rows: impl Rows<'a>,
) -> Result<Option<Parsed>, Error> {
    let Some((index, header, columns)) = find_header(input, rows.clone())? else { return Ok(None) };
    if let Some(column) = columns.missing(&input.options) {
        return Err(
            input.unreadable(header.at, format!("the header has no column {}", quote(column)))
        );
    }
    let mut has_title = false;
    for row in data(rows.clone().take(index)) {
        let row = row?;
        if row.number(columns.id).is_some() && row.filled() > 1 {
            return Err(input.unreadable(row.at, "this row is above the header"));
        }
        has_title = true;
    }
    let width = header.cells.len();
    let body = data(rows.skip(index + 1)).map(|row| match row {
        Ok(row) if row.cells.len() > width && row.filled() > header.filled() => {
            let message = format!(
                "more cells than the header's {}: is a separator unquoted?",
                header.filled()
            );
            Err(input.unreadable(row.at, message))
        }
        other => other,
    });
    if body.clone().next().is_none() {
        return Err(input.unreadable(header.at, "there are no rows under this header"));
    }
    let mut parsed = read_columns(input, body, &columns)?;
    if has_title {
        parsed.notes.push(format!(
            "the header is on {}: what is above it is skipped",
            input.place(header.at)
        ));
    }
    Ok(Some(parsed))
}

pub(super) fn read_columns<'a>(
    input: &'a Input<'a>,
    rows: impl Rows<'a>,
    columns: &Columns,
) -> Result<Parsed, Error> {
    let undirected =
        input.wants(Format::Edges) || (columns.kind == Kind::Edges && !input.wants(Format::Table));
    match columns.parent {
        Some(parent) if undirected => edges::read(input, rows, [parent, columns.id]),
        // Nested sets keep counters under these names.
        Some(_) if columns.left.or(columns.right).is_some() => table::read(input, rows, columns)
            .map_err(|error| input.advise(error, "--parent-column reads the parents alone")),
        _ => table::read(input, rows, columns),
    }
}

fn data<'a>(rows: impl Rows<'a>) -> impl Rows<'a> {
    rows.filter(|row| !row.as_ref().is_ok_and(|row| row.is_comment))
}

fn find_header<'a>(
    input: &Input,
    mut rows: impl Rows<'a>,
) -> Result<Option<(usize, Row<'a>, Columns)>, Error> {
    let sample = data(rows.clone()).take(SAMPLE);
    for index in (0..SAMPLE).filter(|_| input.options.header != Some(false)) {
        let Some(row) = input.attempt(rows.next().transpose())?.flatten() else { break };
        // A row of data may well hold the words "manager" and "name".
        if row.cells.len() < 2 || row.cell(0).starts_with(|c: char| c.is_ascii_digit()) {
            continue;
        }
        input.spend(row.cells.len() * 64)?;
        let Some(columns) = Columns::named(&input.options, &row.cells) else { continue };
        // A comment may merely mention the words, and `source` or `child` may be a node.
        let next = input.attempt(data(rows.clone()).next().transpose())?.flatten();
        let mut is_header =
            !row.is_comment || next.is_some_and(|next| next.cells.len() == row.cells.len());
        let mut others = sample.clone();
        while is_header
            && columns.kind != Kind::Nodes
            && let Some(other) = input.attempt(others.next().transpose())?.flatten()
        {
            let ends = || [Some(columns.id), columns.parent].into_iter().flatten();
            let is_node = |end| ends().any(|column| other.cell(column) == row.cell(end));
            is_header = other.at == row.at || !ends().any(is_node);
        }
        if is_header {
            return Ok(Some((index, row, columns)));
        }
    }
    Ok(None)
}
