//! A two-player position, handed to the solver for its stage of the game.

use super::{
    Analyzer, Move, RawBranch,
    listing::{Candidates, Shortlist},
    opening,
    position::Position,
    race::Race,
    rating::{Rating, keep_best},
    reply,
    steps::Steps,
};
use crate::{Error, meter::Unmetered, tree::NodeIndex};

/// What perfect play makes of a two-player position.
///
/// Each player plays for the largest margin, then for the highest own score. Moves are ranked the
/// same way; ties go to a neighbor of an opponent's node, then to the lowest id.
#[derive(Debug)]
pub struct Solution<'a> {
    analyzer: &'a Analyzer,
    stage: Stage<'a>,
}

#[derive(Debug)]
enum Stage<'a> {
    Opening,
    Reply(NodeIndex, Vec<RawBranch>),
    Race(Position<'a>, Box<Steps>),
}

impl<'a> Solution<'a> {
    pub(crate) fn opening(analyzer: &'a Analyzer) -> Self {
        Self { analyzer, stage: Stage::Opening }
    }

    pub(crate) fn reply(analyzer: &'a Analyzer, opening: NodeIndex) -> Self {
        Self { analyzer, stage: Stage::Reply(opening, analyzer.heaviest_branches(opening)) }
    }

    pub(super) fn at(analyzer: &'a Analyzer, position: &Position<'a>) -> Self {
        match *position.claims() {
            [] => Self::opening(analyzer),
            [opening] => Self::reply(analyzer, opening),
            _ => {
                let steps = Race::new(position).steps(position);
                Self { analyzer, stage: Stage::Race(position.clone(), steps.into()) }
            }
        }
    }

    /// The best move, or `None` once the game is over.
    pub fn best(&self) -> Option<Move> {
        self.best_rating().map(|best| best.to_move(self.analyzer.tree()))
    }

    /// Up to `limit` legal moves, best first, in O(n + limit log limit).
    pub fn moves(&self, limit: usize) -> Vec<Move> {
        let tree = self.analyzer.tree();
        let mut list = Shortlist::new(tree, limit);
        if limit > 0 {
            self.rate_all(|rating| list.offer(rating));
        }
        list.finish().iter().map(|rating| rating.to_move(tree)).collect()
    }

    /// The given moves in the order given, in O(n), or an error if one is not legal.
    pub fn rate(&self, candidates: &[i64]) -> Result<Vec<Move>, Error> {
        let position = self.position();
        let mut candidates = Candidates::new(&position, candidates)?;
        self.rate_all(|rating| candidates.offer(rating));
        Ok(candidates.finish().iter().map(|rating| rating.to_move(position.tree)).collect())
    }

    /// Up to `limit` moves of perfect play: the best move, the best one after that, and so on.
    pub fn line(&self, limit: usize) -> Vec<i64> {
        let mut position = self.position();
        let played = position.claims().len();
        self.analyzer.play(&mut position, limit, &Unmetered).expect("nothing stops unmetered work");
        position.claims()[played..].iter().map(|&node| self.analyzer.tree().id(node)).collect()
    }

    /// The opening's branches, where the question is how to reply.
    pub(crate) fn branches(&self) -> &[RawBranch] {
        match &self.stage {
            Stage::Reply(_, branches) => branches,
            _ => &[],
        }
    }

    fn position(&self) -> Position<'a> {
        let mut position = match &self.stage {
            Stage::Race(position, _) => position.clone(),
            _ => Position::new(self.analyzer.tree(), 2),
        };
        if let Stage::Reply(opening, _) = self.stage {
            position.claim(opening);
        }
        position
    }

    pub(super) fn best_rating(&self) -> Option<Rating> {
        match &self.stage {
            Stage::Opening => Some(self.analyzer.best_opening()),
            Stage::Reply(node, branches) => {
                reply::best(self.analyzer.tree(), *node, branches.first())
            }
            Stage::Race(..) => {
                let mut best = None;
                self.rate_all(keep_best(&mut best, self.analyzer.tree()));
                best
            }
        }
    }

    fn rate_all(&self, visit: impl FnMut(Rating)) {
        match &self.stage {
            Stage::Opening => opening::rate_all(self.analyzer.tree(), visit),
            Stage::Reply(node, _) => reply::rate_all(self.analyzer.tree(), *node, visit),
            Stage::Race(position, steps) => steps.rate_all(position, visit),
        }
    }
}
