//! Exact analysis of the tree game.

mod error;
mod meter;
pub mod proto;

pub use error::Error;
