//! Rows that go by the position of their cells: id and parent, id, left and right, or an edge.

use super::{columns, readings::Readings, sheet::Sheet};
use crate::formats::read::{Columns, Kind};
use crate::formats::syntax::{Row, path};
use crate::formats::text::{line, number, word};
use crate::formats::{Format, Parsed, Result};
use crate::tree::HashSet;

pub(super) fn try_first_columns(
    readings: &mut Readings,
    sheet: &Sheet,
    format: Option<Format>,
) -> Result<()> {
    let (input, options) = (sheet.input, &sheet.input.options);
    let (as_edges, is_settled) = (sheet.flags(Format::Edges, &[]), readings.has_tree());
    let has_words = sheet.has_words(0) || sheet.has_words(1);
    let are_words = has_words && sheet.separator() == " ";
    // Any pairs of cells are a forest, so those that do not link up rival no other reading.
    let takes_forest = options.roots.is_some() || options.tree_number.is_some();
    let links_up = || sheet.column(1).any(|second| sheet.column(0).any(|first| first == second));
    // Nor do the halves of names that share a word, such as `Team A` and `Team B`.
    let share_a_word = are_words
        && (sheet.is_constant(0) || sheet.is_constant(1))
        && !sheet.column(0).all(|cell| cell.contains('/'));
    let has_paths = sheet.column(1).any(|cell| cell.contains(path::SLASHES));
    if (is_settled && takes_forest && !links_up()) || (share_a_word && (is_settled || has_paths)) {
        return Ok(());
    } else if format.is_some() || options.columns().next().is_some() {
        return readings.add(sheet.read_links(sheet.asked_links()?));
    } else if is_flat_listing(sheet) {
        let message = "this looks like a listing of sizes with nothing nested, which is no tree: \
                       list with `du -a`";
        return readings.add(Err(input.unreadable(sheet.at(), message).offering(as_edges)));
    }
    let (root, links) = match survey(sheet, has_words) {
        Ok([Root::Marked, Root::Unmarked]) => {
            (Root::Marked, Columns { kind: Kind::Nodes, ..Columns::EDGE })
        }
        Ok([_, second]) => (second, sheet.asked_links()?),
        Err(error) => return readings.add(Err(error.offering(as_edges))),
    };
    // Indented words are likelier an outline.
    let indent = |row: &Row| input.line_at(row.at).find(|c| !line::is_padding(c));
    let is_flush =
        !are_words || sheet.sample.iter().all(|it| indent(it) == indent(&sheet.sample[0]));
    if let Some(tree) = read_children(sheet)? {
        // A third column of anything else would not lead to rows, and to all of them.
        if tree.has_all_rows {
            return readings.add(Ok(tree));
        }
        let is_id = |cell| number::integer(cell).is_some() || word::is_blank(cell);
        let is_alike = if has_words { sheet.has_words(2) } else { sheet.column(2).all(is_id) };
        // Among names, `NA` may be one more.
        let may_be_name = |cell: &str| has_words && word::is_any(cell, &["na", "false"]);
        let has_doubt = (1..3).any(|column| sheet.column(column).any(may_be_name));
        if is_alike && sheet.width() == 3 {
            readings.add_if(is_flush && !has_doubt, Ok(tree))?;
        }
    }
    if root != Root::Unmarked {
        let table = sheet.read_links(links);
        let has_rows = table.as_ref().is_ok_and(|tree| tree.has_all_rows);
        readings.add_if(is_flush && (has_rows || root == Root::Marked), table)?;
    }
    let has_lengths = |row: &Row| row.cells.iter().skip(2).all(|cell| number::is_number(cell));
    if root == Root::Marked {
        readings.offer(as_edges);
    } else if sheet.width() == 2 || sheet.sample.iter().all(has_lengths) {
        // Under an unknown header, words may as well be levels, and numbers may be depths or amounts.
        let has_depths = sheet.names().iter().any(|name| columns::is_depth(name));
        let may_be_levels =
            sheet.header.is_some() && (has_words || has_depths || sheet.is_constant(1));
        readings.add_if(is_flush && !may_be_levels, read_edges(sheet))?;
    } else if !is_settled {
        let doubt = "what follows the first two cells may be nodes too";
        readings.add(Err(match input.attempt(read_edges(sheet))? {
            Some(_) => input.ambiguous(sheet.at(), doubt).offering(as_edges),
            None => sheet.unlinked(),
        }))?;
    }
    Ok(())
}

/// The tree of id, left and right, if there is one and it has a right child.
fn read_children(sheet: &Sheet) -> Result<Option<Parsed>> {
    if sheet.width() < 3 || sheet.header.is_some() {
        return Ok(None);
    }
    let sides = Columns { left: Some(1), right: Some(2), ..Columns::default() };
    let tree = sheet.input.attempt(sheet.read_links(sides))?;
    Ok(tree.filter(|tree| tree.nodes().any(|node| node.right.is_some())))
}

/// Sizes beside distinct names, which would pass for edges wherever the sizes are equal.
fn is_flat_listing(sheet: &Sheet) -> bool {
    let mut names = HashSet::default();
    sheet.has_words(1)
        && sheet.sample.iter().all(|row| {
            path::split_number(sheet.input.line_at(row.at)).is_some_and(|[size, gap, name]| {
                !matches!(gap, " " | " - ")
                    && (number::has_unit(size) || !number::is_size(name))
                    && !name.contains('\t')
                    && names.insert(name)
            })
        })
}

pub(super) fn read_edges(sheet: &Sheet) -> Result<Parsed> {
    let is_list =
        |row: &Row| row.cells.len() > 4 && (0..row.cells.len()).all(|it| row.number(it).is_some());
    if matches!(&sheet.sample[..], [only] if is_list(only)) {
        let message = "these are too many numbers for one edge: put each edge on a line of its own";
        return Err(sheet.input.unreadable(sheet.at(), message));
    }
    sheet.read_edges()
}

/// Whether a column says "no parent", which tells a table from edges.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Root {
    Unmarked,
    /// By a cell that may be a node: `NA` or `TBD` among names, or the only 0. Or the row has only one cell.
    MayBeMarked,
    /// By a blank, `NULL`, the row's own id, or `NA` or -1 among numbers.
    Marked,
}

/// What each of the first two columns says of a root. Refuses uneven rows, which are a node's
/// neighbors or names with spaces.
fn survey(sheet: &Sheet, has_words: bool) -> Result<[Root; 2]> {
    let input = sheet.input;
    let has_arrows = sheet.rows.cells().is_some_and(|cells| cells.has_arrows());
    let mark = |column: usize, cell: &str, number: Option<i64>| match number {
        _ if cell.is_empty() || cell == input.options.null => Root::Marked,
        None if word::is_also_name(cell) && (has_arrows || input.is_given_name(cell)) => {
            Root::Unmarked
        }
        None if word::is_null(cell) && !word::is_also_name(cell) => Root::Marked,
        None if (has_words && column == 0) || !word::is_placeholder(cell) => Root::Unmarked,
        None | Some(-1) if has_words => Root::MayBeMarked,
        None | Some(-1) => Root::Marked,
        Some(_) => Root::Unmarked,
    };
    let (mut width, mut roots, mut zeros) = (0, [Root::Unmarked; 2], [0; 2]);
    for (count, row) in sheet.rows.clone().enumerate() {
        let row = row?;
        if width < 2 {
            width = row.cells.len();
        } else if row.filled() > width || (row.filled() > 1 && row.cells.len() < width) {
            let message = format!("{} cells where the rows above have {width}", row.cells.len());
            return Err(input.unreadable(row.at, message));
        }
        for (column, cell) in row.cells.iter().take(2).enumerate() {
            let number = number::integer(cell);
            zeros[column] += usize::from(number == Some(0));
            roots[column] = roots[column].max(mark(column, cell, number));
        }
        match &row.cells[..] {
            [id, parent, ..] if id == parent => roots[1] = Root::Marked,
            [_] => roots[1] = roots[1].max(Root::MayBeMarked),
            _ => {}
        }
        // All but a few rows add a node.
        input.check_rows(count.saturating_sub(1))?;
    }
    if zeros == [0, 1] && sheet.sample.len() > 1 {
        roots[1] = roots[1].max(Root::MayBeMarked);
    }
    Ok(roots)
}
