//! Which columns of a table hold the tree.

use crate::formats::syntax::{Row, Rows};
use crate::formats::text::word;
use crate::formats::{Result, build::Draft};

/// Positions from 0. An edge runs from `parent` to `id`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Columns {
    pub(crate) id: usize,
    pub(crate) parent: Option<usize>,
    pub(crate) left: Option<usize>,
    pub(crate) right: Option<usize>,
    pub(crate) weight: Option<usize>,
    pub(crate) name: Option<usize>,
    pub(crate) kind: Kind,
}

/// What the header says that the rows are.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    /// `id,parent`: a row for each node.
    #[default]
    Nodes,
    /// `parent,child`: a row for each link, so the root has none and may well be 0.
    Links,
    /// `source,target`: the same, in either direction.
    Edges,
}

impl Columns {
    /// An edge in the first two columns.
    pub(crate) const EDGE: Self = Self {
        id: 1,
        parent: Some(0),
        left: None,
        right: None,
        weight: None,
        name: None,
        kind: Kind::Edges,
    };

    /// Gives `node` its row's weight and its name for people.
    pub(super) fn give_extras<'a>(
        &self,
        draft: &mut Draft<'a>,
        node: usize,
        row: &Row<'a>,
    ) -> Result<()> {
        if let Some(column) = self.weight {
            draft.weigh(node, row.cell(column), row.at)?;
        }
        let name = self.name.and_then(|column| row.cells.get(column));
        let name = name.filter(|name| !word::is_null(name) || word::is_also_name(name));
        name.map_or(Ok(()), |name| draft.call(node, name.clone()))
    }

    /// For the summary: `method`, and where the weights are from.
    pub(super) fn describe(&self, rows: &Rows, method: String) -> String {
        match self.weight {
            Some(column) => format!("{method}, weighted by {}", list(rows, &[column])),
            None => method,
        }
    }
}

/// As `Name, Team and column 3`.
pub(super) fn list(rows: &Rows, columns: &[usize]) -> String {
    let name = |&column: &usize| match rows.header.as_ref().map_or("", |it| it.cell(column)) {
        "" => format!("column {}", column + 1),
        name => name[..name.floor_char_boundary(60)].replace(char::is_control, " "),
    };
    match &*Vec::from_iter(columns.iter().map(name)) {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        only => only.concat(),
    }
}
