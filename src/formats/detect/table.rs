//! Tables that show which columns link their rows: by a header's names, or by being SWC.

use super::sheet::{MAX_COLUMNS, Sheet};
use super::{columns::Links, readings::Readings, search, split};
use crate::error::Reason;
use crate::formats::read::{Columns, Kind};
use crate::formats::syntax::{Row, outline};
use crate::formats::{Format, Input, Parsed, Result, text::number};

pub(super) struct Table<'a> {
    sheet: Sheet<'a>,
    links: Links,
    /// False where the header could be a line of data, with nodes called `name` and `parent`.
    pub(super) is_signature: bool,
    /// Whether its words recur below, or it stands among prose. Then each node must have a row.
    is_doubtful: bool,
}

impl<'a> Table<'a> {
    pub(super) fn new(sheet: Sheet<'a>, links: Links) -> Self {
        Self { sheet, links, is_signature: true, is_doubtful: false }
    }

    /// `None` where there is no header with known names.
    pub(super) fn find(sheets: &[Sheet<'a>]) -> Result<Option<Self>> {
        let Some((all, ref header, links)) = split::find_header(sheets, recognize)? else {
            return Ok(None);
        };
        let (input, above, below) = (all.input, all.above(header), all.below(header));
        let has_number = |row: &Row| row.number(links.columns.id).is_some();
        // Spaces also part the words of a line that is one name, such as `Parent Node`.
        let has_cells = all.separator() != " " || below.first().is_none_or(has_number);
        if let Some(row) = above.iter().find(|row| has_number(row) && row.filled() > 1) {
            let error = input.unreadable(row.at, "this row is above the header");
            return if links.has_own_ids && has_cells { Err(error) } else { Ok(None) };
        }
        let are_titles = above.iter().all(|row| row.filled() < header.filled())
            && (above.is_empty() || below.iter().all(|row| row.cells.len() > 1));
        let recurs = all.recurs(header, &Vec::from_iter(0..header.filled().min(MAX_COLUMNS)));
        let is_asked = input.options.header.is_some() || input.options.names_links();
        let is_signature = is_asked || (has_cells && are_titles && !recurs);
        let is_among_words = all.separator() == " " && above.iter().any(|row| row.filled() > 1);
        let is_doubtful = !is_signature && (recurs || is_among_words);
        Ok(Some(Self { sheet: all.under(header)?, links, is_signature, is_doubtful }))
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
        let others = input.attempt(search::links(&self.sheet))?.unwrap_or_default();
        let flags = others.iter().map(|columns| self.sheet.link_flags(Format::Table, columns));
        Err(flags.fold(error, |error, flags| error.offering(flags)))
    }

    pub(super) fn try_links(&self, readings: &mut Readings) -> Result<()> {
        let (sheet, links) = (&self.sheet, &self.links);
        // A column that is asked for and missing is the fault, whatever the others hold.
        sheet.asked_links()?;
        // Lines of a few words may link up by chance.
        let is_evident = |tree: &Parsed| {
            tree.has_all_rows
                && tree.len() > 1
                && (tree.labels.is_empty() || sheet.separator() != " ")
        };
        for id in search::ids(sheet, links, links.columns.parent)? {
            let reading = sheet.read_links(Columns { id, ..links.columns });
            readings
                .add_if(!self.is_doubtful || reading.as_ref().map_or(true, is_evident), reading)?;
        }
        if links.other_parent.is_some() && readings.has_tree() {
            for id in search::ids(sheet, links, links.other_parent)? {
                let columns = Columns { id, parent: links.other_parent, ..Columns::default() };
                readings.add_if(false, sheet.read_links(columns))?;
            }
        }
        Ok(())
    }
}

/// The columns that `row` names, if it is a header.
fn recognize(sheet: &Sheet, row: &Row) -> Option<Links> {
    let (input, first) = (sheet.input, row.cell(0));
    // A row of data may well hold the words "manager" and "name", but a header may be a year.
    let is_year = first == input.options.weight_column && first.len() > 3;
    let is_data = first.starts_with(|c: char| c.is_ascii_digit()) && !is_year;
    // Cut at its spaces, `Employee Name,Line Manager` would have the columns `Employee` and `Manager`.
    let line = input.line_at(row.at);
    let has_other_cells = sheet.separator() == " "
        && (line.contains([',', ';', '|', '>', ':', '/']) || outline::has_bullet(line));
    let is_ruled_out = row.cells.len() < 2 || is_data || has_other_cells || sheet.lists_neighbors();
    if is_ruled_out || input.wants(Format::Paths) {
        return None;
    }
    Links::of(&input.options, &row.cells)
}

/// SWC, in which neurons are traced, has seven numbers on each line: id, type, x, y, z, radius and
/// parent. `None` for any other text.
pub(super) fn read_swc<'a>(input: &'a Input<'a>) -> Result<Option<Parsed>> {
    const PARENT: usize = 6;
    let is_open = input.allows(Format::Table) && input.options.header != Some(true);
    if !is_open || !input.body().starts_with(|c: char| c.is_ascii_digit()) {
        return Ok(None);
    }
    let is_point = |row: &Row| {
        [0, 1, PARENT].iter().all(|&column| row.number(column).is_some_and(|number| number >= -1))
            && (2..PARENT).all(|it| number::is_number(row.cell(it)) || row.cell(it) == "NA")
    };
    // Some programs put tabs between some of the columns, and spaces between the rest.
    for separator in [" ", ","] {
        let sheet = Sheet::split(input, separator, false)?;
        // One line is a level order, unless it could be a root's.
        let is_root = sheet.column(PARENT).eq(["-1"]);
        if (is_root || sheet.sample.len() > 1) && sheet.sample.iter().all(is_point) {
            if is_root && !input.wants(Format::Table) {
                let doubt = input.ambiguous(sheet.at(), "this may be a list, or one point of SWC");
                let as_list = doubt.offering([("format", "level-order")]);
                return Err(as_list.offering([("format", "table")]));
            }
            let asked = sheet.asked_links()?;
            let parent = if input.options.names_links() { asked.parent } else { Some(PARENT) };
            return sheet.read_links(Columns { parent, ..asked }).map(Some);
        }
    }
    Ok(None)
}
