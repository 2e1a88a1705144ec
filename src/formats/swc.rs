//! SWC, in which neurons are traced: id, type, x, y, z, radius and parent.

use super::{
    Format, claim::Claim, columns::Columns, delimited::Lines, input::Input, sheet::Row, table, word,
};
use crate::Error;

const PARENT: usize = 6;

pub(super) fn claim<'a>(input: &'a Input<'a>) -> Result<Option<Claim<'a>>, Error> {
    let options = &input.options;
    let is_open = input.allows(Format::Table)
        && !options.names_links()
        && options.header != Some(true)
        && input.body().starts_with(|c: char| c.is_ascii_digit());
    let Some(lines) = (if is_open { Lines::bare(input)? } else { None }) else { return Ok(None) };
    let (mut rows, mut roots) = (0, 0);
    for row in lines.clone() {
        let Some(row) = input.attempt(row)?.filter(is_sample) else { return Ok(None) };
        rows += 1;
        roots += usize::from(matches!(row.number(PARENT), Some(-1 | 0)));
    }
    // A column of weights or flags would not mark a few rows as roots, and the rest not.
    let has_parents = roots > 0 && (2 * roots <= rows || rows == 1);
    let columns = Columns { parent: Some(PARENT), ..Columns::numbered(options) };
    let read = move || {
        let asked = [options.weight_column, options.name_column];
        match columns.missing(options).filter(|name| asked.contains(name)) {
            Some(_) => {
                Err(input.unreadable(input.start, "SWC's columns go by number, from 1 to 7"))
            }
            None => table::read(input, lines, &columns),
        }
    };
    Ok(has_parents.then(|| Claim::marked(read)))
}

/// Seven numbers or more, of which the id, the type and the parent are whole.
fn is_sample(row: &Row) -> bool {
    [0, 1, PARENT].iter().all(|&column| row.number(column).is_some_and(|number| number >= -1))
        && (2..PARENT).all(|column| word::is_number(row.cell(column)) || row.cell(column) == "NA")
}
