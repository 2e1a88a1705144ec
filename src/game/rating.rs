//! What a move is worth, and the order of moves.

use std::cmp::Ordering;

use crate::tree::{NodeIndex, Tree, Weight};

/// How a game ends for one of two players.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// With more points than the opponent.
    Win,
    /// With as many.
    Draw,
    /// With fewer.
    Loss,
}

impl Outcome {
    pub(crate) fn of(score: Weight, opponent_score: Weight) -> Self {
        match score.cmp(&opponent_score) {
            Ordering::Greater => Self::Win,
            Ordering::Equal => Self::Draw,
            Ordering::Less => Self::Loss,
        }
    }
}

/// A move, and how the game ends when both sides then play perfectly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// The id of the node to claim.
    pub node: i64,
    /// The final score of the player who makes the move.
    pub score: i64,
    /// The other player's final score.
    pub opponent_score: i64,
}

impl Move {
    /// How the game ends for the player who makes the move.
    pub fn outcome(&self) -> Outcome {
        Outcome::of(self.score, self.opponent_score)
    }
}

/// A move as the solvers see it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rating {
    pub(super) node: NodeIndex,
    pub(super) score: Weight,
    pub(super) opponent_score: Weight,
    pub(super) touches_opponent: bool,
}

impl Rating {
    /// Best first: by margin, by score, next to an opponent, by lowest id.
    #[inline]
    pub(super) fn rank(&self, other: &Self, tree: &Tree) -> Ordering {
        let merit = |it: &Self| (it.score - it.opponent_score, it.score, it.touches_opponent);
        merit(other).cmp(&merit(self)).then_with(|| tree.id(self.node).cmp(&tree.id(other.node)))
    }

    pub(super) fn to_move(self, tree: &Tree) -> Move {
        Move { node: tree.id(self.node), score: self.score, opponent_score: self.opponent_score }
    }
}

/// The first `limit` of the items offered, in O(1) an item and room for twice the limit.
pub(super) struct Shortlist<T, F> {
    items: Vec<T>,
    limit: usize,
    order: F,
    /// Whatever comes after this is out of the running.
    bar: Option<T>,
}

impl<T: Copy, F: Fn(&T, &T) -> Ordering> Shortlist<T, F> {
    pub(super) fn new(limit: usize, order: F) -> Self {
        Self { items: Vec::new(), limit, order, bar: None }
    }

    #[inline]
    pub(super) fn offer(&mut self, item: T) {
        if self.bar.is_some_and(|bar| (self.order)(&item, &bar).is_gt()) {
            return;
        }
        self.items.push(item);
        if self.items.len() > self.limit.saturating_mul(2) {
            self.bar = Some(*self.items.select_nth_unstable_by(self.limit, &self.order).1);
            self.items.truncate(self.limit);
        }
    }

    pub(super) fn finish(mut self) -> Vec<T> {
        self.items.sort_unstable_by(&self.order);
        self.items.truncate(self.limit);
        self.items
    }
}
