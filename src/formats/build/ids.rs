//! Gives a draft's nodes their ids: their own names if those are distinct integers, and otherwise
//! their places among the sorted names.

use prefetch_index::prefetch_index;

use super::Entry;
use crate::formats::{Input, Result, large, text::number};

/// How many turns ahead a loop asks for memory that it will visit at random.
const AHEAD: usize = 16;

pub(crate) struct Ids {
    pub(crate) by_node: Vec<i64>,
    /// Whether the names are the ids, so that no labels are needed.
    pub(crate) are_own: bool,
    /// The lowest positive id that no node has.
    pub(crate) free: i64,
}

impl Ids {
    pub(crate) fn of(input: &Input, nodes: &[Entry]) -> Result<Self> {
        input.meter.pass(nodes.len(), 2 * size_of::<i64>())?;
        input.meter.spend(nodes.len() * nodes.len().ilog2() as usize)?;
        Self::own(input, nodes).map_or_else(|| Self::by_sorted_name(input, nodes), Ok)
    }

    fn own(input: &Input, nodes: &[Entry]) -> Option<Self> {
        let mut by_node = Vec::with_capacity(nodes.len());
        for entry in nodes {
            by_node.push(number::integer(&entry.name)?);
        }
        let mut sorted = by_node.clone();
        sort(input, &mut sorted);
        let positive = sorted.iter().filter(|&&id| id > 0);
        let free = 1 + (1..).zip(positive).take_while(|(place, id)| place == *id).count() as i64;
        sorted.is_sorted_by(|a, b| a < b).then_some(Self { by_node, are_own: true, free })
    }

    fn by_sorted_name(input: &Input, nodes: &[Entry]) -> Result<Self> {
        input.meter.pass(nodes.len(), size_of::<Key>())?;
        let mut by_node = vec![0; nodes.len()];
        for (id, key) in (1..).zip(sorted_keys(input, nodes)?) {
            by_node[key.node()] = id;
        }
        Ok(Self { by_node, are_own: false, free: nodes.len() as i64 + 1 })
    }
}

/// From the top down: a piece of a name, its length as far as that decides the order, and its node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key(u128);

impl Key {
    const PIECE: usize = 11;

    fn new(name: &[u8], node: usize) -> Self {
        let mut bytes = name.first_chunk().copied().unwrap_or_else(|| {
            let mut bytes = [if name.is_empty() { u8::MAX } else { 0 }; 16];
            bytes[..name.len()].copy_from_slice(name);
            bytes
        });
        bytes[Self::PIECE] = name.len().min(Self::PIECE + 1) as u8;
        Self(u128::from_be_bytes(bytes) >> 32 << 32 | node as u128)
    }

    fn node(self) -> usize {
        self.0 as u32 as usize
    }

    /// Whether only the rest of their names can tell the two apart.
    fn is_tied_with(self, other: Self) -> bool {
        self.0 >> 32 == other.0 >> 32 && usize::from((self.0 >> 32) as u8) > Self::PIECE
    }
}

/// The nodes by name, with the nameless last and ties in their own order.
///
/// Comparing the names themselves would miss the caches at every step. So this sorts by the first
/// few bytes, then each run of equals by the next few, and so on.
fn sorted_keys(input: &Input, nodes: &[Entry]) -> Result<Vec<Key>> {
    let mut keys = Vec::from_iter((0..nodes.len() as u128).map(Key));
    let mut runs = vec![(0..keys.len(), 0)];
    while let Some((run, depth)) = runs.pop() {
        input.spend(run.len())?;
        let (mut start, keys) = (run.start, &mut keys[run]);
        let (count, (low, high)) = (keys.len(), keys.split_at_mut(keys.len() / 2));
        large::both(input, count, || cut(nodes, low, depth), || cut(nodes, high, depth));
        sort(input, keys);
        for tied in keys.chunk_by(|a, b| a.is_tied_with(*b)) {
            if tied.len() > 1 {
                input.push(&mut runs, (start..start + tied.len(), depth + Key::PIECE))?;
            }
            start += tied.len();
        }
    }
    Ok(keys)
}

/// Gives each key the piece of its node's name that begins at `depth`.
fn cut(nodes: &[Entry], keys: &mut [Key], depth: usize) {
    for place in 0..keys.len() {
        if let Some(&[soon, .., later]) = keys.get(place + AHEAD..place + 2 * AHEAD) {
            prefetch_index(nodes, later.node());
            prefetch_index(nodes[soon.node()].name.as_bytes(), depth);
        }
        let node = keys[place].node();
        keys[place] = Key::new(&nodes[node].name.as_bytes()[depth..], node);
    }
}

fn sort<T: Ord + Send>(input: &Input, items: &mut [T]) {
    if !items.is_sorted() {
        let (count, (low, _, high)) = (items.len(), items.select_nth_unstable(items.len() / 2));
        large::both(input, count, || low.sort_unstable(), || high.sort_unstable());
    }
}
