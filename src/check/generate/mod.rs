//! The cases that `check` tries, and that `generate` writes for other judges and for `batch`.

mod cases;
mod random;
pub(super) mod shapes;

pub(crate) use self::cases::{LEETCODE_NODES, Question, Shape};
pub(super) use self::{cases::Case, random::Random};

/// Up to this size, there are few enough cases to try them all.
pub(crate) const SMALL_NODES: usize = 9;
