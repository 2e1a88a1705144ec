//! Damaged trees are accepted exactly when they still meet the schema's definition of one.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use treegame::{Node, Tree, v1};

use crate::support::trees::Shape;

/// Whether n - 1 edges join all of `ids`.
fn is_tree(ids: &HashSet<i64>, edges: &[(i64, i64)]) -> bool {
    let mut neighbors: HashMap<_, Vec<_>> = HashMap::new();
    for (from, to) in edges.iter().flat_map(|&(a, b)| [(a, b), (b, a)]) {
        neighbors.entry(from).or_default().push(to);
    }
    let (mut stack, mut seen) = (Vec::from_iter(ids.iter().copied().take(1)), HashSet::new());
    while let Some(node) = stack.pop() {
        seen.insert(node);
        stack.extend(neighbors.remove(&node).unwrap_or_default());
    }
    edges.len() + 1 == ids.len() && seen == *ids
}

fn is_valid(nodes: &[Node]) -> bool {
    let ids: HashSet<_> = nodes.iter().map(|node| node.id).collect();
    let up = Vec::from_iter(nodes.iter().filter_map(|node| Some((node.id, node.parent?))));
    let below = |node: &Node| [node.left, node.right].map(|child| Some((child?, node.id)));
    let down = Vec::from_iter(nodes.iter().flat_map(below).flatten());
    let links = if down.is_empty() { &up } else { &down };
    let parents: HashMap<_, _> = links.iter().copied().collect();
    ids.len() == nodes.len()
        && parents.len() == links.len()
        && up.iter().all(|(child, parent)| parents.get(child) == Some(parent))
        && is_tree(&ids, links)
}

/// Damages a shape in both forms, and returns how many of the two stay valid.
fn damage_and_check(mut shape: Shape, rng: &mut Rng) -> usize {
    // Consecutive ids of either width and any others each take their own way in.
    let (step, first) = [(1, 0), (1, 1), (1, -3), (1, (1 << 32) - 4), (7, 0)][rng.usize(..5)];
    shape.ids.iter_mut().for_each(|id| *id = first + (*id - 1) * step);
    let any_id = |rng: &mut Rng| first + rng.i64(-1..=shape.ids.len() as i64) * step;
    let (up, down) = [(true, true), (true, false), (false, true)][rng.usize(..3)];
    let convert =
        |it: v1::Node| Node { id: it.id(), parent: it.parent, left: it.left, right: it.right };
    let mut nodes = Vec::from_iter(shape.nodes(up, down, rng).nodes.into_iter().map(convert));
    let mut edges = Vec::from_iter(shape.links().map(|(a, b)| (shape.ids[a], shape.ids[b])));
    for _ in 0..rng.u8(1..4) {
        let (a, b) = (rng.usize(..nodes.len()), rng.usize(..nodes.len()));
        let link = rng.bool().then(|| any_id(rng));
        match rng.u8(..7) {
            0 => nodes[a].id = any_id(rng),
            1 => nodes[a].parent = link,
            2 => nodes[a].left = link,
            3 => nodes[a].right = link,
            // These keep every count right, and often close a cycle.
            4 => (nodes[a].parent, nodes[b].parent) = (nodes[b].parent, nodes[a].parent),
            _ => (nodes[a].left, nodes[b].right) = (nodes[b].right, nodes[a].left),
        }
        edges[a % (nodes.len() - 1)].0 = any_id(rng);
    }
    let ids = edges.iter().flat_map(|&(a, b)| [a, b]).collect();
    let expected = [is_valid(&nodes), is_tree(&ids, &edges)];
    let actual = [Tree::from_nodes(nodes.clone()).is_ok(), Tree::from_edges(edges.clone()).is_ok()];
    assert_eq!(actual, expected, "{:?}", nodes.iter().zip(&edges).take(12).collect::<Vec<_>>());
    actual.into_iter().filter(|&is_valid| is_valid).count()
}

#[test]
fn small_trees() {
    let rng = &mut Rng::with_seed(1);
    let check = |_| damage_and_check(Shape::binary(rng.usize(2..9), rng), rng);
    let valid: usize = (0..50_000).map(check).sum();
    assert!((10_000..90_000).contains(&valid), "{valid}");
}

#[test]
fn trees_long_enough_for_the_tour() {
    let rng = &mut Rng::with_seed(2);
    let valid: usize = (0..40).map(|_| damage_and_check(Shape::path(70_000), rng)).sum();
    assert!((1..80).contains(&valid), "{valid}");
}
