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
//! For two players, time and memory are linear in the nodes or nearly so, whatever the tree's depth.
//!
//! | To | Start at |
//! |---|---|
//! | Build a tree | [`Tree`] |
//! | Find and rate the moves of two players | [`Analyzer::solve`] |
//! | See what a node cuts the tree into | [`Analyzer::branches`] |
//! | Get a row for every node | [`Analyzer::table`] |
//! | Find standings and final owners, or play with three to eight | [`Analyzer::evaluate`] |
//! | Grade every move of a game | [`Analyzer::review`] |
//! | Tell one refusal from another | [`Error::kind`] |
//!
//! # Features
//!
//! All are on by default. With `default-features = false` there is only what is above, which needs
//! two small crates, no code generation and no C.
//!
//! | Feature | Adds |
//! |---|---|
//! | `formats` | `formats::read`, which reads a tree from a file's text or bytes. |
//! | `client` | `v1`, the service's messages and gRPC stubs. |
//! | `server` | `Server`, which serves on a listener until told to stop, and both features above. |
//! | `cli` | The `treegame` program, and all of the above. |

#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "other features use it")
)]

#[cfg(feature = "server")]
mod api;
#[cfg(feature = "cli")]
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
#[allow(rustdoc::bare_urls, reason = "its comments are help text")]
pub mod cli;
mod error;
#[cfg(feature = "formats")]
pub mod formats;
#[cfg(fuzzing)]
pub mod fuzz;
mod game;
mod meter;
#[cfg(feature = "server")]
mod playground;
#[cfg(feature = "cli")]
mod printable;
#[cfg(feature = "server")]
mod server;
mod tree;
#[cfg(feature = "client")]
pub mod v1;

#[cfg(all(doctest, feature = "server"))]
#[doc = include_str!("../docs/library.md")]
struct Manual;

#[cfg(feature = "server")]
pub use self::server::Server;
pub use self::{
    error::{Error, Reason},
    game::{
        Analyzer, Branch, EvaluateOptions, Evaluation, Grade, Move, NodeTable, Outcome, RatedMove,
        Review, ReviewOptions, Solution, Standing, Turn,
    },
    tree::{Direction, Node, Tree},
};
