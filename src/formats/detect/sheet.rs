//! The rows of a text, with the first of them at hand, and the flags that name their columns.

use std::{borrow::Cow, mem, rc::Rc};

use super::columns::{self, position};
use crate::error::{Error, Flags, quote};
use crate::formats::build::Draft;
use crate::formats::read::{Columns, Kind, edges, table};
use crate::formats::syntax::{MAX_CELLS, Row, Rows, cells::Cells, rows::Source};
use crate::formats::text::{number, word};
use crate::formats::{Format, Input, Parsed, Result};

/// How many columns are compared with one another.
pub(super) const MAX_COLUMNS: usize = 25;
/// How many rows show what a column holds, and how much text they may take.
const SAMPLE_ROWS: usize = 200;
const SAMPLE_BYTES: usize = 1 << 18;

#[derive(Clone)]
pub(super) struct Sheet<'a> {
    pub(super) input: &'a Input<'a>,
    pub(super) rows: Rows<'a>,
    /// The first rows, up to any that cannot be read.
    pub(super) sample: Vec<Row<'a>>,
    pub(super) header: Option<Row<'a>>,
    /// Whether a header, a title or a count is above the rows.
    has_top: bool,
}

impl<'a> Sheet<'a> {
    pub(super) fn of(input: &'a Input<'a>, rows: Rows<'a>) -> Result<Self> {
        let (mut sample, mut cells) = (Vec::<Row>::new(), 0);
        for row in rows.clone().take(SAMPLE_ROWS) {
            let Some(row) = input.attempt(row)? else { break };
            cells += row.cells.len();
            if sample.len() > 1 && (cells > 2 * MAX_CELLS || row.at > sample[0].at + SAMPLE_BYTES) {
                break;
            }
            sample.push(row);
        }
        Ok(Self { input, rows, sample, header: None, has_top: false })
    }

    pub(super) fn split(input: &'a Input<'a>, by: &'static str, is_headed: bool) -> Result<Self> {
        Self::of(input, Rows::new(input, Source::Cells(Cells::new(input, by, is_headed))))
    }

    /// JSON objects, whose `keys` make the header.
    pub(super) fn of_objects(
        input: &'a Input<'a>,
        source: Source<'a>,
        keys: Row<'a>,
    ) -> Result<Self> {
        let mut rows = Rows::new(input, source);
        let first = keys.cells.iter().take(MAX_COLUMNS).cloned().collect();
        rows.header = Some(Rc::new(Row::new(keys.at, first)));
        Ok(Self { header: Some(keys), ..Self::of(input, rows)? })
    }

    /// The rows after a title or a count.
    pub(super) fn after(&self, top: &Row<'a>) -> Result<Self> {
        let (rows, sample) = (self.rows.after(top.at)?, self.below(top).into());
        Ok(Self { input: self.input, rows, sample, header: None, has_top: true })
    }

    /// The rows under `header`.
    pub(super) fn under(&self, header: &Row<'a>) -> Result<Self> {
        let mut sheet = Self { header: Some(header.clone()), ..self.after(header)? };
        sheet.rows.header = Some(Rc::new(header.clone()));
        Ok(sheet)
    }

    pub(super) fn above(&self, row: &Row) -> &[Row<'a>] {
        &self.sample[..self.sample.partition_point(|other| other.at < row.at)]
    }

    pub(super) fn below(&self, row: &Row) -> &[Row<'a>] {
        &self.sample[self.sample.partition_point(|other| other.at <= row.at)..]
    }

    /// Whether what `row` has in any of `columns` is in one of them in another row too.
    pub(super) fn recurs(&self, row: &Row, columns: &[usize]) -> bool {
        let mut names = Vec::from_iter(columns.iter().map(|&column| row.cell(column)));
        names.retain(|name| !name.is_empty());
        let mut others = self.above(row).iter().chain(self.below(row));
        others.any(|other| columns.iter().any(|&column| names.contains(&other.cell(column))))
    }

    /// Empty unless the rows are lines of cells.
    pub(super) fn separator(&self) -> &'static str {
        self.rows.cells().map_or("", |cells| cells.separator)
    }

    /// Whether each line begins as `a: b, c` does, with a node before its neighbors.
    pub(super) fn lists_neighbors(&self) -> bool {
        self.sample.iter().all(|row| row.cell(0).contains(": "))
    }

    pub(super) fn names(&self) -> &[Cow<'a, str>] {
        self.header.as_ref().map_or(&[], |header| &header.cells)
    }

    pub(super) fn at(&self) -> usize {
        self.header.as_ref().or(self.sample.first()).map_or(self.input.start, |row| row.at)
    }

    /// How many columns hold something, up to [`MAX_COLUMNS`].
    pub(super) fn width(&self) -> usize {
        let widest = self.sample.iter().chain(&self.header).map(Row::filled).max();
        widest.unwrap_or(0).min(MAX_COLUMNS)
    }

    pub(super) fn column(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.sample.iter().map(move |row| row.cell(column))
    }

    pub(super) fn is_constant(&self, column: usize) -> bool {
        self.column(column).all(|cell| cell == self.sample[0].cell(column))
    }

    /// Whether a cell of the column is neither a figure nor a word for nothing.
    pub(super) fn has_words(&self, column: usize) -> bool {
        let is_word = |cell: &str| cell.contains(char::is_alphabetic) && !number::is_number(cell);
        self.column(column)
            .any(|cell| is_word(cell) && (!word::is_blank(cell) || word::is_also_name(cell)))
    }

    /// The column as a flag takes it: by its name, unless that would not find it again.
    pub(super) fn spell(&self, column: usize) -> String {
        let name = self.names().get(column).map_or("", |name| name);
        let is_plain = name.len() <= 60 && !name.contains(|c: char| c == ',' || c.is_control());
        let is_found =
            position(name).is_none() && columns::find(self.names(), name) == Some(column);
        if is_plain && is_found { name.into() } else { (column + 1).to_string() }
    }

    /// The column that a flag names, if the flag is given.
    pub(super) fn find(&self, asked: &str) -> Result<Option<usize>> {
        let names = self.names();
        let found = if names.is_empty() { position(asked) } else { columns::find(names, asked) };
        if found.is_some() || asked.is_empty() {
            return Ok(found);
        }
        let (asked, names) = (quote(asked), columns::list(names.iter()));
        let message = match self.header {
            Some(_) => format!("the header has no column {asked}, only {names}"),
            None => format!("found no header with {asked}: without one, columns go by number"),
        };
        Err(self.input.unreadable(self.at(), message))
    }

    /// `--weight-column 1` may count to one column and name another, as in `id,parent,1,2`.
    fn find_weights(&self) -> Result<Option<usize>> {
        let asked = self.input.options.weight_column;
        let named = self.names().iter().position(|name| name == asked);
        match (self.find(asked)?, named) {
            (Some(counted), Some(named)) if self.has_words(counted) => Ok(Some(named)),
            (Some(counted), Some(named)) if counted != named => {
                let message =
                    format!("{asked} is the number of one column and the name of another");
                let [counted, named] =
                    [counted, named].map(|it| [("weight-column", self.spell(it))]);
                Err(self.input.ambiguous(self.at(), message).offering(named).offering(counted))
            }
            (found, _) => Ok(found),
        }
    }

    /// The links that flags name, and otherwise the first two columns as id and parent.
    pub(super) fn asked_links(&self) -> Result<Columns> {
        let options = &self.input.options;
        let (id, parent) = (self.find(options.id_column)?, self.find(options.parent_column)?);
        let (left, right) = (self.find(options.left_column)?, self.find(options.right_column)?);
        let id = id.unwrap_or(usize::from(parent == Some(0)));
        let parent = if options.names_links() { parent } else { Some(usize::from(id == 0)) };
        Ok(Columns { id, parent, left, right, ..Columns::default() })
    }

    pub(super) fn unlinked(&self) -> Error {
        let first = self.header.iter().chain(&self.sample).take(1);
        let names = columns::list(first.flat_map(|row| &row.cells));
        let message = format!(
            "no columns that link the rows were recognized among {names}: \
             --id-column and --parent-column name those that do"
        );
        self.input.unreadable(self.at(), message)
    }

    /// The rows with at least these columns, which are renumbered. An object's row gets only these,
    /// however many keys there are, and the first `needed` of them must be no lists.
    pub(super) fn project(&self, columns: Vec<&mut usize>, needed: usize) -> Rows<'a> {
        let mut rows = self.rows.clone();
        if let Source::Objects(_, own) = &mut rows.source {
            let key = |(place, column): (usize, &mut usize)| {
                self.names().get(mem::replace(column, place)).cloned().unwrap_or_default()
            };
            let keys = columns.into_iter().enumerate().map(key).collect();
            (*own, rows.header) = (needed, Some(Rc::new(Row::new(self.at(), keys))));
        }
        rows
    }

    /// The flags for reading the rows in `format`, by the columns that are given.
    pub(super) fn flags(&self, format: Format, columns: &[(&'static str, Option<usize>)]) -> Flags {
        let mut flags = vec![("format", format.name().into())];
        // A column's name says that there is a header.
        let is_named = |column: usize| position(&self.spell(column)).is_none();
        if !matches!(self.rows.source, Source::Objects(..))
            && !columns.iter().any(|it| it.1.is_some_and(is_named))
        {
            flags.push(("header", if self.has_top { "yes" } else { "no" }.into()));
        }
        flags.extend(columns.iter().filter_map(|&(flag, it)| Some((flag, self.spell(it?)))));
        flags
    }

    pub(super) fn link_flags(&self, format: Format, columns: &Columns) -> Flags {
        let Columns { id, parent, left, right, .. } = *columns;
        let sides = [("left-column", left), ("right-column", right)];
        self.flags(format, &[[("id-column", Some(id)), ("parent-column", parent)], sides].concat())
    }

    /// As a table, or as edges where the header or `--format` says so.
    pub(super) fn read_links(&self, columns: Columns) -> Result<Parsed> {
        let input = self.input;
        let are_edges = columns.kind == Kind::Edges && !input.wants(Format::Table);
        if columns.parent.is_some() && (are_edges || input.wants(Format::Edges)) {
            return self.read(self.link_flags(Format::Edges, &columns), columns, edges::read);
        }
        self.read(self.link_flags(Format::Table, &columns), columns, table::read)
    }

    /// With the first two columns as the ends.
    pub(super) fn read_edges(&self) -> Result<Parsed> {
        self.read(self.flags(Format::Edges, &[]), Columns::EDGE, edges::read)
    }

    /// Gives `reader` these `columns`, and those of the weights and names that are asked for.
    pub(super) fn read(
        &self,
        flags: Flags,
        mut columns: Columns,
        reader: impl FnOnce(Draft<'a>, &mut Rows<'a>, &Columns) -> Result<Parsed>,
    ) -> Result<Parsed> {
        let (input, options) = (self.input, &self.input.options);
        if self.header.is_some() && self.rows.clone().next().is_none() {
            return Err(input.unreadable(self.at(), "there are no rows under this header"));
        }
        (columns.weight, columns.name) = (self.find_weights()?, self.find(options.name_column)?);
        let has_levels = flags.iter().any(|(flag, _)| *flag == "level-columns");
        if options.finds_names && columns.name.is_none() && !has_levels {
            columns.name = columns::display_names(self.names()).filter(|&it| it != columns.id);
        }
        let Columns { id, parent, left, right, weight, name, .. } = &mut columns;
        let mut kept =
            Vec::from_iter([parent, left, right, weight].into_iter().flatten().chain([id]));
        let needed = kept.len();
        kept.extend(name);
        let mut rows = self.project(kept, needed);
        let parsed = reader(Draft::new(input), &mut rows, &columns)?;
        let has_names = !parsed.labels.is_empty() && options.format.is_none();
        if let Some(at) = rows.cells().and_then(|it| it.doubted_comment).filter(|_| has_names) {
            let message = "this may be a comment or a row: put its first cell in quotes for a row";
            return Err(input.ambiguous(at, message).offering(parsed.flags));
        }
        let names = self.header.iter().flat_map(|header| &header.cells[..header.filled()]);
        let columns = names.map(|name| name.to_string()).collect();
        Ok(Parsed { flags, columns, lines_read: rows.lines_read, ..parsed })
    }
}
