//! Puts a question to the game, and words the answer as the schema does.

use super::{
    Limits,
    question::{Kind, Question},
};
use crate::{
    error::{Error, Reason},
    game::{Analyzer, Branch, Move, Outcome, Position, Solution, free_node},
    meter::Meter,
    proto::{self, batch_analyze_response::Answer},
    tree::{Direction, NodeIndex, Tree},
};

/// The most that rating every move allocates for each node: the tree's index, and a path or a column.
const RATING_BYTES_PER_NODE: usize = Tree::INDEX_BYTES_PER_NODE + 12;
/// The same for playing a game out: a path and the two frontiers.
const PLAYING_BYTES_PER_NODE: usize = 8 + 32;
/// What a claim takes up in the copies of a position and in the answer's lists.
const BYTES_PER_CLAIM: usize = 56;
/// What a listed move takes up while it is ranked and converted, and at least on the wire.
const BYTES_PER_MOVE: usize = 224;
const WIRE_BYTES_PER_MOVE: usize = 6;

impl Question {
    pub(super) fn answer(
        &self,
        analyzer: &Analyzer,
        limits: &Limits,
        meter: &dyn Meter,
    ) -> Result<Answer, Error> {
        let asked = Asked { question: self, analyzer, tree: analyzer.tree(), limits, meter };
        match self.kind {
            Kind::Respond => asked.respond().map(Answer::Respond),
            Kind::Open => asked.open().map(Answer::Open),
            Kind::Evaluate => asked.evaluate().map(Answer::Evaluate),
        }
    }
}

struct Asked<'a> {
    question: &'a Question,
    analyzer: &'a Analyzer,
    tree: &'a Tree,
    limits: &'a Limits,
    meter: &'a dyn Meter,
}

impl Asked<'_> {
    fn respond(&self) -> Result<proto::RespondResponse, Error> {
        let id = self.question.opponent_move.ok_or_else(|| {
            let message = "opponent_move is missing: set it to the id of the opponent's node";
            Error::new(Reason::MissingMove, "opponent_move", message)
        })?;
        let opening = free_node(self.tree, id, || "opponent_move".into())?;
        let solution = Solution::reply(self.analyzer, opening);
        let best = solution.best();
        let outcome = best.map_or(Outcome::of(0, self.tree.weight(opening)), |best| best.outcome());
        Ok(proto::RespondResponse {
            can_win: Some(outcome == Outcome::Win),
            best: best.map(wire_move),
            branches: self.branches(opening, solution.branches()),
            moves: self.moves(&solution)?,
            outcome: wire_outcome(outcome),
        })
    }

    fn open(&self) -> Result<proto::OpenResponse, Error> {
        if !self.analyzer.is_prepared() {
            self.meter.pass(self.tree.len(), size_of::<i64>())?;
        }
        let solution = Solution::opening(self.analyzer);
        let best = solution.best().expect("a tree has a free node");
        let opening = free_node(self.tree, best.node, String::new)?;
        let replies = Solution::reply(self.analyzer, opening);
        Ok(proto::OpenResponse {
            can_win: Some(best.outcome() == Outcome::Win),
            best: Some(wire_move(best)),
            branches: self.branches(opening, replies.branches()),
            moves: self.moves(&solution)?,
            outcome: wire_outcome(best.outcome()),
            best_reply: replies.best().map(|reply| reply.node),
        })
    }

    fn evaluate(&self) -> Result<proto::EvaluateResponse, Error> {
        let Question { history, max_line, include_nodes, players, .. } = self.question;
        if let Some(players) = players.filter(|&players| players != 2) {
            let message = format!("players is {players}: this server solves games of 2 players");
            return Err(Error::new(Reason::InvalidPlayers, "players", message));
        }
        self.meter.pass(self.tree.len(), RATING_BYTES_PER_NODE)?;
        self.meter.pass(history.len().min(self.tree.len()), BYTES_PER_CLAIM)?;
        let position = Position::after(self.tree, 2, history)?;
        let solution = Solution::at(self.analyzer, &position);
        let (best, moves) = (solution.best(), self.moves(&solution)?);
        drop(solution);
        let finals = match (position.to_move(), best) {
            (Some(0), Some(best)) => [best.score, best.opponent_score],
            (_, Some(best)) => [best.opponent_score, best.score],
            (_, None) => [position.score(0), position.score(1)],
        };

        let mut end = position.clone();
        let length = if *include_nodes { usize::MAX } else { *max_line as usize };
        if length > 0 {
            self.meter.pass(self.tree.len(), PLAYING_BYTES_PER_NODE)?;
            self.meter.pass(length.min(self.tree.len()), BYTES_PER_CLAIM)?;
        }
        self.analyzer.play(&mut end, length, self.meter)?;
        let line = end.claims()[history.len()..].iter().take(*max_line as usize);
        let standing = |player: usize| {
            let mut final_nodes = self.nodes(&end, player);
            final_nodes.sort_unstable();
            proto::Standing {
                player: player as u32 + 1,
                score: Some(position.score(player)),
                final_score: Some(finals[player]),
                outcome: wire_outcome(Outcome::of(finals[player], finals[1 - player])),
                nodes: self.nodes(&position, player),
                final_nodes,
            }
        };
        Ok(proto::EvaluateResponse {
            to_move: position.to_move().map(|player| player as u32 + 1),
            best: best.map(wire_move),
            moves,
            standings: vec![standing(0), standing(1)],
            line: line.map(|&node| self.tree.id(node)).collect(),
        })
    }

    /// A player's nodes in the order claimed, if they were asked for.
    fn nodes(&self, position: &Position, player: usize) -> Vec<i64> {
        let claims = if self.question.include_nodes { position.claims() } else { &[] };
        let owned = claims.iter().filter(|&&node| position.owner(node) == Some(player));
        owned.map(|&node| self.tree.id(node)).collect()
    }

    fn moves(&self, solution: &Solution) -> Result<Vec<proto::Move>, Error> {
        let Question { max_moves, candidates, .. } = self.question;
        // One move more than can fit is enough to have the answer refused.
        let room = self.limits.max_answer_size / WIRE_BYTES_PER_MOVE + 1;
        let count = match (*max_moves as usize, candidates.len()) {
            (0, 0) => return Ok(Vec::new()),
            (max_moves, 0) => max_moves.min(self.tree.len()).min(room),
            (0, candidates) => candidates,
            _ => {
                let message = "max_moves and candidates both say what to list: give only one";
                return Err(Error::new(Reason::ConflictingOptions, "candidates", message));
            }
        };
        self.limits.check_answer(candidates.len() * WIRE_BYTES_PER_MOVE)?;
        self.meter.pass(self.tree.len(), RATING_BYTES_PER_NODE)?;
        self.meter.pass(count, BYTES_PER_MOVE)?;
        let moves =
            if *max_moves > 0 { solution.moves(count) } else { solution.rate(candidates)? };
        Ok(moves.into_iter().map(wire_move).collect())
    }

    fn branches(&self, node: NodeIndex, branches: &[Branch]) -> Vec<proto::Branch> {
        let convert = |&Branch { neighbor, weight }| proto::Branch {
            neighbor: Some(self.tree.id(neighbor)),
            direction: match self.tree.direction(node, neighbor) {
                Direction::Undirected => proto::Direction::Unspecified,
                Direction::Parent => proto::Direction::Parent,
                Direction::Left => proto::Direction::Left,
                Direction::Right => proto::Direction::Right,
                Direction::Child => proto::Direction::Child,
            } as i32,
            weight: Some(weight),
        };
        branches.iter().map(convert).collect()
    }
}

fn wire_move(rated: Move) -> proto::Move {
    proto::Move {
        node: Some(rated.node),
        outcome: wire_outcome(rated.outcome()),
        score: Some(rated.score),
        opponent_score: Some(rated.opponent_score),
    }
}

fn wire_outcome(outcome: Outcome) -> i32 {
    i32::from(match outcome {
        Outcome::Win => proto::Outcome::Win,
        Outcome::Draw => proto::Outcome::Draw,
        Outcome::Loss => proto::Outcome::Loss,
    })
}
