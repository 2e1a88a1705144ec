//! The rules: who owns what, whose turn it is, and which moves are legal.

use crate::{
    error::{Error, Reason},
    tree::{NodeId, NodeIndex, Tree, Weight},
};

/// Counts from 0, in order of play.
pub(crate) type Player = usize;

/// A position that legal moves lead to, for any number of players.
#[derive(Clone, Debug)]
pub(crate) struct Position<'t> {
    pub(super) tree: &'t Tree,
    /// In order of play, so it starts with each player's first claim.
    claims: Vec<NodeIndex>,
    /// For each node, its owner plus 1, or 0.
    owners: Vec<u8>,
    scores: Vec<Weight>,
    /// How many free nodes each player touches.
    options: Vec<usize>,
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
    Err(bad_move(reason, field(), id, fault))
}

/// The command line relies on this wording, to put in its own flags and names.
pub(super) fn bad_move(reason: Reason, field: String, id: NodeId, fault: &str) -> Error {
    let message = format!("{field}: node {id} {fault}");
    Error::new(reason, field, message)
}

impl<'t> Position<'t> {
    pub(super) fn new(tree: &'t Tree, players: usize) -> Self {
        Self {
            tree,
            claims: Vec::new(),
            owners: vec![0; tree.len()],
            scores: vec![0; players],
            options: vec![0; players],
            free: tree.free_nodes().count(),
            to_move: Some(0),
        }
    }

    /// Plays `history` from the start, in O(n).
    pub(crate) fn after(tree: &'t Tree, players: usize, history: &[NodeId]) -> Result<Self, Error> {
        let mut position = Self::new(tree, players);
        for (turn, &id) in history.iter().enumerate() {
            position.claim(position.legal_move(id, || format!("history[{turn}]"))?);
        }
        Ok(position)
    }

    pub(crate) fn players(&self) -> usize {
        self.scores.len()
    }

    /// `None` once the game is over.
    pub(crate) fn to_move(&self) -> Option<Player> {
        self.to_move
    }

    pub(crate) fn claims(&self) -> &[NodeIndex] {
        &self.claims
    }

    pub(crate) fn score(&self, player: Player) -> Weight {
        self.scores[player]
    }

    pub(crate) fn owner(&self, node: NodeIndex) -> Option<Player> {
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

    fn legal_move(&self, id: NodeId, field: impl Fn() -> String) -> Result<NodeIndex, Error> {
        let node = free_node(self.tree, id, &field)?;
        let touches = |player| self.tree.neighbors(node).any(|it| self.owner(it) == Some(player));
        let fault = match (self.owner(node), self.to_move) {
            (Some(owner), _) => {
                format!("already belongs to player {}: pick a free node", owner + 1)
            }
            (None, None) => "comes after the end of the game: remove it".into(),
            (None, Some(player)) if self.is_placing() || touches(player) => return Ok(node),
            (None, Some(player)) => format!(
                "touches no node of player {}, whose turn it is: pick a neighbor of their nodes",
                player + 1
            ),
        };
        Err(bad_move(Reason::IllegalMove, field(), id, &fault))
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
        self.claims.push(node);
        self.owners[node.get()] = player as u8 + 1;
        self.scores[player] += self.tree.weight(node);
        self.free -= 1;
        let can_move = |&next: &Player| match next < self.claims.len() {
            true => self.options[next] > 0,
            false => self.free > 0,
        };
        self.to_move = (1..=self.players()).map(|n| (player + n) % self.players()).find(can_move);
    }
}
