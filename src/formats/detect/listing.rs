//! A path on each line, alone or after a number, as `find` and `du` print them.

use super::paths::{self, Fit};
use super::{columns, readings::Readings, sheet::Sheet};
use crate::formats::syntax::path::{self, SLASHES};
use crate::formats::syntax::{Row, Rows, rows::Cut};
use crate::formats::{Format, Input, Result};

/// `cells` are the same lines as rows, if some separator splits them. Returns whether those need not
/// be tried, as when each line is plainly a number and a path.
pub(super) fn try_lines(readings: &mut Readings, cells: Option<&Sheet>) -> Result<bool> {
    let (input, options) = (readings.input, &readings.input.options);
    if !input.allows(Format::Paths) || options.names_links() {
        return Ok(false);
    }
    let whole = sheet(input, Cut::Whole)?;
    let lines = Vec::from_iter(whole.sample.iter().map(|row| input.line_at(row.at)));
    // Indented lines are an outline, or have numbers that line up on the right.
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_flush = lines.iter().all(|line| indent(line) == indent(lines[0]));
    let may_be_whole = is_flush && options.id_column.is_empty();
    // A remark has neither a number nor a slash.
    let has_slashes = lines.iter().any(|line| line.contains(SLASHES));
    let is_entry =
        |it: &&&str| !has_slashes || path::split_number(it).is_some() || path::is_nested(it);
    let entries = lines.iter().filter(is_entry).map(|line| path::split_number(line));
    // In `7 -> a/b` and `7<tab>x<tab>a/b`, what follows the number is no path.
    let is_path = |name: &str| !name.contains('\t') && !name.starts_with("->");
    let entries: Option<Vec<_>> = entries.map(|it| it.filter(|[.., name]| is_path(name))).collect();
    let Some(entries) = entries.filter(|entries| !entries.is_empty()) else {
        return if may_be_whole { try_whole(readings, &whole, cells) } else { Ok(false) };
    };
    let mut numbered = sheet(input, Cut::Numbered)?;
    numbered.sample.retain(|row| !row.cell(0).is_empty() && row.cell(1) != "total");
    let (numbers, names) = (best_fit(&numbered, 0)?, best_fit(&numbered, 1)?);
    // In `2024 pics/a.jpg` the number may be part of a name.
    let is_set_off = lines.iter().any(|line| indent(line) > 0)
        || entries
            .iter()
            .all(|[_, gap, name]| !matches!(*gap, " " | " - ") || name.starts_with(['/', '.']));
    if may_be_whole && !is_set_off {
        let fit = best_fit(&whole, 0)?;
        if fit == Some(Fit::Listed) || (fit.is_some() && numbered.is_constant(0)) {
            return try_whole(readings, &whole, cells);
        } else if numbers.max(names) < Some(Fit::Listed) {
            try_whole(readings, &whole, cells)?;
        }
    }
    // Outline numbers such as `1.2` are paths themselves.
    let usual = usize::from(numbers < Some(Fit::Listed) || names == Some(Fit::Listed));
    let column = columns::position(options.id_column).unwrap_or(usual);
    try_column(readings, &numbered, Some(column))?;
    Ok(is_set_off && best_fit(&numbered, column)? > Some(Fit::Possible))
}

/// The lines, below any header such as `FullName`.
fn sheet<'a>(input: &'a Input<'a>, cut: Cut) -> Result<Sheet<'a>> {
    let all = Sheet::of(input, Rows::of_lines(input, input.top..input.text.len(), cut))?;
    let Some(first) = all.sample.first() else { return Ok(all) };
    let is_top = all.below(first).iter().any(|row| row.cell(0).starts_with(first.cell(0)));
    let is_header = input.options.header.unwrap_or(columns::heads_paths(first.cell(0)) && !is_top);
    if is_header { all.under(first) } else { Ok(all) }
}

fn best_fit(sheet: &Sheet, column: usize) -> Result<Option<Fit>> {
    Ok(paths::separators(sheet, column)?.into_iter().map(|(_, fit)| fit).max())
}

/// Lines that all have cells are whole paths only if all begin with the same cell, as the files in
/// `docs/Doe, J` do. Unless `--format` settles it, they may be rows even then.
fn try_whole(readings: &mut Readings, whole: &Sheet, cells: Option<&Sheet>) -> Result<bool> {
    let Some(cells) = cells.filter(|cells| are_rows(cells)) else {
        return try_column(readings, whole, None).map(|()| false);
    };
    let (mark, is_asked) = (cells.separator(), whole.input.wants(Format::Paths));
    let is_one_folder = mark != "\t" && cells.is_constant(0) && !cells.sample.iter().all(is_edge);
    for (separator, fit) in paths::separators(whole, 0)? {
        if fit > Fit::Possible && (is_one_folder || separator == mark) {
            readings.add_if(is_asked || separator == mark, paths::read(whole, None, separator))?;
        }
    }
    Ok(readings.has_tree() && is_asked)
}

/// Whether every line has cells that are no words of a name.
fn are_rows(cells: &Sheet) -> bool {
    match cells.separator() {
        " " => cells.sample.iter().all(is_edge),
        "-" | ":" | " > " => false,
        _ => cells.sample.iter().all(|row| row.cells.len() > 1),
    }
}

/// As `src/a src/b` is, and the path `C:\My Files\a` is not.
fn is_edge(row: &Row) -> bool {
    let [a, b] = [0, 1].map(|column| row.cell(column).split_once(SLASHES).map(|(top, _)| top));
    a.is_some() && a == b
}

fn try_column(readings: &mut Readings, sheet: &Sheet, column: Option<usize>) -> Result<()> {
    let fits = paths::separators(sheet, column.unwrap_or(0))?;
    let are_all_weak = fits.iter().all(|&(_, fit)| fit == Fit::Possible);
    for &(separator, fit) in &fits {
        if fit > Fit::Possible || (sheet.input.wants(Format::Paths) && fits.len() == 1) {
            readings.add(paths::read(sheet, column, separator))?;
        } else if are_all_weak {
            readings.offer([("path-separator", separator)]);
        }
    }
    Ok(())
}
