//! Every opening at once, in O(n).
//!
//! The opponent answers either next to the opening, and walls off its heaviest branch, or in the
//! heaviest other component, and takes all of that. A reply farther into a branch wins only part of
//! the branch. The opponent picks whichever of the two serves them better.

use super::rating::{Rating, keep_best};
use crate::tree::{Tree, Weight};

pub(super) fn rate_all(tree: &Tree, mut visit: impl FnMut(Rating)) {
    let mut heaviest_child: Vec<Weight> = vec![0; tree.len()];
    for node in tree.free_nodes() {
        if let Some(parent) = tree.parent(node) {
            let heaviest = &mut heaviest_child[parent.get()];
            *heaviest = tree.weight_below(node).max(*heaviest);
        }
    }
    for node in tree.free_nodes() {
        let whole = tree.component_weight(node);
        let branch = heaviest_child[node.get()].max(whole - tree.weight_below(node));
        let elsewhere = tree.best_elsewhere(node).map_or(0, |other| tree.component_weight(other));
        let (opponent_score, score) = std::cmp::max_by_key(
            (branch, whole - branch),
            (elsewhere, whole),
            |&(theirs, mine)| (theirs - mine, theirs),
        );
        visit(Rating { node, score, opponent_score, touches_opponent: false });
    }
}

pub(super) fn best(tree: &Tree) -> Rating {
    // With no terrain that is a centroid. So is its parent if the two halves are equal.
    if let Some(node) = tree.smallest_half() {
        let (whole, below) = (tree.component_weight(node), tree.weight_below(node));
        let node = match tree.parent(node) {
            Some(parent) if 2 * below == whole && tree.id(parent) < tree.id(node) => parent,
            _ => node,
        };
        let mut branch = 0;
        tree.scan_neighbors(node, |next| branch = tree.branch_weight(node, next).max(branch));
        return Rating {
            node,
            score: whole - branch,
            opponent_score: branch,
            touches_opponent: false,
        };
    }
    let mut best = None;
    rate_all(tree, keep_best(&mut best, tree));
    best.expect("a tree has a free node")
}
