//! Picks what an answer lists out of all that is offered: the best, or those asked for.

use super::{
    position::Position,
    rating::{Ranked, Rating},
};
use crate::{
    error::{Error, Reason},
    meter::Meter,
    tree::{HashMap, NodeId, NodeIndex, Tree},
};

/// The most that a listed move takes up while it is picked, and then put into an answer's terms.
const BYTES_PER_MOVE: usize = 224;

/// Checks what a question asks to have listed, and announces the pass that lists it.
pub(crate) fn admit(
    tree: &Tree,
    max_moves: usize,
    candidates: &[NodeId],
    meter: &dyn Meter,
) -> Result<(), Error> {
    if max_moves > 0 && !candidates.is_empty() {
        let message = "max_moves and candidates both say what to list: give only one";
        return Err(Error::new(Reason::ConflictingOptions, "candidates", message));
    }
    meter.spend(tree.len())?;
    meter.pass(max_moves.min(tree.len()) + candidates.len(), BYTES_PER_MOVE)
}

/// The first `limit` of the items offered, in O(1) an item and room for twice the limit.
pub(super) struct Shortlist<'t, T> {
    tree: &'t Tree,
    items: Vec<T>,
    limit: usize,
    /// No item that ranks after this one can be among the first.
    cutoff: Option<T>,
}

impl<'t, T: Ranked> Shortlist<'t, T> {
    pub(super) fn new(tree: &'t Tree, limit: usize) -> Self {
        Self { tree, items: Vec::with_capacity(4), limit, cutoff: None }
    }

    #[inline]
    pub(super) fn offer(&mut self, item: T) {
        let order = |a: &T, b: &T| a.rank(b, self.tree);
        if self.cutoff.is_some_and(|cutoff| order(&item, &cutoff).is_gt()) {
            return;
        }
        self.items.push(item);
        if self.items.len() > self.limit.saturating_mul(2) {
            self.cutoff = Some(*self.items.select_nth_unstable_by(self.limit, order).1);
            self.items.truncate(self.limit);
        }
    }

    pub(super) fn finish(mut self) -> Vec<T> {
        self.items.sort_unstable_by(|a, b| a.rank(b, self.tree));
        self.items.truncate(self.limit);
        self.items
    }
}

/// The moves that a question names, in its order, which may repeat one.
pub(super) struct Candidates {
    nodes: Vec<NodeIndex>,
    ratings: HashMap<NodeIndex, Option<Rating>>,
}

impl Candidates {
    /// Refuses any that is not legal, before a move is rated.
    pub(super) fn new(position: &Position, ids: &[NodeId]) -> Result<Self, Error> {
        let find = |(place, &id)| position.legal_move(id, || format!("candidates[{place}]"));
        let nodes: Vec<_> = ids.iter().enumerate().map(find).collect::<Result<_, _>>()?;
        Ok(Self { ratings: nodes.iter().map(|&node| (node, None)).collect(), nodes })
    }

    pub(super) fn offer(&mut self, rating: Rating) {
        if let Some(slot) = self.ratings.get_mut(&rating.node) {
            *slot = Some(rating);
        }
    }

    /// Follows the offer of every legal move.
    pub(super) fn finish(self) -> Vec<Rating> {
        self.nodes.iter().map(|node| self.ratings[node].expect("it is legal")).collect()
    }
}
