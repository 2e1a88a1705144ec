//! The schema's field numbers, by message. The tests check each against prost.

pub(super) mod many {
    pub(crate) const REQUESTS: u32 = 1;
}

pub(super) mod item {
    pub(crate) const ID: u32 = 1;
    pub(crate) const RESPOND: u32 = 2;
    pub(crate) const OPEN: u32 = 3;
    pub(crate) const EVALUATE: u32 = 4;
    pub(crate) const REUSE_TREE: u32 = 5;
    pub(crate) const REVIEW: u32 = 6;
}

pub(super) mod respond {
    pub(crate) const TREE: u32 = 1;
    pub(crate) const OPPONENT_MOVE: u32 = 2;
    pub(crate) const MAX_MOVES: u32 = 3;
    pub(crate) const CANDIDATES: u32 = 4;
}

pub(super) mod open {
    pub(crate) const TREE: u32 = 1;
    pub(crate) const MAX_MOVES: u32 = 2;
    pub(crate) const CANDIDATES: u32 = 3;
    pub(crate) const INCLUDE_TABLE: u32 = 4;
}

pub(super) mod evaluate {
    pub(crate) const TREE: u32 = 1;
    pub(crate) const HISTORY: u32 = 2;
    pub(crate) const MAX_MOVES: u32 = 3;
    pub(crate) const MAX_LINE: u32 = 4;
    pub(crate) const PLAYERS: u32 = 5;
    pub(crate) const INCLUDE_NODES: u32 = 6;
    pub(crate) const CANDIDATES: u32 = 7;
}

pub(super) mod review {
    pub(crate) const TREE: u32 = 1;
    pub(crate) const HISTORY: u32 = 2;
    pub(crate) const MAX_MOVES: u32 = 3;
    pub(crate) const PLAYERS: u32 = 4;
    pub(crate) const ONLY_MISTAKES: u32 = 5;
    pub(crate) const FIRST_TURN: u32 = 6;
    pub(crate) const MAX_TURNS: u32 = 7;
}

pub(super) mod tree {
    pub(crate) const NODES: u32 = 1;
    pub(crate) const LEVEL_ORDER: u32 = 2;
    pub(crate) const EDGES: u32 = 3;
    pub(crate) const WEIGHTS: u32 = 4;
    pub(crate) const BLOCKED: u32 = 5;
    pub(crate) const COLUMNS: u32 = 6;
}

pub(super) mod columns {
    pub(crate) const IDS: u32 = 1;
    pub(crate) const PARENTS: u32 = 2;
    pub(crate) const WEIGHTS: u32 = 3;
}

pub(super) mod edges {
    pub(crate) const SOURCES: u32 = 1;
    pub(crate) const TARGETS: u32 = 2;
}
