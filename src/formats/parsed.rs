//! What reading a text gives.

use super::{Format, Labels, Result};
use crate::{Node, Tree, error::Flags};

/// A valid tree, and what else the text said.
#[derive(Debug)]
pub(crate) struct Parsed {
    pub(crate) format: Format,
    pub(crate) ids: Vec<i64>,
    /// One for each id. The root is its own parent.
    pub(crate) parents: Vec<i64>,
    /// Each node's left and right child, or empty where no node has either.
    pub(super) sides: Vec<[Option<i64>; 2]>,
    pub(crate) weights: Vec<(i64, i64)>,
    /// A point is 10 to the minus this of the file's unit.
    pub(crate) weight_decimals: u32,
    /// Whether the file's weights included those below them, which have been taken out.
    pub(crate) is_rolled_up: bool,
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
    /// With the caller's options, these read the text as this tree: the format and the columns.
    pub(crate) flags: Flags,
    /// Such as `read as an outline` or `linked by id and parent`.
    pub(super) method: String,
    /// Whether it is a table in which each node has a row.
    pub(super) has_all_rows: bool,
    /// How many lines hold the tree or its header.
    pub(super) lines_read: usize,
    /// How many lines hold neither a node nor a header, and are not blank.
    pub(super) passed_over: usize,
    /// What was added or had no effect.
    pub(crate) notes: Vec<String>,
}

impl Parsed {
    pub(super) fn new(format: Format, ids: Vec<i64>, labels: Labels) -> Self {
        Self {
            format,
            ids,
            parents: Vec::new(),
            sides: Vec::new(),
            weights: Vec::new(),
            weight_decimals: 0,
            is_rolled_up: false,
            blocked: Vec::new(),
            labels,
            names: Labels::default(),
            columns: Vec::new(),
            opponent_move: None,
            added_root: None,
            method: format!("read as {}", format.phrase()),
            flags: vec![("format", format.name().into())],
            has_all_rows: false,
            lines_read: 0,
            passed_over: 0,
            notes: Vec::new(),
        }
    }

    /// How many nodes there are.
    pub(crate) fn len(&self) -> usize {
        self.ids.len()
    }

    /// In the order of the text.
    pub(crate) fn nodes(&self) -> impl ExactSizeIterator<Item = Node> + Clone {
        self.ids.iter().zip(&self.parents).enumerate().map(|(place, (&id, &parent))| {
            let [left, right] = self.sides.get(place).copied().unwrap_or_default();
            Node { id, parent: (parent != id).then_some(parent), left, right }
        })
    }

    /// The tree with its weights and blocked nodes.
    pub(crate) fn tree(&self) -> Result<Tree> {
        let tree = if self.is_undirected() {
            Tree::from_edges(self.nodes().filter_map(|node| Some((node.parent?, node.id))))?
        } else {
            Tree::from_nodes(self.nodes())?
        };
        tree.with_terrain(&self.weights, &self.blocked)
    }

    /// One line for people on what was read.
    pub(crate) fn summary(&self) -> String {
        let counted =
            |count, thing| format!("{count} {thing}{}", if count == 1 { "" } else { "s" });
        let root = if self.added_root.is_some() { " with the added root" } else { "" };
        let mut summary = format!("{}{root}, {}", counted(self.len(), "node"), self.method);
        if self.is_rolled_up {
            summary += ", less what is below each node";
        }
        if self.passed_over > 0 {
            summary += &format!("; {} passed over", counted(self.passed_over, "line"));
        }
        summary
    }

    /// An edge list has no directions, and an answer should not make any up.
    pub(crate) fn is_undirected(&self) -> bool {
        self.format == Format::Edges && self.len() > 1
    }
}
