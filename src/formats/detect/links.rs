//! The one sign that lines are rows of a table or an edge list: their first two cells link up.

use crate::formats::syntax::{Row, Rows};
use crate::formats::text::number;
use crate::formats::{Input, Result};
use crate::tree::HashSet;

/// How many of the rows link up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Links {
    None,
    Few,
    Most,
}

impl Links {
    /// A row links up if it has a name that another has in the other column, or two names of a
    /// kind: numbers, addresses, or paths from one top.
    pub(super) fn of(input: &Input, lines: Rows) -> Result<Self> {
        let mut columns = [HashSet::default(), HashSet::default()];
        for row in lines.clone() {
            let Some(row) = input.attempt(row)? else { return Ok(Self::None) };
            let is_pair = row.filled() > 1;
            for (names, cell) in columns.iter_mut().zip(row.cells).filter(|_| is_pair) {
                if !cell.is_empty() && !names.contains(&cell) {
                    input.grow(names.len(), 3 * size_of_val(&cell))?;
                    input.keep(&cell)?;
                    names.insert(cell);
                }
            }
        }
        let (mut rows, mut linked) = (0, 0);
        for row in lines {
            let row = row?;
            let recurs = columns[1].contains(row.cell(0)) || columns[0].contains(row.cell(1));
            linked += usize::from(row.filled() > 1 && (recurs || is_pair_alike(&row)));
            rows += 1;
        }
        Ok(match linked {
            0 => Self::None,
            _ if 2 * linked > rows => Self::Most,
            _ => Self::Few,
        })
    }
}

fn is_pair_alike(row: &Row) -> bool {
    let cells @ [a, b] = [row.cell(0), row.cell(1)];
    let has_one_top = |mark: char| {
        let [a_top, b_top] = cells.map(|cell| cell.split(mark).next());
        (a.contains(mark) || b.contains(mark)) && a_top == b_top
    };
    cells.iter().all(|cell| number::is_number(cell))
        || cells.iter().all(|cell| cell.contains('@'))
        || (!a.is_empty() && !b.is_empty() && ['/', '\\', '.', ':'].into_iter().any(has_one_top))
}
