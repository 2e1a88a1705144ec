//! Rows of cells, from lines or from JSON, and the header that names their columns.

use std::borrow::Cow;

use ahash::AHashSet;

use super::{
    Format, Parsed,
    columns::{Columns, Kind},
    delimited::{Lines, separators},
    draft::Draft,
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

    /// Gives `node` the row's weight and its name for people.
    pub(super) fn give_extras(
        &self,
        draft: &mut Draft<'a>,
        node: usize,
        columns: &Columns,
    ) -> Result<(), Error> {
        if let Some(column) = columns.weight {
            draft.weigh(node, self.cell(column), self.at)?;
        }
        let name = columns.name.and_then(|column| self.cells.get(column));
        name.filter(|name| !word::is_null(name))
            .map_or(Ok(()), |name| draft.call(node, name.clone()))
    }
}

/// Rows are read again rather than kept, so that columns of no interest cost no memory.
pub(super) trait Rows<'a>: Iterator<Item = Result<Row<'a>, Error>> + Clone {}

impl<'a, T: Iterator<Item = Result<Row<'a>, Error>> + Clone> Rows<'a> for T {}

/// Rows under a header with known names.
pub(super) struct Sheet<'a, R> {
    /// All of them, from the top of the text.
    pub(super) rows: R,
    /// The header's place among them.
    pub(super) index: usize,
    pub(super) header: Row<'a>,
    pub(super) columns: Columns,
}

impl<'a> Sheet<'a, Lines<'a>> {
    /// The lines under the first header that any separator shows.
    pub(super) fn find(input: &'a Input<'a>) -> Result<Option<Self>, Error> {
        let mut found: Option<Self> = None;
        for separator in separators(input) {
            let lines = Lines::headed(input, separator);
            if found.as_ref().is_some_and(|it| it.index == 0 || !lines.is_spreadsheet()) {
                break;
            }
            let Some(sheet) = Self::of(input, lines)? else { continue };
            // What passed for a header may be a cell of this table, with a semicolon in it.
            let is_own_row = |other: &Self| {
                let rows = sheet.rows.clone().skip(sheet.index + 1).take(SAMPLE);
                let mut rows =
                    rows.take_while(|row| !row.as_ref().is_ok_and(|it| it.at > other.header.at));
                let row = rows.find(|row| !row.as_ref().is_ok_and(|it| it.at < other.header.at));
                let row = input.attempt(row.transpose())?.flatten();
                Ok::<_, Error>(row.is_some_and(|row| row.cells.len() == sheet.header.cells.len()))
            };
            if found.as_ref().map_or(Ok(true), is_own_row)? {
                found = Some(sheet);
            }
        }
        Ok(found)
    }

    pub(super) fn read_lines(self, input: &'a Input<'a>) -> Result<Parsed, Error> {
        let lines = self.rows.clone();
        let mut parsed = self.read(input)?;
        parsed.notes.extend(lines.doubt_comments());
        Ok(parsed)
    }
}

impl<'a, R: Rows<'a>> Sheet<'a, R> {
    /// `None` where there is no header with known names.
    pub(super) fn of(input: &Input, rows: R) -> Result<Option<Self>, Error> {
        let found = find_header(input, rows.clone())?;
        Ok(found.map(|(index, header, columns)| Self { rows, index, header, columns }))
    }

    pub(super) fn read(self, input: &'a Input<'a>) -> Result<Parsed, Error> {
        let Self { rows, index, header, columns } = self;
        for row in data(rows.clone().take(index)) {
            let row = row?;
            if row.number(columns.id).is_some() && row.filled() > 1 {
                return Err(input.unreadable(row.at, "this row is above the header"));
            }
        }
        header.check_columns(input, &columns)?;
        let body = header.body(input, rows.clone().skip(index + 1))?;
        let columns = settle_ids(input, body.clone(), &header.cells, columns)?;
        let mut parsed = read_columns(input, body, &columns)?;
        header.describe(input, rows, &mut parsed)?;
        Ok(parsed)
    }
}

/// What a row does as a header.
impl<'a> Row<'a> {
    pub(super) fn check_columns(&self, input: &Input, columns: &Columns) -> Result<(), Error> {
        columns.missing(&input.options).map_or(Ok(()), |column| Err(self.lacks(input, column)))
    }

    pub(super) fn lacks(&self, input: &Input, column: &str) -> Error {
        input.unreadable(self.at, format!("the header has no column {}", quote(column)))
    }

    /// The rows `below`, without comments. One that is wider than the header is an error.
    pub(super) fn body<R: Rows<'a>>(
        &self,
        input: &'a Input<'a>,
        below: R,
    ) -> Result<impl Rows<'a> + use<'a, R>, Error> {
        let (width, filled) = (self.cells.len(), self.filled());
        let body = data(below).map(move |row| match row {
            Ok(row) if row.cells.len() > width && row.filled() > filled => {
                let message =
                    format!("more cells than the header's {filled}: is a separator unquoted?");
                Err(input.unreadable(row.at, message))
            }
            other => other,
        });
        match body.clone().next().transpose()? {
            Some(_) => Ok(body),
            None => Err(input.unreadable(self.at, "there are no rows under this header")),
        }
    }

    /// Reports the header, and any title above it among all the `rows`.
    pub(super) fn describe(
        &self,
        input: &Input,
        rows: impl Rows<'a>,
        parsed: &mut Parsed,
    ) -> Result<(), Error> {
        if data(rows).next().transpose()?.is_some_and(|first| first.at < self.at) {
            let place = input.place(self.at);
            parsed.notes.push(format!("the header is on {place}: what is above it is skipped"));
        }
        parsed.columns = self.cells[..self.filled()].iter().map(|it| it.to_string()).collect();
        Ok(())
    }
}

/// Where the parents are never found under the likeliest header for ids, moves the ids to the
/// column in which they are.
pub(super) fn settle_ids<'a>(
    input: &Input,
    rows: impl Rows<'a>,
    header: &[Cow<str>],
    columns: Columns,
) -> Result<Columns, Error> {
    let Some(parent) = columns.parent.filter(|_| !columns.other_ids.is_empty()) else {
        return Ok(columns);
    };
    let spelling = |cell: &str| word::integer(cell).map_or(cell.into(), |it| it.to_string());
    let mut parents = AHashSet::<String>::new();
    for row in rows.clone().take(20 * SAMPLE) {
        let row = row?;
        if !word::is_blank(row.cell(parent)) && !matches!(row.number(parent), Some(-1 | 0)) {
            parents.insert(spelling(row.cell(parent)));
        }
    }
    let mut hits = vec![0; columns.other_ids.len()];
    for row in rows.take_while(|_| !parents.is_empty()) {
        let row = row?;
        let is_parent = |column| parents.contains(&spelling(row.cell(column)));
        if is_parent(columns.id) {
            return Ok(columns);
        }
        for (hits, &column) in hits.iter_mut().zip(&columns.other_ids) {
            *hits += usize::from(is_parent(column));
        }
    }
    // All are there once, but perhaps for a root without a row.
    let fits = |&hits: &usize| hits > 0 && (hits..=hits + 1).contains(&parents.len());
    let Some(other) = hits.iter().position(fits) else { return Ok(columns) };
    let id = columns.other_ids[other];
    let mut columns = Columns { id, ..columns };
    columns.notes.retain(|(role, _)| *role != "id");
    columns.find_names(&input.options, header);
    Ok(columns)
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

pub(super) fn data<'a, R: Rows<'a>>(rows: R) -> impl Rows<'a> + use<'a, R> {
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
