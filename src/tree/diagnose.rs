//! Says why a list of nodes, or a pair of columns, is no tree.

use super::{Form, ID, Ids, LEFT, NodeId, PARENT, RIGHT, Row};
use crate::error::{Error, Reason};

const COLUMNS: [&str; 4] = ["id", "parent", "left", "right"];
const NONE: u32 = u32::MAX;

/// The form in which rows were sent, whose words an error uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rows {
    Nodes,
    Columns,
}

impl Rows {
    fn error(self, reason: Reason, row: usize, column: usize, message: String) -> Error {
        let field = match self {
            Self::Nodes => format!("tree.nodes[{row}].{}", COLUMNS[column]),
            Self::Columns => format!("tree.columns.{}s[{row}]", COLUMNS[column]),
        };
        Error::new(reason, field, message)
    }

    pub(super) fn flaw(self, [id, ..]: Row, row: usize, column: usize) -> Error {
        if column == ID {
            let message = format!("nodes[{row}] has no id: give every node a unique one");
            return self.error(Reason::MissingId, row, column, message);
        }
        let link = COLUMNS[column];
        let message =
            format!("node {id} has itself as its {link}: if it has none, leave {link} out");
        self.error(Reason::SelfLink, row, column, message)
    }

    pub(super) fn repeated_id(self, id: NodeId, first: usize, again: usize) -> Error {
        let list = if self == Self::Nodes { "nodes" } else { "ids" };
        let message = format!(
            "{list}[{first}] and {list}[{again}] both have id {id}: give every node its own"
        );
        self.error(Reason::DuplicateId, again, ID, message)
    }

    /// The first fault among the links of nodes whose ids are in order.
    pub(super) fn links(self, rows: &[Row], ids: &Ids, form: Form) -> Error {
        let mut row_at = vec![NONE; rows.len()];
        for (row, &[id, ..]) in rows.iter().enumerate() {
            row_at[ids.place_of_nth(row, id) as usize] = row as u32;
        }
        let row_of = |id| row_at.get(ids.place(id) as usize).copied();
        match self.parents(rows, form, row_of) {
            Ok(parents) => {
                self.cycle(rows, form, &parents).unwrap_or_else(|| self.roots(rows, &parents))
            }
            Err(error) => error,
        }
    }

    /// The row of each row's parent, or the first link that is wrong in itself.
    fn parents(
        self,
        rows: &[Row],
        form: Form,
        row_of: impl Fn(NodeId) -> Option<u32>,
    ) -> Result<Vec<u32>, Error> {
        let mut parents = vec![NONE; rows.len()];
        for (row, fields @ &[id, ..]) in rows.iter().enumerate() {
            for (column, &other) in fields.iter().enumerate().filter(|&(_, &other)| other != id) {
                let other_row =
                    row_of(other).ok_or_else(|| self.unknown(row, column, id, other))?;
                if form == Form::Parents {
                    parents[row] = other_row;
                } else if column != PARENT {
                    let earlier = std::mem::replace(&mut parents[other_row as usize], row as u32);
                    if let Some(&[rival, ..]) = rows.get(earlier as usize) {
                        return Err(self.linked_twice(row, column, other, rival, id));
                    }
                }
            }
        }
        for (row, &[id, given, ..]) in rows.iter().enumerate() {
            let actual = rows.get(parents[row] as usize).map(|parent| parent[ID]);
            if given != id && actual != Some(given) {
                let holder = actual.map_or("no node".into(), |parent| format!("node {parent}"));
                let message = format!(
                    "node {id} names {given} as its parent, but {holder} has it as left or right: \
                     make the links agree"
                );
                return Err(self.error(Reason::InconsistentLinks, row, PARENT, message));
            }
        }
        Ok(parents)
    }

    fn unknown(self, row: usize, column: usize, id: NodeId, other: NodeId) -> Error {
        let link = COLUMNS[column];
        let advice = match other {
            0 | -1 if self == Self::Columns => {
                format!("{other} is an id like any other, so make the root its own parent")
            }
            0 | -1 => {
                format!("{other} is an id like any other, so to say \"none\", leave {link} out")
            }
            _ => "add that node or correct the link".into(),
        };
        let message =
            format!("node {id} has {link} {other}, but there is no node {other}: {advice}");
        self.error(Reason::UnknownNode, row, column, message)
    }

    fn linked_twice(
        self,
        row: usize,
        column: usize,
        child: NodeId,
        first: NodeId,
        second: NodeId,
    ) -> Error {
        if first == second {
            let message = format!("node {first} has {child} as both left and right: leave one out");
            return self.error(Reason::DuplicateChild, row, column, message);
        }
        let message =
            format!("node {child} is a child of both {first} and {second}: remove one link");
        self.error(Reason::MultipleParents, row, column, message)
    }

    fn cycle(self, rows: &[Row], form: Form, parents: &[u32]) -> Option<Error> {
        let row = row_on_cycle(parents)?;
        let above =
            std::iter::successors(Some(parents[row] as usize), |&it| Some(parents[it] as usize));
        let members = [row].into_iter().chain(above.take_while(|&other| other != row));
        let names = list(members.map(|row| rows[row][ID]));
        let message = format!("nodes {names} form a cycle: remove one of the links between them");
        let parent = parents[row] as usize;
        Some(match form {
            Form::Binary => {
                let column = if rows[parent][LEFT] == rows[row][ID] { LEFT } else { RIGHT };
                self.error(Reason::Cycle, parent, column, message)
            }
            _ => self.error(Reason::Cycle, row, PARENT, message),
        })
    }

    fn roots(self, rows: &[Row], parents: &[u32]) -> Error {
        let roots = (0..rows.len()).filter(|&row| parents[row] == NONE);
        let names = list(roots.clone().map(|row| rows[row][ID]));
        let message =
            format!("nodes {names} have no parent, but a tree has one root: link the others");
        let second = roots.take(2).last().unwrap_or_default();
        match self {
            Self::Nodes => {
                Error::new(Reason::MultipleRoots, format!("tree.nodes[{second}]"), message)
            }
            Self::Columns => self.error(Reason::MultipleRoots, second, PARENT, message),
        }
    }
}

/// Climbs from each row, and marks the rows that it passes. A climb that meets its own mark has
/// gone round.
fn row_on_cycle(parents: &[u32]) -> Option<usize> {
    let mut marks = vec![NONE; parents.len()];
    for start in 0..parents.len() as u32 {
        let mut row = start;
        while row != NONE && marks[row as usize] == NONE {
            marks[row as usize] = start;
            row = parents[row as usize];
        }
        if row != NONE && marks[row as usize] == start {
            return Some(row as usize);
        }
    }
    None
}

/// Names the first few ids, and counts the rest.
fn list(mut ids: impl Iterator<Item = NodeId>) -> String {
    let named: Vec<_> = ids.by_ref().take(8).map(|id| id.to_string()).collect();
    match ids.count() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
