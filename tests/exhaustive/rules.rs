//! The rules as the schema states them, with no thought for speed.

use fastrand::Rng;

use crate::board::Board;

#[derive(Clone)]
pub struct Game<'a> {
    pub board: &'a Board,
    pub players: usize,
    pub history: Vec<usize>,
    pub owners: Vec<Option<usize>>,
    pub to_move: Option<usize>,
}

impl<'a> Game<'a> {
    pub fn new(board: &'a Board, players: usize) -> Self {
        let owners = vec![None; board.len()];
        Self { board, players, history: Vec::new(), owners, to_move: Some(0) }
    }

    /// The start, and the position after each move of a game played at random to its end.
    pub fn random_stages(board: &'a Board, players: usize, rng: &mut Rng) -> Vec<Self> {
        let next = |game: &Self| Some(game.after(rng.choice(game.moves())?));
        std::iter::successors(Some(Self::new(board, players)), next).collect()
    }

    pub fn after(&self, node: usize) -> Self {
        let (mut game, player) = (self.clone(), self.to_move.unwrap());
        game.history.push(node);
        game.owners[node] = Some(player);
        let mut waiting = (1..=self.players).map(|turns| (player + turns) % self.players);
        game.to_move = waiting.find(|&next| game.moves_of(next).next().is_some());
        game
    }

    pub fn moves(&self) -> Vec<usize> {
        self.to_move.iter().flat_map(|&player| self.moves_of(player)).collect()
    }

    fn moves_of(&self, player: usize) -> impl Iterator<Item = usize> {
        let is_first_claim = !self.owners.contains(&Some(player));
        (0..self.board.len()).filter(move |&node| {
            self.is_free(node) && (is_first_claim || self.touches(node, |owner| owner == player))
        })
    }

    pub fn is_free(&self, node: usize) -> bool {
        self.owners[node].is_none() && !self.board.blocked[node]
    }

    pub fn touches(&self, node: usize, whom: impl Fn(usize) -> bool) -> bool {
        self.board.neighbors[node].iter().any(|&neighbor| self.owners[neighbor].is_some_and(&whom))
    }

    /// In the order claimed.
    pub fn nodes(&self, player: usize) -> Vec<usize> {
        self.history.iter().copied().filter(|&node| self.owners[node] == Some(player)).collect()
    }

    pub fn score(&self, player: usize) -> i64 {
        self.nodes(player).iter().map(|&node| self.board.weights[node]).sum()
    }
}

/// What each of two players plays for: the largest margin, then the highest own score.
pub fn merit(scores: [i64; 2], player: usize) -> (i64, i64) {
    (scores[player] - scores[1 - player], scores[player])
}
