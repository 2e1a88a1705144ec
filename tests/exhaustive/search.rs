//! Exhaustive search: every legal move of every position, on boards of up to 16 nodes.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use crate::rules::{Game, merit};

/// Each player's nodes, a bit a node.
type Holdings = [u16; 8];

pub struct Search {
    players: usize,
    weights: Vec<i64>,
    neighbors: Vec<u16>,
    unblocked: u16,
    finals: HashMap<(u16, u16, usize), [i64; 2], RandomState>,
    guarantees: HashMap<(Holdings, u8, u8), i64, RandomState>,
}

fn set(nodes: &[usize]) -> u16 {
    nodes.iter().map(|node| 1 << node).sum()
}

fn members(mut set: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let node = (set != 0).then_some(set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(node)
    })
}

fn holdings(game: &Game) -> Holdings {
    std::array::from_fn(|player| set(&game.nodes(player)))
}

impl Search {
    pub fn new(game: &Game) -> Self {
        Self {
            players: game.players,
            weights: game.board.weights.clone(),
            neighbors: game.board.neighbors.iter().map(|nodes| set(nodes)).collect(),
            unblocked: set(&game.board.free_nodes()),
            finals: HashMap::default(),
            guarantees: HashMap::default(),
        }
    }

    /// The final scores of two players who both play perfectly.
    pub fn finals(&mut self, game: &Game) -> [i64; 2] {
        self.duel(holdings(game), game.to_move.unwrap_or(0))
    }

    fn duel(&mut self, held: Holdings, due: usize) -> [i64; 2] {
        if let Some(&known) = self.finals.get(&(held[0], held[1], due)) {
            return known;
        }
        let Some((player, outcomes)) = self.turn(held, due) else {
            return [self.score(held[0]), self.score(held[1])];
        };
        let finals = outcomes.map(|held| self.duel(held, 1 - player));
        let best = finals.max_by_key(|&scores| merit(scores, player)).unwrap();
        self.finals.insert((held[0], held[1], due), best);
        best
    }

    /// The score that `hero` can force when all the others play to keep it low.
    pub fn guarantee(&mut self, game: &Game, hero: usize) -> i64 {
        self.force(holdings(game), game.to_move.unwrap_or(0), hero)
    }

    fn force(&mut self, held: Holdings, due: usize, hero: usize) -> i64 {
        let Some((player, outcomes)) = self.turn(held, due) else { return self.score(held[hero]) };
        let key = (held, player as u8, hero as u8);
        if let Some(&known) = self.guarantees.get(&key) {
            return known;
        }
        let scores = outcomes.map(|held| self.force(held, player + 1, hero));
        let score = if player == hero { scores.max() } else { scores.min() }.unwrap();
        self.guarantees.insert(key, score);
        score
    }

    /// The first player from `due` on who can move, and what each of their moves leads to.
    fn turn(
        &self,
        held: Holdings,
        due: usize,
    ) -> Option<(usize, impl Iterator<Item = Holdings> + use<>)> {
        let free = self.unblocked - held.iter().sum::<u16>();
        (due..due + self.players).map(|turn| turn % self.players).find_map(|player| {
            let touched = members(held[player]).fold(0, |all, node| all | self.neighbors[node]);
            let moves = if held[player] == 0 { free } else { free & touched };
            let claim = move |node: usize| {
                let mut held = held;
                held[player] |= 1 << node;
                held
            };
            (moves != 0).then(|| (player, members(moves).map(claim)))
        })
    }

    fn score(&self, nodes: u16) -> i64 {
        members(nodes).map(|node| self.weights[node]).sum()
    }
}
