//! A tree, and what is worth remembering between questions about it.

use std::sync::OnceLock;

use super::{
    Branch, RawBranch, Solution, free_node,
    listing::Shortlist,
    opening,
    position::Position,
    race::Race,
    rating::{Ranked, Rating},
};
use crate::{
    Error,
    meter::Meter,
    tree::{HashMap, NodeIndex, Tree},
};

/// How many of a node's branches an answer lists.
const LISTED_BRANCHES: usize = 16;
/// A node with more neighbors than this is a hub.
const HUB_DEGREE: usize = 48;

/// Answers questions about one tree.
#[derive(Clone, Debug)]
pub struct Analyzer {
    tree: Tree,
    cache: OnceLock<Box<Cache>>,
}

#[derive(Clone, Debug)]
struct Cache {
    best_opening: Rating,
    children: Vec<Children>,
    /// The listed branches of nodes that have too many to sort for every question.
    hubs: HashMap<NodeIndex, Box<[RawBranch]>>,
}

/// A node's children, one cache miss away. The node itself fills a place that has none, and the
/// first place if it has more than two.
#[derive(Clone, Copy, Debug)]
struct Children([NodeIndex; 2]);

impl Children {
    fn none(node: NodeIndex) -> Self {
        Self([node; 2])
    }

    fn add(&mut self, node: NodeIndex, child: NodeIndex) {
        self.0 = match self.0 {
            [_, second] if second != node => [node, child],
            [first, _] if first == node => [child, node],
            [first, _] => [first, child],
        };
    }

    /// `None` if there are more than two.
    fn list(self, node: NodeIndex) -> Option<impl Iterator<Item = NodeIndex>> {
        let [first, second] = self.0;
        if first == node && second != node {
            return None;
        }
        Some(self.0.into_iter().filter(move |&child| child != node))
    }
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

    /// All the parts that claiming `node` cuts the free nodes into: heaviest first, ties by lowest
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
        let mut branches: Vec<_> =
            tree.neighbors(node).filter_map(|it| RawBranch::new(tree, node, it)).collect();
        branches.sort_unstable_by(|a, b| a.rank(b, tree));
        Ok(branches.iter().map(|branch| branch.to_branch(tree, node)).collect())
    }

    /// For a single question, which is quicker to answer from scratch than to prepare for.
    pub(crate) fn unprepared(tree: Tree) -> Self {
        Self { tree, cache: OnceLock::new() }
    }

    pub(crate) fn is_prepared(&self) -> bool {
        self.cache.get().is_some()
    }

    pub(crate) fn prepare(&self) {
        self.cache.get_or_init(|| {
            let tree = &self.tree;
            let mut children: Vec<_> = tree.nodes().map(Children::none).collect();
            for child in tree.nodes() {
                if let Some(parent) = tree.parent(child) {
                    children[parent.get()].add(parent, child);
                }
            }
            let is_hub = |&node: &NodeIndex| {
                children[node.get()].list(node).is_none()
                    && tree.neighbors(node).nth(HUB_DEGREE).is_some()
            };
            let hubs = tree.free_nodes().filter(is_hub);
            let hubs = hubs.map(|node| (node, self.heaviest_branches(node).into())).collect();
            Cache { best_opening: opening::best(tree), children, hubs }.into()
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
        self.cache.get().map_or_else(|| opening::best(&self.tree), |it| it.best_opening)
    }

    /// The first few of [`Self::branches`], which the service lists.
    pub(super) fn heaviest_branches(&self, node: NodeIndex) -> Vec<RawBranch> {
        let tree = &self.tree;
        let mut list = Shortlist::new(tree, LISTED_BRANCHES);
        let offer = |neighbor| {
            if let Some(branch) = RawBranch::new(tree, node, neighbor) {
                list.offer(branch);
            }
        };
        let cache = self.cache.get();
        if let Some(children) = cache.and_then(|cache| cache.children[node.get()].list(node)) {
            tree.parent(node).into_iter().chain(children).for_each(offer);
        } else if let Some(listed) = cache.and_then(|cache| cache.hubs.get(&node)) {
            return listed.to_vec();
        } else if tree.is_indexed() {
            tree.neighbors(node).for_each(offer);
        } else {
            tree.scan_neighbors(node, offer);
        }
        list.finish()
    }
}
