//! A request as it was sent, unchecked, with its tree in columns.

use std::mem::take;

use super::Limits;
use crate::{
    error::{Error, Reason},
    meter::Meter,
    tree::{Columns, Links, NodeId, Tree, Weight, count_entries},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Respond,
    Open,
    Evaluate,
    Review,
}

impl Kind {
    pub(crate) const ALL: [Self; 4] = [Self::Respond, Self::Open, Self::Evaluate, Self::Review];

    /// Its field in a batch's requests and answers.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Respond => "respond",
            Self::Open => "open",
            Self::Evaluate => "evaluate",
            Self::Review => "review",
        }
    }
}

/// The fields of all kinds of request, but for the tree.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Question {
    pub(super) kind: Kind,
    pub(super) opponent_move: Option<NodeId>,
    pub(super) history: Vec<NodeId>,
    pub(super) max_moves: u32,
    pub(super) candidates: Vec<NodeId>,
    pub(super) include_table: bool,
    pub(super) max_line: u32,
    pub(super) players: Option<u32>,
    pub(super) include_nodes: bool,
    pub(super) only_mistakes: bool,
    pub(super) first_turn: u32,
    pub(super) max_turns: u32,
}

/// The fields of the schema's `Tree`.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Description<'a> {
    pub(super) nodes: Links,
    pub(super) level_order: &'a str,
    pub(super) sources: Vec<NodeId>,
    pub(super) targets: Vec<NodeId>,
    pub(super) columns: Columns,
    pub(super) weights: Vec<(NodeId, Weight)>,
    pub(super) blocked: Vec<NodeId>,
}

impl Description<'_> {
    pub(super) fn is_empty(&self) -> bool {
        self.nodes.len() == 0 && *self == Self::default()
    }

    /// Uses up the description.
    pub(super) fn build(&mut self, limits: &Limits, meter: &dyn Meter) -> Result<Tree, Error> {
        let has_edges = !(self.sources.is_empty() && self.targets.is_empty());
        let has_columns = !self.columns.is_empty();
        let given = [self.nodes.len() > 0, !self.level_order.is_empty(), has_edges, has_columns];
        let tree = match given {
            [_, false, false, false] => Tree::read_links(take(&mut self.nodes), meter),
            [false, true, false, false] => {
                limits.check_nodes(count_entries(self.level_order))?;
                Tree::read_level_order(self.level_order, meter)
            }
            [false, false, true, false] => {
                Tree::read_edges(take(&mut self.sources), take(&mut self.targets), meter)
            }
            [false, false, false, true] => return self.build_from_columns(meter),
            _ => {
                let shapes = ["nodes", "level_order", "edges", "columns"].into_iter().zip(given);
                let names: Vec<_> =
                    shapes.filter_map(|(name, given)| given.then_some(name)).collect();
                let message = format!("the tree has {}: give only one", names.join(" and "));
                Err(Error::new(Reason::ConflictingShapes, "tree", message))
            }
        }?;
        meter.built(tree.len());
        tree.read_terrain(&take(&mut self.weights), &take(&mut self.blocked), meter)
    }

    fn build_from_columns(&mut self, meter: &dyn Meter) -> Result<Tree, Error> {
        let (columns, weights) = (take(&mut self.columns), take(&mut self.weights));
        if !columns.weights.is_empty() && !weights.is_empty() {
            let message = "the tree has weights, and so do its columns: give only one of the two";
            return Err(Error::new(Reason::ConflictingOptions, "tree.weights", message));
        }
        let tree = Tree::read_columns(&columns, meter)?;
        meter.built(tree.len());
        if columns.weights.is_empty() {
            tree.read_terrain(&weights, &take(&mut self.blocked), meter)
        } else {
            tree.read_weight_column(columns, &take(&mut self.blocked), meter)
        }
    }
}
