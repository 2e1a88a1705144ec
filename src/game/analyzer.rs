//! A tree, and what is worth remembering between questions about it.

use std::sync::OnceLock;

use ahash::AHashMap;

use super::{
    Position, Solution, opening,
    race::Race,
    rating::{Rating, Shortlist},
};
use crate::{
    Error,
    meter::Meter,
    tree::{NodeIndex, Tree, Weight},
};

/// How many of a node's branches an answer lists.
const LISTED_BRANCHES: usize = 16;
const HUB_DEGREE: usize = 48;

/// One of the pieces that claiming a node cuts the free nodes into.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Branch {
    pub(crate) neighbor: NodeIndex,
    pub(crate) weight: Weight,
}

/// Answers questions about one tree.
#[derive(Clone, Debug)]
pub struct Analyzer {
    tree: Tree,
    memory: OnceLock<Memory>,
}

#[derive(Clone, Debug)]
struct Memory {
    best_opening: Rating,
    /// Each node's children, one cache miss away. The node itself fills a place that has none, and
    /// the first place if it has more than two.
    children: Vec<[NodeIndex; 2]>,
    /// The listed branches of nodes that have too many to sort for every question.
    hubs: AHashMap<NodeIndex, Box<[Branch]>>,
}

impl Analyzer {
    /// The most that a prepared analyzer holds for each node, beside the tree.
    pub(crate) const BYTES_PER_NODE: usize = 16;

    /// Takes O(n). After that the best opening, and the best reply to any opening, take O(1).
    pub fn new(tree: Tree) -> Self {
        let analyzer = Self::unprepared(tree);
        analyzer.prepare();
        analyzer
    }

    /// Solves the two-player position that `history` leads to: the ids claimed so far, in order of
    /// play. With none, the question is how to open; with one, how to reply.
    pub fn solve(&self, history: &[i64]) -> Result<Solution<'_>, Error> {
        Ok(match *history {
            [] => Solution::opening(self),
            [id] => {
                Solution::reply(self, super::free_node(&self.tree, id, || "history[0]".into())?)
            }
            _ => Solution::at(self, &Position::after(&self.tree, 2, history)?),
        })
    }

    /// For a single question, which is quicker to answer from scratch than to prepare for.
    pub(crate) fn unprepared(tree: Tree) -> Self {
        Self { tree, memory: OnceLock::new() }
    }

    pub(crate) fn is_prepared(&self) -> bool {
        self.memory.get().is_some()
    }

    pub(crate) fn prepare(&self) {
        self.memory.get_or_init(|| {
            let tree = &self.tree;
            let mut children = Vec::from_iter(tree.nodes().map(|node| [node; 2]));
            for (child, parent) in tree.nodes().filter_map(|node| Some((node, tree.parent(node)?)))
            {
                children[parent.get()] = match children[parent.get()] {
                    [_, second] if second != parent => [parent, child],
                    [first, _] if first == parent => [child, parent],
                    [first, _] => [first, child],
                };
            }
            let is_hub = |&node: &NodeIndex| {
                few(children[node.get()], node).is_none()
                    && tree.neighbors(node).nth(HUB_DEGREE).is_some()
            };
            let hubs = tree.free_nodes().filter(is_hub);
            let hubs = hubs.map(|node| (node, self.branches(node).into())).collect();
            Memory { best_opening: opening::best(tree), children, hubs }
        });
    }

    pub(crate) fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Makes up to `limit` moves of perfect play.
    pub(crate) fn play(
        &self,
        position: &mut Position,
        limit: usize,
        meter: &dyn Meter,
    ) -> Result<(), Error> {
        let end = position.claims().len().saturating_add(limit);
        while position.claims().len() < end {
            if !position.is_placing() {
                return Race::new(position).play(position, end, meter);
            }
            let Some(best) = Solution::at(self, position).best_rating() else { break };
            position.claim(best.node);
        }
        Ok(())
    }

    pub(super) fn best_opening(&self) -> Rating {
        self.memory.get().map_or_else(|| opening::best(&self.tree), |it| it.best_opening)
    }

    /// The heaviest branches around a free node, heaviest first, ties by lowest neighbor.
    pub(crate) fn branches(&self, node: NodeIndex) -> Vec<Branch> {
        let tree = &self.tree;
        let mut list = Shortlist::new(LISTED_BRANCHES, |a: &Branch, b: &Branch| {
            b.weight.cmp(&a.weight).then_with(|| tree.id(a.neighbor).cmp(&tree.id(b.neighbor)))
        });
        let offer = |neighbor| {
            if !tree.is_blocked(neighbor) {
                list.offer(Branch { neighbor, weight: tree.branch_weight(node, neighbor) });
            }
        };
        let memory = self.memory.get();
        if let Some(children) = memory.and_then(|memory| few(memory.children[node.get()], node)) {
            tree.parent(node).into_iter().chain(children).for_each(offer);
        } else if let Some(listed) = memory.and_then(|memory| memory.hubs.get(&node)) {
            return listed.to_vec();
        } else if tree.is_indexed() {
            tree.neighbors(node).for_each(offer);
        } else {
            tree.scan_neighbors(node, offer);
        }
        list.finish()
    }
}

/// The children in a node's entry of [`Memory::children`], unless it has more than two.
fn few(entry: [NodeIndex; 2], node: NodeIndex) -> Option<impl Iterator<Item = NodeIndex>> {
    (entry[0] != node || entry[1] == node).then(|| entry.into_iter().filter(move |&it| it != node))
}
