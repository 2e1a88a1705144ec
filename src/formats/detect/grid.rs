//! The first rows of a text, and the search for a header among them.

use std::rc::Rc;

use super::columns::Choice;
use crate::formats::read::{Layout, Plan};
use crate::formats::syntax::{MAX_CELLS, Row, Rows};
use crate::formats::text::word;
use crate::formats::{Input, Result};
use crate::{Error, error::quote};

/// How many rows are searched for a separator, or for a header that names links.
pub(super) const HEADER_ROWS: usize = 50;
/// And for one of levels or paths, whose words are as often data.
pub(super) const TITLE_ROWS: usize = 10;
/// How many rows show what a column holds.
pub(super) const GRID_ROWS: usize = 200;
const MAX_BYTES: usize = 1 << 18;

pub(super) struct Grid<'a> {
    /// All of them.
    pub(super) rows: Rows<'a>,
    pub(super) sample: Vec<Row<'a>>,
    comments: Vec<Row<'a>>,
    /// Whether the sample ends at a row that cannot be read.
    pub(super) is_broken: bool,
}

impl<'a> Grid<'a> {
    pub(super) fn of(input: &Input, mut rows: Rows<'a>, most: usize) -> Result<Self> {
        let (all, mut sample, mut comments) = (rows.clone(), Vec::<Row>::new(), Vec::new());
        let (mut cells, mut is_broken) = (0, false);
        for row in std::iter::from_fn(|| rows.next_or_comment()) {
            let Some(row) = input.attempt(row)? else {
                is_broken = true;
                break;
            };
            if row.is_comment {
                comments.extend((comments.len() < HEADER_ROWS).then_some(row));
                continue;
            }
            cells += row.cells.len();
            let is_full = |first: &Row| cells > 2 * MAX_CELLS || row.at > first.at + MAX_BYTES;
            if sample.first().is_some_and(is_full) {
                break;
            }
            sample.push(row);
            if sample.len() == most {
                break;
            }
        }
        Ok(Self { rows: all, sample, comments, is_broken })
    }

    pub(super) fn separator(&self) -> &'static str {
        self.rows.cells().map_or("", |cells| cells.separator)
    }

    pub(super) fn width(&self) -> usize {
        self.sample.iter().map(|row| row.cells.len()).max().unwrap_or(0)
    }

    pub(super) fn above(&self, row: &Row) -> &[Row<'a>] {
        &self.sample[..self.sample.partition_point(|other| other.at < row.at)]
    }

    pub(super) fn below(&self, row: &Row) -> &[Row<'a>] {
        &self.sample[self.sample.partition_point(|other| other.at <= row.at)..]
    }

    /// Whether not even a comment is above `row`.
    pub(super) fn is_first(&self, row: &Row) -> bool {
        self.above(row).is_empty() && self.comments.iter().all(|other| other.at >= row.at)
    }

    /// The first row or comment, within `depth` rows, in which `recognize` finds a header's names.
    pub(super) fn find_header<T>(
        &self,
        input: &Input,
        depth: usize,
        mut recognize: impl FnMut(&Row<'a>) -> Option<T>,
    ) -> Result<Option<(&Row<'a>, T)>> {
        let mut rows = Vec::from_iter(self.sample.iter().take(depth).chain(&self.comments));
        rows.retain(|row| input.options.header != Some(false) && self.above(row).len() < depth);
        rows.sort_by_key(|row| row.at);
        for row in rows {
            input.spend(row.cells.len() * 64)?;
            if let Some(found) = recognize(row) {
                return Ok(Some((row, found)));
            }
        }
        Ok(None)
    }

    /// The rows under `header`, which must have the columns that were asked for.
    pub(super) fn body(
        &self,
        input: &Input,
        header: &Row<'a>,
        choice: &mut Choice,
    ) -> Result<Rows<'a>> {
        if let Some(column) = choice.missing(&input.options) {
            return Err(lacks(input, header, column));
        }
        // `--weight-column 1` means the column headed 1, if the first column has words.
        let is_word = |cell: &str| cell.starts_with(char::is_alphabetic) && !word::is_blank(cell);
        let has_words = |column| self.below(header).iter().any(|row| is_word(row.cell(column)));
        let named = header.cells.iter().position(|name| name == input.options.weight_column);
        let numbered = choice.columns.weight.filter(|&column| named.is_some_and(|it| it != column));
        if numbered.is_some_and(has_words) {
            choice.columns.weight = named;
            choice.notes.retain(|(role, _)| *role != "weight");
        }
        let mut body = self.rows.after(header.at)?;
        body.header = Some(Rc::new(header.clone()));
        match body.peek()? {
            Some(_) => Ok(body),
            None => Err(input.unreadable(header.at, "there are no rows under this header")),
        }
    }

    /// The plan for a `layout` of the rows under `header`.
    pub(super) fn plan(&self, input: &Input, header: &Row, layout: Layout<'a>) -> Plan<'a> {
        let mut plan = Plan::new(layout);
        plan.columns = header.cells[..header.filled()].iter().map(|it| it.to_string()).collect();
        if self.above(header).iter().any(|row| row.filled() > 1) {
            let doubt =
                "is the header, and the rows above it are passed over; --header no reads them";
            plan.notes.push(input.note(header.at, doubt));
        }
        plan
    }
}

pub(super) fn lacks(input: &Input, header: &Row, column: &str) -> Error {
    let (column, names) = (quote(column), list(header.cells.iter()));
    input.unreadable(header.at, format!("the header has no column {column}, only {names}"))
}

/// The first few of a header's names, for a message.
pub(super) fn list(names: impl Iterator<Item = impl AsRef<str>>) -> String {
    let mut text = String::new();
    for name in names.filter(|name| !name.as_ref().is_empty()) {
        if text.len() > 400 {
            return text + " and more";
        }
        text += if text.is_empty() { "" } else { ", " };
        text += &quote(name.as_ref());
    }
    text
}
