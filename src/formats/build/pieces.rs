//! Which nodes the edges so far have joined: a union-find forest.

use crate::formats::{Input, Result};
use crate::meter::make_room;

#[derive(Default)]
pub(crate) struct Pieces {
    /// Towards the lowest node of each piece.
    leaders: Vec<u32>,
}

impl Pieces {
    /// Makes each node below `nodes` that is new a piece of its own.
    pub(crate) fn grow(&mut self, input: &Input, nodes: usize) -> Result<()> {
        (self.leaders.len()..nodes).try_for_each(|node| input.push(&mut self.leaders, node as u32))
    }

    /// The lowest node of the piece that has `node`.
    pub(crate) fn leader(&mut self, mut node: usize) -> usize {
        while self.leaders[node] as usize != node {
            self.leaders[node] = self.leaders[self.leaders[node] as usize];
            node = self.leaders[node] as usize;
        }
        node
    }

    /// False where the two were joined already, so that the edge closes a cycle.
    pub(crate) fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.leader(a), self.leader(b));
        self.leaders[a.max(b)] = a.min(b) as u32;
        a != b
    }

    /// Starts again with `nodes` nodes apart, in the memory that it has.
    pub(crate) fn reset(&mut self, input: &Input, nodes: usize) -> Result<()> {
        input.spend(nodes)?;
        self.leaders.clear();
        make_room(&mut self.leaders, nodes, input.meter)?;
        self.leaders.extend(0..nodes as u32);
        Ok(())
    }
}
