//! A path on each line, alone or after a number.

use std::ops::Range;

use super::remarks::{Remarks, SLASHES, is_nested};
use super::{Fit, read, separators};
use crate::formats::detect::grid::Grid;
use crate::formats::detect::{columns, readings::Readings, sheet::Sheet};
use crate::formats::syntax::path::{is_aside, split_number};
use crate::formats::syntax::{Row, Rows, rows::Cut};

use crate::formats::{Format, Input, Result};

/// `cells` are the same lines as rows, if some separator splits them. Returns whether they are no
/// rows, as when each is plainly a number and a path.
pub(crate) fn try_lines<'a>(readings: &mut Readings<'a>, cells: Option<&Grid>) -> Result<bool> {
    let (input, options) = (readings.input, &readings.input.options);
    let lines = Vec::from_iter(input.sample()?.iter().copied().filter(|line| !is_aside(line)));
    let has_marks =
        !separators(input, &lines)?.is_empty() || lines.iter().any(|it| it.contains('.'));
    if !input.allows(Format::Paths) || options.names_links() || !has_marks {
        return Ok(false);
    }
    // Indented lines are an outline.
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_flush = lines.iter().all(|line| indent(line) == indent(lines[0]));
    let whole = (is_flush && options.id_column.is_empty())
        .then(|| Listing::of(input, Cut::Whole))
        .transpose()?;
    // Remarks have no number, and are found later.
    let has_slashes = lines.iter().any(|line| line.contains(SLASHES));
    let entries =
        lines.iter().filter(|it| !has_slashes || split_number(it).is_some() || is_nested(it));
    let entries: Option<Vec<_>> = entries.map(|line| split_number(line)).collect();
    let Some(entries) =
        entries.filter(|it| !it.is_empty() && it.iter().all(|[.., rest]| !rest.contains('\t')))
    else {
        return whole.map_or(Ok(false), |whole| whole.try_whole(readings, cells));
    };
    let numbered = Listing::of(input, Cut::Numbered)?;
    // In `2024 pics/a.jpg` the number may be part of a name.
    let is_one_number = entries.iter().all(|[number, ..]| *number == entries[0][0]);
    let is_set_off = entries.iter().all(|&[_, gap, rest]| {
        !matches!(gap, " " | " - ")
            || !is_flush
            || indent(lines[0]) > 0
            || rest.starts_with(['/', '.'])
    });
    if let Some(whole) = whole.filter(|_| !is_set_off) {
        let fit = whole.fit(0)?;
        if fit == Some(Fit::Listed) || (fit.is_some() && is_one_number) {
            return whole.try_whole(readings, cells);
        } else if numbered.fit(0)?.max(numbered.fit(1)?) != Some(Fit::Listed) {
            whole.try_whole(readings, cells)?;
        }
    }
    // Outline numbers such as `1.2` are paths themselves.
    let asked = columns::position(options.id_column);
    let column = asked.unwrap_or(usize::from(
        numbered.fit(0)? != Some(Fit::Listed) || numbered.fit(1)? == Some(Fit::Listed),
    ));
    numbered.try_column(readings, column)?;
    Ok(is_set_off && numbered.fit(column)? > Some(Fit::Possible))
}

struct Listing<'a> {
    sheet: Sheet<'a>,
    cut: Cut,
    span: Range<usize>,
    remarks: Remarks<'a>,
}

impl<'a> Listing<'a> {
    fn of(input: &'a Input<'a>, cut: Cut) -> Result<Self> {
        let remarks = Remarks::of(input, cut)?;
        let span = remarks.span()?;
        let grid = Grid::of(input, Rows::of_lines(input, span.clone(), cut))?;
        let is_header = |first: &&Row| {
            let is_top = grid.below(first).iter().any(|row| row.cell(0).starts_with(first.cell(0)));
            input.options.header.unwrap_or(columns::heads_paths(first.cell(0)) && !is_top)
        };
        let sheet = match grid.sample.first().filter(is_header) {
            Some(header) => Sheet::under(input, &grid, header)?,
            None => Sheet::whole(input, &grid),
        };
        Ok(Self { sheet, cut, span, remarks })
    }

    fn separators(&self, column: usize) -> Result<Vec<(&'a str, Fit)>> {
        separators(self.sheet.input, &Vec::from_iter(self.sheet.column(column)))
    }

    fn fit(&self, column: usize) -> Result<Option<Fit>> {
        Ok(self.separators(column)?.into_iter().map(|(_, fit)| fit).max())
    }

    /// Lines that all have cells are whole paths only if all begin with the same cell, as the files
    /// in `docs/Doe, J` do. Unless `--format` settles it, they may be rows even then.
    fn try_whole(&self, readings: &mut Readings, cells: Option<&Grid>) -> Result<bool> {
        let Some(cells) = cells.filter(|cells| are_rows(cells)) else {
            return self.try_column(readings, 0).map(|()| false);
        };
        let (mark, first) = (cells.separator(), cells.sample[0].cell(0));
        let is_one_folder = mark != "\t"
            && cells.sample.iter().all(|row| row.cell(0) == first)
            && !cells.sample.iter().all(is_pair_of_paths);
        for (separator, fit) in self.separators(0)? {
            if fit > Fit::Possible && (is_one_folder || separator == mark) {
                let is_asked = self.sheet.input.wants(Format::Paths) || separator == mark;
                readings.add_if(is_asked, read(&self.sheet, None, separator))?;
            }
        }
        Ok(readings.has_tree() && self.sheet.input.wants(Format::Paths))
    }

    fn try_column(&self, readings: &mut Readings, column: usize) -> Result<()> {
        let (input, fits) = (self.sheet.input, self.separators(column)?);
        let column = Some(column).filter(|_| self.cut == Cut::Numbered);
        let are_all_weak = fits.iter().all(|&(_, fit)| fit == Fit::Possible);
        for &(separator, fit) in &fits {
            if fit > Fit::Possible || (input.wants(Format::Paths) && fits.len() == 1) {
                let reading = read(&self.sheet, column, separator);
                readings.add(reading.and_then(|tree| self.remarks.check(&self.span, tree)))?;
            } else if are_all_weak {
                readings.offer([("path-separator", separator)]);
            }
        }
        Ok(())
    }
}

/// Whether every line has cells that are no words of a name.
fn are_rows(cells: &Grid) -> bool {
    match cells.separator() {
        _ if cells.sample.is_empty() => false,
        " " => cells.sample.iter().all(is_pair_of_paths),
        "-" | ":" | " > " => false,
        _ => cells.sample.iter().all(|row| row.cells.len() > 1),
    }
}

/// As the edge `src/a src/b` is, and the path `C:\My Files\a` is not.
pub(crate) fn is_pair_of_paths(row: &Row) -> bool {
    let [a, b] = [0, 1].map(|column| row.cell(column).split_once(SLASHES).map(|(top, _)| top));
    a.is_some() && a == b
}
