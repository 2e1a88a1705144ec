//! The `nodes` form.
//!
//! A valid tree passes through a few loops that hardly branch, and that only learn whether anything
//! is wrong. If so, `diagnose` goes over the nodes again to say what.

mod diagnose;

use super::{Form, Ids, NodeId, Tree, Uplink, admit, tour};
use crate::{Error, meter::Meter};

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

/// A node's id, parent, left and right. A link that is absent repeats the id.
type Row = [NodeId; 4];

/// Nodes as they were sent, unchecked.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Links {
    rows: Vec<Row>,
    /// The first row and column that a `Row` cannot express: a missing id or a self link.
    flaw: Option<(usize, usize)>,
}

impl Links {
    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn reserve(&mut self, more: usize, meter: &dyn Meter) -> Result<(), Error> {
        crate::meter::make_room(&mut self.rows, more, meter)
    }

    /// Adds a node's id, parent, left and right.
    #[inline]
    pub(crate) fn push(&mut self, fields: [Option<NodeId>; 4]) {
        let id = fields[0].unwrap_or_default();
        let is_flawed = |column: usize| (fields[column] == Some(id)) != (column == 0);
        if self.flaw.is_none() {
            self.flaw = (0..4).find(|&column| is_flawed(column)).map(|column| (self.len(), column));
        }
        self.rows.push(fields.map(|field| field.unwrap_or(id)));
    }
}

impl Tree {
    pub(crate) fn read_links(links: Links, meter: &dyn Meter) -> Result<Self, Error> {
        let Links { rows, flaw } = links;
        if let Some((row, column)) = flaw {
            return Err(diagnose::flaw(&rows, row, column));
        }
        admit(rows.len(), 13, meter)?;
        let ids = Ids::distinct(rows.iter().map(|row| row[0]), meter, diagnose::repeated_id)?;
        let is_binary = rows.iter().any(|&[id, _, left, right]| left != id || right != id);
        let (form, uplinks) = match is_binary {
            true => (Form::Binary, link_down(&rows, &ids)),
            false => (Form::Parents, link_up(&rows, &ids)),
        };
        meter.spend(rows.len())?;
        match uplinks.and_then(|uplinks| Some((tour::spans(&uplinks)?, uplinks))) {
            Some((spans, uplinks)) => Ok(Self::new(ids, form, uplinks, spans)),
            None => Err(diagnose::links(&rows, &ids, form)),
        }
    }
}

/// Follows parent links, if they all lead somewhere.
fn link_up(rows: &[Row], ids: &Ids) -> Option<Vec<Uplink>> {
    let mut uplinks = vec![Uplink::NONE; rows.len()];
    let mut known = true;
    for (position, &[id, parent, ..]) in rows.iter().enumerate().filter(|(_, row)| row[1] != row[0])
    {
        let parent = ids.place(parent);
        known &= (parent as usize) < rows.len();
        uplinks[ids.place_of_nth(position, id) as usize] = Uplink::new(parent, false);
    }
    known.then_some(uplinks)
}

/// Follows left and right links, if there are n - 1 and every parent given agrees with them.
/// A link that leads nowhere or to another's child then leaves a second root, which the tour finds.
fn link_down(rows: &[Row], ids: &Ids) -> Option<Vec<Uplink>> {
    let nowhere = rows.len();
    let mut uplinks = vec![Uplink::NONE; nowhere + 1];
    let mut count = 0;
    for (position, &[id, _, left, right]) in rows.iter().enumerate() {
        let place = ids.place_of_nth(position, id);
        for (child, is_right) in [(left, false), (right, true)] {
            let child_place = if child == id { nowhere } else { ids.place(child) as usize };
            uplinks[child_place] = Uplink::new(place, is_right);
            count += usize::from(child != id);
        }
    }
    uplinks.pop();
    let agrees = |(position, &[id, parent, ..]): (usize, &Row)| {
        let uplink = uplinks[ids.place_of_nth(position, id) as usize];
        parent == id || (uplink != Uplink::NONE && ids.id(uplink.parent()) == parent)
    };
    (count + 1 == rows.len() && rows.iter().enumerate().all(agrees)).then_some(uplinks)
}
