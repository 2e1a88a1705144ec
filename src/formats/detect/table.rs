//! Rows under a header that names their links.

use std::borrow::Cow;

use super::adjacency;
use super::candidate::{Candidate, Sniffed};
use super::columns::Choice;
use super::grid::{Grid, HEADER_ROWS};
use super::sample::{Sample, is_spreadsheets};
use crate::formats::read::{Columns, Kind, Layout, Plan};
use crate::formats::syntax::{Row, Rows, outline};
use crate::formats::text::{number, word};
use crate::formats::{Format, Input, Parsed, Result};
use crate::tree::HashSet;

/// A header with known names is a table's mark. But the words may also be in a line of other text,
/// unless they come first and a spreadsheet's separator is between them.
pub(super) fn sniff<'a>(sample: &'a Sample<'a>) -> Sniffed<'a> {
    let input = sample.input;
    let Some(table) = Table::find(sample)? else { return Ok(None) };
    let line = table.header_line(input);
    if outline::has_twig(line) || (outline::has_bullet(line) && input.options.format.is_none()) {
        return Ok(None);
    }
    let is_spreadsheet = is_spreadsheets(table.grid.separator());
    let may_be_neighbors = !is_spreadsheet || line.contains(':');
    let other = if may_be_neighbors { adjacency::note(sample)? } else { None };
    if is_spreadsheet && table.grid.is_first(&table.header) {
        return Candidate::marked(table.plan(input)?.with_notes(other));
    }
    let (above, below) = (table.grid.above(&table.header), table.grid.below(&table.header));
    let title = above.first().map(Row::filled);
    let is_titled = is_spreadsheet
        && above.len() <= below.len()
        && title.is_none_or(|cells| cells < table.header.filled());
    let plan = table.plan(input);
    let is_plain = title.is_none() && plan.as_ref().is_ok_and(|plan| plan.notes.is_empty());
    let plan = plan.map(|plan| plan.with_notes(other));
    Candidate::tried(input, "a table", plan, |tree| {
        let is_clean = is_plain && tree.notes.is_empty() && tree.added_root.is_none();
        is_titled || is_clean || has_grandchildren(tree)
    })
}

fn has_grandchildren(table: &Parsed) -> bool {
    let mut parents = table.nodes().filter_map(|node| node.parent);
    parents.next().is_some_and(|first| parents.any(|parent| parent != first))
}

pub(super) struct Table<'a> {
    grid: Grid<'a>,
    header: Row<'a>,
    choice: Choice,
}

impl<'a> Table<'a> {
    /// The lines under the first header that any separator shows.
    pub(super) fn find(sample: &'a Sample<'a>) -> Result<Option<Self>> {
        let (input, mut found) = (sample.input, None::<Self>);
        for separator in sample.separators() {
            let is_settled =
                |it: &Self| it.grid.is_first(&it.header) || !is_spreadsheets(separator);
            if found.as_ref().is_some_and(is_settled) {
                break;
            }
            let Some(table) = Self::of(input, sample.rows(separator, true))? else { continue };
            if !table.splits_other_cells(sample)?
                && found.as_ref().is_none_or(|it| table.has_row(&it.header))
            {
                found = Some(table);
            }
        }
        Ok(found)
    }

    /// `None` where there is no header with known names.
    pub(super) fn of(input: &Input, rows: Rows<'a>) -> Result<Option<Self>> {
        let grid = Grid::of(input, rows, HEADER_ROWS)?;
        let found = grid.find_header(input, HEADER_ROWS, |row| recognize(input, &grid, row))?;
        let found = found.map(|(header, choice)| (header.clone(), choice));
        Ok(found.map(|(header, choice)| Self { grid, header, choice }))
    }

    fn header_line<'t>(&self, input: &Input<'t>) -> &'t str {
        input.text[self.header.at..].lines().next().unwrap_or_default()
    }

    /// Keys have no punctuation, so `Employee Name,Line Manager` passes for a header at its spaces.
    fn splits_other_cells(&self, sample: &Sample) -> Result<bool> {
        if self.header.is_comment || !self.grid.rows.cells().is_some_and(|it| it.splits_names()) {
            return Ok(false);
        }
        let line = self.header_line(sample.input);
        let usual =
            sample.grid()?.map(Grid::separator).filter(|&it| it != "\t" || !line.contains("  "));
        let mut others = ["->", ": ", ", ", ",,"].into_iter().chain(usual);
        Ok(others.any(|other| other != self.grid.separator() && line.contains(other)))
    }

    /// What passed for a header may be a row of this table, with a semicolon in a cell.
    fn has_row(&self, other: &Row) -> bool {
        let is_other = |row: &Row| row.at == other.at && row.cells.len() == self.header.cells.len();
        self.grid.below(&self.header).iter().any(is_other)
    }

    pub(super) fn plan(self, input: &'a Input<'a>) -> Result<Plan<'a>> {
        let Self { grid, header, mut choice } = self;
        let is_data = |row: &&Row| row.number(choice.columns.id).is_some() && row.filled() > 1;
        if let Some(row) = grid.above(&header).iter().find(is_data) {
            return Err(input.unreadable(row.at, "this row is above the header"));
        }
        let body = grid.body(input, &header, &mut choice)?;
        settle_ids(input, &body, &header.cells, &mut choice)?;
        let plan = grid.plan(input, &header, layout(input, body, &choice.columns));
        let comments = grid.rows.cells().and_then(|cells| cells.doubt_comments());
        Ok(plan.with_notes(choice.into_notes().chain(comments)))
    }
}

/// The columns that `row` names, if it is a header.
fn recognize(input: &Input, grid: &Grid, row: &Row) -> Option<Choice> {
    // A row of data may well hold the words "manager" and "name".
    let is_asked = row.cell(0) == input.options.weight_column && row.cell(0).len() > 3;
    if row.cells.len() < 2 || (row.cell(0).starts_with(|c: char| c.is_ascii_digit()) && !is_asked) {
        return None;
    }
    let mut choice = Choice::named(&input.options, &row.cells)?;
    let is_as_wide = |other: &Row| other.cells.len() == row.cells.len();
    // A comment may merely mention the words.
    if row.is_comment && !grid.below(row).first().is_some_and(is_as_wide) {
        return None;
    }
    let Columns { id, parent, kind, .. } = choice.columns;
    let mut others = grid.above(row).iter().chain(grid.below(row));
    let ends = [id, parent.unwrap_or(id)];
    let names = ends.map(|end| row.cell(end));
    let names_node = others.clone().any(|it| ends.iter().any(|&end| names.contains(&it.cell(end))));
    let is_under_row = grid.above(row).iter().any(is_as_wide);
    // `source` or `child` may be a node. A title may be as wide, but then the header names no node.
    let is_doubtful = kind != Kind::Nodes || choice.is_unusual || is_under_row;
    if (is_doubtful && names_node) || (choice.is_unusual && is_under_row) {
        return None;
    }
    let recurs = others.any(|other| {
        let is_name = |cell: &str| !cell.is_empty() && !number::is_number(cell);
        let mut cells = row.cells.iter().enumerate().filter(|(_, cell)| is_name(cell));
        cells.any(|(column, cell)| cell == other.cell(id) || cell == other.cell(column))
    });
    if (names_node || recurs) && input.options.header.is_none() && !row.is_comment {
        let doubt = "is read as the header, though it names a node; --header no makes it a row";
        choice.notes.push(("header", input.note(row.at, doubt)));
    }
    Some(choice)
}

/// Where the parents are never found under the likeliest header for ids, moves the ids to the
/// column in which they are.
pub(super) fn settle_ids(
    input: &Input,
    rows: &Rows,
    header: &[Cow<str>],
    choice: &mut Choice,
) -> Result<()> {
    const PARENTS: usize = 1000;
    let Some(parent) = choice.columns.parent.filter(|_| !choice.other_ids.is_empty()) else {
        return Ok(());
    };
    let spelling = |cell: &str| number::integer(cell).map_or(cell.into(), |it| it.to_string());
    let mut parents = HashSet::<String>::default();
    let mut has_root = false;
    for row in rows.clone().take(PARENTS) {
        let row = row?;
        if word::is_blank(row.cell(parent)) || matches!(row.number(parent), Some(-1 | 0)) {
            has_root = true;
        } else {
            parents.insert(spelling(row.cell(parent)));
        }
    }
    // One parent for all the rows is a root that has none.
    let mut hits = vec![0; choice.other_ids.len()];
    for (count, row) in
        rows.clone().take_while(|_| parents.len() > usize::from(!has_root)).enumerate()
    {
        let row = row?;
        input.check_rows(count)?;
        let is_parent = |column| parents.contains(&spelling(row.cell(column)));
        if is_parent(choice.columns.id) {
            return Ok(());
        }
        for (hits, &column) in hits.iter_mut().zip(&choice.other_ids) {
            *hits += usize::from(is_parent(column));
        }
    }
    // All are there once, but perhaps for a root without a row.
    let fits = |&hits: &usize| hits > 0 && (hits..=hits + 1).contains(&parents.len());
    let Some(other) = hits.iter().position(fits) else { return Ok(()) };
    choice.columns.id = choice.other_ids[other];
    choice.find_names(&input.options, header);
    Ok(())
}

pub(super) fn layout<'a>(input: &Input, rows: Rows<'a>, columns: &Columns) -> Layout<'a> {
    let is_undirected =
        input.wants(Format::Edges) || (columns.kind == Kind::Edges && !input.wants(Format::Table));
    match columns.parent {
        Some(parent) if is_undirected => Layout::Edges(rows, [parent, columns.id]),
        _ => Layout::Table(rows, columns.clone()),
    }
}
