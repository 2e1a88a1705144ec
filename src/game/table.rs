//! Every opening with its best reply, as a table.
//!
//! The best reply to an opening follows from the opening's heaviest branch. Each link is a branch of
//! both of its ends, so two passes over the links find the heaviest for every node.

use super::{Analyzer, RawBranch, rating::Ranked, reply};
use crate::{
    Error,
    meter::{Meter, Unmetered},
    tree::{NodeId, NodeIndex, Tree, Weight},
};

/// The most that a node takes up: its row, a column that is being sorted, its place in the order, and
/// what is found out about it.
const BYTES_PER_NODE: usize = 7 * size_of::<i64>()
    + size_of::<(NodeId, NodeIndex)>()
    + size_of::<RawBranch>()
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
        // Rows are made in the order of the tree's arrays, which spares most cache misses.
        let (parents, subtrees) = self.hanging();
        let mut table = NodeTable {
            nodes: tree.nodes().map(|node| tree.id(node)).collect(),
            parents,
            subtrees,
            best_replies: vec![0; tree.len()],
            scores: vec![0; tree.len()],
            opponent_scores: vec![0; tree.len()],
        };
        meter.spend(tree.len())?;
        let heaviest = heaviest_branches(tree);
        for node in tree.free_nodes() {
            let branch = Some(&heaviest[node.get()]).filter(|branch| branch.neighbor != node);
            let (reply, score, opponent_score) = match reply::best(tree, node, branch) {
                Some(reply) => (reply.node, reply.opponent_score, reply.score),
                None => (node, tree.weight(node), 0),
            };
            table.best_replies[node.get()] = tree.id(reply);
            table.scores[node.get()] = score;
            table.opponent_scores[node.get()] = opponent_score;
        }

        meter.spend(tree.len())?;
        if !table.nodes.is_sorted() || tree.free_nodes().count() < tree.len() {
            let mut order = Vec::with_capacity(tree.len());
            order.extend(tree.free_nodes().map(|node| (tree.id(node), node)));
            order.sort_unstable_by_key(|&(id, _)| id);
            let NodeTable { nodes, parents, subtrees, best_replies, scores, opponent_scores } =
                &mut table;
            for column in [nodes, parents, subtrees, best_replies, scores, opponent_scores] {
                meter.spend(tree.len())?;
                *column = order.iter().map(|(_, node)| column[node.get()]).collect();
            }
        }
        Ok(table)
    }

    /// Each node's parent and the points of its subtree, as the table gives them.
    fn hanging(&self) -> (Vec<NodeId>, Vec<Weight>) {
        let tree = self.tree();
        let mut parents =
            Vec::from_iter(tree.nodes().map(|it| tree.id(tree.parent(it).unwrap_or(it))));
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
                parents[node.get()] = tree.id(std::mem::replace(&mut parent, node));
            }
        }
        (parents, subtrees)
    }
}

/// The first in rank of each free node's branches. One that has none is its own neighbor.
fn heaviest_branches(tree: &Tree) -> Vec<RawBranch> {
    let upward = |node| {
        let parent = tree.parent(node).filter(|_| !tree.is_blocked(node));
        let branch = parent.and_then(|parent| RawBranch::new(tree, node, parent));
        branch.unwrap_or(RawBranch { neighbor: node, weight: -1 })
    };
    let mut heaviest = Vec::from_iter(tree.nodes().map(upward));
    for child in tree.free_nodes() {
        let Some(parent) = tree.parent(child) else { continue };
        let branch = RawBranch { neighbor: child, weight: tree.weight_below(child) };
        // The branch toward the parent is nearly always the heaviest, so this is seldom true.
        if branch.rank(&heaviest[parent.get()], tree).is_lt() {
            heaviest[parent.get()] = branch;
        }
    }
    heaviest
}
