//! A reference for three players or more on boards too large to search. It tries every move of the
//! hero and every first claim, but from then on the opponents just march toward the hero.
//! A test holds it to exhaustive search.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use crate::rules::Game;

pub fn guarantee(game: &Game, hero: usize) -> i64 {
    let Some(mover) = game.to_move else { return game.score(hero) };
    if game.history.len() < game.players {
        let scores = game.moves().into_iter().map(|node| guarantee(&game.after(node), hero));
        return if mover == hero { scores.max() } else { scores.min() }.unwrap();
    }
    // The hero's component, hung from the hero's first claim.
    let (board, mut order) = (game.board, vec![game.history[hero]]);
    let mut children = vec![Vec::new(); board.len()];
    for next in 0.. {
        let Some(&node) = order.get(next) else { break };
        let below = board.neighbors[node].iter().filter(|&&it| children[it].is_empty());
        children[node] = below.copied().filter(|&it| !board.blocked[it]).collect();
        order.extend(&children[node]);
    }
    // The last of the hero's turns on which each node is still free, where an opponent can come.
    let waits = |player| (player + game.players - mover) % game.players;
    let mut deadlines: Vec<Option<i64>> = vec![None; board.len()];
    for &node in order.iter().rev() {
        deadlines[node] = match game.owners[node] {
            Some(owner) if owner != hero => Some(-i64::from(waits(owner) < waits(hero))),
            _ => children[node].iter().filter_map(|&child| Some(deadlines[child]? + 1)).min(),
        };
    }
    let mut march = March { game, hero, children, deadlines, known: HashMap::default() };
    let mut frontier = Vec::new();
    march.take(order[0], &mut frontier) + march.gain(frontier, 1)
}

struct March<'a> {
    game: &'a Game<'a>,
    hero: usize,
    children: Vec<Vec<usize>>,
    deadlines: Vec<Option<i64>>,
    known: HashMap<(Vec<usize>, i64), i64, RandomState>,
}

impl March<'_> {
    /// The points of `node` and of all that it makes safe. Adds the contested nodes next to those.
    fn take(&self, node: usize, frontier: &mut Vec<usize>) -> i64 {
        let mut points = self.game.board.weights[node];
        for &child in &self.children[node] {
            if self.deadlines[child].is_none() || self.game.owners[child] == Some(self.hero) {
                points += self.take(child, frontier);
            } else {
                frontier.push(child);
            }
        }
        points
    }

    fn gain(&mut self, mut frontier: Vec<usize>, turn: i64) -> i64 {
        frontier.retain(|&node| self.deadlines[node] >= Some(turn));
        frontier.sort_unstable();
        if let Some(&known) = self.known.get(&(frontier.clone(), turn)) {
            return known;
        }
        let mut best = 0;
        for index in 0..frontier.len() {
            let mut rest = frontier.clone();
            let points = self.take(rest.remove(index), &mut rest);
            best = best.max(points + self.gain(rest, turn + 1));
        }
        self.known.insert((frontier, turn), best);
        best
    }
}
