//! SWC, in which neurons are traced: id, type, x, y, z, radius and parent.

use super::candidate::{Candidate, Sniffed};
use super::{columns::Choice, sample::Sample};
use crate::formats::read::{Layout, Plan};
use crate::formats::syntax::{Row, Rows};
use crate::formats::text::number;
use crate::formats::{Format, Input, Result};

const PARENT: usize = 6;

pub(super) fn sniff<'a>(sample: &'a Sample<'a>) -> Sniffed<'a> {
    let (input, options) = (sample.input, &sample.input.options);
    let is_open = input.allows(Format::Table)
        && !options.names_links()
        && options.header != Some(true)
        && input.body().starts_with(|c: char| c.is_ascii_digit());
    if !is_open {
        return Ok(None);
    }
    // Some programs put tabs between some of the columns, and spaces between the rest.
    for rows in sample.bare()?.into_iter().chain([sample.rows(" ", false)]) {
        if is_swc(input, rows.clone())? {
            let mut choice = Choice::numbered(options);
            choice.columns.parent = Some(PARENT);
            if choice.missing(options).is_some() {
                return Err(
                    input.unreadable(input.start, "SWC's columns go by number, from 1 to 7")
                );
            }
            return Candidate::marked(Plan::new(Layout::Table(rows, choice.columns)));
        }
    }
    Ok(None)
}

fn is_swc(input: &Input, rows: Rows) -> Result<bool> {
    let (mut count, mut roots) = (0, 0);
    for row in rows {
        let Some(row) = input.attempt(row)?.filter(is_sample) else { return Ok(false) };
        count += 1;
        roots += usize::from(matches!(row.number(PARENT), Some(-1 | 0)));
    }
    // A column of weights or flags would not mark a few rows as roots, and the rest not.
    Ok(roots > 0 && (2 * roots <= count || count == 1))
}

/// Seven numbers or more, of which the id, the type and the parent are whole.
fn is_sample(row: &Row) -> bool {
    [0, 1, PARENT].iter().all(|&column| row.number(column).is_some_and(|number| number >= -1))
        && (2..PARENT).all(|column| number::is_number(row.cell(column)) || row.cell(column) == "NA")
}
