//! What a move is worth, and the order of moves.

use std::cmp::Ordering;

use super::position::Position;
use crate::tree::{NodeIndex, Tree, Weight};

/// How a game ends for one player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// With more points than any opponent.
    Win,
    /// With as many as the best of them.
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

/// A move of one of two players, and how the game ends when both then play perfectly.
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

/// A move and what it is worth, for any number of players.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RatedMove {
    /// The id of the node to claim.
    pub node: i64,
    /// The final score of the player who makes the move, under perfect play. With three players or
    /// more: the score that the move guarantees, whatever the others do.
    pub score: i64,
    /// The other player's final score. `None` with three players or more.
    pub opponent_score: Option<i64>,
}

impl RatedMove {
    /// How the game ends for the player who makes the move. `None` with three players or more.
    pub fn outcome(&self) -> Option<Outcome> {
        Some(Outcome::of(self.score, self.opponent_score?))
    }
}

impl From<Move> for RatedMove {
    fn from(Move { node, score, opponent_score }: Move) -> Self {
        Self { node, score, opponent_score: Some(opponent_score) }
    }
}

/// A move as the solvers see it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rating {
    pub(super) node: NodeIndex,
    pub(super) score: Weight,
    /// 0 with three players or more.
    pub(super) opponent_score: Weight,
    pub(super) touches_opponent: bool,
}

impl Rating {
    /// What a player plays for: the margin, then the score.
    #[inline]
    pub(super) fn merit(&self) -> (Weight, Weight) {
        (self.score - self.opponent_score, self.score)
    }

    pub(super) fn to_move(self, tree: &Tree) -> Move {
        Move { node: tree.id(self.node), score: self.score, opponent_score: self.opponent_score }
    }

    pub(super) fn to_rated_move(self, position: &Position) -> RatedMove {
        let opponent_score = (position.players() == 2).then_some(self.opponent_score);
        RatedMove { node: position.tree.id(self.node), score: self.score, opponent_score }
    }
}

/// What has an order on a tree, best first, in which no two nodes tie.
pub(super) trait Ranked: Copy {
    fn rank(&self, other: &Self, tree: &Tree) -> Ordering;
}

impl Ranked for Rating {
    /// By merit, then next to an opponent, then by lowest id.
    #[inline]
    fn rank(&self, other: &Self, tree: &Tree) -> Ordering {
        let key = |it: &Self| (it.merit(), it.touches_opponent);
        key(other).cmp(&key(self)).then_with(|| tree.id(self.node).cmp(&tree.id(other.node)))
    }
}

/// A visitor that leaves the best of the moves that it is shown in `best`.
pub(super) fn keep_best(best: &mut Option<Rating>, tree: &Tree) -> impl FnMut(Rating) {
    move |rating| {
        if best.is_none_or(|best| rating.rank(&best, tree).is_lt()) {
            *best = Some(rating);
        }
    }
}
