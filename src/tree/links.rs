//! The `nodes` form.
//!
//! A valid tree passes through a few loops that hardly branch, and that only learn whether anything
//! is wrong. If so, `diagnose` goes over the nodes again to say what.

use super::{
    AHEAD, Cell, Form, ID, Ids, LEFT, NodeId, PARENT, RIGHT, Row, Tree, Uplink, admit,
    diagnose::Rows, peel, tour,
};
use crate::{
    Error,
    meter::{Meter, make_room},
};

/// A node and its links, as in the schema's `Node`.
///
/// If any node has a `left` or a `right`, those links define the tree, and a `parent`, where given,
/// must agree with them. Otherwise parents define it, with any number of children to a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Node {
    /// Unique in the tree.
    pub id: i64,
    /// The parent's id.
    pub parent: Option<i64>,
    /// The left child's id.
    pub left: Option<i64>,
    /// The right child's id.
    pub right: Option<i64>,
}

/// Nodes as they were sent, unchecked.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Links {
    /// The rows' lower and upper 32 bits. The upper ones are left out while all are 0.
    low: Vec<[u32; 4]>,
    high: Vec<[u32; 4]>,
    /// The first row and column that a `Row` cannot express: a missing id or a self link.
    flaw: Option<(usize, usize)>,
}

impl Links {
    pub(crate) fn len(&self) -> usize {
        self.low.len()
    }

    pub(crate) fn reserve(&mut self, more: usize, meter: &dyn Meter) -> Result<(), Error> {
        let before = self.low.capacity();
        make_room(&mut self.low, more, meter)?;
        meter.reserve((self.low.capacity() - before) * size_of::<[u32; 4]>())
    }

    /// Adds a node's id, parent, left and right.
    #[inline(always)]
    pub(crate) fn push(&mut self, fields: [Option<NodeId>; 4]) {
        let id = fields[ID].unwrap_or_default();
        // A node must have an id, and no link may repeat it.
        let is_flawed = |column: usize| (fields[column] == Some(id)) != (column == ID);
        if (0..4).fold(false, |any, column| any | is_flawed(column)) && self.flaw.is_none() {
            self.flaw = (0..4).find(|&column| is_flawed(column)).map(|column| (self.len(), column));
        }
        let row = fields.map(|field| field.unwrap_or(id));
        let high = row.map(|id| (id >> 32) as u32);
        if !self.high.is_empty() || high[0] | high[1] | high[2] | high[3] != 0 {
            if self.high.is_empty() {
                self.high.reserve_exact(self.low.capacity());
                self.high.resize(self.low.len(), [0; 4]);
            }
            self.high.push(high);
        }
        self.low.push(row.map(|id| id as u32));
    }

    /// Adds rows of small ids.
    pub(crate) fn extend<T: Copy + Into<u32>>(&mut self, rows: &[[T; 4]]) {
        let start = self.len();
        self.low.resize(start + rows.len(), [0; 4]);
        // As one flat list, this compiles to vector instructions.
        for (low, &id) in self.low[start..].as_flattened_mut().iter_mut().zip(rows.as_flattened()) {
            *low = id.into();
        }
        if !self.high.is_empty() {
            self.high.resize(self.low.len(), [0; 4]);
        }
    }

    #[inline(always)]
    fn row(&self, at: usize) -> Row {
        let (low, high) = (self.low[at], self.high.get(at).unwrap_or(&[0; 4]));
        std::array::from_fn(|column| NodeId::from(low[column]) | NodeId::from(high[column]) << 32)
    }
}

impl Tree {
    pub(crate) fn read_links(links: Links, meter: &dyn Meter) -> Result<Self, Error> {
        if let Some((row, column)) = links.flaw {
            return Err(Rows::Nodes.flaw(links.row(row), row, column));
        }
        let (nodes, is_narrow) = (links.len(), links.high.is_empty());
        admit(nodes, 2 * size_of::<Cell>() + 1, meter)?;
        let repeated_id = |id, first, again| Rows::Nodes.repeated_id(id, first, again);
        let ids = if is_narrow {
            Ids::distinct(links.low.iter().map(|row| row[ID].into()), meter, repeated_id)?
        } else {
            Ids::distinct((0..nodes).map(|row| links.row(row)[ID]), meter, repeated_id)?
        };
        meter.spend(nodes)?;
        let (form, cells) = match ids {
            Ids::Dense { first, .. } if is_narrow => link(&links.low, first as u32),
            _ => {
                meter.pass(nodes, size_of::<[u32; 4]>())?;
                link(&places(&links, &ids), 0)
            }
        };
        if let Some(cells) = cells {
            return Ok(Self::new(ids, form, cells));
        }
        meter.pass(nodes, size_of::<Row>())?;
        Err(Rows::Nodes.links(&Vec::from_iter((0..nodes).map(|row| links.row(row))), &ids, form))
    }
}

/// The rows with places for ids.
fn places(links: &Links, ids: &Ids) -> Vec<[u32; 4]> {
    const BLOCK: usize = 256;
    let mut places = vec![[0; 4]; links.len()];
    let mut gathered = vec![(0, 0); 3 * links.len().min(BLOCK) + 1];
    for (start, block) in (0..).step_by(BLOCK).zip(places.chunks_mut(BLOCK)) {
        // Which links are there cannot be predicted, so they are gathered with no branch.
        let mut count = 0;
        for (at, places) in block.iter_mut().enumerate() {
            let row = links.row(start + at);
            *places = [ids.place_of_nth(start + at, row[ID]); 4];
            for column in [PARENT, LEFT, RIGHT] {
                gathered[count] = (4 * at + column, row[column]);
                count += usize::from(row[column] != row[ID]);
            }
        }
        let gathered = &gathered[..count];
        gathered.iter().take(AHEAD).for_each(|&(_, id)| ids.prefetch(id));
        for (turn, &(at, id)) in gathered.iter().enumerate() {
            if let Some(&(_, ahead)) = gathered.get(turn + AHEAD) {
                ids.prefetch(ahead);
            }
            block.as_flattened_mut()[at] = ids.place(id);
        }
    }
    places
}

/// The cells of rows whose ids run from `first` up, if they are a tree.
fn link(rows: &[[u32; 4]], first: u32) -> (Form, Option<Vec<Cell>>) {
    if rows.iter().any(|&[id, _, left, right]| left != id || right != id) {
        return (Form::Binary, peel::cells(rows, first));
    }
    let mut cells = vec![Cell::LONE; rows.len()];
    for &[id, parent, ..] in rows.iter().filter(|row| row[PARENT] != row[ID]) {
        let parent = parent.wrapping_sub(first);
        if parent as usize >= rows.len() {
            return (Form::Parents, None);
        }
        cells[(id - first) as usize].uplink = Uplink::new(parent, false);
    }
    (Form::Parents, tour::measure(cells))
}
