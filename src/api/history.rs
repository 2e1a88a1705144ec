//! `Evaluate` and `Review`, which ask about a history.

use prost::Message;

use super::{
    answer::{Asked, wire_len, wire_move, wire_outcome},
    question::Question,
};
use crate::{
    Error,
    game::{EvaluateOptions, Grade, ReviewOptions, Standing, Turn},
    meter::make_room,
    v1,
};

impl Asked<'_> {
    pub(super) fn evaluate(&self) -> Result<v1::EvaluateResponse, Error> {
        let Question { history, candidates, max_line, include_nodes, .. } = self.question;
        let options = EvaluateOptions {
            players: self.players(),
            max_moves: self.most_moves()?,
            candidates,
            max_line: *max_line as usize,
            include_nodes: *include_nodes,
            max_work: self.limits.max_work,
        };
        self.check_nodes_to_list(&options)?;
        let found = self.analyzer.evaluate_metered(history, &options, self.meter)?;
        Ok(v1::EvaluateResponse {
            to_move: found.to_move.map(|player| player as u32),
            best: found.best.map(wire_move),
            moves: found.moves.into_iter().map(wire_move).collect(),
            standings: found.standings.into_iter().map(wire_standing).collect(),
            line: found.line,
        })
    }

    /// Refuses a line or final nodes that cannot fit, before the game is played out.
    fn check_nodes_to_list(&self, options: &EvaluateOptions) -> Result<(), Error> {
        let most = if options.include_nodes { self.tree.len() } else { options.max_line };
        if options.players != 2 || !self.may_outgrow_answer(most) {
            return Ok(());
        }
        let history = &self.question.history;
        let claimed = self.analyzer.claimed_in_the_end(history, self.meter)?;
        let (count, size) =
            claimed.fold((0, 0), |(count, size), id| (count + 1, size + wire_len(id)));
        let to_come = usize::saturating_sub(count, history.len());
        let line = if options.max_line < to_come {
            options.max_line
        } else {
            size.saturating_sub(history.iter().copied().map(wire_len).sum())
        };
        self.limits.check_answer(line + if options.include_nodes { size } else { 0 })
    }

    pub(super) fn review(&self) -> Result<v1::ReviewResponse, Error> {
        let Question { history, only_mistakes, first_turn, max_turns, .. } = self.question;
        let first = *first_turn as usize;
        let count = if *max_turns == 0 { usize::MAX } else { *max_turns as usize };
        let options = ReviewOptions {
            players: self.players(),
            max_moves: self.most_moves()?,
            only_mistakes: *only_mistakes,
            turns: first..first.saturating_add(count),
            max_work: self.limits.max_work,
        };
        // Every turn may list most of the tree, so the answer is measured while it grows.
        let (mut turns, mut size) = (Vec::new(), 0);
        let standings = self.analyzer.review_metered(history, &options, self.meter, |turn| {
            self.meter.reserve(turn.moves.len() * size_of::<v1::Move>())?;
            let turn = wire_turn(turn);
            size += turn.encoded_len();
            self.limits.check_answer(size)?;
            make_room(&mut turns, 1, self.meter)?;
            turns.push(turn);
            Ok(())
        })?;
        let standings = standings.into_iter().map(wire_standing).collect();
        Ok(v1::ReviewResponse { turns, standings })
    }

    fn players(&self) -> usize {
        self.question.players.map_or(2, |players| players as usize)
    }
}

fn wire_standing(standing: Standing) -> v1::Standing {
    v1::Standing {
        player: standing.player as u32,
        score: Some(standing.score),
        final_score: standing.final_score,
        outcome: wire_outcome(standing.outcome),
        nodes: standing.nodes,
        final_nodes: standing.final_nodes,
    }
}

fn wire_turn(turn: Turn) -> v1::Turn {
    v1::Turn {
        index: Some(turn.index as u32),
        player: turn.player as u32,
        played: Some(wire_move(turn.played)),
        best: Some(wire_move(turn.best)),
        grade: i32::from(match turn.grade {
            Grade::Best => v1::Grade::Best,
            Grade::Mistake => v1::Grade::Mistake,
            Grade::Blunder => v1::Grade::Blunder,
        }),
        moves: turn.moves.into_iter().map(wire_move).collect(),
    }
}
