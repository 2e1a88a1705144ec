//! A row for each node: its id with its parent, or with its left and right children.

use std::{borrow::Cow, mem};

use super::columns::{self, Columns, Kind};
use crate::error::{Reason, quote};
use crate::formats::build::{Draft, Side, offer_roots};
use crate::formats::syntax::{Row, Rows};
use crate::formats::text::{number, word};
use crate::formats::{Format, Input, Parsed, Result, large};

pub(crate) fn read<'a>(draft: Draft<'a>, rows: &mut Rows<'a>, columns: &Columns) -> Result<Parsed> {
    let mut parsed = link_rows(draft, rows, columns).map_err(|error| {
        // Nested sets keep counters under these names.
        match columns.parent.filter(|_| columns.left.or(columns.right).is_some()) {
            Some(parent) => error.offering([("parent-column", columns::list(rows, &[parent]))]),
            None => error,
        }
    })?;
    let used = [Some(columns.id), columns.parent, columns.left, columns.right];
    let used = columns::list(rows, &Vec::from_iter(used.into_iter().flatten()));
    parsed.method = columns.describe(rows, format!("linked by {used}"));
    Ok(parsed)
}

fn link_rows<'a>(mut draft: Draft<'a>, rows: &mut Rows<'a>, columns: &Columns) -> Result<Parsed> {
    let input = draft.input;
    draft.weights.are_json = rows.cells().is_none();
    let sides = [None, Some(Side::Left), Some(Side::Right)];
    let links = [columns.parent, columns.left, columns.right].into_iter().zip(sides);
    let links = Vec::from_iter(links.filter_map(|(column, side)| Some((column?, side))));
    let mut table = Table { input, draft, rowless: None };
    // Ids come first: whether `0` or `NA` means "none" depends on whether a row has that id.
    let (mut cells, mut under_zero, mut rules) = (Vec::new(), 0, 0);
    rows.each(|row| {
        // Among operators `-` is a node, but not in a row that has no id.
        let is_dashes = || row.filled() > 0 && row.cells.iter().all(|it| matches!(&**it, "" | "-"));
        if row.cell(columns.id).is_empty() && is_dashes() {
            rules += 1;
            return Ok(());
        }
        under_zero += usize::from(columns.parent.and_then(|parent| row.number(parent)) == Some(0));
        for &(column, _) in &links {
            let cell = row.cells.get(column).cloned().unwrap_or_default();
            input.keep(&cell)?;
            large::push(input, &mut cells, cell, row.at)?;
        }
        table.add(row, columns)
    })?;
    rows.lines_read = rows.lines_read.saturating_sub(rules);
    let listed = table.draft.nodes.len();
    let known = table.look_up(&cells)?;
    // One row under 0 is the root. Several are the children of a root without a row.
    let zero_is_root = columns.kind != Kind::Nodes || under_zero > 1;
    let places = (0..listed).flat_map(|node| links.iter().map(move |&(_, side)| (node, side)));
    for ((node, side), (cell, known)) in places.zip(cells.into_iter().zip(known)) {
        input.spend(1)?;
        // As a parent, `.` is a folder.
        if input.is_given_null(&cell) || (side.is_some() && cell == ".") {
            continue;
        }
        let at = table.draft.nodes[node].at();
        let other = match known {
            Some(other) => other as usize,
            None if means_none(input, &cell, zero_is_root && side.is_none()) => {
                table.draft.took_for_null(&cell, at);
                continue;
            }
            None => table.draft.intern(cell, at)?,
        };
        if side.is_some() {
            table.link(other, node, side, at)?;
        } else if other != node {
            table.rowless = table.rowless.max(Some(other).filter(|&other| other >= listed));
            table.link(node, other, None, at)?;
        }
    }
    table.check_parents_have_rows(listed, &columns::list(rows, &[columns.id]))?;
    if table.draft.takes_forest() || table.draft.tops().nth(1).is_none() {
        table.draft.check_no_cycle()?;
        if columns.left.or(columns.right).is_some() {
            table.check_sides()?;
        }
        table.infer_root(columns, listed)?;
    }
    let has_all_rows = table.draft.nodes.len() == listed;
    Ok(Parsed { has_all_rows, ..table.draft.finish(Format::Table)? })
}

/// Whether a cell that is no row's id stands for no node.
fn means_none(input: &Input, cell: &str, zero_is_node: bool) -> bool {
    let number = number::integer(cell);
    let is_blank = word::is_blank(cell) && !input.is_given_name(cell);
    is_blank || number == Some(-1) || (number == Some(0) && !zero_is_node)
}

struct Table<'a> {
    input: &'a Input<'a>,
    draft: Draft<'a>,
    /// The latest parent that has no row.
    rowless: Option<usize>,
}

impl<'a> Table<'a> {
    fn add(&mut self, row: &mut Row<'a>, columns: &Columns) -> Result<()> {
        if row.cell(columns.id).is_empty() {
            return Err(self.input.error(Reason::MissingId, row.at, "this row has no id"));
        }
        let node = self.draft.nodes.len();
        columns.give_extras(&mut self.draft, node, row)?;
        self.draft.add(mem::take(&mut row.cells[columns.id]), row.at, None)?;
        Ok(())
    }

    /// The row that each cell points at, once all are in.
    fn look_up(&mut self, cells: &[Cow<str>]) -> Result<Vec<Option<u32>>> {
        let draft = &mut self.draft;
        if let Some([first, second]) = draft.index.extend(self.input, &draft.nodes)? {
            let message = format!("a second row for {}", draft.cite(first));
            return Err(self.input.error(Reason::DuplicateId, draft.nodes[second].at(), message));
        }
        draft.index.find_all(self.input, &draft.nodes, cells)
    }

    fn link(&mut self, child: usize, parent: usize, side: Option<Side>, at: usize) -> Result<()> {
        let (draft, entry) = (&self.draft, &self.draft.nodes[child]);
        let (reason, problem) = match entry.parent() {
            _ if child == parent => (Reason::SelfLink, "is its own child".into()),
            Some(other) if other != parent => {
                let (first, second) = (draft.cite(other), draft.cite(parent));
                (Reason::MultipleParents, format!("has two parents, {first} and {second}"))
            }
            Some(_) if side.is_some() && entry.side.is_some() => {
                (Reason::DuplicateChild, "is both the left and the right child".into())
            }
            _ => {
                let entry = &mut self.draft.nodes[child];
                entry.set_parent(Some(parent));
                entry.side = side.or(entry.side);
                return Ok(());
            }
        };
        Err(self.input.error(reason, at, format!("{} {problem}", draft.name(child))))
    }

    /// Beside another root, a parent without a row is more likely a mistake than a root.
    fn check_parents_have_rows(&self, listed: usize, ids: &str) -> Result<()> {
        let draft = &self.draft;
        let is_refused = |_: &usize| !draft.takes_forest() && draft.tops().nth(1).is_some();
        let Some(parent) = self.rowless.filter(is_refused) else { return Ok(()) };
        let has_no_match = draft.nodes.iter().all(|it| it.parent().is_none_or(|up| up >= listed));
        let (case, at) = (self.other_case(parent, listed), draft.nodes[parent].at());
        let may_be_forest =
            case.is_none() && !has_no_match && draft.tops().all(|top| top >= listed);
        let hint = match case {
            Some(other) => other,
            None if has_no_match => format!("; no parent is in {ids}"),
            None if draft.tops().all(|top| top >= listed) => {
                let other = draft.cite(draft.tops().find(|&top| top != parent).unwrap_or(parent));
                format!("; {other} has none either")
            }
            None => String::new(),
        };
        let message =
            format!("no row has the id {}, named here as a parent{hint}", draft.name(parent));
        let error = self.input.error(Reason::UnknownNode, at, message);
        Err(if may_be_forest { offer_roots(error) } else { error })
    }

    /// Names a row whose id differs from that of `parent` only in case.
    fn other_case(&self, parent: usize, listed: usize) -> Option<String> {
        let lower = |node: usize| self.draft.nodes[node].name.chars().flat_map(char::to_lowercase);
        let row = (0..listed).find(|&row| lower(row).eq(lower(parent)))?;
        Some(format!("; {} differs from it only in case", self.draft.cite(row)))
    }

    /// A parent without a row is the root, unless it may as well mean "no parent".
    fn infer_root(&mut self, columns: &Columns, listed: usize) -> Result<()> {
        let Some(root) = self.rowless else { return Ok(()) };
        let other_case = self.other_case(root, listed).unwrap_or_default();
        let (input, draft) = (self.input, &mut self.draft);
        let name = &*draft.nodes[root].name;
        // `ROOT`, or the next column's cell where only spaces stand for a blank one.
        let is_number = |node: usize| number::integer(&draft.nodes[node].name).is_some();
        let is_unlike_ids =
            columns.kind == Kind::Nodes && !is_number(root) && (0..listed).all(is_number);
        let is_doubtful = is_unlike_ids || word::is_placeholder(name) || !other_case.is_empty();
        if is_doubtful && input.options.null.is_empty() {
            let hint = format!(": it has no row{other_case}");
            return Err(input.node_or_none(draft.nodes[root].at(), name, &hint));
        }
        let root = draft.cite(root);
        draft.notes.push(format!("{root} has no row of its own: taken as the root"));
        Ok(())
    }

    /// Where left and right are given, a parent link alone does not place a child.
    fn check_sides(&self) -> Result<()> {
        let nodes = &self.draft.nodes;
        match nodes.iter().find(|node| node.parent().is_some() && node.side.is_none()) {
            Some(loose) if nodes.iter().any(|node| node.side.is_some()) => {
                let message =
                    format!("{} is neither left nor right of its parent", quote(&loose.name));
                Err(self.input.error(Reason::InconsistentLinks, loose.at(), message))
            }
            _ => Ok(()),
        }
    }
}
