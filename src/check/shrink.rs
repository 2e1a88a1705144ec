//! Cases that are like a given one, but smaller or plainer.

use super::generate::{Case, Question, Random, shapes};
use crate::tree::HashSet;

/// How many cases to try of each smaller size, and of the next smaller one.
const TRIES: usize = 40;
const NEAR_TRIES: usize = 600;

/// Cases of every smaller size, smallest first, that are made by taking nodes out of this one.
pub(super) fn smaller(case: &Case, question: Question) -> Vec<Case> {
    let (mut random, sizes) = (Random::new(0), question.sizes(1..=case.n() - 1));
    let mut cases = Vec::new();
    for attempt in 0..NEAR_TRIES {
        let mut case = case.clone();
        for &size in sizes.iter().rev().take(if attempt < TRIES { sizes.len() } else { 1 }) {
            while case.n() > size {
                remove_node(&mut case, &mut random);
            }
            let mut found = case.clone();
            // A fault may turn on values that this tree has only when it is large.
            if attempt % 4 == 3 {
                random.shuffle(&mut found.values);
            }
            cases.push(found);
        }
    }
    let mut seen = HashSet::default();
    cases.retain(|case| seen.insert(case.to_string()));
    cases.sort_by_key(Case::n);
    cases
}

/// The same tree, with the values 1 to n in level order.
pub(super) fn numbered_by_level(case: &Case) -> Case {
    let mut plain = case.clone();
    for (value, node) in (1..).zip(shapes::level_order(&case.uplinks).into_iter().flatten()) {
        plain.values[node] = value;
    }
    plain
}

/// Takes out a node that is not x and has one child at most, which moves up into its place. The
/// values keep their order. Any tree of two nodes or more has two such nodes, and so one beside x.
fn remove_node(case: &mut Case, random: &mut Random) {
    let children = shapes::children(&case.uplinks);
    let can_go = |&node: &usize| Some(node) != case.claimed && children[node].contains(&None);
    let node = random.pick(&Vec::from_iter((0..case.n()).filter(can_go)));
    // Node 1 is a child of the root, so it is the one to become the root.
    let uplink = case.uplinks.remove(node.saturating_sub(1));
    let renumber = |other: usize| other - usize::from(other > node);
    for link in &mut case.uplinks {
        *link = if link.0 == node { uplink } else { (renumber(link.0), link.1) };
    }
    case.claimed = case.claimed.map(renumber);
    let gone = case.values.remove(node);
    case.values.iter_mut().for_each(|value| *value -= i64::from(*value > gone));
}
