//! Two players who both own a node: any move in O(1), and a game played out in O(n log n).
//!
//! Only the free nodes on the path between the two territories are contested, and each brings
//! along all that hangs from it. A player who steps onto the path gets half of them, rounded up.
//! Any other move hands that step to the opponent, and gets half rounded down.

use std::ops::Range;

use super::{
    position::{Player, Position},
    rating::{Rating, keep_best},
    steps::{Frontiers, Steps},
};
use crate::{
    Error,
    meter::Meter,
    tree::{NodeIndex, Weight},
};

/// Follows one game, whose positions it must be shown in order.
pub(super) struct Race {
    /// From the first player's first claim to the second's. Empty if they cannot meet.
    path: Vec<NodeIndex>,
    /// The part of `path` that was free when last seen.
    gap: Range<usize>,
}

impl Race {
    pub(super) fn new(position: &Position) -> Self {
        let (tree, claims) = (position.tree, position.claims());
        let meet = tree.connects(claims[0], claims[1]);
        let path = if meet { tree.path(claims[0], claims[1]) } else { Vec::new() };
        Self { gap: 0..path.len(), path }
    }

    pub(super) fn steps(&mut self, position: &Position) -> Steps {
        let mut steps = Steps::default();
        let Some(player) = position.to_move() else { return steps };
        self.narrow(position);
        let gap = &self.path[self.gap.clone()];
        steps.quiet = self.scores(position, player, gap.len() / 2);
        if let Some(&node) = if player == 0 { gap.first() } else { gap.last() } {
            let (score, opponent_score) = self.scores(position, player, gap.len().div_ceil(2));
            let touches_opponent = gap.len() == 1;
            steps.add_advance(Rating { node, score, opponent_score, touches_opponent });
        }
        steps
    }

    /// Takes from each end of the gap what the player there has claimed since.
    fn narrow(&mut self, position: &Position) {
        let owner = |place: usize| position.owner(self.path[place]);
        while !self.gap.is_empty() && owner(self.gap.start) == Some(0) {
            self.gap.start += 1;
        }
        while !self.gap.is_empty() && owner(self.gap.end - 1) == Some(1) {
            self.gap.end -= 1;
        }
    }

    /// The final scores of `player` and of the opponent, if `player` gains so much of the gap.
    fn scores(&self, position: &Position, player: Player, gains: usize) -> (Weight, Weight) {
        let tree = position.tree;
        let scores = if self.path.is_empty() {
            [0, 1].map(|player| tree.component_weight(position.claims()[player]))
        } else {
            let border = if player == 0 { self.gap.start + gains } else { self.gap.end - gains };
            let (first, second) = (self.path[border - 1], self.path[border]);
            [tree.branch_weight(second, first), tree.branch_weight(first, second)]
        };
        (scores[player], scores[1 - player])
    }

    /// Makes the best move until `position` has `limit` claims or the game is over.
    pub(super) fn play(
        mut self,
        position: &mut Position,
        limit: usize,
        meter: &dyn Meter,
    ) -> Result<(), Error> {
        let mut frontiers = Frontiers::default();
        while position.claims().len() < limit {
            meter.spend(1)?;
            let mut best = None;
            let steps = self.steps(position);
            frontiers.rate_best(position, &steps, 1, keep_best(&mut best, position.tree));
            let Some(best) = best else { break };
            position.claim(best.node);
        }
        Ok(())
    }
}
