//! One reader for each format. A reader is told how to read, and never tries another way.

mod columns;
pub(crate) mod edges;
pub(crate) mod extras;
pub(crate) mod level_order;
pub(crate) mod levels;
pub(crate) mod nested;
pub(crate) mod newick;
pub(crate) mod outline;
pub(crate) mod parents;
pub(crate) mod paths;
mod remarks;
pub(crate) mod table;

pub(crate) use self::columns::{Columns, Kind};
