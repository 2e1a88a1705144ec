//! What nodes are worth, and the components that blocked nodes cut the tree into.

use std::cmp::Reverse;

use prefetch_index::prefetch_index;

use super::{AHEAD, Cell, NodeId, NodeIndex, Tree};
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
    root: NodeIndex,
    /// The topmost node of each node's component, or `BLOCKED`. Empty where nothing is blocked.
    tops: Vec<NodeIndex>,
    /// Where nodes are blocked: the lowest node of each of the two heaviest components, ties going
    /// to the lower node.
    heaviest: [Option<NodeIndex>; 2],
}

impl Terrain {
    pub(super) const BYTES_PER_NODE: usize = 2 * size_of::<Weight>() + size_of::<NodeIndex>();

    fn top(&self, node: NodeIndex) -> NodeIndex {
        self.tops.get(node.get()).copied().unwrap_or(self.root)
    }
}

/// Checks each node's id and weight. A weight's field is `list`, and in brackets the `key` made from
/// its position and its id.
pub(super) fn check_weights(
    weights: impl Iterator<Item = (NodeId, Weight)>,
    list: &str,
    key: impl Fn(usize, NodeId) -> i64,
) -> Result<(), Error> {
    let mut total: Weight = 0;
    for (position, (id, weight)) in weights.enumerate() {
        if weight < 0 {
            let field = format!("{list}[{}]", key(position, id));
            let message = format!("node {id} weighs {weight}: use weights of 0 or more");
            return Err(Error::new(Reason::InvalidWeight, field, message));
        }
        total = total.checked_add(weight).ok_or_else(|| {
            let message = format!("the weights add up to over {}: scale them down", Weight::MAX);
            Error::new(Reason::InvalidWeight, list, message)
        })?;
    }
    Ok(())
}

impl Tree {
    /// What [`Self::bottom_up`] allocates for each node.
    pub(crate) const ORDER_BYTES_PER_NODE: usize = size_of::<u32>() + size_of::<NodeIndex>();

    /// As in any protobuf map, the last of the `entries` for an id is the one that counts.
    pub(crate) fn read_terrain(
        mut self,
        entries: &[(NodeId, Weight)],
        blocked: &[NodeId],
        meter: &dyn Meter,
    ) -> Result<Self, Error> {
        self.terrain = None;
        if entries.is_empty() && blocked.is_empty() {
            return Ok(self);
        }
        meter.spend(entries.len())?;
        meter.pass(self.len(), size_of::<Weight>())?;
        let mut weights = vec![1; self.len()];
        for &(id, weight) in entries {
            let node = self.find(id).ok_or_else(|| {
                unknown(format!("tree.weights[{id}]"), format!("node {id} has a weight"))
            })?;
            weights[node.get()] = weight;
        }
        let by_id = self.nodes().map(|node| (self.id(node), weights[node.get()]));
        check_weights(by_id, "tree.weights", |_, id| id)?;
        self.lay_terrain(weights, blocked, meter)
    }

    /// Takes every node's weight, checked.
    pub(super) fn lay_terrain(
        mut self,
        weights: Vec<Weight>,
        blocked: &[NodeId],
        meter: &dyn Meter,
    ) -> Result<Self, Error> {
        meter.spend(blocked.len())?;
        let bytes = Terrain::BYTES_PER_NODE - size_of::<Weight>() + Self::ORDER_BYTES_PER_NODE;
        meter.pass(self.len(), bytes)?;
        let order = self.bottom_up();
        let mut terrain = Terrain {
            below: weights.clone(),
            weights,
            root: order[self.len() - 1],
            tops: self.tops(&order, blocked)?,
            heaviest: [None; 2],
        };
        meter.spend(self.len())?;
        let is_free = |node: NodeIndex| terrain.tops.get(node.get()) != Some(&BLOCKED);
        self.add_up(&order, &mut terrain.below, is_free);
        if !blocked.is_empty() {
            terrain.heaviest = self.heaviest_components(&terrain)?;
        }
        self.terrain = Some(terrain.into());
        Ok(self)
    }

    /// Every node, children before their parents. A counting sort by the size of the subtree gives
    /// that order with no walk, whose cache misses would wait for each other.
    fn bottom_up(&self) -> Vec<NodeIndex> {
        let mut starts = vec![0u32; self.len() + 1];
        for cell in &self.cells {
            starts[cell.size as usize] += 1;
        }
        let mut smaller = 0;
        for start in &mut starts {
            smaller += std::mem::replace(start, smaller);
        }
        let mut order = vec![NodeIndex(0); self.len()];
        for (node, cell) in self.nodes().zip(&self.cells) {
            let start = &mut starts[cell.size as usize];
            order[*start as usize] = node;
            *start += 1;
        }
        order
    }

    /// Adds to each node's sum those of its children that `counts` says, in the order `bottom_up`.
    fn add_up(
        &self,
        bottom_up: &[NodeIndex],
        sums: &mut [Weight],
        counts: impl Fn(NodeIndex) -> bool,
    ) {
        for (turn, &node) in bottom_up.iter().enumerate() {
            if let Some(ahead) = bottom_up.get(turn + AHEAD) {
                prefetch_index(&*sums, self.cells[ahead.get()].uplink.parent() as usize);
            }
            if let Some(parent) = self.parent(node).filter(|_| counts(node)) {
                sums[parent.get()] += sums[node.get()];
            }
        }
    }

    fn tops(&self, bottom_up: &[NodeIndex], blocked: &[NodeId]) -> Result<Vec<NodeIndex>, Error> {
        if blocked.is_empty() {
            return Ok(Vec::new());
        }
        let mut tops: Vec<_> = self.nodes().collect();
        for (position, &id) in blocked.iter().enumerate() {
            let node = self.find(id).ok_or_else(|| {
                unknown(format!("tree.blocked[{position}]"), format!("node {id} is blocked"))
            })?;
            tops[node.get()] = BLOCKED;
        }
        for &node in bottom_up.iter().rev() {
            if let Some(parent) = self.parent(node)
                && ![tops[node.get()], tops[parent.get()]].contains(&BLOCKED)
            {
                tops[node.get()] = tops[parent.get()];
            }
        }
        Ok(tops)
    }

    fn heaviest_components(&self, terrain: &Terrain) -> Result<[Option<NodeIndex>; 2], Error> {
        let heaviest_but = |skipped: NodeIndex| {
            let nodes = self.nodes().filter(|&it| ![BLOCKED, skipped].contains(&terrain.top(it)));
            nodes.min_by_key(|&it| (Reverse(terrain.below[terrain.top(it).get()]), self.id(it)))
        };
        let first = heaviest_but(BLOCKED).ok_or_else(|| {
            let message = format!("all {} nodes are blocked: leave one or more free", self.len());
            Error::new(Reason::AllBlocked, "tree.blocked", message)
        })?;
        Ok([Some(first), heaviest_but(terrain.top(first))])
    }

    pub(crate) fn weight(&self, node: NodeIndex) -> Weight {
        self.terrain.as_ref().map_or(1, |terrain| terrain.weights[node.get()])
    }

    pub(crate) fn is_blocked(&self, node: NodeIndex) -> bool {
        self.terrain.as_ref().is_some_and(|terrain| terrain.top(node) == BLOCKED)
    }

    pub(crate) fn free_nodes(&self) -> impl Iterator<Item = NodeIndex> {
        self.nodes().filter(|&node| !self.is_blocked(node))
    }

    /// Whether two free nodes have no blocked one between them.
    pub(crate) fn connects(&self, a: NodeIndex, b: NodeIndex) -> bool {
        self.terrain.as_ref().is_none_or(|terrain| terrain.top(a) == terrain.top(b))
    }

    /// The weight of a free node and all that hangs from it, short of blocked nodes.
    pub(crate) fn weight_below(&self, node: NodeIndex) -> Weight {
        match &self.terrain {
            Some(terrain) => terrain.below[node.get()],
            None => self.cells[node.get()].size.into(),
        }
    }

    /// For each node, the weight of the free nodes in its subtree, also of those beyond a blocked one.
    pub(crate) fn free_weights_below(&self) -> Vec<Weight> {
        if self.terrain.as_ref().is_none_or(|terrain| terrain.tops.is_empty()) {
            return self.nodes().map(|node| self.weight_below(node)).collect();
        }
        let own = |node| if self.is_blocked(node) { 0 } else { self.weight(node) };
        let mut sums = Vec::from_iter(self.nodes().map(own));
        self.add_up(&self.bottom_up(), &mut sums, |_| true);
        sums
    }

    /// The weight of all that a free node connects to, itself included.
    pub(crate) fn component_weight(&self, node: NodeIndex) -> Weight {
        match &self.terrain {
            Some(terrain) => terrain.below[terrain.top(node).get()],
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
