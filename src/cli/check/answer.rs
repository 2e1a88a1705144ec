//! What a program answered, and whether that is right.

use std::fmt;

use crate::{
    Analyzer, Move, Outcome, Tree,
    cli::generate::{Case, Question},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Answer {
    CanWin(bool),
    /// A move that wins, if any does.
    Node(Option<i64>),
}

impl Answer {
    /// Takes any capitals, since Python prints `True` and `None`.
    pub(super) fn read(text: &str, question: Question) -> Option<Self> {
        let word = text.trim_start_matches('\u{FEFF}').trim().to_ascii_lowercase();
        match question {
            Question::Win => word.parse().ok().map(Self::CanWin),
            _ if word == "null" || word == "none" => Some(Self::Node(None)),
            _ => word.parse().ok().map(|node| Self::Node(Some(node))),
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
    pub(super) fn expected(&self, question: Question) -> Answer {
        let winner = self.best().filter(wins);
        match question {
            Question::Win => Answer::CanWin(winner.is_some()),
            Question::Reply | Question::Open => Answer::Node(winner.map(|it| it.node)),
        }
    }

    pub(super) fn accepts(&self, answer: Answer, question: Question) -> bool {
        match answer {
            Answer::Node(Some(node)) => self.rate(node).as_ref().is_some_and(wins),
            _ => answer == self.expected(question),
        }
    }
}

fn wins(rated: &Move) -> bool {
    rated.outcome() == Outcome::Win
}
