//! Rows that go by the position of their cells: id and parent, id, left and right, or an edge.

use super::{columns, paths, readings::Readings, sheet::Sheet};
use crate::formats::read::{Columns, Layout};
use crate::formats::syntax::{Row, path::split_number};
use crate::formats::text::{line, number, word};
use crate::formats::{Format, Input, Parsed, Result};
use crate::tree::HashSet;

pub(super) fn try_first_columns(
    readings: &mut Readings,
    sheet: &Sheet,
    format: Option<Format>,
) -> Result<()> {
    let (input, options) = (sheet.input, &sheet.input.options);
    let (columns, as_edges) = (columns::numbered(options), sheet.flags(Format::Edges, &[]));
    let (is_settled, takes_forest) =
        (readings.has_tree(), options.roots.is_some() || options.tree_number.is_some());
    // Any pairs of cells are a forest, so those that do not link up rival no other reading.
    let links_up = || sheet.column(1).any(|second| sheet.column(0).any(|first| first == second));
    if takes_forest && is_settled && !links_up() {
        return Ok(());
    } else if format.is_some() || options.columns().next().is_some() {
        return readings.add(sheet.read_links(&columns));
    } else if is_flat_listing(sheet) {
        let message = "this looks like a listing of sizes with nothing nested, which is no tree: \
                       list with `du -a`";
        return readings.add(Err(input.unreadable(sheet.at(), message).offering(as_edges)));
    }
    let survey = match Survey::of(sheet) {
        Ok(survey) => survey,
        Err(error) => return readings.add(Err(error.offering(as_edges))),
    };
    let has_words = sheet.has_words(0) || sheet.has_words(1);
    let are_words = has_words && sheet.rows.cells().is_some_and(|cells| cells.separator == " ");
    let is_indented = |row| indent(input, row) != indent(input, &sheet.sample[0]);
    let may_be_outline = are_words && sheet.sample.iter().any(is_indented);
    let may_be_paths = are_words
        && sheet.column(1).any(|cell| cell.contains(['/', '\\']))
        && !sheet.column(0).all(|cell| cell.contains('/'))
        && !sheet.sample.iter().all(paths::is_pair_of_paths);
    // Lines that all share a word are then names with spaces, as `Team A` and `Team B` are.
    if (may_be_outline || may_be_paths) && (sheet.is_constant(0) || sheet.is_constant(1)) {
        return Ok(());
    }
    match read_children(sheet, has_words)? {
        // A third column of anything else would not lead to rows, and to all of them.
        Some((tree, _)) if tree.len() == survey.rows => return readings.add(Ok(tree)),
        Some((tree, true)) => {
            // Among names, `NA` may be one more.
            let may_be_name = |cell: &str| has_words && word::is_any(cell, &["na", "false"]);
            let has_doubt = (1..3).any(|column| sheet.column(column).any(may_be_name));
            readings.add_if(!may_be_outline && !has_doubt, Ok(tree))?;
        }
        _ => {}
    }
    if survey.has_null || survey.has_mark {
        let table = sheet.read_links(&columns);
        let is_rooted =
            table.as_ref().is_ok_and(|it| it.len() <= survey.rows + usize::from(takes_forest));
        readings.add_if(!may_be_outline && (is_rooted || survey.has_null), table)?;
        // No node among numbers is called -1 or NA.
        let is_marked = is_rooted || sheet.column(1).any(|cell| cell == "-1");
        if survey.has_null || (is_marked && !survey.has_zero && !has_words) {
            readings.offer(as_edges);
            return Ok(());
        }
    }
    let has_lengths = |row: &Row| row.cells.iter().skip(2).all(|cell| number::is_number(cell));
    if sheet.width() == 2 || sheet.sample.iter().all(has_lengths) {
        // Under an unknown header, words may as well be levels, and numbers may be depths or amounts.
        let has_depths = sheet.names().iter().any(|name| columns::is_depth(name));
        let may_be_levels =
            sheet.header.is_some() && (has_words || has_depths || sheet.is_constant(1));
        return readings.add_if(!may_be_outline && !may_be_levels, read_edges(sheet));
    } else if is_settled {
        return Ok(());
    }
    let doubt = "what follows the first two cells may be nodes too";
    readings.add(Err(match input.attempt(read_edges(sheet))? {
        Some(_) => input.ambiguous(sheet.at(), doubt).offering(as_edges),
        None => sheet.unlinked(),
    }))
}

/// The tree of id, left and right, and whether the third column is the last and is like the others.
fn read_children(sheet: &Sheet, has_words: bool) -> Result<Option<(Parsed, bool)>> {
    if sheet.width() < 3 || sheet.header.is_some() {
        return Ok(None);
    }
    let is_id = |cell| number::integer(cell).is_some() || word::is_blank(cell);
    let is_alike = if has_words { sheet.has_words(2) } else { sheet.column(2).all(is_id) };
    let sides = Columns { left: Some(1), right: Some(2), ..Columns::default() };
    let tree = sheet.input.attempt(sheet.read_links(&sides))?;
    let tree = tree.filter(|tree| tree.nodes().any(|node| node.right.is_some()));
    Ok(tree.map(|tree| (tree, is_alike && sheet.width() == 3)))
}

/// Sizes beside distinct names, which would pass for edges wherever the sizes are equal.
fn is_flat_listing(sheet: &Sheet) -> bool {
    let mut names = HashSet::default();
    sheet.has_words(1)
        && sheet.sample.iter().all(|row| {
            let line = sheet.input.text[row.at..].lines().next().unwrap_or_default();
            split_number(line).is_some_and(|[size, gap, name]| {
                !matches!(gap, " " | " - ")
                    && (number::has_unit(size) || !number::is_size(name))
                    && !name.contains('\t')
                    && names.insert(name)
            })
        })
}

fn indent(input: &Input, row: &Row) -> usize {
    input.text[row.at..].find(|c: char| !line::is_padding(c)).unwrap_or(0)
}

pub(super) fn read_edges(sheet: &Sheet) -> Result<Parsed> {
    let input = sheet.input;
    let is_list =
        |row: &Row| row.cells.len() > 4 && (0..row.cells.len()).all(|it| row.number(it).is_some());
    if matches!(&sheet.sample[..], [only] if is_list(only)) {
        let message = "these are too many numbers for one edge: put each edge on a line of its own";
        return Err(input.unreadable(sheet.at(), message));
    }
    let ends = Columns { id: 1, parent: Some(0), ..Columns::default() };
    sheet.read(sheet.flags(Format::Edges, &[]), ends, |rows, ends| {
        Layout::Edges(rows, [ends.parent.unwrap_or(0), ends.id])
    })
}

/// What the second cells say of a root.
#[derive(Default)]
struct Survey {
    rows: usize,
    /// Whether one says "no parent" in a way that no node is named.
    has_null: bool,
    /// Whether one may: `NA`, `-1`, or the only 0.
    has_mark: bool,
    has_zero: bool,
}

impl Survey {
    /// Refuses uneven rows. They are a node's neighbors, or names with spaces.
    fn of(sheet: &Sheet) -> Result<Self> {
        let (input, mut survey) = (sheet.input, Self::default());
        let has_arrows = sheet.rows.cells().is_some_and(|cells| cells.has_arrows());
        let (mut width, mut zeros) = (0, 0);
        for row in sheet.rows.clone() {
            let row = row?;
            if width < 2 {
                width = row.cells.len();
            } else if row.filled() > width || (row.filled() > 1 && row.cells.len() < width) {
                let message =
                    format!("{} cells where the rows above have {width}", row.cells.len());
                return Err(input.unreadable(row.at, message));
            }
            let (parent, numbers) = (row.cell(1), [row.number(0), row.number(1)]);
            let may_be_name = word::is_also_name(parent);
            let is_name = (may_be_name && has_arrows) || input.is_given_name(parent);
            survey.has_null |= (word::is_null(parent) && !may_be_name)
                || (row.cells.len() > 1 && ["", input.options.null, row.cell(0)].contains(&parent));
            survey.has_mark |= (word::is_blank(parent) && !is_name) || numbers[1] == Some(-1);
            if numbers.contains(&Some(0)) {
                zeros += 1;
                survey.has_zero = zeros == 1 && numbers[1] == Some(0);
            }
            survey.rows += 1;
            // All but a few rows add a node.
            input.check_rows(survey.rows.saturating_sub(2))?;
        }
        survey.has_zero &= !survey.has_mark && survey.rows > 1;
        survey.has_mark |= survey.has_zero;
        Ok(survey)
    }
}
