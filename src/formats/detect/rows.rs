//! Rows whose header names no links, or that have none: tells titles and counts from data, and tries
//! them as a table and as edges.

use super::columns::{self, position};
use super::grid::{self, Grid};
use super::{levels, paths, readings::Readings, search, sheet::MAX_COLUMNS, sheet::Sheet};
use crate::formats::read::{Columns, Layout};
use crate::formats::syntax::rows::{Rows, Source, inline_ends};
use crate::formats::syntax::{Row, path::split_number};
use crate::formats::text::{line, number, word};
use crate::formats::{Format, Input, Parsed, Result};
use crate::{Error, tree::HashSet};

/// The lines as cells, by the first separator that splits them all, or else the last of them.
pub(super) fn split<'a>(input: &'a Input<'a>) -> Result<Option<Grid<'a>>> {
    let body = input.body();
    if !body.contains('\n') {
        let line = body.trim_end_matches([',', ';']);
        let edges =
            line.split([';', ',', ' '].into_iter().find(|&it| line.contains(it)).unwrap_or(';'));
        if !line.contains('/') && edges.clone().all(|edge| inline_ends(edge).is_some()) {
            return Grid::of(input, Rows::new(input, Source::Inline(edges))).map(Some);
        }
        // Any other line is a level order or a path.
        if input.options.format.is_none() && !body.contains("->") && !body.ends_with('}') {
            return Ok(None);
        }
    }
    let mut fallback = None;
    for separator in grid::separators(input)? {
        let mut grid = Grid::split(input, separator, false)?;
        let is_split = |row: &Row| row.cells.len() > 1;
        // What follows an edge is ignored, but the `c` of `a -> b -> c` is a node.
        if let Source::Cells(cells) = &mut grid.rows.source
            && cells.has_arrows()
        {
            cells.max_cells = 2;
        }
        if !grid.sample.iter().any(|row| row.filled() > 1) {
            continue;
        }
        // The first line may be a title.
        if grid.sample.len() > 1 && grid.sample.iter().skip(1).all(is_split) {
            return Ok(Some(grid));
        }
        if fallback.is_none() && grid.sample.iter().rev().take(2).any(is_split) {
            fallback = Some(grid);
        }
    }
    Ok(fallback)
}

/// SWC, in which neurons are traced: id, type, x, y, z, radius and parent.
pub(super) fn read_swc<'a>(input: &'a Input<'a>) -> Result<Option<Parsed>> {
    const PARENT: usize = 6;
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

/// `format` says what the rows are, where that is known.
pub(super) fn try_rows<'a>(
    readings: &mut Readings<'a>,
    grid: Grid<'a>,
    format: Option<Format>,
) -> Result<()> {
    let (input, options) = (readings.input, &readings.input.options);
    let Some(first) = grid.sample.first() else {
        return readings.add(Layout::Edges(grid.rows, [0, 1]).read(input));
    };
    let mut sheet = find_top(input, &grid)?;
    // Under a header, `#1` is an id and no comment.
    if let Some(header) = sheet.header.clone().filter(|_| grid::is_spreadsheets(grid.separator())) {
        sheet = Sheet::under(input, &Grid::split(input, grid.separator(), true)?, &header)?;
    }
    if let Some(name) =
        options.columns().find(|it| position(it).is_none() && sheet.header.is_none())
    {
        return Err(sheet.lacks(name));
    }
    let count = first.number(0).filter(|_| options.header.is_none() && grid.rows.cells().is_some());
    let lines = || line::count(input.body()) as i64;
    match (count, first.cells.len()) {
        (Some(count @ 2..), 1) if format != Some(Format::Paths) => {
            let below = Sheet::below(input, &grid, first)?;
            let format = format.or((count == lines()).then_some(Format::Edges));
            let mut counted = Readings::new(input);
            try_sheet(&mut counted, &below, format)?;
            return readings.add(counted.decide().and_then(|tree| {
                let (nodes, rows) = (tree.len() as i64, tree.lines_read as i64 - 1);
                let message = format!("the count is {count}, but the tree has {nodes} nodes");
                if count == nodes || count == rows {
                    Ok(tree)
                } else {
                    Err(input.unreadable(first.at, message))
                }
            }));
        }
        // The numbers of the nodes and of the edges.
        (Some(count @ 2..), 2) if first.number(1) == Some(count - 1) && count == lines() => {
            if input.allows(Format::Edges) {
                readings.add(read_edges(&Sheet::below(input, &grid, first)?))?;
            }
        }
        _ => {}
    }
    try_sheet(readings, &sheet, format)?;
    let is_prose = grid.separator() == " " && first.cells.len() > 2;
    if sheet.header.is_none()
        && options.header.is_none()
        && !is_prose
        && may_be_header(&grid, first)
    {
        readings.offer([("header", "yes")]);
    }
    Ok(())
}

/// The rows below any title and header. A header shows itself by a name that is asked for or known,
/// or by a word above numbers. A title is a lone cell above a header, or above numbers.
fn find_top<'a>(input: &'a Input<'a>, grid: &Grid<'a>) -> Result<Sheet<'a>> {
    let options = &input.options;
    let wide = grid.sample.iter().find(|row| row.filled() > 1 || row.cells.len() > 1);
    let Some(wide) = wide.filter(|_| options.header != Some(false)) else {
        return Ok(Sheet::whole(input, grid));
    };
    if let Some(name) = options.columns().find(|name| position(name).is_none()) {
        let header = grid.sample.iter().find(|row| columns::find(&row.cells, name).is_some());
        return Sheet::under(input, grid, header.unwrap_or(wide));
    }
    let heads_numbers = |column: usize| {
        let cells = grid.below(wide).iter().map(|row| row.cell(column));
        let mut cells = cells.filter(|cell| !word::is_blank(cell)).peekable();
        !word::is_blank(wide.cell(column)) && cells.peek().is_some() && cells.all(number::is_number)
    };
    let has_cells = grid::is_spreadsheets(grid.separator()) || grid.separator().is_empty();
    let is_evident = ((has_cells || grid.separator() == " ")
        && (0..wide.cells.len().min(MAX_COLUMNS)).any(heads_numbers))
        || (has_cells
            && wide.cells.iter().any(|name| columns::is_known(name))
            && !wide.cell(0).contains(':'));
    if is_evident && may_be_header(grid, wide) {
        return Sheet::under(input, grid, wide);
    }
    let title =
        grid.above(wide).last().filter(|row| options.header.is_some() || row.number(0).is_none());
    match title {
        Some(title) if wide.number(0).is_some() || title.number(0).is_some() => {
            Sheet::below(input, grid, title)
        }
        _ if options.header == Some(true) => Sheet::under(input, grid, wide),
        _ => Ok(Sheet::whole(input, grid)),
    }
}

/// Whether `row` has only words, and no other row has any of them, nor begins a path as it does.
fn may_be_header(grid: &Grid, row: &Row) -> bool {
    let columns = Vec::from_iter(0..row.cells.len().min(MAX_COLUMNS));
    let is_words = row.cells.iter().take(2).all(|cell| !number::is_number(cell));
    let is_path = |&column: &usize| {
        let top = row.cell(column).split_once(['/', '\\', '>']).map(|(top, _)| top.trim_end());
        top.is_some_and(|top| grid.below(row).iter().any(|it| it.cell(column).starts_with(top)))
    };
    is_words
        && !columns.iter().any(is_path)
        && row.filled() > 1
        && !grid.below(row).is_empty()
        && !grid.recurs(row, &columns)
}

/// Tries the rows in each way that their cells allow.
pub(super) fn try_sheet<'a>(
    readings: &mut Readings<'a>,
    sheet: &Sheet<'a>,
    format: Option<Format>,
) -> Result<()> {
    let (input, options) = (sheet.input, &sheet.input.options);
    if options.names_links() {
        let find = |asked: &str| (!asked.is_empty()).then(|| sheet.find("", asked)).transpose();
        let [id, parent, left, right] =
            [options.id_column, options.parent_column, options.left_column, options.right_column]
                .map(find);
        let (id, parent) = (id?.unwrap_or(columns::numbered(options).id), parent?);
        let columns = Columns { id, parent, left: left?, right: right?, ..Columns::default() };
        return readings.add(sheet.read_links(&columns));
    } else if format == Some(Format::Edges) {
        return readings.add(read_edges(sheet));
    }
    let has_cells = sheet.rows.cells().is_none_or(|it| grid::is_spreadsheets(it.separator));
    if has_cells && input.allows(Format::Paths) {
        if sheet.header.is_some() || sheet.sample.iter().all(|row| row.cells.len() > 1) {
            paths::try_columns(readings, sheet)?;
        }
        levels::try_unnamed(readings, sheet)?;
    }
    if input.wants(Format::Paths) || !options.path_separator.is_empty() {
        return Ok(());
    }
    if sheet.header.is_none() || (sheet.width() == 2 && options.id_column.is_empty()) {
        try_first_columns(readings, sheet, format)?;
    } else {
        readings.offer(sheet.flags(Format::Edges, &[]));
    }
    if sheet.header.is_some() || (sheet.width() > 2 && format.is_none()) {
        search::try_links(readings, sheet)?;
    }
    if sheet.header.is_some() {
        readings.add(Err(unlinked(sheet)))?;
    }
    Ok(())
}

/// As id and parent, as id, left and right, and as the ends of an edge.
fn try_first_columns(readings: &mut Readings, sheet: &Sheet, format: Option<Format>) -> Result<()> {
    let (input, columns) = (sheet.input, columns::numbered(&sheet.input.options));
    let is_chain = sheet.column(1).any(|second| sheet.column(0).any(|first| first == second));
    // Any pairs of cells are a forest.
    let takes_forest = input.options.roots.is_some() || input.options.tree_number.is_some();
    let is_settled = readings.has_tree();
    if takes_forest && is_settled && !is_chain {
        return Ok(());
    } else if format.is_some() || input.options.columns().next().is_some() {
        return readings.add(sheet.read_links(&columns));
    }
    if is_flat_listing(sheet) {
        let message = "this looks like a listing of sizes with nothing nested, which is no tree: list with `du -a`";
        return readings.add(Err(input
            .unreadable(sheet.at(), message)
            .offering(sheet.flags(Format::Edges, &[]))));
    }
    let survey = match Survey::of(sheet) {
        Ok(survey) => survey,
        Err(error) => {
            readings.offer(sheet.flags(Format::Edges, &[]));
            return readings.add(Err(error));
        }
    };
    let is_indented =
        sheet.sample.iter().any(|row| indent(input, row) != indent(input, &sheet.sample[0]));
    let has_words = sheet.has_words(0) || sheet.has_words(1);
    let has_slashes = sheet.column(1).any(|cell| cell.contains(['/', '\\']))
        && !sheet.sample.iter().all(paths::is_pair_of_paths);
    // Lines that begin with the same word are names with spaces, in an outline or a path.

    let is_spaced = sheet.rows.cells().is_some_and(|cells| cells.separator == " ");
    if is_spaced && has_words && !is_chain && (is_indented || has_slashes) {
        return Ok(());
    }
    let is_plain = !(is_indented && has_words && is_spaced);
    if sheet.width() > 2 && sheet.header.is_none() {
        let sides = Columns { parent: None, left: Some(1), right: Some(2), ..columns.clone() };
        let is_node = |cell| number::integer(cell).is_some() || word::is_blank(cell);
        let is_alike = if has_words { sheet.has_words(2) } else { sheet.column(2).all(is_node) };
        match input
            .attempt(sheet.read_links(&sides))?
            .filter(|it| it.nodes().any(|node| node.right.is_some()))
        {
            // A third column of anything else would not lead to rows, and to all of them.
            Some(tree) if tree.len() == survey.rows => return readings.add(Ok(tree)),
            Some(tree) if is_alike && sheet.width() == 3 => {
                // Among names, `NA` may be one more.
                let may_be_name = |cell: &str| word::is_any(cell, &["na", "false"]);
                let has_doubt = has_words && (1..3).any(|it| sheet.column(it).any(may_be_name));
                readings.add_if(is_plain && !has_doubt, Ok(tree))?;
            }
            _ => {}
        }
    }
    if survey.has_null || survey.has_mark {
        let table = sheet.read_links(&columns);
        // No node among numbers is called -1 or NA.
        let is_rooted =
            table.as_ref().is_ok_and(|tree| tree.len() <= survey.rows + usize::from(takes_forest));
        let is_sure = is_rooted && !survey.has_zero && !has_words;
        readings.add_if(is_plain && (is_rooted || survey.has_null), table)?;
        if survey.has_null || is_sure {
            return Ok(());
        }
    }
    // A third column of numbers is a length.
    let are_lengths = |row: &Row| row.cells.iter().skip(2).all(|cell| number::is_number(cell));
    if sheet.width() == 2 || sheet.sample.iter().all(are_lengths) {
        return readings
            .add_if(is_plain && !(has_words && sheet.header.is_some()), read_edges(sheet));
    }
    match input.attempt(read_edges(sheet))? {
        _ if is_settled => Ok(()),
        Some(tree) => {
            let message = "what follows the first two cells may be nodes too";
            readings.add(Err(input.ambiguous(sheet.at(), message).offering(tree.flags)))
        }
        None => readings.add(Err(unlinked(sheet))),
    }
}

fn unlinked(sheet: &Sheet) -> Error {
    let names =
        columns::list(sheet.header.iter().chain(&sheet.sample).take(1).flat_map(|row| &row.cells));
    let message = format!(
        "no columns that link the rows were recognized among {names}: \
         --id-column and --parent-column name those that do"
    );
    sheet.input.unreadable(sheet.at(), message)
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

fn read_edges(sheet: &Sheet) -> Result<Parsed> {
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
