//! Rows of data, under a header or without one, and the flags that name their columns.

use std::{borrow::Cow, mem, rc::Rc};

use super::columns::{self, position};
use super::grid::Grid;
use crate::error::{Error, Flags, quote};
use crate::formats::read::{Columns, Kind, Layout};
use crate::formats::syntax::{Row, Rows, rows::Source};
use crate::formats::text::{number, word};
use crate::formats::{Format, Input, Parsed, Result};

/// How many columns are compared with one another.
pub(super) const MAX_COLUMNS: usize = 25;

#[derive(Clone)]
pub(super) struct Sheet<'a> {
    pub(super) input: &'a Input<'a>,
    pub(super) rows: Rows<'a>,
    /// The first of them.
    pub(super) sample: Vec<Row<'a>>,
    pub(super) header: Option<Row<'a>>,
    /// Whether a header, a title or a count is above the rows.
    has_top: bool,
}

impl<'a> Sheet<'a> {
    /// All the rows of `grid`.
    pub(super) fn whole(input: &'a Input<'a>, grid: &Grid<'a>) -> Self {
        let (rows, sample) = (grid.rows.clone(), grid.sample.clone());
        Self { input, rows, sample, header: None, has_top: false }
    }

    /// Those below a title or a count.
    pub(super) fn below(input: &'a Input<'a>, grid: &Grid<'a>, top: &Row<'a>) -> Result<Self> {
        let (rows, sample) = (grid.rows.after(top.at)?, grid.below(top).into());
        Ok(Self { input, rows, sample, header: None, has_top: true })
    }

    pub(super) fn under(input: &'a Input<'a>, grid: &Grid<'a>, header: &Row<'a>) -> Result<Self> {
        let mut sheet = Self { header: Some(header.clone()), ..Self::below(input, grid, header)? };
        sheet.rows.header = Some(Rc::new(header.clone()));
        Ok(sheet)
    }

    /// JSON objects, whose `keys` make the header.
    pub(super) fn of_objects(
        input: &'a Input<'a>,
        mut rows: Rows<'a>,
        keys: Row<'a>,
    ) -> Result<Self> {
        let first = keys.cells.iter().take(MAX_COLUMNS).cloned().collect();
        rows.header = Some(Rc::new(Row::new(keys.at, first)));
        Ok(Self { header: Some(keys), ..Self::whole(input, &Grid::of(input, rows)?) })
    }

    pub(super) fn names(&self) -> &[Cow<'a, str>] {
        self.header.as_ref().map_or(&[], |header| &header.cells)
    }

    pub(super) fn at(&self) -> usize {
        self.header.as_ref().or(self.sample.first()).map_or(self.input.start, |row| row.at)
    }

    /// Of the columns that are compared.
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

    /// As a flag takes it: by its name, unless that would not find it again.
    pub(super) fn spell(&self, column: usize) -> String {
        let name = self.names().get(column).map_or("", |name| name);
        let is_plain = name.len() <= 60 && !name.contains(|c: char| c == ',' || c.is_control());
        let is_found =
            position(name).is_none() && columns::find(self.names(), name) == Some(column);
        if is_plain && is_found { name.into() } else { (column + 1).to_string() }
    }

    /// The column that a flag names.
    pub(super) fn find(&self, flag: &'static str, asked: &str) -> Result<usize> {
        let (input, names) = (self.input, self.names());
        let found = if names.is_empty() { position(asked) } else { columns::find(names, asked) };
        let found = found.ok_or_else(|| self.lacks(asked))?;
        match names.iter().position(|name| name == asked) {
            Some(named) if named != found && flag == "weight-column" => {
                if self.has_words(found) {
                    return Ok(named);
                }
                let message =
                    format!("{asked} is the number of one column and the name of another");
                let error = input.ambiguous(self.at(), message);
                Err([found, named]
                    .iter()
                    .fold(error, |it, &column| it.offering([(flag, self.spell(column))])))
            }
            _ => Ok(found),
        }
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

    pub(super) fn lacks(&self, column: &str) -> Error {
        let (column, names) = (quote(column), columns::list(self.names().iter()));
        let message = match self.header {
            Some(_) => format!("the header has no column {column}, only {names}"),
            None => format!("found no header with {column}: without one, columns go by number"),
        };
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

    pub(super) fn table_flags(&self, format: Format, columns: &Columns) -> Flags {
        let Columns { id, parent, left, right, .. } = *columns;
        let sides = [("left-column", left), ("right-column", right)];
        self.flags(format, &[[("id-column", Some(id)), ("parent-column", parent)], sides].concat())
    }

    /// As a table, or as edges where the header or `--format` says so.
    pub(super) fn read_links(&self, columns: &Columns) -> Result<Parsed> {
        let input = self.input;
        let are_edges = columns.kind == Kind::Edges && !input.wants(Format::Table);
        if columns.parent.is_some() && (are_edges || input.wants(Format::Edges)) {
            let flags = self.table_flags(Format::Edges, columns);
            return self.read(flags, columns.clone(), |rows, ends| {
                Layout::Edges(rows, [ends.parent.unwrap_or(0), ends.id])
            });
        }
        self.read(self.table_flags(Format::Table, columns), columns.clone(), Layout::Table)
    }

    /// Reads the `layout` of these `columns`, and of the weights and names that are asked for.
    pub(super) fn read(
        &self,
        flags: Flags,
        mut columns: Columns,
        layout: impl FnOnce(Rows<'a>, Columns) -> Layout<'a>,
    ) -> Result<Parsed> {
        let (input, options) = (self.input, &self.input.options);
        if self.header.is_some() && self.rows.peek()?.is_none() {
            return Err(input.unreadable(self.at(), "there are no rows under this header"));
        }
        let find = |flag, asked: &str| (!asked.is_empty()).then(|| self.find(flag, asked));
        columns.weight = find("weight-column", options.weight_column).transpose()?;
        columns.name = find("name-column", options.name_column).transpose()?;
        let has_levels = flags.iter().any(|(flag, _)| *flag == "level-columns");
        if options.finds_names && columns.name.is_none() && !has_levels {
            columns.name = columns::display_names(self.names()).filter(|&it| it != columns.id);
        }
        let Columns { id, parent, left, right, weight, name, .. } = &mut columns;
        let mut kept =
            Vec::from_iter([parent, left, right, weight].into_iter().flatten().chain([id]));
        let needed = kept.len();
        kept.extend(name);
        let rows = self.project(kept, needed);
        let mut parsed = layout(rows, columns).read(input)?;
        let names = self.header.iter().flat_map(|header| &header.cells[..header.filled()]);
        parsed.columns = names.map(|name| name.to_string()).collect();
        parsed.flags = flags;
        Ok(parsed)
    }
}
