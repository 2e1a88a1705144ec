//! The first rows of a text, and the search for a header among them.

use crate::formats::syntax::{MAX_CELLS, Row, Rows, cells::Cells, rows::Source};
use crate::formats::{Input, Result};

/// How many rows are searched for a header.
const HEADER_ROWS: usize = 50;
/// How many rows show what a column holds.
pub(super) const GRID_ROWS: usize = 200;
const MAX_BYTES: usize = 1 << 18;

/// Those least likely to occur inside a name come first.
const SEPARATORS: [&str; 18] = [
    "\t|", "\t", "│", ";", "|", ",", "<->", "->", "<-", "=>", "→", "--", " - ", " > ", ": ", " ",
    ":", "-",
];

/// Whether programs write this separator, and names seldom hold it.
pub(super) fn is_spreadsheets(separator: &str) -> bool {
    SEPARATORS[..6].contains(&separator)
}

/// The one that Excel's `sep=;` line declares, or else all that the first lines have.
pub(super) fn separators(input: &Input) -> Result<Vec<&'static str>> {
    let lines = input.sample()?;
    let declared = lines.first().and_then(|line| line.trim_matches('"').strip_prefix("sep="));
    if let Some(declared) = SEPARATORS.into_iter().find(|&it| Some(it) == declared) {
        return Ok(vec![declared]);
    }
    let has = |mark: &str| lines.iter().take(HEADER_ROWS).any(|line| line.contains(mark));
    // As in `my-app/src` and `C:\src`.
    let is_in_paths = |mark: &str| matches!(mark, "-" | ":") && (has("/") || has("\\"));
    let is_used = |mark: &&str| has(mark) || (*mark == " " && has("\u{A0}"));
    let is_free = |mark: &&str| *mark != input.options.path_separator && !is_in_paths(mark);
    Ok(SEPARATORS.into_iter().filter(is_used).filter(is_free).collect())
}

#[derive(Clone)]
pub(super) struct Grid<'a> {
    /// All of them.
    pub(super) rows: Rows<'a>,
    /// Ends before any row that cannot be read.
    pub(super) sample: Vec<Row<'a>>,
    comments: Vec<Row<'a>>,
}

impl<'a> Grid<'a> {
    /// One for each separator that a header may have.
    pub(super) fn all(input: &'a Input<'a>) -> Result<Vec<Self>> {
        let mut separators = separators(input)?;
        separators.retain(|&it| is_spreadsheets(it) || matches!(it, " " | "->" | "→"));
        separators.into_iter().map(|separator| Self::split(input, separator, true)).collect()
    }

    pub(super) fn split(input: &'a Input<'a>, by: &'static str, is_headed: bool) -> Result<Self> {
        Self::of(input, Rows::new(input, Source::Cells(Cells::new(input, by, is_headed))))
    }

    pub(super) fn of(input: &Input, mut rows: Rows<'a>) -> Result<Self> {
        let (all, mut sample, mut comments) = (rows.clone(), Vec::<Row>::new(), Vec::new());
        let mut cells = 0;
        for row in std::iter::from_fn(|| rows.next_or_comment()) {
            let Some(row) = input.attempt(row)? else { break };
            if row.is_comment {
                comments.extend((comments.len() < HEADER_ROWS).then_some(row));
                continue;
            }
            cells += row.cells.len();
            let is_full =
                sample.len() > 1 && (cells > 2 * MAX_CELLS || row.at > sample[0].at + MAX_BYTES);
            if is_full || sample.len() == GRID_ROWS {
                break;
            }
            sample.push(row);
        }
        Ok(Self { rows: all, sample, comments })
    }

    /// Empty for rows in brackets.
    pub(super) fn separator(&self) -> &'static str {
        self.rows.cells().map_or("", |cells| cells.separator)
    }

    pub(super) fn above(&self, row: &Row) -> &[Row<'a>] {
        &self.sample[..self.sample.partition_point(|other| other.at < row.at)]
    }

    pub(super) fn below(&self, row: &Row) -> &[Row<'a>] {
        &self.sample[self.sample.partition_point(|other| other.at <= row.at)..]
    }

    /// Whether each line begins as `a: b, c` does, with a node before its neighbors.
    pub(super) fn has_heads(&self) -> bool {
        self.sample.iter().all(|row| row.cell(0).contains(": "))
    }

    /// Whether what `header` has in any of `columns` is also a node there, in another row.
    pub(super) fn recurs(&self, header: &Row, columns: &[usize]) -> bool {
        let mut names = Vec::from_iter(columns.iter().map(|&column| header.cell(column)));
        names.retain(|name| !name.is_empty());
        let mut others = self.above(header).iter().chain(self.below(header));
        others.any(|row| columns.iter().any(|&column| names.contains(&row.cell(column))))
    }
}

/// The first row or comment, by any separator, in which `recognize` finds a header's names.
pub(super) fn find_header<'g, 'a, T>(
    input: &Input,
    grids: &'g [Grid<'a>],
    mut recognize: impl FnMut(&Grid<'a>, &Row<'a>) -> Option<T>,
) -> Result<Option<(&'g Grid<'a>, &'g Row<'a>, T)>> {
    let mut rows = Vec::new();
    for grid in grids.iter().filter(|_| input.options.header != Some(false)) {
        let comments = grid.comments.iter().filter(|row| grid.above(row).is_empty());
        rows.extend(grid.sample.iter().take(HEADER_ROWS).chain(comments).map(|row| (grid, row)));
    }
    rows.sort_by_key(|(_, row)| row.at);
    for (grid, row) in rows {
        input.spend(row.cells.len() * 64)?;
        if let Some(found) = recognize(grid, row) {
            return Ok(Some((grid, row, found)));
        }
    }
    Ok(None)
}
