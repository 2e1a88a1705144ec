//! The moves of a player once all have a node, for any number of players.
//!
//! A move is an *advance* if it leads toward an opponent, and else *quiet*. Nobody can take a quiet
//! move away, so all of them only use up a turn: they share one value, which is no better than any
//! advance's. The best moves are therefore among the advances and the lowest quiet moves.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{MOST_PLAYERS, position::Position, rating::Rating};
use crate::tree::{NodeId, NodeIndex, Weight};

/// What every move of the player to move is worth.
#[derive(Clone, Debug, Default)]
pub(super) struct Steps {
    /// One toward each opponent at most, filled from the front.
    advances: [Option<Rating>; MOST_PLAYERS - 1],
    /// A quiet move's score and opponent's score.
    pub(super) quiet: (Weight, Weight),
}

impl Steps {
    pub(super) fn add_advance(&mut self, advance: Rating) {
        self.advances[self.advances().count()] = Some(advance);
    }

    pub(super) fn advances(&self) -> impl Iterator<Item = Rating> {
        self.advances.iter().map_while(|&advance| advance)
    }

    pub(super) fn is_advance(&self, node: NodeIndex) -> bool {
        self.advances().any(|advance| advance.node == node)
    }

    /// Rates a legal move.
    pub(super) fn rate(&self, node: NodeIndex) -> Rating {
        let (score, opponent_score) = self.quiet;
        let quiet = Rating { node, score, opponent_score, touches_opponent: false };
        self.advances().find(|advance| advance.node == node).unwrap_or(quiet)
    }

    pub(super) fn rate_all(&self, position: &Position, mut visit: impl FnMut(Rating)) {
        if let Some(player) = position.to_move() {
            position.frontier(player).for_each(|node| visit(self.rate(node)));
        }
    }
}

type Entry = Reverse<(NodeId, NodeIndex)>;

/// The free nodes that each player touches, by id, through one game in O(n log n).
#[derive(Default)]
pub(super) struct Frontiers {
    /// A node that has been claimed since is dropped when it comes to the top.
    heaps: [BinaryHeap<Entry>; MOST_PLAYERS],
    /// How many claims the heaps know of.
    claims: usize,
}

impl Frontiers {
    /// Each link adds one entry at most, to a heap that doubles as it grows.
    pub(super) const BYTES_PER_NODE: usize = 2 * size_of::<Entry>();

    /// Rates the advances and the `count` lowest quiet moves, in O(count log n) amortized.
    pub(super) fn rate_best(
        &mut self,
        position: &Position,
        steps: &Steps,
        mut count: usize,
        mut visit: impl FnMut(Rating),
    ) {
        steps.advances().for_each(&mut visit);
        if count == 0 {
            return;
        }
        let Some(player) = position.to_move() else { return };
        self.catch_up(position);
        let heap = &mut self.heaps[player];
        let mut popped = Vec::new();
        while let Some(&entry @ Reverse((_, node))) = heap.peek() {
            if position.is_free(node) {
                if !steps.is_advance(node) {
                    visit(steps.rate(node));
                    count -= 1;
                }
                if count == 0 {
                    break;
                }
                popped.push(entry);
            }
            heap.pop();
        }
        heap.extend(popped);
    }

    fn catch_up(&mut self, position: &Position) {
        let tree = position.tree;
        for &claim in &position.claims()[self.claims..] {
            let owner = position.owner(claim).expect("it was claimed");
            let free = tree.neighbors(claim).filter(|&node| position.is_free(node));
            self.heaps[owner].extend(free.map(|node| Reverse((tree.id(node), node))));
        }
        self.claims = position.claims().len();
    }
}
