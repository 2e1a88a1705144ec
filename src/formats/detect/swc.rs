//! SWC, in which neurons are traced: id, type, x, y, z, radius and parent.

use super::{columns, grid::Grid, sheet::Sheet};
use crate::formats::{Format, Input, Parsed, Result, syntax::Row, text::number};

const PARENT: usize = 6;

/// `None` unless each row has those seven numbers.
pub(super) fn read<'a>(input: &'a Input<'a>) -> Result<Option<Parsed>> {
    let options = &input.options;
    let is_open = input.allows(Format::Table) && options.header != Some(true);
    if !is_open || !input.body().starts_with(|c: char| c.is_ascii_digit()) {
        return Ok(None);
    }
    let is_point = |row: &Row| {
        [0, 1, PARENT].iter().all(|&column| row.number(column).is_some_and(|number| number >= -1))
            && (2..PARENT).all(|it| number::is_number(row.cell(it)) || row.cell(it) == "NA")
    };
    // Some programs put tabs between some of the columns, and spaces between the rest.
    for separator in [" ", ","] {
        let grid = Grid::split(input, separator, false)?;
        if !grid.sample.is_empty() && grid.sample.iter().all(is_point) {
            let mut columns = columns::numbered(options);
            columns.parent = if options.names_links() { columns.parent } else { Some(PARENT) };
            let is_list = grid.sample.len() == 1 && grid.sample[0].number(PARENT) != Some(-1);
            return (!is_list).then(|| Sheet::whole(input, &grid).read_links(&columns)).transpose();
        }
    }
    Ok(None)
}
