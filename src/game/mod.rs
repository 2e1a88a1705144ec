//! The rules and their solvers. `docs/game.md` says why the answers are right.

mod analyzer;
mod crowd;
mod opening;
mod position;
mod race;
mod rating;
mod reply;
mod solution;

pub use self::{
    analyzer::Analyzer,
    rating::{Move, Outcome},
    solution::Solution,
};
pub(crate) use self::{
    analyzer::Branch,
    crowd::{Guarantees, PLAYERS},
    position::{Position, free_node},
};
