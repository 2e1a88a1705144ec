//! The pieces that formats are made of: rows and cells, paths, an outline's marks, and brackets.

mod ahead;
pub(crate) mod cells;
pub(crate) mod literal;
pub(crate) mod outline;
pub(crate) mod path;
mod plain;
mod row;
pub(crate) mod rows;

pub(crate) use self::{
    literal::Value,
    row::{MAX_CELLS, Row},
    rows::Rows,
};
