//! The path between any two nodes, read off their paths from a common origin without copying.

use crate::tree::NodeIndex;

#[derive(Clone, Copy)]
pub(super) struct Route<'a> {
    /// From the node where the two trails part, to the route's first node.
    back: &'a [NodeIndex],
    /// From just after that node, to the route's last.
    onward: &'a [NodeIndex],
}

impl<'a> Route<'a> {
    /// From the end of one trail to the end of the other, if they have the same origin.
    pub(super) fn between(from: &'a [NodeIndex], to: &'a [NodeIndex]) -> Option<Self> {
        let shared = count_while(from.len().min(to.len()), |place| from[place] == to[place]);
        Some(Self { back: &from[shared.checked_sub(1)?..], onward: &to[shared..] })
    }

    pub(super) fn len(&self) -> usize {
        self.back.len() + self.onward.len()
    }

    pub(super) fn node(&self, place: usize) -> NodeIndex {
        match place.checked_sub(self.back.len()) {
            Some(place) => self.onward[place],
            None => self.back[self.back.len() - 1 - place],
        }
    }

    /// As for slices.
    pub(super) fn partition_point(&self, holds: impl Fn(NodeIndex) -> bool) -> usize {
        count_while(self.len(), |place| holds(self.node(place)))
    }

    /// How many nodes two routes from the same node have in common.
    pub(super) fn shared(&self, other: &Self) -> usize {
        count_while(self.len().min(other.len()), |place| self.node(place) == other.node(place))
    }
}

/// The first place below `len` at which `holds` fails, as it does from there on, or else `len`.
fn count_while(len: usize, holds: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, len);
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if holds(middle) { (middle + 1, high) } else { (low, middle) };
    }
    low
}
