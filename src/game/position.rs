//! The rules: who owns what, whose turn it is, and which moves are legal.

use super::MOST_PLAYERS;
use crate::{
    error::{Error, Reason},
    tree::{NodeId, NodeIndex, Tree, Weight},
};

/// Counts from 0, in order of play.
pub(super) type Player = usize;

/// A position that legal moves lead to, for any number of players.
#[derive(Clone, Debug)]
pub(super) struct Position<'t> {
    pub(super) tree: &'t Tree,
    /// In order of play, so it starts with each player's first claim.
    claims: Vec<NodeIndex>,
    /// For each node, its owner plus 1, or 0.
    owners: Vec<u8>,
    scores: Vec<Weight>,
    /// How many free nodes each player touches.
    options: Vec<usize>,
    /// The topmost node of each player who has one.
    tops: Vec<NodeIndex>,
    free: usize,
    to_move: Option<Player>,
}

/// The node that a move names, if the tree has it and it is not blocked.
pub(crate) fn free_node(
    tree: &Tree,
    id: NodeId,
    field: impl Fn() -> String,
) -> Result<NodeIndex, Error> {
    let (reason, fault) = match tree.find(id) {
        Some(node) if !tree.is_blocked(node) => return Ok(node),
        Some(_) => (Reason::BlockedMove, "is blocked: pick a free node"),
        None => (Reason::UnknownMove, "is not in the tree: use one of the tree's ids"),
    };
    Err(Error::of_move(reason, field(), id, fault))
}

impl<'t> Position<'t> {
    pub(super) const BYTES_PER_NODE: usize = size_of::<u8>();
    /// The list of claims doubles as it grows.
    pub(super) const BYTES_PER_CLAIM: usize = 2 * size_of::<NodeIndex>();

    pub(super) fn new(tree: &'t Tree, players: usize) -> Self {
        Self {
            tree,
            claims: Vec::new(),
            owners: vec![0; tree.len()],
            scores: vec![0; players],
            options: vec![0; players],
            tops: Vec::new(),
            free: tree.free_nodes().count(),
            to_move: Some(0),
        }
    }

    /// Plays `history` from the start, in O(n).
    pub(super) fn after(tree: &'t Tree, players: usize, history: &[NodeId]) -> Result<Self, Error> {
        if !(2..=MOST_PLAYERS).contains(&players) {
            let message = format!("players is {players}: give a number from 2 to {MOST_PLAYERS}");
            return Err(Error::new(Reason::InvalidPlayers, "players", message));
        }
        let mut position = Self::new(tree, players);
        for &id in history {
            position.claim(position.next_in_history(id)?);
        }
        Ok(position)
    }

    /// The node that a history's next move names, if it is legal.
    pub(super) fn next_in_history(&self, id: NodeId) -> Result<NodeIndex, Error> {
        self.legal_move(id, || format!("history[{}]", self.claims.len()))
    }

    pub(super) fn players(&self) -> usize {
        self.scores.len()
    }

    /// `None` once the game is over.
    pub(super) fn to_move(&self) -> Option<Player> {
        self.to_move
    }

    pub(super) fn claims(&self) -> &[NodeIndex] {
        &self.claims
    }

    pub(super) fn score(&self, player: Player) -> Weight {
        self.scores[player]
    }

    pub(super) fn owner(&self, node: NodeIndex) -> Option<Player> {
        usize::from(self.owners[node.get()]).checked_sub(1)
    }

    pub(super) fn is_free(&self, node: NodeIndex) -> bool {
        self.owner(node).is_none() && !self.tree.is_blocked(node)
    }

    /// Whether some player has yet to make a first claim.
    pub(super) fn is_placing(&self) -> bool {
        self.claims.len() < self.players()
    }

    /// The free nodes that `player` touches.
    pub(super) fn frontier(&self, player: Player) -> impl Iterator<Item = NodeIndex> {
        let owned = self.claims.iter().filter(move |&&node| self.owner(node) == Some(player));
        owned.flat_map(|&node| self.tree.neighbors(node)).filter(|&node| self.is_free(node))
    }

    /// How many nodes [`Self::frontier`] has.
    pub(super) fn options(&self, player: Player) -> usize {
        self.options[player]
    }

    /// A territory is connected, so a free node that touches it hangs from it or is above its top.
    fn touches(&self, node: NodeIndex, player: Player) -> bool {
        self.tree.parent(node).is_some_and(|parent| self.owner(parent) == Some(player))
            || self.tree.parent(self.tops[player]) == Some(node)
    }

    /// The node that a move names, if the player to move may claim it. Takes O(1).
    pub(super) fn legal_move(
        &self,
        id: NodeId,
        field: impl Fn() -> String,
    ) -> Result<NodeIndex, Error> {
        let node = free_node(self.tree, id, &field)?;
        let fault = match (self.owner(node), self.to_move) {
            (Some(owner), _) => {
                format!("is taken, and belongs to player {}: pick a free node", owner + 1)
            }
            (None, None) => "comes after the end of the game: remove it".into(),
            (None, Some(player)) if self.is_placing() || self.touches(node, player) => {
                return Ok(node);
            }
            (None, Some(player)) => format!(
                "touches no node of player {}, whose turn it is: pick a neighbor of their nodes",
                player + 1
            ),
        };
        Err(Error::of_move(Reason::IllegalMove, field(), id, &fault))
    }

    /// Makes a legal move, in O(its neighbors).
    pub(super) fn claim(&mut self, node: NodeIndex) {
        let player = self.to_move.expect("a legal move has a player");
        // A territory is connected and a tree has no cycles, so a free node touches it only once.
        for neighbor in self.tree.neighbors(node) {
            match self.owner(neighbor) {
                Some(owner) => self.options[owner] -= 1,
                None => self.options[player] += usize::from(!self.tree.is_blocked(neighbor)),
            }
        }
        match self.tops.get_mut(player) {
            Some(top) if self.tree.parent(*top) == Some(node) => *top = node,
            Some(_) => {}
            None => self.tops.push(node),
        }
        self.claims.push(node);
        self.owners[node.get()] = player as u8 + 1;
        self.scores[player] += self.tree.weight(node);
        self.free -= 1;
        let mut in_turn = (1..=self.players()).map(|n| (player + n) % self.players());
        self.to_move = in_turn.find(|&next| self.can_move(next));
    }

    fn can_move(&self, player: Player) -> bool {
        let has_placed = player < self.claims.len();
        if has_placed { self.options[player] > 0 } else { self.free > 0 }
    }
}
