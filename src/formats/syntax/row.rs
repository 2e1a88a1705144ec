//! One row of cells, from a line or from JSON.

use std::borrow::Cow;

use crate::formats::text::number;

/// As in Excel.
pub(crate) const MAX_CELLS: usize = 1 << 14;

#[derive(Clone)]
pub(crate) struct Row<'a> {
    pub(crate) at: usize,
    pub(crate) cells: Vec<Cow<'a, str>>,
}

impl<'a> Row<'a> {
    pub(crate) fn new(at: usize, cells: Vec<Cow<'a, str>>) -> Self {
        Self { at, cells }
    }

    pub(crate) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell)
    }

    /// The number of cells up to the last that holds something.
    pub(crate) fn filled(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub(crate) fn number(&self, column: usize) -> Option<i64> {
        number::integer(self.cell(column))
    }
}
