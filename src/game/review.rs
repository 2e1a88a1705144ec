//! Every move of a game beside the best one: for two players in O(n log n) all told.
//!
//! The game is played through once. A first claim is rated among all the free nodes, but there are
//! eight at most. After those a turn needs only its [`Steps`](super::steps::Steps), which two players
//! have in O(1), and the lowest quiet moves, which [`Frontiers`] keeps at hand.

use std::ops::Range;

use super::{
    Analyzer, DEFAULT_MAX_WORK, RatedMove, Standing,
    judge::Judge,
    listing::{self, Shortlist},
    position::Position,
    rating::Rating,
    steps::Frontiers,
};
use crate::{
    Error,
    meter::{Meter, Unmetered},
    tree::{NodeId, NodeIndex},
};

/// What [`Analyzer::review`] is to find. Start from the default and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReviewOptions {
    /// From 2, the default, to 8.
    pub players: usize,
    /// How many legal moves to list at each turn, best first.
    pub max_moves: usize,
    /// Whether to leave out the turns that are [`Grade::Best`].
    pub only_mistakes: bool,
    /// The places in the history to review, as far as it has them. All by default.
    pub turns: Range<usize>,
    /// The most steps of search for the whole review, which only three players or more take. The
    /// default, 100,000,000, lasts a few seconds.
    pub max_work: u64,
}

impl Default for ReviewOptions {
    fn default() -> Self {
        Self {
            players: 2,
            max_moves: 0,
            only_mistakes: false,
            turns: 0..usize::MAX,
            max_work: DEFAULT_MAX_WORK,
        }
    }
}

/// How good each move of a game was.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Review {
    /// In order of play.
    pub turns: Vec<Turn>,
    /// After the last move of the history, without the lists of nodes.
    pub standings: Vec<Standing>,
}

/// One move of a game, beside what was best in its place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Turn {
    /// The move's place in the history, from 0.
    pub index: usize,
    /// Who made it, counted from 1 in order of play.
    pub player: usize,
    /// The move made.
    pub played: RatedMove,
    /// The first of the best moves, which may be another even where `played` is as good.
    pub best: RatedMove,
    /// How the two compare.
    pub grade: Grade,
    /// The best legal moves, as many as were asked for.
    pub moves: Vec<RatedMove>,
}

/// How a move compares with the best one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Grade {
    /// It ends with the same scores, or guarantees as much.
    Best,
    /// It is worse, with the same outcome. With three players or more: it guarantees less.
    Mistake,
    /// It throws away a win or a draw. Two players only.
    Blunder,
}

impl Grade {
    fn of(played: RatedMove, best: RatedMove) -> Self {
        if (played.score, played.opponent_score) == (best.score, best.opponent_score) {
            Self::Best
        } else if played.outcome() == best.outcome() {
            Self::Mistake
        } else {
            Self::Blunder
        }
    }
}

impl Analyzer {
    /// Grades the moves of `history`: the ids claimed, in order of play. The game need not be over.
    /// With two players it takes O(n log n), and O(log n) more for each move listed.
    ///
    /// ```
    /// use treegame::{Analyzer, Grade, ReviewOptions, Tree};
    ///
    /// let analyzer = Analyzer::new(Tree::from_level_order("[1,2,3,4,5,6,7,8,9,10,11]")?);
    /// let mut options = ReviewOptions::default();
    /// options.only_mistakes = true;
    /// let review = analyzer.review(&[3, 1, 6, 2], &options)?;
    ///
    /// // The opening threw the win away, and nothing after it mattered.
    /// let [turn] = &review.turns[..] else { panic!() };
    /// assert_eq!((turn.index, turn.grade), (0, Grade::Blunder));
    /// assert_eq!((turn.played.score, turn.best.node, turn.best.score), (3, 2, 7));
    /// # Ok::<(), treegame::Error>(())
    /// ```
    pub fn review(&self, history: &[i64], options: &ReviewOptions) -> Result<Review, Error> {
        let mut turns = Vec::new();
        let standings = self.review_metered(history, options, &Unmetered, |turn| {
            turns.push(turn);
            Ok(())
        })?;
        Ok(Review { turns, standings })
    }

    /// Hands each turn to `keep`, which announces what it holds on to, and returns the standings.
    pub(crate) fn review_metered(
        &self,
        history: &[NodeId],
        options: &ReviewOptions,
        meter: &dyn Meter,
        mut keep: impl FnMut(Turn) -> Result<(), Error>,
    ) -> Result<Vec<Standing>, Error> {
        let tree = self.tree();
        meter.pass(tree.len(), Self::RATING_BYTES_PER_NODE)?;
        meter.pass(history.len().min(tree.len()), Position::BYTES_PER_CLAIM)?;
        if options.players > 2 {
            // A bad move is refused before any search.
            Position::after(tree, options.players, history)?;
        }
        listing::admit(tree, options.max_moves.max(1), &[], meter)?;
        if options.max_moves > 0 || !options.only_mistakes {
            meter.pass(tree.len(), Frontiers::BYTES_PER_NODE)?;
        }

        let mut reviewer = Reviewer {
            options,
            meter,
            judge: Judge::new(self, options.max_work, meter),
            position: Position::after(tree, options.players, &[])?,
            frontiers: Frontiers::default(),
        };
        for (index, &id) in history.iter().enumerate() {
            if index % TURNS_PER_SPEND == 0 {
                meter.spend(TURNS_PER_SPEND.min(history.len()))?;
            }
            let node = reviewer.position.next_in_history(id)?;
            if options.turns.contains(&index)
                && let Some(turn) = reviewer.turn(node)?
            {
                keep(turn)?;
            }
            reviewer.position.claim(node);
        }
        let best = reviewer.judge.best(&reviewer.position)?;
        reviewer.judge.standings(&reviewer.position, best)
    }
}

/// A turn that is left out takes less time than telling the meter of it would.
const TURNS_PER_SPEND: usize = 1024;

struct Reviewer<'a> {
    options: &'a ReviewOptions,
    meter: &'a dyn Meter,
    judge: Judge<'a>,
    /// Before the move under review.
    position: Position<'a>,
    frontiers: Frontiers,
}

impl Reviewer<'_> {
    /// The turn in which `node` is claimed, unless it is to be left out.
    fn turn(&mut self, node: NodeIndex) -> Result<Option<Turn>, Error> {
        let &ReviewOptions { max_moves, only_mistakes, .. } = self.options;
        let position = &self.position;
        let mut list = Shortlist::new(position.tree, max_moves.max(1));
        let played = if position.is_placing() {
            self.meter.spend(position.tree.len())?;
            let mut played = None;
            self.judge.rate_all(position, |rating| {
                if rating.node == node {
                    played = Some(rating);
                }
                list.offer(rating);
            })?;
            played.expect("the move is legal")
        } else {
            // Only an advance can be better than another move, so grading needs no quiet ones.
            let steps = self.judge.steps(position)?;
            let played = steps.rate(node);
            let is_mistake = steps.advances().any(|advance| advance.merit() > played.merit());
            if only_mistakes && !is_mistake {
                return Ok(None);
            }
            let quiet = if is_mistake { max_moves } else { max_moves.max(1) };
            self.frontiers.rate_best(position, &steps, quiet, |rating| list.offer(rating));
            played
        };

        let ranked = list.finish();
        self.meter.spend(ranked.len())?;
        let rated = |rating: &Rating| rating.to_rated_move(position);
        let (played, best) = (rated(&played), rated(&ranked[0]));
        let grade = Grade::of(played, best);
        if only_mistakes && grade == Grade::Best {
            return Ok(None);
        }
        Ok(Some(Turn {
            index: position.claims().len(),
            player: position.to_move().expect("the move is legal") + 1,
            played,
            best,
            grade,
            moves: ranked.iter().take(max_moves).map(rated).collect(),
        }))
    }
}
