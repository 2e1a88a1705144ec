//! Exact analysis of the tree game.
//!
//! Each of two players claims any node of a tree. Then they take turns claiming a free neighbor of
//! a node that they own, and the one with the most points wins.
//!
//! ```
//! use treegame::{Analyzer, Outcome, Tree};
//!
//! let analyzer = Analyzer::new(Tree::from_level_order("[1,2,3,4,5,6,7,8,9,10,11]")?);
//!
//! // The opponent has claimed node 3.
//! let reply = analyzer.solve(&[3])?.best().expect("a node is free");
//! assert_eq!((reply.node, reply.score, reply.opponent_score), (1, 8, 3));
//! assert_eq!(reply.outcome(), Outcome::Win);
//!
//! // Nobody has claimed anything yet.
//! let openings = analyzer.solve(&[])?;
//! assert_eq!(openings.moves(2).iter().map(|it| it.node).collect::<Vec<_>>(), [2, 1]);
//! assert_eq!(openings.line(3), [2, 1, 4]);
//!
//! assert_eq!(analyzer.solve(&[3, 3]).unwrap_err().reason(), "ILLEGAL_MOVE");
//! # Ok::<(), treegame::Error>(())
//! ```
//!
//! Time and memory are linear in the nodes, whatever the tree's depth. [`proto`] has the messages
//! and the client of the gRPC service that `treegame serve` runs.

#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "other features use it")
)]

#[cfg(feature = "server")]
mod api;
#[cfg(feature = "cli")]
#[doc(hidden)]
#[allow(rustdoc::bare_urls, reason = "its comments are help text")]
pub mod cli;
mod error;
#[cfg(feature = "formats")]
mod formats;
#[cfg(fuzzing)]
pub mod fuzz;
mod game;
mod meter;
#[cfg(feature = "server")]
mod playground;
#[cfg(feature = "client")]
pub mod proto;
#[cfg(feature = "server")]
mod server;
mod tree;
#[cfg(feature = "client")]
pub mod v1;

pub use self::{
    error::{Error, Reason},
    game::{
        Analyzer, Branch, EvaluateOptions, Evaluation, Grade, Move, Outcome, RatedMove, Review,
        ReviewOptions, Solution, Standing, Turn,
    },
    tree::{Direction, Node, Tree},
};
