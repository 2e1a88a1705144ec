//! Trees of chosen shapes, written in each of the schema's forms.

use std::collections::VecDeque;

use fastrand::Rng;
use treegame::proto;

/// A tree whose nodes count from 0, the root, with parents before their children.
#[derive(Clone, Debug)]
pub struct Shape {
    /// For each node but the root, its parent and whether it is a right child.
    pub uplinks: Vec<(usize, bool)>,
    pub ids: Vec<i64>,
}

impl Shape {
    /// With the ids 1 to n in order.
    pub fn new(uplinks: impl IntoIterator<Item = (usize, bool)>) -> Self {
        let uplinks = Vec::from_iter(uplinks);
        Self { ids: (1..=uplinks.len() as i64 + 1).collect(), uplinks }
    }

    /// Each node takes one of the free places for a child, at random.
    pub fn binary(nodes: usize, rng: &mut Rng) -> Self {
        let mut places = vec![(0, false), (0, true)];
        Self::new((1..nodes).map(|node| {
            let place = places.swap_remove(rng.usize(..places.len()));
            places.extend([(node, false), (node, true)]);
            place
        }))
    }

    /// Each node hangs from one of the `reach` nodes before it, so a small reach makes long paths.
    pub fn any_degree(nodes: usize, reach: usize, rng: &mut Rng) -> Self {
        Self::new((1..nodes).map(|node| (rng.usize(node.saturating_sub(reach)..node), false)))
    }

    pub fn path(nodes: usize) -> Self {
        Self::new((1..nodes).map(|node| (node - 1, false)))
    }

    pub fn star(nodes: usize) -> Self {
        Self::new((1..nodes).map(|_| (0, false)))
    }

    /// Seven equal legs, whose tips are the last nodes.
    pub fn spider(nodes: usize) -> Self {
        Self::new((1..nodes).map(|node| (node.saturating_sub(7), false)))
    }

    /// A path that turns into a caterpillar a fifth of the way along.
    pub fn lopsided(nodes: usize) -> Self {
        let parent = |node| if node <= nodes / 5 { node - 1 } else { (node - 1) & !1 };
        Self::new((1..nodes).map(|node| (parent(node), false)))
    }

    pub fn with_shuffled_ids(mut self, rng: &mut Rng) -> Self {
        rng.shuffle(&mut self.ids);
        self
    }

    /// Random 63-bit ids.
    pub fn with_sparse_ids(mut self, rng: &mut Rng) -> Self {
        self.ids.fill_with(|| rng.i64(0..));
        self
    }

    /// Every child with its parent.
    pub fn links(&self) -> impl Iterator<Item = (usize, usize)> {
        (1..).zip(self.uplinks.iter().map(|&(parent, _)| parent))
    }

    fn children(&self) -> Vec<[Option<usize>; 2]> {
        let mut children = vec![[None; 2]; self.ids.len()];
        for (child, &(parent, is_right)) in (1..).zip(&self.uplinks) {
            assert!(children[parent][usize::from(is_right)].replace(child).is_none(), "not binary");
        }
        children
    }

    /// Shuffled nodes, linked up, down or both.
    pub fn nodes(&self, up: bool, down: bool, rng: &mut Rng) -> proto::Tree {
        let node = |&id| proto::Node { id: Some(id), ..Default::default() };
        let mut nodes: Vec<_> = self.ids.iter().map(node).collect();
        for (child, parent) in self.links().filter(|_| up) {
            nodes[child].parent = Some(self.ids[parent]);
        }
        for (node, children) in
            nodes.iter_mut().zip(if down { self.children() } else { Vec::new() })
        {
            [node.left, node.right] = children.map(|child| Some(self.ids[child?]));
        }
        rng.shuffle(&mut nodes);
        proto::Tree { nodes, ..Default::default() }
    }

    /// Shuffled edges, each either way round. A lone node has none, and is sent as a node.
    pub fn edges(&self, rng: &mut Rng) -> proto::Tree {
        let ends = self.links().map(|(child, parent)| (self.ids[child], self.ids[parent]));
        let mut ends: Vec<_> =
            ends.map(|(a, b)| if rng.bool() { (a, b) } else { (b, a) }).collect();
        if ends.is_empty() {
            return self.nodes(true, false, rng);
        }
        rng.shuffle(&mut ends);
        let (sources, targets) = ends.into_iter().unzip();
        proto::Tree { edges: Some(proto::Edges { sources, targets }), ..Default::default() }
    }

    pub fn level_order(&self) -> proto::Tree {
        let (children, mut queue, mut text) =
            (self.children(), VecDeque::from([Some(0)]), String::new());
        while let Some(entry) = queue.pop_front() {
            text += &entry.map_or("null".into(), |node: usize| self.ids[node].to_string());
            text.push(',');
            queue.extend(entry.iter().flat_map(|&node| children[node]));
        }
        super::level_order(&format!("[{}]", text.trim_end_matches("null,").trim_end_matches(',')))
    }
}
