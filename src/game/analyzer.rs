//! A tree, and what is worth remembering between questions about it.

use std::{cmp::Ordering, sync::OnceLock};

use super::{
    Solution, free_node,
    listing::{Ranked, Shortlist},
    opening,
    position::Position,
    race::Race,
    rating::Rating,
};
use crate::{
    Error,
    meter::Meter,
    tree::{Direction, HashMap, NodeIndex, Tree, Weight},
};

/// How many of a node's branches an answer lists.
const LISTED_BRANCHES: usize = 16;
const HUB_DEGREE: usize = 48;

/// One of the pieces that claiming a node cuts the free nodes into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Branch {
    /// The id of the piece's node that touches the claimed node.
    pub neighbor: i64,
    /// How that one is linked to the claimed node.
    pub direction: Direction,
    /// The piece's points: its node count, unless the tree has weights.
    pub weight: i64,
}

/// A branch as the solvers see it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    pub(super) neighbor: NodeIndex,
    pub(super) weight: Weight,
}

impl Piece {
    pub(crate) fn to_branch(self, tree: &Tree, around: NodeIndex) -> Branch {
        let direction = tree.direction(around, self.neighbor);
        Branch { neighbor: tree.id(self.neighbor), direction, weight: self.weight }
    }
}

impl Ranked for Piece {
    /// Heaviest first, ties by lowest neighbor.
    #[inline]
    fn rank(&self, other: &Self, tree: &Tree) -> Ordering {
        let by_neighbor = || tree.id(self.neighbor).cmp(&tree.id(other.neighbor));
        other.weight.cmp(&self.weight).then_with(by_neighbor)
    }
}

/// Answers questions about one tree.
#[derive(Clone, Debug)]
pub struct Analyzer {
    tree: Tree,
    memory: OnceLock<Box<Memory>>,
}

#[derive(Clone, Debug)]
struct Memory {
    best_opening: Rating,
    /// Each node's children, one cache miss away. The node itself fills a place that has none, and
    /// the first place if it has more than two.
    children: Vec<[NodeIndex; 2]>,
    /// The listed branches of nodes that have too many to sort for every question.
    hubs: HashMap<NodeIndex, Box<[Piece]>>,
}

impl Analyzer {
    /// The most that a prepared analyzer holds for each node, beside the tree.
    pub(crate) const BYTES_PER_NODE: usize = 16;
    /// The most that rating every move allocates for each node: the tree's index, a position, and a
    /// path or a column of weights.
    pub(crate) const RATING_BYTES_PER_NODE: usize =
        Tree::INDEX_BYTES_PER_NODE + 2 * Position::BYTES_PER_NODE + Tree::PATH_BYTES_PER_NODE;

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
            [id] => Solution::reply(self, free_node(&self.tree, id, || "history[0]".into())?),
            _ => Solution::at(self, &Position::after(&self.tree, 2, history)?),
        })
    }

    /// All the pieces that claiming `node` cuts the free nodes into: heaviest first, ties by lowest
    /// neighbor.
    ///
    /// ```
    /// use treegame::{Analyzer, Direction, Tree};
    ///
    /// let analyzer = Analyzer::new(Tree::from_level_order("[1,2,3,4,5,6,7,8,9,10,11]")?);
    /// let branches = analyzer.branches(3)?;
    /// assert_eq!(branches.iter().map(|it| it.weight).collect::<Vec<_>>(), [8, 1, 1]);
    /// assert_eq!((branches[0].neighbor, branches[0].direction), (1, Direction::Parent));
    /// # Ok::<(), treegame::Error>(())
    /// ```
    pub fn branches(&self, node: i64) -> Result<Vec<Branch>, Error> {
        let tree = &self.tree;
        let node = free_node(tree, node, || "node".into())?;
        let mut pieces: Vec<_> =
            tree.neighbors(node).filter_map(|it| piece(tree, node, it)).collect();
        pieces.sort_unstable_by(|a, b| a.rank(b, tree));
        Ok(pieces.iter().map(|piece| piece.to_branch(tree, node)).collect())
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
            let hubs = hubs.map(|node| (node, self.heaviest_pieces(node).into())).collect();
            Memory { best_opening: opening::best(tree), children, hubs }.into()
        });
    }

    pub(crate) fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Makes up to `limit` moves of perfect play.
    pub(super) fn play(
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

    /// The first few of [`Self::branches`], which the service lists.
    pub(super) fn heaviest_pieces(&self, node: NodeIndex) -> Vec<Piece> {
        let tree = &self.tree;
        let mut list = Shortlist::new(tree, LISTED_BRANCHES);
        let offer = |neighbor| {
            if let Some(piece) = piece(tree, node, neighbor) {
                list.offer(piece);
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

/// What a free node reaches by way of `neighbor`, unless that is blocked.
fn piece(tree: &Tree, node: NodeIndex, neighbor: NodeIndex) -> Option<Piece> {
    (!tree.is_blocked(neighbor))
        .then(|| Piece { neighbor, weight: tree.branch_weight(node, neighbor) })
}

/// The children in a node's entry of [`Memory::children`], unless it has more than two.
fn few(entry: [NodeIndex; 2], node: NodeIndex) -> Option<impl Iterator<Item = NodeIndex>> {
    (entry[0] != node || entry[1] == node).then(|| entry.into_iter().filter(move |&it| it != node))
}
