//! Rows under a header that names their links.

use super::columns::Links;
use super::grid::{self, Grid};
use super::{readings::Readings, search, sheet::MAX_COLUMNS, sheet::Sheet};
use crate::error::Reason;
use crate::formats::read::{Columns, Kind};
use crate::formats::syntax::{Row, outline};
use crate::formats::text::{number, word};
use crate::formats::{Format, Input, Parsed, Result};
use crate::tree::HashSet;

pub(super) struct Table<'a> {
    sheet: Sheet<'a>,
    links: Links,
    /// False where the header could be a line of data, with nodes called `name` and `parent`.
    pub(super) is_signature: bool,
    /// Whether it is likelier to be one. Then the table is at best a rival.
    is_doubtful: bool,
    /// Whether a word of the header is a node too.
    names_nodes: bool,
}

impl<'a> Table<'a> {
    pub(super) fn new(sheet: Sheet<'a>, links: Links) -> Self {
        Self { sheet, links, is_signature: true, is_doubtful: false, names_nodes: false }
    }

    /// `None` where there is no header with known names.
    pub(super) fn find(input: &'a Input<'a>, grids: &[Grid<'a>]) -> Result<Option<Self>> {
        let grids = if input.wants(Format::Paths) { &[] } else { grids };
        let found = grid::find_header(input, grids, |grid, row| recognize(input, grid, row))?;
        let Some((grid, header, links)) = found else { return Ok(None) };
        let id = links.columns.id;
        let is_data = |row: &&Row| row.number(id).is_some() && row.filled() > 1;
        let (above, below) = (grid.above(header), grid.below(header));
        let is_title = |row: &Row| row.filled() < header.filled();
        let names_nodes = grid.recurs(header, &Vec::from_iter(0..header.filled().min(MAX_COLUMNS)));
        // Spaces also part the words of a line that is one name, such as `Parent Node`.
        let has_cells =
            grid.separator() != " " || below.first().is_none_or(|it| it.number(id).is_some());
        let is_plain = has_cells
            && above.iter().all(is_title)
            && (above.is_empty() || below.iter().all(|row| row.cells.len() > 1))
            && !names_nodes;
        let is_signature =
            is_plain || input.options.header.is_some() || input.options.names_links();
        if let Some(row) = above.iter().find(is_data) {
            let error = input.unreadable(row.at, "this row is above the header");
            return if links.has_own_ids && has_cells { Err(error) } else { Ok(None) };
        }
        let is_among_words = grid.separator() == " " && above.iter().any(|row| row.filled() > 1);
        let is_doubtful = !is_signature
            && (names_nodes || is_among_words)
            && (!above.is_empty() || grid.separator() == " " || links.columns.kind == Kind::Edges);
        Ok(Some(Self {
            is_signature,
            is_doubtful,
            names_nodes,
            ..Self::new(Sheet::under(input, grid, header)?, links)
        }))
    }

    /// Where the header's own links fail, other columns are offered but never taken.
    pub(super) fn read(&self) -> Result<Parsed> {
        let (input, mut readings) = (self.sheet.input, Readings::new(self.sheet.input));
        self.try_links(&mut readings)?;
        let error = match readings.decide() {
            Err(error) if input.is_misreading(&error) => error,
            other => return other,
        };
        let is_of_links = !matches!(error.kind(), Reason::InvalidWeight | Reason::AmbiguousTree);
        if !is_of_links || input.options.names_links() || self.links.columns.kind == Kind::Edges {
            return Err(error);
        }
        let others = input.attempt(search::links(&self.sheet))?.map(|found| found.columns);
        let flags = others.iter().flatten().map(|it| self.sheet.table_flags(Format::Table, it));
        Err(flags.fold(error, |error, flags| error.offering(flags)))
    }

    pub(super) fn try_links(&self, readings: &mut Readings) -> Result<()> {
        let (sheet, links, options) = (&self.sheet, &self.links, &self.sheet.input.options);
        let asked = [options.parent_column, options.left_column, options.right_column];
        for name in asked.into_iter().filter(|name| !name.is_empty()) {
            sheet.find("", name)?;
        }
        let ids = sheet.input.attempt(self.ids(links.columns.parent))?;
        for id in ids.unwrap_or_else(|| vec![links.columns.id]) {
            let reading = sheet.read_links(&Columns { id, ..links.columns.clone() });
            // Any row makes a table under a root that has none.
            let is_rooted = |tree: &Parsed| {
                tree.format == Format::Edges || (2..tree.lines_read).contains(&tree.len())
            };
            let is_sure =
                self.is_signature || !self.names_nodes || reading.as_ref().map_or(true, is_rooted);
            readings.add_if(is_sure && !self.is_doubtful, reading)?;
        }
        if let Some(parent) = links.other_parent.filter(|_| readings.has_tree()) {
            for id in self.ids(Some(parent))? {
                let columns = Columns { id, parent: Some(parent), ..Columns::default() };
                readings.add_if(false, sheet.read_links(&columns))?;
            }
        }
        Ok(())
    }

    /// The columns that `parent` refers to: those with names for ids, or else any other. Reading
    /// stops at the first parent that is found under a header such as `id`.
    fn ids(&self, parent: Option<usize>) -> Result<Vec<usize>> {
        let (sheet, Links { columns, has_own_ids, other_ids, .. }) = (&self.sheet, &self.links);
        let Some(mut parent) = parent else { return Ok(vec![columns.id]) };
        let mut ids = [&[columns.id][..], other_ids].concat();
        let named = ids.len();
        let rest = (0..sheet.width()).filter(|it| *it != columns.id && !other_ids.contains(it));
        ids.extend(rest.filter(|&column| !has_own_ids && column != parent));
        let mut places = ids.clone();
        let rows = sheet.project(places.iter_mut().chain([&mut parent]).collect(), 0);
        let spelling = |cell: &str| number::integer(cell).map_or(cell.into(), |it| it.to_string());
        let (mut parents, mut has_root) = (HashSet::<String>::default(), false);
        for row in rows.clone().take(if ids.len() > 1 { 1000 } else { 0 }) {
            let row = row?;
            if word::is_blank(row.cell(parent)) || matches!(row.number(parent), Some(-1 | 0)) {
                has_root = true;
            } else {
                parents.insert(spelling(row.cell(parent)));
            }
        }
        let mut is_referred = vec![false; ids.len()];
        // One parent for all the rows is a root that has none.
        for (count, row) in rows.take_while(|_| parents.len() > usize::from(!has_root)).enumerate()
        {
            let row = row?;
            sheet.input.check_rows(count)?;
            for (is_referred, &place) in is_referred.iter_mut().zip(&places) {
                *is_referred = *is_referred
                    || (row.cell(place) != row.cell(parent)
                        && parents.contains(&spelling(row.cell(place))));
            }
            if is_referred[0] && (*has_own_ids || named == 1) {
                return Ok(vec![columns.id]);
            }
        }
        let among = if is_referred[..named].contains(&true) { named } else { ids.len() };
        let referred =
            Vec::from_iter((0..among).filter(|&it| is_referred[it]).map(|it| ids[it]).take(4));
        Ok(if referred.is_empty() { vec![columns.id] } else { referred })
    }
}

/// The columns that `row` names, if it is a header.
fn recognize(input: &Input, grid: &Grid, row: &Row) -> Option<Links> {
    let line = input.text[row.at..].lines().next().unwrap_or_default();
    // A row of data may well hold the words "manager" and "name".
    let is_asked = row.cell(0) == input.options.weight_column && row.cell(0).len() > 3;
    let is_data = row.cell(0).starts_with(|c: char| c.is_ascii_digit()) && !is_asked;
    // A comment may merely mention the words.
    let is_as_wide = grid.below(row).first().is_some_and(|it| it.cells.len() == row.cells.len());
    // Keys have no punctuation, so `Employee Name,Line Manager` would pass at its spaces.
    let has_other_cells = grid.separator() == " "
        && (line.contains([',', ';', '|', '>', ':', '/']) || outline::has_bullet(line));
    if row.cells.len() < 2
        || is_data
        || (row.is_comment && !is_as_wide)
        || has_other_cells
        || grid.has_heads()
    {
        return None;
    }
    Links::of(&input.options, &row.cells)
}
