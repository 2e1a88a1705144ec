//! Puts a question to the game, and words the answer as the schema does.

use super::{
    Limits,
    question::{Kind, Question},
};
use crate::{
    error::{Error, Reason},
    game::{
        Analyzer, Branch, NodeTable, Outcome, RatedMove, RawBranch, Solution, free_node, listing,
    },
    meter::Meter,
    tree::{Direction, NodeIndex, Tree},
    v1::{self, batch_analyze_response::Answer},
};

/// The least that a listed move takes up in an answer.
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
            Kind::Review => asked.review().map(Answer::Review),
        }
    }
}

pub(super) struct Asked<'a> {
    pub(super) question: &'a Question,
    pub(super) analyzer: &'a Analyzer,
    pub(super) tree: &'a Tree,
    pub(super) limits: &'a Limits,
    pub(super) meter: &'a dyn Meter,
}

impl Asked<'_> {
    fn respond(&self) -> Result<v1::RespondResponse, Error> {
        let id = self.question.opponent_move.ok_or_else(|| {
            let message = "opponent_move is missing: set it to the id of the opponent's node";
            Error::new(Reason::MissingMove, "opponent_move", message)
        })?;
        let opening = free_node(self.tree, id, || "opponent_move".into())?;
        let solution = Solution::reply(self.analyzer, opening);
        let best = solution.best();
        let outcome = best.map_or(Outcome::of(0, self.tree.weight(opening)), |best| best.outcome());
        Ok(v1::RespondResponse {
            can_win: Some(outcome == Outcome::Win),
            best: best.map(wire_move),
            branches: self.branches(opening, solution.branches()),
            moves: self.moves(&solution)?,
            outcome: wire_outcome(Some(outcome)),
        })
    }

    fn open(&self) -> Result<v1::OpenResponse, Error> {
        if self.question.include_table && self.may_outgrow_answer(6 * self.tree.len()) {
            self.limits.check_answer(least_table_size(self.tree))?;
        }
        if !self.analyzer.is_prepared() {
            self.meter.pass(self.tree.len(), size_of::<i64>())?;
        }
        let solution = Solution::opening(self.analyzer);
        let best = solution.best().expect("a tree has a free node");
        let opening = free_node(self.tree, best.node, String::new)?;
        let replies = Solution::reply(self.analyzer, opening);
        Ok(v1::OpenResponse {
            can_win: Some(best.outcome() == Outcome::Win),
            best: Some(wire_move(best)),
            branches: self.branches(opening, replies.branches()),
            moves: self.moves(&solution)?,
            outcome: wire_outcome(Some(best.outcome())),
            best_reply: replies.best().map(|reply| reply.node),
            table: self.question.include_table.then(|| self.table()).transpose()?,
        })
    }

    fn table(&self) -> Result<Box<v1::NodeTable>, Error> {
        let NodeTable { nodes, parents, subtrees, best_replies, scores, opponent_scores } =
            self.analyzer.table_metered(self.meter)?;
        Ok(v1::NodeTable { nodes, parents, subtrees, best_replies, scores, opponent_scores }.into())
    }

    /// Whether a list of this many int64s could be too large for an answer.
    pub(super) fn may_outgrow_answer(&self, numbers: usize) -> bool {
        numbers > self.limits.max_answer_size / wire_len(-1)
    }

    /// How many of the best moves to list. Refuses more candidates than an answer can hold.
    pub(super) fn most_moves(&self) -> Result<usize, Error> {
        let Question { max_moves, candidates, .. } = self.question;
        if *max_moves == 0 {
            self.limits.check_answer(candidates.len() * WIRE_BYTES_PER_MOVE)?;
        }
        // One move more than can fit is enough to have the answer refused.
        let room = self.limits.max_answer_size / WIRE_BYTES_PER_MOVE + 1;
        Ok((*max_moves as usize).min(room))
    }

    fn moves(&self, solution: &Solution) -> Result<Vec<v1::Move>, Error> {
        let Question { max_moves, candidates, .. } = self.question;
        if *max_moves == 0 && candidates.is_empty() {
            return Ok(Vec::new());
        }
        let count = self.most_moves()?;
        listing::admit(self.tree, count, candidates, self.meter)?;
        self.meter.reserve(self.tree.len() * Analyzer::RATING_BYTES_PER_NODE)?;
        let moves = if count > 0 { solution.moves(count) } else { solution.rate(candidates)? };
        Ok(moves.into_iter().map(wire_move).collect())
    }

    fn branches(&self, node: NodeIndex, pieces: &[RawBranch]) -> Vec<v1::Branch> {
        pieces.iter().map(|piece| wire_branch(piece.to_branch(self.tree, node))).collect()
    }
}

/// What is known of the table's size before it is worked out. Each row has six numbers, of which the
/// higher score is at least half of the node's component.
fn least_table_size(tree: &Tree) -> usize {
    let row = |node| {
        let parent = tree.parent(node).filter(|_| !tree.is_undirected());
        let parent = parent.map_or(0, |parent| tree.id(parent));
        [tree.id(node), parent, 0, 0, 0, tree.component_weight(node) / 2].map(wire_len)
    };
    tree.free_nodes().flat_map(row).sum()
}

/// The bytes that an int64 takes up in a list.
pub(super) fn wire_len(number: i64) -> usize {
    prost::encoding::encoded_len_varint(number.cast_unsigned())
}

fn wire_branch(branch: Branch) -> v1::Branch {
    v1::Branch {
        neighbor: Some(branch.neighbor),
        direction: i32::from(match branch.direction {
            Direction::Undirected => v1::Direction::Unspecified,
            Direction::Parent => v1::Direction::Parent,
            Direction::Left => v1::Direction::Left,
            Direction::Right => v1::Direction::Right,
            Direction::Child => v1::Direction::Child,
        }),
        weight: Some(branch.weight),
    }
}

pub(super) fn wire_move(rated: impl Into<RatedMove>) -> v1::Move {
    let rated = rated.into();
    v1::Move {
        node: Some(rated.node),
        outcome: wire_outcome(rated.outcome()),
        score: Some(rated.score),
        opponent_score: rated.opponent_score,
    }
}

pub(super) fn wire_outcome(outcome: Option<Outcome>) -> i32 {
    i32::from(match outcome {
        None => v1::Outcome::Unspecified,
        Some(Outcome::Win) => v1::Outcome::Win,
        Some(Outcome::Draw) => v1::Outcome::Draw,
        Some(Outcome::Loss) => v1::Outcome::Loss,
    })
}
