//! `Evaluate`: perfect play for two players, and guarantees for more.

use super::{
    answer::{Asked, BYTES_PER_MOVE, RATING_BYTES_PER_NODE, wire_move, wire_outcome},
    question::Question,
};
use crate::{
    error::{Error, Reason},
    game::{Guarantees, Outcome, PLAYERS, Position, Solution},
    v1,
};

/// The most that playing a game out allocates for each node: a path and the two frontiers.
const PLAYING_BYTES_PER_NODE: usize = 8 + 32;
/// What a claim takes up in the copies of a position and in the answer's lists.
const BYTES_PER_CLAIM: usize = 56;

impl Asked<'_> {
    pub(super) fn evaluate(&self) -> Result<v1::EvaluateResponse, Error> {
        let history = &self.question.history;
        let players = self.question.players.map_or(2, |players| players as usize);
        if !PLAYERS.contains(&players) {
            let (least, most) = PLAYERS.into_inner();
            let message = format!("players is {players}: give a number from {least} to {most}");
            return Err(Error::new(Reason::InvalidPlayers, "players", message));
        }
        self.meter.pass(self.tree.len(), RATING_BYTES_PER_NODE)?;
        self.meter.pass(history.len().min(self.tree.len()), BYTES_PER_CLAIM)?;
        let position = Position::after(self.tree, players, history)?;

        let standing = |player: usize| v1::Standing {
            player: player as u32 + 1,
            score: Some(position.score(player)),
            nodes: self.nodes(&position, player),
            ..Default::default()
        };
        let mut answer = v1::EvaluateResponse {
            to_move: position.to_move().map(|player| player as u32 + 1),
            standings: (0..players).map(standing).collect(),
            ..Default::default()
        };
        match players {
            2 => self.add_perfect_play(&position, &mut answer)?,
            _ => self.add_guarantees(&position, &mut answer)?,
        }
        Ok(answer)
    }

    fn add_perfect_play(
        &self,
        position: &Position,
        answer: &mut v1::EvaluateResponse,
    ) -> Result<(), Error> {
        let Question { history, max_line, include_nodes, .. } = self.question;
        let solution = Solution::at(self.analyzer, position);
        let best = solution.best();
        (answer.best, answer.moves) = (best.map(wire_move), self.moves(&solution)?);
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
        answer.line = line.map(|&node| self.tree.id(node)).collect();
        for (player, standing) in answer.standings.iter_mut().enumerate() {
            standing.final_score = Some(finals[player]);
            standing.outcome = wire_outcome(Outcome::of(finals[player], finals[1 - player]));
            standing.final_nodes = self.nodes(&end, player);
            standing.final_nodes.sort_unstable();
        }
        Ok(())
    }

    fn add_guarantees(
        &self,
        position: &Position,
        answer: &mut v1::EvaluateResponse,
    ) -> Result<(), Error> {
        let count = self.most_moves();
        self.meter.pass(count, BYTES_PER_MOVE)?;
        let found = Guarantees::at(position, count, self.limits.max_work, self.meter)?;
        let wire_move = |&(node, score)| v1::Move {
            node: Some(node),
            score: Some(score),
            ..Default::default()
        };
        answer.best = found.moves.first().map(wire_move);
        answer.moves = found.moves.iter().take(count).map(wire_move).collect();
        for (standing, score) in answer.standings.iter_mut().zip(found.scores) {
            standing.final_score = score;
        }
        Ok(())
    }

    /// A player's nodes in the order claimed, if they were asked for.
    fn nodes(&self, position: &Position, player: usize) -> Vec<i64> {
        let claims = if self.question.include_nodes { position.claims() } else { &[] };
        let owned = claims.iter().filter(|&&node| position.owner(node) == Some(player));
        owned.map(|&node| self.tree.id(node)).collect()
    }
}
