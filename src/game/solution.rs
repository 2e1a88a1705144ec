//! A two-player position, handed to the solver for its stage of the game.

use ahash::AHashMap;

use super::{
    Analyzer, Branch, Move, Position, free_node, opening,
    position::bad_move,
    race::Race,
    rating::{Rating, Shortlist},
    reply,
};
use crate::{
    error::{Error, Reason},
    meter::Unmetered,
    tree::NodeIndex,
};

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
    Reply(NodeIndex, Vec<Branch>),
    Race(Position<'a>, Race),
}

impl<'a> Solution<'a> {
    pub(crate) fn opening(analyzer: &'a Analyzer) -> Self {
        Self { analyzer, stage: Stage::Opening }
    }

    pub(crate) fn reply(analyzer: &'a Analyzer, opening: NodeIndex) -> Self {
        Self { analyzer, stage: Stage::Reply(opening, analyzer.branches(opening)) }
    }

    pub(crate) fn at(analyzer: &'a Analyzer, position: &Position<'a>) -> Self {
        match *position.claims() {
            [] => Self::opening(analyzer),
            [opening] => Self::reply(analyzer, opening),
            _ => Self { analyzer, stage: Stage::Race(position.clone(), Race::new(position)) },
        }
    }

    /// The best move, or `None` once the game is over.
    pub fn best(&self) -> Option<Move> {
        self.best_rating().map(|best| best.to_move(self.analyzer.tree()))
    }

    /// Up to `limit` legal moves, best first, in O(n + limit log limit).
    pub fn moves(&self, limit: usize) -> Vec<Move> {
        self.ranked(limit).iter().map(|rating| rating.to_move(self.analyzer.tree())).collect()
    }

    /// The given moves in the order given, in O(n), or an error if one is not legal.
    pub fn rate(&self, candidates: &[i64]) -> Result<Vec<Move>, Error> {
        let tree = self.analyzer.tree();
        let nodes = candidates.iter().filter_map(|&id| tree.find(id));
        let mut wanted: AHashMap<_, Option<Rating>> = nodes.map(|node| (node, None)).collect();
        self.rate_all(|rating| {
            if let Some(slot) = wanted.get_mut(&rating.node) {
                *slot = Some(rating);
            }
        });
        let look_up = |(position, &id)| {
            let field = || format!("candidates[{position}]");
            let rating = wanted[&free_node(tree, id, field)?].ok_or_else(|| {
                let fault = "is taken or out of reach: list only legal moves";
                bad_move(Reason::IllegalMove, field(), id, fault)
            })?;
            Ok(rating.to_move(tree))
        };
        candidates.iter().enumerate().map(look_up).collect()
    }

    /// Up to `limit` moves of perfect play: the best move, the best one after that, and so on.
    pub fn line(&self, limit: usize) -> Vec<i64> {
        let mut position = self.position();
        let played = position.claims().len();
        self.analyzer.play(&mut position, limit, &Unmetered).expect("nothing stops unmetered work");
        position.claims()[played..].iter().map(|&node| self.analyzer.tree().id(node)).collect()
    }

    /// The opening's branches, where the question is how to reply.
    pub(crate) fn branches(&self) -> &[Branch] {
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
            Stage::Race(..) => self.ranked(1).pop(),
        }
    }

    fn ranked(&self, limit: usize) -> Vec<Rating> {
        let mut list = Shortlist::new(limit, |a: &Rating, b| a.rank(b, self.analyzer.tree()));
        if limit > 0 {
            self.rate_all(|rating| list.offer(rating));
        }
        list.finish()
    }

    fn rate_all(&self, visit: impl FnMut(Rating)) {
        match &self.stage {
            Stage::Opening => opening::rate_all(self.analyzer.tree(), visit),
            Stage::Reply(node, _) => reply::rate_all(self.analyzer.tree(), *node, visit),
            Stage::Race(position, race) => race.rate_all(position, visit),
        }
    }
}
