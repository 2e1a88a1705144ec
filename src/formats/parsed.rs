//! What reading a text gives.

use super::{Format, Labels};
use crate::Node;

/// A valid tree, and what else the text said.
#[derive(Debug)]
pub(crate) struct Parsed {
    pub(crate) format: Format,
    pub(crate) nodes: Vec<Node>,
    pub(crate) weights: Vec<(i64, i64)>,
    /// A point is 10 to the minus this of the file's unit.
    pub(crate) weight_decimals: u32,
    pub(crate) blocked: Vec<i64>,
    /// Empty where the file calls its nodes by distinct integers, which then serve as the ids.
    pub(crate) labels: Labels,
    /// For people. They may repeat, and link nothing.
    pub(crate) names: Labels,
    /// A table's header.
    pub(crate) columns: Vec<String>,
    pub(crate) opponent_move: Option<i64>,
    /// The node under which several roots were joined.
    pub(crate) added_root: Option<i64>,
    /// Such as `read as an outline` or `linked by id and parent`.
    pub(super) method: String,
    /// How many lines hold neither a node nor a header, and are not blank.
    pub(super) passed_over: usize,
    /// What is in doubt.
    pub(crate) notes: Vec<String>,
}

impl Parsed {
    pub(super) fn new(format: Format, nodes: Vec<Node>, labels: Labels) -> Self {
        Self {
            format,
            nodes,
            weights: Vec::new(),
            weight_decimals: 0,
            blocked: Vec::new(),
            labels,
            names: Labels::default(),
            columns: Vec::new(),
            opponent_move: None,
            added_root: None,
            method: format!("read as {}", format.phrase()),
            passed_over: 0,
            notes: Vec::new(),
        }
    }

    /// One line for people on what was read.
    pub(crate) fn summary(&self) -> String {
        let counted =
            |count, thing| format!("{count} {thing}{}", if count == 1 { "" } else { "s" });
        let root = if self.added_root.is_some() { " with the added root" } else { "" };
        let mut summary = format!("{}{root}, {}", counted(self.nodes.len(), "node"), self.method);
        if self.passed_over > 0 {
            summary += &format!("; {} passed over", counted(self.passed_over, "line"));
        }
        summary
    }

    /// An edge list has no directions, and an answer should not make any up.
    pub(crate) fn is_undirected(&self) -> bool {
        self.format == Format::Edges && self.nodes.len() > 1
    }
}
