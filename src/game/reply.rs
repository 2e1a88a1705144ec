//! Replies to an opening: the best in O(1) from the opening's branches, or all of them in O(n).
//!
//! After a reply `d` links away, the two players race along the path between them, the opener
//! first. The replier gets as far as the node `d / 2 + 1` links from the opening, and keeps all that
//! lies behind it. So a neighbor is the best reply in its branch. A reply in another component
//! meets no resistance and offers none.

use super::{
    RawBranch,
    rating::{Ranked, Rating},
};
use crate::tree::{NodeIndex, Tree, Weight};

/// `heaviest` is the first of the opening's branches.
pub(super) fn best(
    tree: &Tree,
    opening: NodeIndex,
    heaviest: Option<&RawBranch>,
) -> Option<Rating> {
    let near = heaviest.map(|branch| within(tree, branch.neighbor, branch.weight, true));
    let far = tree.best_elsewhere(opening).map(|node| elsewhere(tree, opening, node));
    near.into_iter().chain(far).min_by(|a, b| a.rank(b, tree))
}

pub(super) fn rate_all(tree: &Tree, opening: NodeIndex, mut visit: impl FnMut(Rating)) {
    tree.walk(opening, |path| {
        let distance = path.len() - 1;
        let score = tree.branch_weight(path[distance / 2], path[distance / 2 + 1]);
        visit(within(tree, path[distance], score, distance == 1));
    });
    for node in tree.free_nodes().filter(|&node| !tree.connects(node, opening)) {
        visit(elsewhere(tree, opening, node));
    }
}

fn within(tree: &Tree, node: NodeIndex, score: Weight, touches_opponent: bool) -> Rating {
    Rating { node, score, opponent_score: tree.component_weight(node) - score, touches_opponent }
}

fn elsewhere(tree: &Tree, opening: NodeIndex, node: NodeIndex) -> Rating {
    let (score, opponent_score) = (tree.component_weight(node), tree.component_weight(opening));
    Rating { node, score, opponent_score, touches_opponent: false }
}
