//! The shapes of `treegame generate`, written in each of the schema's forms.

#[path = "../../src/check/generate/shapes.rs"]
mod shapes;

use fastrand::Rng;
use treegame::v1;

const ANY_WIDTH: usize = usize::MAX;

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

    pub fn binary(nodes: usize, rng: &mut Rng) -> Self {
        Self::new(shapes::random(nodes, |bound| rng.usize(..bound)))
    }

    pub fn every_binary(nodes: usize) -> impl Iterator<Item = Self> {
        shapes::every_binary(nodes).map(Self::new)
    }

    pub fn any_degree(nodes: usize, reach: usize, rng: &mut Rng) -> Self {
        Self::new(shapes::deep(nodes, reach, ANY_WIDTH, |bound| rng.usize(..bound)))
    }

    pub fn path(nodes: usize) -> Self {
        Self::new(shapes::path(nodes))
    }

    pub fn star(nodes: usize) -> Self {
        Self::new(shapes::complete(nodes, ANY_WIDTH))
    }

    pub fn caterpillar(nodes: usize) -> Self {
        Self::new(shapes::caterpillar(nodes))
    }

    pub fn lopsided(nodes: usize) -> Self {
        Self::new(shapes::lopsided(nodes))
    }

    pub fn broom(nodes: usize) -> Self {
        Self::new(shapes::broom(nodes, ANY_WIDTH))
    }

    pub fn spider(nodes: usize) -> Self {
        Self::new(shapes::spider(nodes, ANY_WIDTH))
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

    /// Shuffled nodes, linked up, down or both.
    pub fn nodes(&self, up: bool, down: bool, rng: &mut Rng) -> v1::Tree {
        let node = |&id| v1::Node { id: Some(id), ..Default::default() };
        let mut nodes: Vec<_> = self.ids.iter().map(node).collect();
        for (child, parent) in self.links().filter(|_| up) {
            nodes[child].parent = Some(self.ids[parent]);
        }
        for (node, children) in
            nodes.iter_mut().zip(if down { shapes::children(&self.uplinks) } else { Vec::new() })
        {
            [node.left, node.right] = children.map(|child| Some(self.ids[child?]));
        }
        rng.shuffle(&mut nodes);
        v1::Tree { nodes, ..Default::default() }
    }

    /// Shuffled edges, each either way round. A lone node has none, and is sent as a node.
    pub fn edges(&self, rng: &mut Rng) -> v1::Tree {
        let ends = self.links().map(|(child, parent)| (self.ids[child], self.ids[parent]));
        let mut ends: Vec<_> =
            ends.map(|(a, b)| if rng.bool() { (a, b) } else { (b, a) }).collect();
        if ends.is_empty() {
            return self.nodes(true, false, rng);
        }
        rng.shuffle(&mut ends);
        let (sources, targets) = ends.into_iter().unzip();
        v1::Tree { edges: Some(v1::Edges { sources, targets }), ..Default::default() }
    }

    pub fn level_order(&self) -> v1::Tree {
        super::level_order(&shapes::notation(&self.uplinks, &self.ids))
    }
}
