//! All that can be said of one position, for any number of players.

use super::{
    Analyzer, DEFAULT_MAX_WORK, Outcome, RatedMove, Solution, free_node,
    judge::Judge,
    listing::{self, Candidates, Shortlist},
    position::{Player, Position},
    rating::{Rating, keep_best},
    steps::Frontiers,
};
use crate::{
    Error,
    meter::{Meter, Unmetered},
    tree::{NodeId, Tree, Weight},
};

/// The most that playing a game out allocates for each node: a path, and the frontiers.
const PLAYING_BYTES_PER_NODE: usize = Tree::PATH_BYTES_PER_NODE + Frontiers::BYTES_PER_NODE;
/// What a claim takes up in a position and in two lists of nodes, each of which doubles as it grows.
const BYTES_PER_CLAIM: usize = Position::BYTES_PER_CLAIM + 2 * 2 * size_of::<NodeId>();

/// What [`Analyzer::evaluate`] is to find. Start from the default and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EvaluateOptions<'a> {
    /// From 2, the default, to 8.
    pub players: usize,
    /// How many legal moves to list, best first.
    pub max_moves: usize,
    /// Legal moves to list instead, in this order. Not together with `max_moves`.
    pub candidates: &'a [i64],
    /// How many moves of perfect play to list. Two players only: more have no line.
    pub max_line: usize,
    /// Whether to list the nodes in each standing.
    pub include_nodes: bool,
    /// The most steps of search, which only three players or more take. The default, 100,000,000,
    /// lasts a few seconds.
    pub max_work: u64,
}

impl Default for EvaluateOptions<'_> {
    fn default() -> Self {
        Self {
            players: 2,
            max_moves: 0,
            candidates: &[],
            max_line: 0,
            include_nodes: false,
            max_work: DEFAULT_MAX_WORK,
        }
    }
}

/// Who stands where in a position, and what is best there.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evaluation {
    /// Players count from 1, in order of play. `None` once the game is over.
    pub to_move: Option<usize>,
    /// `None` once the game is over.
    pub best: Option<RatedMove>,
    /// The best moves, or the candidates.
    pub moves: Vec<RatedMove>,
    /// One a player, in order of play.
    pub standings: Vec<Standing>,
    /// Perfect play from here: the best move, the best one after that, and so on.
    pub line: Vec<i64>,
}

/// Where one player stands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Standing {
    /// Counts from 1, in order of play.
    pub player: usize,
    /// Points held now.
    pub score: i64,
    /// Points at the end under perfect play. With three players or more: the points that this
    /// player can force, which only the player to move has while first claims are being made.
    pub final_score: Option<i64>,
    /// With three players or more, only once the game is over: the highest score wins, or draws if
    /// it is shared.
    pub outcome: Option<Outcome>,
    /// The nodes held now, in the order claimed, if they were asked for.
    pub nodes: Vec<i64>,
    /// The nodes held at the end of perfect play, by id, if they were asked for. Two players only.
    pub final_nodes: Vec<i64>,
}

impl Analyzer {
    /// Evaluates the position that `history` leads to: the ids claimed so far, in order of play.
    ///
    /// Who ends up owning what:
    ///
    /// ```
    /// use treegame::{Analyzer, EvaluateOptions, Tree};
    ///
    /// let analyzer = Analyzer::new(Tree::from_level_order("[1,2,3,4,5,6,7]")?);
    /// let mut options = EvaluateOptions::default();
    /// options.include_nodes = true;
    /// let standings = analyzer.evaluate(&[3], &options)?.standings;
    /// assert_eq!(standings[0].final_nodes, [3, 6, 7]);
    /// assert_eq!(standings[1].final_nodes, [1, 2, 4, 5]);
    /// # Ok::<(), treegame::Error>(())
    /// ```
    ///
    /// With three to eight players, a score is what a player can force if all the others play
    /// against them. It is exact, or refused with [`TooMuchWork`](crate::Reason::TooMuchWork).
    ///
    /// ```
    /// use treegame::{Analyzer, EvaluateOptions, Tree};
    ///
    /// let analyzer = Analyzer::new(Tree::from_level_order("[1,2,3,4,5,6,7,8,9,10,11]")?);
    /// let mut options = EvaluateOptions::default();
    /// options.players = 3;
    /// options.candidates = &[1];
    /// let evaluation = analyzer.evaluate(&[], &options)?;
    /// assert_eq!(evaluation.best.map(|best| (best.node, best.score)), Some((2, 4)));
    /// assert_eq!(evaluation.moves[0].score, 1);
    /// # Ok::<(), treegame::Error>(())
    /// ```
    pub fn evaluate(
        &self,
        history: &[i64],
        options: &EvaluateOptions,
    ) -> Result<Evaluation, Error> {
        self.evaluate_metered(history, options, &Unmetered)
    }

    /// The ids that two players hold at the end of perfect play, without playing: all that their
    /// first claims connect to.
    pub(crate) fn claimed_in_the_end(
        &self,
        history: &[NodeId],
        meter: &dyn Meter,
    ) -> Result<impl Iterator<Item = NodeId>, Error> {
        let tree = self.tree();
        meter.pass(tree.len(), size_of::<Weight>())?;
        let mut firsts = Vec::new();
        for turn in 0..2 {
            let field = || format!("history[{turn}]");
            firsts.extend(match (history.get(turn), firsts.first()) {
                (Some(&id), _) => Some(free_node(tree, id, field)?),
                (None, None) => Some(self.best_opening().node),
                (None, Some(&opening)) => {
                    Solution::reply(self, opening).best_rating().map(|reply| reply.node)
                }
            });
        }
        let is_reached = move |&node: &_| firsts.iter().any(|&first| tree.connects(first, node));
        Ok(tree.free_nodes().filter(is_reached).map(|node| tree.id(node)))
    }

    pub(crate) fn evaluate_metered(
        &self,
        history: &[NodeId],
        options: &EvaluateOptions,
        meter: &dyn Meter,
    ) -> Result<Evaluation, Error> {
        let tree = self.tree();
        meter.pass(tree.len(), Self::RATING_BYTES_PER_NODE)?;
        meter.pass(history.len().min(tree.len()), BYTES_PER_CLAIM)?;
        let mut position = Position::after(tree, options.players, history)?;

        let mut judge = Judge::new(self, options.max_work, meter);
        let (best, moves) = best_and_listed(&mut judge, &position, options, meter)?;
        let rated = |rating: Rating| rating.to_rated_move(&position);
        let mut evaluation = Evaluation {
            to_move: position.to_move().map(|player| player + 1),
            best: best.map(rated),
            moves: moves.into_iter().map(rated).collect(),
            standings: judge.standings(&position, best)?,
            line: Vec::new(),
        };
        if options.include_nodes {
            for (player, standing) in evaluation.standings.iter_mut().enumerate() {
                standing.nodes = nodes(&position, player);
            }
        }

        let length = if options.include_nodes { usize::MAX } else { options.max_line };
        if options.players == 2 && length > 0 {
            meter.pass(tree.len(), PLAYING_BYTES_PER_NODE)?;
            meter.pass(length.min(tree.len()), BYTES_PER_CLAIM)?;
            self.play(&mut position, length, meter)?;
            let line = position.claims()[history.len()..].iter().take(options.max_line);
            evaluation.line = line.map(|&node| tree.id(node)).collect();
        }
        if options.players == 2 && options.include_nodes {
            for (player, standing) in evaluation.standings.iter_mut().enumerate() {
                standing.final_nodes = nodes(&position, player);
                standing.final_nodes.sort_unstable();
            }
        }
        Ok(evaluation)
    }
}

/// Rates the moves only once, as that may take a search.
fn best_and_listed(
    judge: &mut Judge,
    position: &Position,
    &EvaluateOptions { max_moves, candidates, .. }: &EvaluateOptions,
    meter: &dyn Meter,
) -> Result<(Option<Rating>, Vec<Rating>), Error> {
    let tree = position.tree;
    if max_moves == 0 && candidates.is_empty() {
        return Ok((judge.best(position)?, Vec::new()));
    }
    listing::admit(tree, max_moves, candidates, meter)?;
    if max_moves > 0 {
        let mut list = Shortlist::new(tree, max_moves);
        judge.rate_all(position, |rating| list.offer(rating))?;
        let moves = list.finish();
        return Ok((moves.first().copied(), moves));
    }
    let mut candidates = Candidates::new(position, candidates)?;
    let mut best = None;
    judge.rate_all(position, |rating| {
        candidates.offer(rating);
        keep_best(&mut best, tree)(rating);
    })?;
    Ok((best, candidates.finish()))
}

/// A player's nodes in the order claimed.
fn nodes(position: &Position, player: Player) -> Vec<NodeId> {
    let owned = position.claims().iter().filter(|&&node| position.owner(node) == Some(player));
    owned.map(|&node| position.tree.id(node)).collect()
}
