//! The views of a text that several sniffers need, each made once.

use std::{cell::OnceCell, ops::Range};

use super::grid::{GRID_ROWS, Grid, HEADER_ROWS};
use super::links::Links;
use crate::Error;
use crate::formats::syntax::{Rows, Value, cells::Cells, literal::Literal, rows::Source};
use crate::formats::{Input, Result};

/// Those least likely to occur inside a name come first.
const SEPARATORS: [&str; 18] = [
    "\t|", "\t", "│", ";", "|", ",", "<->", "->", "<-", "=>", "→", "--", " - ", " > ", ": ", " ",
    ":", "-",
];

/// Those that programs write, and that names seldom hold.
const SPREADSHEET_SEPARATORS: [&str; 6] = ["\t|", "\t", "│", ";", "|", ","];

type Lazy<T> = OnceCell<Result<T>>;

pub(crate) struct Sample<'a> {
    pub(super) input: &'a Input<'a>,
    bare: Lazy<Option<Rows<'a>>>,
    grid: Lazy<Option<Grid<'a>>>,
    links: Lazy<Links>,
    /// The whole text, and the one string in it that may hold a level order.
    literals: [Lazy<Literal<'a>>; 2],
}

impl<'a> Sample<'a> {
    pub(crate) fn new(input: &'a Input<'a>) -> Self {
        let (bare, grid, links, literals) = Default::default();
        Self { input, bare, grid, links, literals }
    }

    /// The one that Excel's `sep=;` line declares, or else all.
    pub(super) fn separators(&self) -> impl Iterator<Item = &'static str> + use<> {
        let first_line = self.input.body().get(..8).and_then(|start| start.split_once('\n'));
        let declared = first_line.and_then(|(line, _)| line.trim_matches('"').strip_prefix("sep="));
        let declared = SEPARATORS.into_iter().find(|&separator| Some(separator) == declared);
        SEPARATORS.into_iter().filter(move |&separator| declared.is_none_or(|it| it == separator))
    }

    pub(super) fn rows(&self, separator: &'static str, headed: bool) -> Rows<'a> {
        Rows::new(self.input, Source::Cells(Cells::new(self.input, separator, headed)))
    }

    /// The rows of a text without a header, by the separator that splits the most of them.
    pub(super) fn bare(&self) -> Result<Option<Rows<'a>>> {
        once(&self.bare, || {
            let (mut best, mut best_count) = (None, None);
            for separator in self.separators() {
                let (rows, mut count, mut has_pair) = (self.rows(separator, false), 0, false);
                for (index, row) in rows.clone().take(HEADER_ROWS).enumerate() {
                    let Some(row) = self.input.attempt(row)? else { break };
                    if row.cells.len() > 1 && !row.cell(0).is_empty() {
                        // The first line may be a title.
                        count += usize::from(index > 0);
                        has_pair |= !row.cell(1).is_empty();
                    }
                }
                if has_pair && Some(count) > best_count {
                    (best, best_count) = (Some(rows), Some(count));
                }
            }
            Ok(best)
        })
        .cloned()
    }

    /// Whether those rows have a separator that is seldom inside a name.
    pub(super) fn has_clear_rows(&self) -> Result<bool> {
        Ok(self.bare()?.as_ref().and_then(Rows::cells).is_some_and(|it| !it.splits_names()))
    }

    /// A spreadsheet's rows, by the separator that splits the most, if one splits half of them.
    pub(super) fn grid(&self) -> Result<Option<&Grid<'a>>> {
        once(&self.grid, || {
            let (mut best, mut most) = (None, 0);
            for separator in self.separators().filter(|it| is_spreadsheets(it)) {
                if self.input.sample()?.iter().any(|line| line.contains(separator)) {
                    let grid = Grid::of(self.input, self.rows(separator, true), GRID_ROWS)?;
                    let split = grid.sample.iter().filter(|row| row.cells.len() > 1).count();
                    if !grid.is_broken && split > most && 2 * split >= grid.sample.len() {
                        (best, most) = (Some(grid), split);
                    }
                }
            }
            Ok(best)
        })
        .map(Option::as_ref)
    }

    pub(super) fn links(&self) -> Result<Links> {
        let links = || self.bare()?.map_or(Ok(Links::None), |rows| Links::of(self.input, rows));
        once(&self.links, links).copied()
    }

    /// The text from `span` as brackets and words. That is either its body or a string in it.
    pub(super) fn literal(&'a self, span: Range<usize>) -> Result<Value<'a>> {
        let literal = &self.literals[usize::from(span.start > self.input.start)];
        once(literal, || Literal::parse(self.input, span)).map(Literal::top)
    }
}

pub(super) fn is_spreadsheets(separator: &str) -> bool {
    SPREADSHEET_SEPARATORS.contains(&separator)
}

fn once<T>(cell: &Lazy<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get_or_init(make).as_ref().map_err(Error::clone)
}
