//! What a node cuts its component into, and the order in which answers list that.

use std::cmp::Ordering;

use super::rating::Ranked;
use crate::tree::{Direction, NodeIndex, Tree, Weight};

/// One of the parts that claiming a node cuts the free nodes into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Branch {
    /// The id of the branch's node that touches the claimed node.
    pub neighbor: i64,
    /// How that one is linked to the claimed node.
    pub direction: Direction,
    /// The branch's points: its node count, unless the tree has weights.
    pub weight: i64,
}

/// A branch as the solvers see it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RawBranch {
    pub(super) neighbor: NodeIndex,
    pub(super) weight: Weight,
}

impl RawBranch {
    /// What a free node reaches by way of `neighbor`, unless that is blocked.
    pub(super) fn new(tree: &Tree, node: NodeIndex, neighbor: NodeIndex) -> Option<Self> {
        if tree.is_blocked(neighbor) {
            return None;
        }
        Some(Self { neighbor, weight: tree.branch_weight(node, neighbor) })
    }

    pub(crate) fn to_branch(self, tree: &Tree, around: NodeIndex) -> Branch {
        let direction = tree.direction(around, self.neighbor);
        Branch { neighbor: tree.id(self.neighbor), direction, weight: self.weight }
    }
}

impl Ranked for RawBranch {
    /// Heaviest first, ties by lowest neighbor.
    #[inline]
    fn rank(&self, other: &Self, tree: &Tree) -> Ordering {
        let by_neighbor = || tree.id(self.neighbor).cmp(&tree.id(other.neighbor));
        other.weight.cmp(&self.weight).then_with(by_neighbor)
    }
}
