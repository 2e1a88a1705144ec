//! The rules and their solvers. `docs/game.md` says why the answers are right.

mod analyzer;
mod branch;
mod crowd;
mod evaluation;
mod judge;
pub(crate) mod listing;
mod opening;
mod position;
mod race;
mod rating;
mod reply;
mod review;
mod solution;
mod steps;
mod table;

pub use self::{
    analyzer::Analyzer,
    branch::Branch,
    evaluation::{EvaluateOptions, Evaluation, Standing},
    rating::{Move, Outcome, RatedMove},
    review::{Grade, Review, ReviewOptions, Turn},
    solution::Solution,
    table::NodeTable,
};
pub(crate) use self::{branch::RawBranch, position::free_node};

const MOST_PLAYERS: usize = 8;
/// Steps of search that last a few seconds.
pub(crate) const DEFAULT_MAX_WORK: u64 = 100_000_000;
