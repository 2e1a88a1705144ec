//! Cases to try a solution on: all of a size, or random ones that lean towards near ties.
//!
//! What a seed gives is a promise to users. Any change to the draws here breaks it.

use std::{fmt, ops::RangeInclusive};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::{
    Random,
    shapes::{self, Uplink},
};

/// The most nodes that LeetCode's problem allows.
pub(crate) const LEETCODE_NODES: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
pub(crate) enum Question {
    /// Can the second player win, after the first has claimed x? n is odd and at most 100
    Win,
    /// Which reply to x wins, if any?
    Reply,
    /// Which first move wins, if any? There is no x
    Open,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Shape {
    /// Grown at random places, and so shallow
    Random,
    /// Grown near the newest nodes
    Deep,
    /// Straight or zigzag
    Path,
    /// Filled level by level
    Complete,
    /// A path with a leaf on every node
    Caterpillar,
    /// A path that turns into a caterpillar
    Lopsided,
    /// A path that ends in a complete tree
    Broom,
    /// Seven equal legs
    Spider,
    /// Three branches of those shapes around x, most often near a tie
    Split,
}

#[derive(Clone)]
pub(crate) struct Case {
    pub(crate) uplinks: Vec<Uplink>,
    /// Each node's value: 1 to n, in any order.
    pub(crate) values: Vec<i64>,
    /// The node that the first player has claimed, unless the question is how to open.
    pub(crate) claimed: Option<usize>,
}

impl Case {
    pub(crate) fn n(&self) -> usize {
        self.values.len()
    }

    pub(crate) fn x(&self) -> Option<i64> {
        self.claimed.map(|node| self.values[node])
    }

    pub(crate) fn root(&self) -> String {
        shapes::notation(&self.uplinks, &self.values)
    }

    fn shuffled(uplinks: Vec<Uplink>, claimed: Option<usize>, random: &mut Random) -> Self {
        let mut values = Vec::from_iter(1..=uplinks.len() as i64 + 1);
        random.shuffle(&mut values);
        Self { uplinks, values, claimed }
    }
}

/// As one line of JSON.
impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, r#"{{"root":{},"n":{}"#, self.root(), self.n())?;
        match self.x() {
            Some(x) => write!(out, r#","x":{x}}}"#),
            None => write!(out, "}}"),
        }
    }
}

impl Question {
    /// The sizes among `nodes` that this is asked about.
    pub(crate) fn sizes(self, nodes: RangeInclusive<usize>) -> Vec<usize> {
        nodes.filter(|&n| self != Self::Win || (n % 2 == 1 && n <= LEETCODE_NODES)).collect()
    }

    /// Every binary tree of these sizes with every x, smallest first.
    pub(crate) fn every_case(
        self,
        nodes: RangeInclusive<usize>,
        seed: u64,
    ) -> impl Iterator<Item = Case> {
        let mut random = Random::new(seed);
        let trees = self.sizes(nodes).into_iter().flat_map(shapes::every_binary);
        let with_claims = trees.flat_map(move |uplinks| {
            let claims = if self == Self::Open { 1 } else { uplinks.len() + 1 };
            (0..claims).map(move |node| (uplinks.clone(), self.claim(node)))
        });
        with_claims.map(move |(uplinks, claimed)| Case::shuffled(uplinks, claimed, &mut random))
    }

    /// `count` cases spread evenly over these sizes, smallest first.
    pub(crate) fn random_cases(
        self,
        nodes: RangeInclusive<usize>,
        count: u64,
        shape: Option<Shape>,
        seed: u64,
    ) -> impl Iterator<Item = Case> {
        let (sizes, mut random) = (self.sizes(nodes), Random::new(seed));
        (0..count).map(move |index| {
            let random = &mut random;
            let share = u128::from(index) * sizes.len() as u128 + random.below(sizes.len()) as u128;
            let nodes = sizes[(share / u128::from(count)) as usize];
            let shape = shape.unwrap_or_else(|| {
                if random.coin() { Shape::Split } else { random.pick(&Shape::PLAIN) }
            });
            let (uplinks, x) = shape.grow(nodes, random);
            Case::shuffled(uplinks, self.claim(x), random)
        })
    }

    fn claim(self, node: usize) -> Option<usize> {
        (self != Self::Open).then_some(node)
    }
}

impl Shape {
    const PLAIN: [Self; 8] = [
        Self::Random,
        Self::Deep,
        Self::Path,
        Self::Complete,
        Self::Caterpillar,
        Self::Lopsided,
        Self::Broom,
        Self::Spider,
    ];

    /// A binary tree, and a node to be its x.
    fn grow(self, nodes: usize, random: &mut Random) -> (Vec<Uplink>, usize) {
        let mut uplinks = match self {
            Self::Random => shapes::random(nodes, |bound| random.below(bound)),
            Self::Deep => shapes::deep(nodes, 3, 2, |bound| random.below(bound)),
            Self::Path => shapes::path(nodes),
            Self::Complete => shapes::complete(nodes, 2),
            Self::Caterpillar => shapes::caterpillar(nodes),
            Self::Lopsided => shapes::lopsided(nodes),
            Self::Broom => shapes::broom(nodes, 2),
            Self::Spider => shapes::spider(nodes, 2),
            Self::Split => return split(nodes, random),
        };
        if self != Self::Complete {
            mirror(&mut uplinks, random);
        }
        let x = choose_x(&uplinks, random);
        (uplinks, x)
    }
}

/// Swaps left and right at no node, at every node, or at random ones.
fn mirror(uplinks: &mut [Uplink], random: &mut Random) {
    let everywhere = random.pick(&[Some(false), Some(true), None, None]);
    let swaps: Vec<_> =
        (0..uplinks.len()).map(|_| everywhere.unwrap_or_else(|| random.coin())).collect();
    for (parent, is_right) in uplinks {
        *is_right ^= swaps[*parent];
    }
}

/// A centroid, the node that comes closest to being one, or any node. Only a centroid leaves no
/// winning reply, so an even choice would make nearly every answer `true`.
fn choose_x(uplinks: &[Uplink], random: &mut Random) -> usize {
    let nodes = uplinks.len() + 1;
    let (mut sizes, mut heaviest_child) = (vec![1; nodes], vec![0; nodes]);
    for (child, &(parent, _)) in (1..nodes).zip(uplinks).rev() {
        sizes[parent] += sizes[child];
        heaviest_child[parent] = sizes[child].max(heaviest_child[parent]);
    }
    let heaviest_branch = |&node: &usize| heaviest_child[node].max(nodes - sizes[node]);
    let centroid = (0..nodes).min_by_key(heaviest_branch);
    let runner_up = (0..nodes).filter(|&node| Some(node) != centroid).min_by_key(heaviest_branch);
    let any = random.below(nodes);
    random.pick(&[centroid, runner_up, None]).unwrap_or(any)
}

/// A tree built around its x, from three branches whose sizes are chosen first.
fn split(nodes: usize, random: &mut Random) -> (Vec<Uplink>, usize) {
    let (half, any) = (nodes / 2, random.below(nodes));
    let near_tie = [half.saturating_sub(1), half, half, half + 1, half + 1, half + 2];
    let first = if random.below(4) == 0 { any } else { random.pick(&near_tie).min(nodes - 1) };
    let rest = nodes - 1 - first;
    let second = if random.below(4) == 0 { 0 } else { random.below(rest + 1) };
    let mut sizes = [first, second, rest - second];
    random.shuffle(&mut sizes);
    let [above, left, right] = sizes;

    let mut uplinks = Vec::new();
    if above > 0 {
        uplinks = random.pick(&Shape::PLAIN).grow(above, random).0;
        let children = shapes::children(&uplinks);
        let places = (0..above).flat_map(|node| [(node, false), (node, true)]);
        let is_free = |&(node, is_right): &Uplink| children[node][usize::from(is_right)].is_none();
        uplinks.push(random.pick(&Vec::from_iter(places.filter(is_free))));
    }
    let x = above;
    for (size, is_right) in [(left, false), (right, true)] {
        if size > 0 {
            let top = uplinks.len() + 1;
            let (branch, _) = random.pick(&Shape::PLAIN).grow(size, random);
            uplinks.push((x, is_right));
            uplinks.extend(branch.iter().map(|&(parent, is_right)| (top + parent, is_right)));
        }
    }
    (uplinks, x)
}
