//! Rows of cells, from lines or from JSON, and the header that names their columns.

use std::borrow::Cow;

use super::{
    Format, Parsed, adjacency,
    claim::Claim,
    columns::{Columns, Kind},
    delimited::{Lines, separators},
    draft::Draft,
    edges,
    input::Input,
    outline, table, word,
};
use crate::{Error, error::quote, tree::HashSet};

/// How many rows are searched for a header or a separator.
pub(super) const SAMPLE: usize = 50;
/// As in Excel.
pub(super) const MAX_CELLS: usize = 1 << 14;

#[derive(Clone)]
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

/// The first rows, or none if one of them cannot be read.
pub(super) fn sample<'a>(
    input: &Input,
    rows: impl Rows<'a>,
    most: usize,
) -> Result<Vec<Row<'a>>, Error> {
    const MAX_SAMPLE_CELLS: usize = 2 * MAX_CELLS;
    const MAX_SAMPLE_BYTES: usize = 1 << 18;
    let (mut sample, mut cells) = (Vec::<Row>::new(), 0);
    for row in rows.take(most) {
        let Some(row) = input.attempt(row)? else { return Ok(Vec::new()) };
        cells += row.cells.len();
        let is_full =
            |first: &Row| cells > MAX_SAMPLE_CELLS || row.at > first.at + MAX_SAMPLE_BYTES;
        if sample.first().is_some_and(is_full) {
            break;
        }
        sample.push(row);
    }
    Ok(sample)
}

/// A header with known names is a table's mark. But the words may also be in a line of other text,
/// unless they come first and a spreadsheet's separator is between them.
pub(super) fn claim<'a>(input: &'a Input<'a>) -> Result<Option<Claim<'a>>, Error> {
    let Some(sheet) = Sheet::find(input)? else { return Ok(None) };
    let line = input.text[sheet.header.at..].lines().next().unwrap_or_default();
    if outline::has_twig(line) || (outline::has_bullet(line) && input.options.format.is_none()) {
        return Ok(None);
    }
    let is_spreadsheet = sheet.rows.is_spreadsheet();
    let may_be_neighbors = !is_spreadsheet || line.contains(':');
    let other = if may_be_neighbors { adjacency::note(input)? } else { None };
    let with_note = |mut table: Parsed| {
        table.notes.extend(other);
        table
    };
    if is_spreadsheet && sheet.index == 0 {
        return Ok(Some(Claim::marked(|| sheet.read_lines(input).map(with_note))));
    }
    let first = input.attempt(data(sheet.rows.clone()).next().transpose())?.flatten();
    let is_titled = is_spreadsheet
        && first.is_some_and(|it| it.filled() < sheet.header.filled() || it.at >= sheet.header.at);
    let reading = sheet.read_lines(input);
    let holds = reading
        .as_ref()
        .is_ok_and(|table| is_titled || table.notes.is_empty() || has_grandchildren(table));
    Claim::tried(input, "a table", reading.map(with_note), holds).map(Some)
}

fn has_grandchildren(table: &Parsed) -> bool {
    let mut parents = table.nodes.iter().filter_map(|node| node.parent);
    parents.next().is_some_and(|first| parents.any(|parent| parent != first))
}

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
            // Keys have no punctuation, so the words around another separator can pass for a header.
            let line = input.text[sheet.header.at..].lines().next().unwrap_or_default();
            let has_other =
                ["->", ": ", ", ", ",,"].iter().any(|&it| it != separator && line.contains(it));
            if sheet.rows.splits_names() && has_other && !sheet.header.is_comment {
                continue;
            }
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
            parsed.notes.push(format!(
                "the header is on {place}: what is above it is skipped, unless you pass --header no"
            ));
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
    let mut parents = HashSet::<String>::default();
    let mut has_root = false;
    for row in rows.clone().take(20 * SAMPLE) {
        let row = row?;
        if word::is_blank(row.cell(parent)) || matches!(row.number(parent), Some(-1 | 0)) {
            has_root = true;
        } else {
            parents.insert(spelling(row.cell(parent)));
        }
    }
    // One parent for all the rows is a root that has none.
    let mut hits = vec![0; columns.other_ids.len()];
    for (count, row) in rows.take_while(|_| parents.len() > usize::from(!has_root)).enumerate() {
        let row = row?;
        input.check_rows(count)?;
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
        let Some(mut columns) = Columns::named(&input.options, &row.cells) else { continue };
        // A comment may merely mention the words, and `source` or `child` may be a node.
        let next = input.attempt(data(rows.clone()).next().transpose())?.flatten();
        let mut is_header =
            !row.is_comment || next.is_some_and(|next| next.cells.len() == row.cells.len());
        // A title may have as many cells, but then the header's words are no nodes.
        let (mut others, mut is_under_row) = (sample.clone(), false);
        let (mut has_node, mut has_id) = (false, false);
        while is_header && let Some(other) = input.attempt(others.next().transpose())?.flatten() {
            let ends = || [Some(columns.id), columns.parent].into_iter().flatten();
            let is_node = |end| ends().any(|column| other.cell(column) == row.cell(end));
            has_node |= other.at != row.at && ends().any(is_node);
            let recurs = |(column, cell): (usize, &Cow<str>)| {
                !cell.is_empty() && (cell == other.cell(columns.id) || cell == other.cell(column))
            };
            has_id |= other.at != row.at && row.cells.iter().enumerate().any(recurs);
            is_under_row |= other.at < row.at && other.cells.len() == row.cells.len();
        }
        let is_doubtful = columns.kind != Kind::Nodes || columns.is_unusual || is_under_row;
        is_header &= !((is_doubtful && has_node) || (columns.is_unusual && is_under_row));
        if is_header {
            if (has_node || has_id) && input.options.header.is_none() && !row.is_comment {
                let note = format!(
                    "{} is read as the header, though it names a node; --header no makes it a row",
                    input.place(row.at)
                );
                columns.notes.push(("header", note));
            }
            return Ok(Some((index, row, columns)));
        }
    }
    Ok(None)
}
