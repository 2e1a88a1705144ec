//! What nodes are worth, and the components that blocked nodes cut the tree into.

use std::cmp::Reverse;

use super::{Cell, NodeId, NodeIndex, Tree};
use crate::{
    error::{Error, Reason},
    meter::Meter,
};

/// Points. A tree's total fits, and so does any difference of two scores.
pub(crate) type Weight = i64;

const BLOCKED: NodeIndex = NodeIndex(u32::MAX);

#[derive(Clone, Debug)]
pub(super) struct Terrain {
    weights: Vec<Weight>,
    /// The weight of each node's subtree, as far as it lies in the node's component.
    below: Vec<Weight>,
    /// The topmost node of each node's component, or `BLOCKED`.
    tops: Vec<NodeIndex>,
    /// The lowest node of each of the two heaviest components, ties going to the lower node.
    heaviest: [Option<NodeIndex>; 2],
}

impl Terrain {
    pub(super) const BYTES_PER_NODE: usize = 2 * size_of::<Weight>() + size_of::<NodeIndex>();
}

impl Tree {
    pub(crate) fn read_terrain(
        mut self,
        weights: &[(NodeId, Weight)],
        blocked: &[NodeId],
        meter: &dyn Meter,
    ) -> Result<Self, Error> {
        self.terrain = None;
        if weights.is_empty() && blocked.is_empty() {
            return Ok(self);
        }
        meter.spend(weights.len() + blocked.len())?;
        meter.pass(self.len(), Terrain::BYTES_PER_NODE + Self::INDEX_BYTES_PER_NODE)?;
        let weights = self.read_weights(weights)?;
        let mut tops: Vec<_> = self.nodes().collect();
        for (position, &id) in blocked.iter().enumerate() {
            let node = self.find(id).ok_or_else(|| {
                unknown(format!("tree.blocked[{position}]"), format!("node {id} is blocked"))
            })?;
            tops[node.get()] = BLOCKED;
        }

        let mut below = weights.clone();
        let free_parent = |tops: &[NodeIndex], node: NodeIndex| {
            let is_free = |node: &NodeIndex| tops[node.get()] != BLOCKED;
            self.parent(node).filter(|parent| is_free(&node) && is_free(parent))
        };
        for node in self.top_down() {
            if let Some(parent) = free_parent(&tops, node) {
                tops[node.get()] = tops[parent.get()];
            }
        }
        meter.spend(self.len())?;
        for node in self.top_down().rev() {
            if let Some(parent) = free_parent(&tops, node) {
                below[parent.get()] += below[node.get()];
            }
        }

        let heaviest_but = |skipped: NodeIndex| {
            let nodes = self.nodes().filter(|node| ![BLOCKED, skipped].contains(&tops[node.get()]));
            nodes.min_by_key(|&node| (Reverse(below[tops[node.get()].get()]), self.id(node)))
        };
        let first = heaviest_but(BLOCKED).ok_or_else(|| {
            let message = format!("all {} nodes are blocked: leave one or more free", self.len());
            Error::new(Reason::AllBlocked, "tree.blocked", message)
        })?;
        let heaviest = [Some(first), heaviest_but(tops[first.get()])];
        self.terrain = Some(Terrain { weights, below, tops, heaviest }.into());
        Ok(self)
    }

    /// Every node's weight. As in any protobuf map, the last entry for an id is the one that counts.
    fn read_weights(&self, entries: &[(NodeId, Weight)]) -> Result<Vec<Weight>, Error> {
        let field = |id| format!("tree.weights[{id}]");
        let mut weights = vec![1; self.len()];
        for &(id, weight) in entries {
            let node = self.find(id);
            let node = node.ok_or_else(|| unknown(field(id), format!("node {id} has a weight")))?;
            weights[node.get()] = weight;
        }
        let mut total: Weight = 0;
        for (node, &weight) in self.nodes().zip(&weights) {
            if weight < 0 {
                let id = self.id(node);
                let message = format!("node {id} weighs {weight}: use weights of 0 or more");
                return Err(Error::new(Reason::InvalidWeight, field(id), message));
            }
            total = total.checked_add(weight).ok_or_else(|| {
                let message =
                    format!("the weights add up to over {}: scale them down", Weight::MAX);
                Error::new(Reason::InvalidWeight, "tree.weights", message)
            })?;
        }
        Ok(weights)
    }

    pub(crate) fn weight(&self, node: NodeIndex) -> Weight {
        self.terrain.as_ref().map_or(1, |terrain| terrain.weights[node.get()])
    }

    pub(crate) fn is_blocked(&self, node: NodeIndex) -> bool {
        self.terrain.as_ref().is_some_and(|terrain| terrain.tops[node.get()] == BLOCKED)
    }

    pub(crate) fn free_nodes(&self) -> impl Iterator<Item = NodeIndex> {
        self.nodes().filter(|&node| !self.is_blocked(node))
    }

    /// Whether two free nodes have no blocked one between them.
    pub(crate) fn connects(&self, a: NodeIndex, b: NodeIndex) -> bool {
        self.terrain.as_ref().is_none_or(|terrain| terrain.tops[a.get()] == terrain.tops[b.get()])
    }

    /// The weight of a free node and all that hangs from it, short of blocked nodes.
    pub(crate) fn weight_below(&self, node: NodeIndex) -> Weight {
        match &self.terrain {
            Some(terrain) => terrain.below[node.get()],
            None => self.cells[node.get()].size.into(),
        }
    }

    /// The weight of all that a free node connects to, itself included.
    pub(crate) fn component_weight(&self, node: NodeIndex) -> Weight {
        match &self.terrain {
            Some(terrain) => terrain.below[terrain.tops[node.get()].get()],
            None => self.len() as Weight,
        }
    }

    /// The weight of all that `node` reaches by way of `neighbor`. Both must be free.
    pub(crate) fn branch_weight(&self, node: NodeIndex, neighbor: NodeIndex) -> Weight {
        if self.parent(node) == Some(neighbor) {
            self.component_weight(node) - self.weight_below(node)
        } else {
            self.weight_below(neighbor)
        }
    }

    /// Where all nodes are free and worth 1: the root of the smallest subtree that has half of them.
    pub(crate) fn smallest_half(&self) -> Option<NodeIndex> {
        if self.terrain.is_some() {
            return None;
        }
        let half = self.len().div_ceil(2) as u32;
        // Smaller subtrees wrap around to the end, so that one scan with no branch finds it.
        let key = |(node, cell): (u64, &Cell)| u64::from(cell.size.wrapping_sub(half)) << 32 | node;
        (0..).zip(&self.cells).map(key).min().map(|key| NodeIndex(key as u32))
    }

    /// The lowest node among the heaviest components that a free node is not in.
    pub(crate) fn best_elsewhere(&self, node: NodeIndex) -> Option<NodeIndex> {
        let heaviest = self.terrain.as_ref()?.heaviest;
        heaviest.into_iter().flatten().find(|&other| !self.connects(node, other))
    }
}

fn unknown(field: String, entry: String) -> Error {
    let message =
        format!("{entry}, but the tree has no such node: remove the entry or add the node");
    Error::new(Reason::UnknownNode, field, message)
}
