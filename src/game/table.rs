//! Every opening with its best reply, as a table.
//!
//! The best reply to an opening follows from the opening's heaviest branch, and that is either the
//! branch toward its parent or that of its heaviest child. One pass finds every heaviest child.

use super::{Analyzer, RawBranch, rating::Ranked, reply};
use crate::{
    Error,
    meter::{Meter, Unmetered},
    tree::{NodeId, NodeIndex, Tree, Weight},
};

/// The most that a node takes up: its row, its place in the order, and what is found out about it.
const BYTES_PER_NODE: usize = 6 * size_of::<i64>()
    + size_of::<(NodeId, NodeIndex)>()
    + size_of::<NodeIndex>()
    + size_of::<Option<RawBranch>>()
    + size_of::<(NodeIndex, Weight)>()
    + Tree::ORDER_BYTES_PER_NODE;

/// Every opening at once, as columns with a row for each free node, by ascending id.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeTable {
    /// The ids.
    pub nodes: Vec<i64>,
    /// The root is its own parent. A tree given as edges hangs from the best opening.
    pub parents: Vec<i64>,
    /// The points of the node and of all the free nodes below it.
    pub subtrees: Vec<i64>,
    /// The best reply to this opening, or the node itself where no other is left to claim.
    pub best_replies: Vec<i64>,
    /// The final score of the player who opens here.
    pub scores: Vec<i64>,
    /// The other player's final score. Where nothing is blocked, it is the node's heaviest branch.
    pub opponent_scores: Vec<i64>,
}

impl Analyzer {
    /// Rates every opening and finds its best reply, in O(n) beyond sorting the ids.
    ///
    /// ```
    /// use treegame::{Analyzer, Tree};
    ///
    /// let table = Analyzer::new(Tree::from_level_order("[1,2,3,4,5]")?).table();
    /// assert_eq!(table.nodes, [1, 2, 3, 4, 5]);
    /// assert_eq!(table.subtrees, [5, 3, 1, 1, 1]);
    /// assert_eq!(table.best_replies, [2, 1, 1, 2, 2]);
    /// assert_eq!(table.scores, [2, 3, 1, 1, 1]);
    /// # Ok::<(), treegame::Error>(())
    /// ```
    pub fn table(&self) -> NodeTable {
        self.table_metered(&Unmetered).expect("nothing stops unmetered work")
    }

    pub(crate) fn table_metered(&self, meter: &dyn Meter) -> Result<NodeTable, Error> {
        let tree = self.tree();
        meter.pass(tree.len(), BYTES_PER_NODE)?;
        let mut nodes = Vec::with_capacity(tree.len());
        nodes.extend(tree.free_nodes());
        if !nodes.is_sorted_by_key(|&node| tree.id(node)) {
            nodes.sort_by_cached_key(|&node| tree.id(node));
        }

        meter.spend(tree.len())?;
        let (parents, subtrees) = self.hanging();
        let heaviest_children = heaviest_children(tree);

        let column = || Vec::with_capacity(nodes.len());
        let mut table = NodeTable {
            nodes: nodes.iter().map(|&node| tree.id(node)).collect(),
            parents: nodes.iter().map(|node| tree.id(parents[node.get()])).collect(),
            subtrees: nodes.iter().map(|node| subtrees[node.get()]).collect(),
            best_replies: column(),
            scores: column(),
            opponent_scores: column(),
        };
        meter.spend(tree.len())?;
        for &node in &nodes {
            let upward = tree.parent(node).and_then(|parent| RawBranch::new(tree, node, parent));
            let branches = upward.into_iter().chain(heaviest_children[node.get()]);
            let heaviest = branches.min_by(|a, b| a.rank(b, tree));
            let (reply, score, opponent_score) = match reply::best(tree, node, heaviest.as_ref()) {
                Some(reply) => (reply.node, reply.opponent_score, reply.score),
                None => (node, tree.weight(node), 0),
            };
            table.best_replies.push(tree.id(reply));
            table.scores.push(score);
            table.opponent_scores.push(opponent_score);
        }
        Ok(table)
    }

    /// Each node's parent and the points of its subtree, as the table gives them.
    fn hanging(&self) -> (Vec<NodeIndex>, Vec<Weight>) {
        let tree = self.tree();
        let mut parents = Vec::from_iter(tree.nodes().map(|it| tree.parent(it).unwrap_or(it)));
        let mut subtrees = tree.free_weights_below();
        if tree.is_undirected() {
            // Another root turns round only the links between it and the old one. Each node there
            // then has below it all but what its new parent had.
            let root = self.best_opening().node;
            let climb = || std::iter::successors(Some(root), |&node| tree.parent(node));
            let total = subtrees[climb().last().unwrap_or(root).get()];
            let (mut parent, mut above) = (root, 0);
            for node in climb() {
                above = std::mem::replace(&mut subtrees[node.get()], total - above);
                parents[node.get()] = std::mem::replace(&mut parent, node);
            }
        }
        (parents, subtrees)
    }
}

/// For each node, the first in rank of the branches that go through its free children.
fn heaviest_children(tree: &Tree) -> Vec<Option<RawBranch>> {
    let mut heaviest: Vec<Option<RawBranch>> = vec![None; tree.len()];
    for child in tree.free_nodes() {
        let Some(parent) = tree.parent(child) else { continue };
        let branch = RawBranch { neighbor: child, weight: tree.weight_below(child) };
        if heaviest[parent.get()].is_none_or(|other| branch.rank(&other, tree).is_lt()) {
            heaviest[parent.get()] = Some(branch);
        }
    }
    heaviest
}
