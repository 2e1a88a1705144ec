//! A reference for boards too large to search: each free node goes to the nearer player, and to the
//! player on move where both are as near. A test holds it to exhaustive search.

use std::collections::VecDeque;

use crate::rules::{Game, merit};

/// O(n) once both have a node, and n times that for each first claim still to be made.
pub fn finals(game: &Game) -> [i64; 2] {
    let mut scores = [game.score(0), game.score(1)];
    let Some(mover) = game.to_move else { return scores };
    if game.history.len() < 2 {
        let outcomes = game.moves().into_iter().map(|node| finals(&game.after(node)));
        return outcomes.max_by_key(|&scores| merit(scores, mover)).unwrap();
    }
    let mut owners = game.owners.clone();
    let mut queue = VecDeque::from([game.nodes(mover), game.nodes(1 - mover)].concat());
    while let Some(node) = queue.pop_front() {
        for &next in &game.board.neighbors[node] {
            if owners[next].is_none() && game.is_free(next) {
                owners[next] = owners[node];
                scores[owners[node].unwrap()] += game.board.weights[next];
                queue.push_back(next);
            }
        }
    }
    scores
}
