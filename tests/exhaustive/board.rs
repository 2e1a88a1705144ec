//! A tree as the reference solvers see it, and the forms in which it can be sent.

use fastrand::Rng;
use treegame::v1::{self, Direction};

use crate::support::trees::Shape;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    LevelOrder,
    Children,
    BothWays,
    Parents,
    Edges,
    Columns,
}

impl Form {
    pub const ALL: [Self; 6] = [
        Self::LevelOrder,
        Self::Children,
        Self::BothWays,
        Self::Parents,
        Self::Edges,
        Self::Columns,
    ];
    pub const ANY_DEGREE: [Self; 3] = [Self::Parents, Self::Edges, Self::Columns];
}

pub struct Board {
    pub shape: Shape,
    pub neighbors: Vec<Vec<usize>>,
    pub weights: Vec<i64>,
    pub blocked: Vec<bool>,
}

impl Board {
    pub fn new(shape: Shape) -> Self {
        let nodes = shape.ids.len();
        let mut neighbors = vec![Vec::new(); nodes];
        for (child, parent) in shape.links() {
            neighbors[child].push(parent);
            neighbors[parent].push(child);
        }
        Self { shape, neighbors, weights: vec![1; nodes], blocked: vec![false; nodes] }
    }

    /// Anything from a path to a bush, with ids out of order and some terrain.
    pub fn random(nodes: usize, rng: &mut Rng) -> Self {
        let shape = Shape::any_degree(nodes, [1, 2, 3, nodes][rng.usize(..4)], rng);
        let shape = match rng.u8(..4) {
            0 => shape.with_sparse_ids(rng),
            _ => shape.with_shuffled_ids(rng),
        };
        Self::new(shape).with_terrain(rng)
    }

    /// Weights that often tie, seldom tie, or are nearly as large as may be. Sometimes none.
    pub fn with_terrain(mut self, rng: &mut Rng) -> Self {
        let nodes = self.len();
        let weights = [1..=1, 0..=1, 0..=3, 0..=100, 0..=i64::MAX / nodes as i64];
        let weights = rng.choice(weights).unwrap();
        self.weights.fill_with(|| rng.i64(weights.clone()));
        for _ in 0..rng.usize(..6).saturating_sub(2) {
            self.blocked[rng.usize(..nodes)] = true;
        }
        self.blocked[rng.usize(..nodes)] = false;
        self
    }

    pub fn len(&self) -> usize {
        self.weights.len()
    }

    pub fn id(&self, node: usize) -> i64 {
        self.shape.ids[node]
    }

    pub fn ids(&self, nodes: &[usize]) -> Vec<i64> {
        nodes.iter().map(|&node| self.id(node)).collect()
    }

    pub fn free_nodes(&self) -> Vec<usize> {
        (0..self.len()).filter(|&node| !self.blocked[node]).collect()
    }

    pub fn direction(&self, form: Form, node: usize, neighbor: usize) -> Direction {
        match form {
            Form::Edges => Direction::Unspecified,
            _ if neighbor < node => Direction::Parent,
            Form::Parents | Form::Columns => Direction::Child,
            _ if self.shape.uplinks[neighbor - 1].1 => Direction::Right,
            _ => Direction::Left,
        }
    }

    /// Half of the time with the weights.
    fn columns(&self, rng: &mut Rng) -> v1::Tree {
        let mut rows = Vec::from_iter(self.shape.links().chain([(0, 0)]));
        rng.shuffle(&mut rows);
        let (ids, parents) = rows.iter().map(|&(node, up)| (self.id(node), self.id(up))).unzip();
        let weights = rows.iter().map(|&(node, _)| self.weights[node]);
        let weights = if rng.bool() { weights.collect() } else { Vec::new() };
        v1::Tree { columns: Some(v1::Columns { ids, parents, weights }), ..Default::default() }
    }

    /// In a new random order each time, where the form has one.
    pub fn written(&self, form: Form, rng: &mut Rng) -> v1::Tree {
        let shape = match form {
            Form::LevelOrder => self.shape.level_order(),
            Form::Children => self.shape.nodes(false, true, rng),
            Form::BothWays => self.shape.nodes(true, true, rng),
            Form::Parents => self.shape.nodes(true, false, rng),
            Form::Edges => self.shape.edges(rng),
            Form::Columns => self.columns(rng),
        };
        let has_weights = shape.columns.as_ref().is_some_and(|it| !it.weights.is_empty());
        let weights = self.shape.ids.iter().copied().zip(self.weights.iter().copied());
        let blocked = (0..self.len()).filter(|&node| self.blocked[node]);
        v1::Tree {
            weights: weights.filter(|&(_, weight)| weight != 1 && !has_weights).collect(),
            blocked: blocked.map(|node| self.id(node)).collect(),
            ..shape
        }
    }
}
