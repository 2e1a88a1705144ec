//! What a program answered, and whether that is right.

use std::fmt;

use super::generate::{Case, Question};
use crate::{Analyzer, Move, Outcome, Tree};

/// What a program is asked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Task {
    /// Whether some reply wins, within LeetCode's limits.
    Win,
    /// The same, on a tree of any size.
    CanWin,
    Reply,
    Open,
}

impl Task {
    /// The question whose cases it is tried on.
    pub(super) fn question(self) -> Question {
        match self {
            Self::Win => Question::Win,
            Self::CanWin | Self::Reply => Question::Reply,
            Self::Open => Question::Open,
        }
    }

    pub(super) fn is_yes_or_no(self) -> bool {
        matches!(self, Self::Win | Self::CanWin)
    }
}

impl From<Question> for Task {
    fn from(question: Question) -> Self {
        match question {
            Question::Win => Self::Win,
            Question::Reply => Self::Reply,
            Question::Open => Self::Open,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Answer {
    CanWin(bool),
    /// A move that wins, if any does.
    Node(Option<i64>),
}

impl Answer {
    /// Takes any capitals, since Python prints `True` and `None`.
    pub(super) fn read(text: &str, task: Task) -> Option<Self> {
        let word = text.trim_start_matches('\u{FEFF}').trim().to_ascii_lowercase();
        if task.is_yes_or_no() {
            word.parse().ok().map(Self::CanWin)
        } else if word == "null" || word == "none" {
            Some(Self::Node(None))
        } else {
            word.parse().ok().map(|node| Self::Node(Some(node)))
        }
    }
}

/// As JSON.
impl fmt::Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::CanWin(can_win) => write!(out, "{can_win}"),
            Self::Node(Some(node)) => write!(out, "{node}"),
            Self::Node(None) => write!(out, "null"),
        }
    }
}

/// Perfect play in one case.
pub(super) struct Oracle {
    analyzer: Analyzer,
    x: Option<i64>,
}

impl Oracle {
    pub(super) fn new(case: &Case) -> Self {
        let tree = Tree::from_level_order(&case.root()).expect("a case holds a tree");
        Self { analyzer: Analyzer::new(tree), x: case.x() }
    }

    /// Absent where x is the only node.
    pub(super) fn best(&self) -> Option<Move> {
        self.analyzer.solve(self.x.as_slice()).ok()?.best()
    }

    /// Absent where the move is not legal.
    pub(super) fn rate(&self, node: i64) -> Option<Move> {
        self.analyzer.solve(self.x.as_slice()).ok()?.rate(&[node]).ok()?.pop()
    }

    /// A right answer, of which there may be several.
    pub(super) fn expected(&self, task: Task) -> Answer {
        let winner = self.best().filter(wins);
        if task.is_yes_or_no() {
            Answer::CanWin(winner.is_some())
        } else {
            Answer::Node(winner.map(|it| it.node))
        }
    }

    pub(super) fn accepts(&self, answer: Answer, task: Task) -> bool {
        match answer {
            Answer::Node(Some(node)) => self.rate(node).as_ref().is_some_and(wins),
            _ => answer == self.expected(task),
        }
    }
}

fn wins(rated: &Move) -> bool {
    rated.outcome() == Outcome::Win
}
