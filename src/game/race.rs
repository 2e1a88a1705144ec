//! Two players who both own a node: all moves in O(n), and a game played out in O(n log n).
//!
//! Only the free nodes on the path between the two territories are contested, and each brings
//! along all that hangs from it. A player who steps onto the path gets half of them, rounded up.
//! Any other move hands that step to the opponent, and gets half rounded down.

use std::{cmp::Reverse, collections::BinaryHeap, ops::Range};

use super::{
    position::{Player, Position},
    rating::Rating,
};
use crate::{
    Error,
    meter::Meter,
    tree::{NodeIndex, Weight},
};

#[derive(Clone, Debug)]
pub(super) struct Race {
    /// From the first player's first claim to the second's. Empty if they cannot meet.
    path: Vec<NodeIndex>,
    /// The part of `path` that is free.
    gap: Range<usize>,
}

impl Race {
    pub(super) fn new(position: &Position) -> Self {
        let (tree, claims) = (position.tree, position.claims());
        let meet = tree.connects(claims[0], claims[1]);
        let path = if meet { tree.path(claims[0], claims[1]) } else { Vec::new() };
        let start = path.partition_point(|&node| position.owner(node) == Some(0));
        let end = path.partition_point(|&node| position.owner(node) != Some(1));
        Self { path, gap: start..end }
    }

    pub(super) fn rate_all(&self, position: &Position, mut visit: impl FnMut(Rating)) {
        if let Some(player) = position.to_move() {
            position.frontier(player).for_each(|node| visit(self.rate(position, player, node)));
        }
    }

    /// The move along the path.
    fn advance(&self, player: Player) -> Option<NodeIndex> {
        let gap = &self.path[self.gap.clone()];
        if player == 0 { gap.first() } else { gap.last() }.copied()
    }

    fn rate(&self, position: &Position, player: Player, node: NodeIndex) -> Rating {
        let advances = self.advance(player) == Some(node);
        let gains = (self.gap.len() + usize::from(advances)) / 2;
        let border = if player == 0 { self.gap.start + gains } else { self.gap.end - gains };
        let scores = self.scores(position, border);
        let touches_opponent = advances && self.gap.len() == 1;
        Rating { node, score: scores[player], opponent_score: scores[1 - player], touches_opponent }
    }

    /// The final scores if the second player's part of the path starts at `border`.
    fn scores(&self, position: &Position, border: usize) -> [Weight; 2] {
        let tree = position.tree;
        if self.path.is_empty() {
            return [0, 1].map(|player| tree.component_weight(position.claims()[player]));
        }
        let (first, second) = (self.path[border - 1], self.path[border]);
        [tree.branch_weight(second, first), tree.branch_weight(first, second)]
    }

    /// Makes the best move until `position` has `limit` claims or the game is over.
    pub(super) fn play(
        mut self,
        position: &mut Position,
        limit: usize,
        meter: &dyn Meter,
    ) -> Result<(), Error> {
        let tree = position.tree;
        let entry = |node: NodeIndex| Reverse((tree.id(node), node));
        let mut frontiers: [BinaryHeap<_>; 2] =
            [0, 1].map(|player| position.frontier(player).map(entry).collect());
        while let Some(player) = position.to_move()
            && position.claims().len() < limit
        {
            meter.spend(1)?;
            let frontier = &mut frontiers[player];
            while frontier.peek().is_some_and(|&Reverse((_, node))| !position.is_free(node)) {
                frontier.pop();
            }
            // Moves off the path are all worth the same, so only the lowest can be the best.
            let lowest = frontier.peek().map(|&Reverse((_, node))| node);
            let moves = lowest.into_iter().chain(self.advance(player));
            let rated = moves.map(|node| self.rate(position, player, node));
            let best = rated.min_by(|a, b| a.rank(b, tree)).expect("the player can move").node;
            if self.advance(player) == Some(best) {
                if player == 0 {
                    self.gap.next()
                } else {
                    self.gap.next_back()
                };
            }
            position.claim(best);
            frontier.extend(tree.neighbors(best).filter(|&it| position.is_free(it)).map(entry));
        }
        Ok(())
    }
}
