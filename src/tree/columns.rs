//! The `columns` form: a row for each node, in which the root is its own parent.

use super::{
    AHEAD, Cell, Form, Ids, NodeId, Tree, Uplink, Weight, admit, diagnose::Rows, terrain, tour,
};
use crate::{
    error::{Error, Reason},
    meter::Meter,
};

/// Columns as they were sent, unchecked.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Columns {
    pub(crate) ids: Vec<NodeId>,
    pub(crate) parents: Vec<NodeId>,
    /// One for each id, or none.
    pub(crate) weights: Vec<Weight>,
}

impl Columns {
    pub(crate) fn is_empty(&self) -> bool {
        self.ids.is_empty() && self.parents.is_empty() && self.weights.is_empty()
    }

    fn check_lengths(&self) -> Result<(), Error> {
        let (name, len) = match (self.parents.len(), self.weights.len()) {
            (parents, _) if parents != self.ids.len() => ("parents", parents),
            (_, weights @ 1..) if weights != self.ids.len() => ("weights", weights),
            _ => return Ok(()),
        };
        let message =
            format!("there are {} ids and {len} {name}: give one for every id", self.ids.len());
        Err(Error::new(Reason::UnequalColumns, format!("tree.columns.{name}"), message))
    }
}

impl Tree {
    /// Reads the shape. [`Self::read_weight_column`] then reads the weights.
    pub(crate) fn read_columns(columns: &Columns, meter: &dyn Meter) -> Result<Self, Error> {
        columns.check_lengths()?;
        let nodes = columns.ids.len();
        admit(nodes, 2 * size_of::<Cell>() + 1, meter)?;
        let repeated = |id, first, again| Rows::Columns.repeated_id(id, first, again);
        let ids = Ids::distinct(columns.ids.iter().copied(), meter, repeated)?;
        meter.spend(nodes)?;
        if let Some(cells) = link(columns, &ids).and_then(tour::measure) {
            return Ok(Self::new(ids, Form::Parents, cells));
        }
        meter.pass(nodes, size_of::<[NodeId; 4]>())?;
        let rows = columns.ids.iter().zip(&columns.parents);
        let rows = Vec::from_iter(rows.map(|(&id, &parent)| [id, parent, id, id]));
        Err(Rows::Columns.links(&rows, &ids, Form::Parents))
    }

    /// As [`Self::read_terrain`], for the tree that `columns` made and their weights.
    pub(crate) fn read_weight_column(
        self,
        columns: Columns,
        blocked: &[NodeId],
        meter: &dyn Meter,
    ) -> Result<Self, Error> {
        let rows = || columns.ids.iter().copied().zip(columns.weights.iter().copied());
        terrain::check_weights(rows(), "tree.columns.weights", |row, _| row as i64)?;
        meter.pass(self.len(), size_of::<Weight>())?;
        let mut weights = vec![0; self.len()];
        for (row, (id, weight)) in rows().enumerate() {
            weights[self.ids.place_of_nth(row, id) as usize] = weight;
        }
        drop(columns);
        self.lay_terrain(weights, blocked, meter)
    }
}

/// Cells with no sizes yet, or `None` if a parent has no row.
fn link(columns: &Columns, ids: &Ids) -> Option<Vec<Cell>> {
    let mut cells = vec![Cell::LONE; columns.ids.len()];
    for (row, (&id, &parent)) in columns.ids.iter().zip(&columns.parents).enumerate() {
        if let Some(&ahead) = columns.parents.get(row + AHEAD) {
            ids.prefetch(ahead);
        }
        let place = ids.place(parent);
        if place as usize == cells.len() {
            return None;
        } else if parent != id {
            cells[ids.place_of_nth(row, id) as usize].uplink = Uplink::new(place, false);
        }
    }
    Some(cells)
}
