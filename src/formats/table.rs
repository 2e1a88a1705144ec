//! A row for each node: its id with its parent, or with its left and right children.

use std::mem;

use super::{
    Format, Parsed,
    columns::{Columns, Kind},
    draft::{Draft, Side},
    input::Input,
    sheet::{Row, Rows},
    word,
};
use crate::{
    Error,
    error::{Reason, quote},
};

pub(super) fn read<'a>(
    input: &'a Input<'a>,
    rows: impl Rows<'a>,
    columns: &Columns,
) -> Result<Parsed, Error> {
    let mut table = Table { input, draft: Draft::new(input), rowless: None };
    // Ids come first: whether `0` or `NA` means "none" depends on whether a row has that id.
    let mut under_zero = 0;
    for row in rows.clone() {
        let row = row?;
        under_zero += usize::from(columns.parent.and_then(|parent| row.number(parent)) == Some(0));
        table.add(row, columns)?;
    }
    let listed = table.draft.nodes.len();
    // One row under 0 is the root. Several are the children of a root without a row.
    let zero_is_root = columns.kind != Kind::Nodes || under_zero > 1;
    for (node, row) in rows.enumerate() {
        let mut row = row?;
        if let Some(parent) = table.linked(&mut row, columns.parent, zero_is_root)? {
            if parent >= listed {
                table.rowless = table.rowless.max(Some(parent));
            }
            if parent != node {
                table.link(node, parent, None, row.at)?;
            }
        }
        for (column, side) in [(columns.left, Side::Left), (columns.right, Side::Right)] {
            // As a parent, `.` is a folder.
            let column = column.filter(|&column| row.cell(column) != ".");
            if let Some(child) = table.linked(&mut row, column, false)? {
                table.link(child, node, Some(side), row.at)?;
            }
        }
    }
    table.check_one_root()?;
    table.check_no_cycle()?;
    table.check_sides()?;
    let mut draft = table.draft;
    if let Some(root) = table.rowless {
        // `ROOT`, or the next column's cell where only spaces stand for a blank one.
        let is_number = |node: usize| word::integer(&draft.nodes[node].name).is_some();
        let is_odd = columns.kind == Kind::Nodes && !is_number(root) && (0..listed).all(is_number);
        if is_odd && input.options.null.is_empty() {
            let name = draft.name(root);
            let message = format!(
                "{name} may be a node or mean \"no parent\": pass --null null for a node, \
                 or --null {name}"
            );
            return Err(input.ambiguous(draft.nodes[root].at, message));
        }
        draft.notes.push(format!("{} has no row of its own: taken as the root", draft.cite(root)));
    }
    draft.notes.extend_from_slice(&columns.notes);
    draft.finish(Format::Table)
}

struct Table<'a> {
    input: &'a Input<'a>,
    draft: Draft<'a>,
    /// The latest parent that has no row.
    rowless: Option<usize>,
}

impl<'a> Table<'a> {
    fn add(&mut self, mut row: Row<'a>, columns: &Columns) -> Result<(), Error> {
        if row.cell(columns.id).is_empty() {
            return Err(self.input.error(Reason::MissingId, row.at, "this row has no id"));
        }
        let weight = columns.weight.map(|column| row.cell(column).to_owned());
        let count = self.draft.nodes.len();
        let node = self.draft.intern(mem::take(&mut row.cells[columns.id]), row.at)?;
        if node < count {
            let message = format!("a second row for {}", self.draft.cite(node));
            return Err(self.input.error(Reason::DuplicateId, row.at, message));
        }
        weight.map_or(Ok(()), |weight| self.draft.weigh(node, &weight, row.at))
    }

    /// The node that a cell points at, which is added if it has no row.
    fn linked(
        &mut self,
        row: &mut Row<'a>,
        column: Option<usize>,
        zero_is_node: bool,
    ) -> Result<Option<usize>, Error> {
        let Some(cell) = column.and_then(|column| row.cells.get_mut(column)) else {
            return Ok(None);
        };
        if self.input.is_given_null(cell) {
            return Ok(None);
        }
        if let Some(node) = self.draft.find(cell) {
            return Ok(Some(node));
        }
        let number = word::integer(cell);
        let is_none = number == Some(-1) || (number == Some(0) && !zero_is_node);
        if word::is_blank(cell) || is_none {
            return Ok(None);
        }
        self.draft.intern(mem::take(cell), row.at).map(Some)
    }

    fn link(
        &mut self,
        child: usize,
        parent: usize,
        side: Option<Side>,
        at: usize,
    ) -> Result<(), Error> {
        let (draft, entry) = (&self.draft, &self.draft.nodes[child]);
        let (reason, problem) = match entry.parent {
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
                (entry.parent, entry.side) = (Some(parent), side.or(entry.side));
                return Ok(());
            }
        };
        Err(self.input.error(reason, at, format!("{} {problem}", draft.name(child))))
    }

    fn check_one_root(&self) -> Result<(), Error> {
        let nodes = &self.draft.nodes;
        let mut roots = (0..nodes.len()).filter(|&node| nodes[node].parent.is_none());
        let (Some(first), Some(second)) = (roots.next(), roots.next()) else { return Ok(()) };
        if let Some(parent) = self.rowless {
            let name = self.draft.name(parent);
            let advice = "if the ids are in another column, pass --id-column";
            let message = format!("no row has the id {name}, named here as a parent; {advice}");
            return Err(self.input.error(Reason::UnknownNode, nodes[parent].at, message));
        }
        let (name, first) = (self.draft.name(second), self.draft.cite(first));
        let message = format!("{name} has no parent, and neither has {first}: a tree has one root");
        Err(self.input.error(Reason::MultipleRoots, nodes[second].at, message))
    }

    /// Where left and right are given, a parent link alone does not place a child.
    fn check_sides(&self) -> Result<(), Error> {
        let nodes = &self.draft.nodes;
        match nodes.iter().find(|node| node.parent.is_some() && node.side.is_none()) {
            Some(loose) if nodes.iter().any(|node| node.side.is_some()) => {
                let message =
                    format!("{} is neither left nor right of its parent", quote(&loose.name));
                Err(self.input.error(Reason::InconsistentLinks, loose.at, message))
            }
            _ => Ok(()),
        }
    }

    /// Walks up from each node until it meets a walk: an earlier one, or in a cycle its own.
    fn check_no_cycle(&self) -> Result<(), Error> {
        let nodes = &self.draft.nodes;
        self.input.meter.pass(nodes.len(), size_of::<usize>())?;
        let mut walk_of = vec![usize::MAX; nodes.len()];
        for walk in 0..nodes.len() {
            let mut next = Some(walk);
            while let Some(node) = next.filter(|&node| walk_of[node] == usize::MAX) {
                walk_of[node] = walk;
                next = nodes[node].parent;
            }
            if let Some(node) = next.filter(|&node| walk_of[node] == walk) {
                let parent = self.draft.cite(nodes[node].parent.unwrap_or(node));
                let message =
                    format!("{} is its own ancestor, through {parent}", self.draft.name(node));
                return Err(self.input.error(Reason::Cycle, nodes[node].at, message));
            }
        }
        Ok(())
    }
}
