//! Whole two-player answers as the schema words them, given the final scores of any position.

use std::cmp::Reverse;

use treegame::v1::{
    self, Outcome, batch_analyze_request::Question, batch_analyze_response::Answer,
};

use crate::{
    board::{Board, Form},
    rules::{Game, merit},
    support,
};

/// Which moves a question asks to have listed.
#[derive(Clone)]
pub enum Listing {
    Best(u32),
    Candidates(Vec<usize>),
}

pub const EVERY_MOVE: Listing = Listing::Best(u32::MAX);

pub struct Oracle<F> {
    pub finals: F,
    pub form: Form,
}

impl<F: FnMut(&Game) -> [i64; 2]> Oracle<F> {
    pub fn respond(&mut self, game: &Game, listing: &Listing) -> (Question, Answer) {
        let (max_moves, candidates, moves) = self.list(game, listing);
        let opponent = support::respond(None, game.board.id(game.history[0]));
        let [theirs, mine] = (self.finals)(game);
        let answer = v1::RespondResponse {
            can_win: Some(mine > theirs),
            best: self.best(game).map(|node| self.rate(game, node)),
            branches: branches(game.board, self.form, game.history[0]),
            moves,
            outcome: outcome(mine, theirs),
        };
        let question = v1::RespondRequest { max_moves, candidates, ..opponent };
        (Question::Respond(question), Answer::Respond(answer))
    }

    pub fn open(&mut self, game: &Game, listing: &Listing) -> (Question, Answer) {
        let (max_moves, candidates, moves) = self.list(game, listing);
        let (best, [mine, theirs]) = (self.best(game).unwrap(), (self.finals)(game));
        let answer = v1::OpenResponse {
            can_win: Some(mine > theirs),
            best: Some(self.rate(game, best)),
            branches: branches(game.board, self.form, best),
            moves,
            outcome: outcome(mine, theirs),
            best_reply: self.best(&game.after(best)).map(|node| game.board.id(node)),
            table: None,
        };
        let question = v1::OpenRequest { max_moves, candidates, ..Default::default() };
        (Question::Open(question), Answer::Open(answer))
    }

    pub fn table(&mut self, game: &Game) -> (Question, Answer) {
        let (board, mut table) = (game.board, v1::NodeTable::default());
        let root = if self.form == Form::Edges { self.best(game).unwrap() } else { 0 };
        let mut rows = vec![(root, root)];
        for at in 0..board.len() {
            let (node, parent) = rows[at];
            let children = board.neighbors[node].iter().filter(|&&it| it != parent);
            rows.extend(children.map(|&child| (child, node)));
        }
        let mut subtrees = vec![0; board.len()];
        for &(node, parent) in rows.iter().rev() {
            subtrees[node] += if board.blocked[node] { 0 } else { board.weights[node] };
            subtrees[parent] += if node == root { 0 } else { subtrees[node] };
        }
        rows.sort_by_key(|&(node, _)| board.id(node));
        for (node, parent) in rows.into_iter().filter(|&(node, _)| !board.blocked[node]) {
            let opened = game.after(node);
            let [score, opponent_score] = (self.finals)(&opened);
            let reply = self.best(&opened);
            table.nodes.push(board.id(node));
            table.parents.push(board.id(parent));
            table.subtrees.push(subtrees[node]);
            table.best_replies.push(board.id(reply.unwrap_or(node)));
            table.scores.push(score);
            table.opponent_scores.push(opponent_score);
        }
        let (_, Answer::Open(answer)) = self.open(game, &Listing::Best(0)) else { unreachable!() };
        let question = v1::OpenRequest { include_table: true, ..Default::default() };
        (
            Question::Open(question),
            Answer::Open(v1::OpenResponse { table: Some(table.into()), ..answer }),
        )
    }

    pub fn evaluate(
        &mut self,
        game: &Game,
        max_moves: u32,
        max_line: u32,
        include_nodes: bool,
    ) -> (Question, Answer) {
        let (board, finals, mut end) = (game.board, (self.finals)(game), game.clone());
        while (include_nodes || end.history.len() - game.history.len() < max_line as usize)
            && let Some(best) = self.best(&end)
        {
            end = end.after(best);
        }
        let listed = |game: &Game, player| match include_nodes {
            true => board.ids(&game.nodes(player)),
            false => Vec::new(),
        };
        let standing = |player: usize| {
            let mut final_nodes = listed(&end, player);
            final_nodes.sort_unstable();
            v1::Standing {
                player: player as u32 + 1,
                score: Some(game.score(player)),
                final_score: Some(finals[player]),
                outcome: outcome(finals[player], finals[1 - player]),
                nodes: listed(game, player),
                final_nodes,
            }
        };
        let mut line = board.ids(&end.history[game.history.len()..]);
        line.truncate(max_line as usize);
        let answer = v1::EvaluateResponse {
            to_move: game.to_move.map(|player| player as u32 + 1),
            best: self.best(game).map(|node| self.rate(game, node)),
            moves: self.list(game, &Listing::Best(max_moves)).2,
            standings: vec![standing(0), standing(1)],
            line,
        };
        let history = support::evaluate(None, &board.ids(&game.history));
        let question = v1::EvaluateRequest { max_moves, max_line, include_nodes, ..history };
        (Question::Evaluate(question), Answer::Evaluate(answer))
    }

    pub fn rate(&mut self, game: &Game, node: usize) -> v1::Move {
        let (player, finals) = (game.to_move.unwrap(), (self.finals)(&game.after(node)));
        v1::Move {
            node: Some(game.board.id(node)),
            outcome: outcome(finals[player], finals[1 - player]),
            score: Some(finals[player]),
            opponent_score: Some(finals[1 - player]),
        }
    }

    fn best(&mut self, game: &Game) -> Option<usize> {
        self.ranked(game).first().copied()
    }

    fn ranked(&mut self, game: &Game) -> Vec<usize> {
        ranked(game, |node| merit((self.finals)(&game.after(node)), game.to_move.unwrap()))
    }

    /// The request's `max_moves` and `candidates`, and the answer's `moves`.
    fn list(&mut self, game: &Game, listing: &Listing) -> (u32, Vec<i64>, Vec<v1::Move>) {
        let (max_moves, candidates, nodes) = match listing {
            &Listing::Best(most) => {
                (most, Vec::new(), self.ranked(game).into_iter().take(most as usize).collect())
            }
            Listing::Candidates(nodes) => (0, game.board.ids(nodes), nodes.clone()),
        };
        (max_moves, candidates, nodes.into_iter().map(|node| self.rate(game, node)).collect())
    }
}

/// The legal moves, best first. Ties go to a neighbor of an opponent's node, then to the lowest id.
pub fn ranked<M: Ord>(game: &Game, mut merit: impl FnMut(usize) -> M) -> Vec<usize> {
    let mut moves = game.moves();
    moves.sort_by_cached_key(|&node| {
        let touches_opponent = game.touches(node, |owner| Some(owner) != game.to_move);
        (Reverse((merit(node), touches_opponent)), game.board.id(node))
    });
    moves
}

/// The 16 heaviest pieces around `node`, heaviest first, ties by lowest neighbor.
pub fn branches(board: &Board, form: Form, node: usize) -> Vec<v1::Branch> {
    let piece = |&neighbor: &usize| {
        let (mut weight, mut ahead) = (0, vec![(neighbor, node)]);
        while let Some((at, from)) = ahead.pop() {
            weight += board.weights[at];
            let onward = board.neighbors[at].iter().filter(|&&it| it != from && !board.blocked[it]);
            ahead.extend(onward.map(|&next| (next, at)));
        }
        v1::Branch {
            neighbor: Some(board.id(neighbor)),
            direction: board.direction(form, node, neighbor).into(),
            weight: Some(weight),
        }
    };
    let free = board.neighbors[node].iter().filter(|&&neighbor| !board.blocked[neighbor]);
    let mut branches: Vec<_> = free.map(piece).collect();
    branches.sort_by_key(|branch| (Reverse(branch.weight), branch.neighbor));
    branches.truncate(16);
    branches
}

fn outcome(mine: i64, theirs: i64) -> i32 {
    [Outcome::Loss, Outcome::Draw, Outcome::Win][(mine.cmp(&theirs) as i32 + 1) as usize].into()
}
