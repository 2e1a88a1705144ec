//! Rates the positions of one game, with the solver for its stage and its number of players.

use super::{
    Analyzer, Outcome, Solution, Standing,
    crowd::Search,
    opening,
    position::Position,
    race::Race,
    rating::{Rating, keep_best},
    reply,
    steps::Steps,
};
use crate::{Error, meter::Meter, tree::Weight};

/// Must be shown the positions in order of play. One work limit covers them all.
pub(super) struct Judge<'a> {
    analyzer: &'a Analyzer,
    /// For two players, from when both have a node.
    race: Option<Race>,
    /// For three or more.
    search: Search<'a>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(analyzer: &'a Analyzer, max_work: u64, meter: &'a dyn Meter) -> Self {
        Self { analyzer, race: None, search: Search::new(max_work, meter) }
    }

    /// For a position in which all have a node, and somebody can move.
    pub(super) fn steps(&mut self, position: &Position) -> Result<Steps, Error> {
        match position.players() {
            2 => Ok(self.race.get_or_insert_with(|| Race::new(position)).steps(position)),
            _ => self.search.at(position)?.steps(),
        }
    }

    /// Rates every legal move.
    pub(super) fn rate_all(
        &mut self,
        position: &Position,
        visit: impl FnMut(Rating),
    ) -> Result<(), Error> {
        if position.to_move().is_none() {
            return Ok(());
        }
        if !position.is_placing() {
            self.steps(position)?.rate_all(position, visit);
            return Ok(());
        }
        match (position.players(), position.claims()) {
            (2, &[]) => opening::rate_all(position.tree, visit),
            (2, &[opening]) => reply::rate_all(position.tree, opening, visit),
            _ => self.search.at(position)?.rate_first_claims(visit)?,
        }
        Ok(())
    }

    /// The best move, or `None` once the game is over.
    pub(super) fn best(&mut self, position: &Position) -> Result<Option<Rating>, Error> {
        if position.players() == 2 && position.is_placing() {
            return Ok(Solution::at(self.analyzer, position).best_rating());
        }
        let mut best = None;
        self.rate_all(position, keep_best(&mut best, position.tree))?;
        Ok(best)
    }

    /// Where the players stand, given the best move. The lists of nodes are left empty.
    pub(super) fn standings(
        &mut self,
        position: &Position,
        best: Option<Rating>,
    ) -> Result<Vec<Standing>, Error> {
        let players = 0..position.players();
        let final_score = |player| match position.to_move().zip(best) {
            None => Ok(Some(position.score(player))),
            Some((mover, best)) if mover == player => Ok(Some(best.score)),
            Some((_, best)) if position.players() == 2 => Ok(Some(best.opponent_score)),
            Some(_) if position.is_placing() => Ok(None),
            Some(_) => self.search.at(position)?.guarantee(player).map(Some),
        };
        let finals: Vec<Option<Weight>> =
            players.clone().map(final_score).collect::<Result<_, Error>>()?;

        // Guarantees each assume a different coalition, so they say nothing of who wins.
        let has_outcomes = position.players() == 2 || position.to_move().is_none();
        let outcome = |player: usize| {
            let others = players.clone().filter(|&other| other != player);
            Some(Outcome::of(finals[player]?, others.filter_map(|other| finals[other]).max()?))
        };
        let standing = |player: usize| Standing {
            player: player + 1,
            score: position.score(player),
            final_score: finals[player],
            outcome: if has_outcomes { outcome(player) } else { None },
            nodes: Vec::new(),
            final_nodes: Vec::new(),
        };
        Ok(players.clone().map(standing).collect())
    }
}
