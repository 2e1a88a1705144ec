//! Gives a draft's nodes their ids: their own names if those are distinct integers, and otherwise
//! their places among the sorted names.

use prefetch_index::prefetch_index;

use super::Entry;
use crate::formats::{Input, Labels, Result, text::number};

/// How many turns ahead a loop asks for memory that it will visit at random.
const AHEAD: usize = 16;

pub(crate) struct Ids {
    pub(crate) by_node: Vec<i64>,
    pub(crate) labels: Labels,
    /// The lowest positive id that no node has.
    pub(crate) free: i64,
}

impl Ids {
    pub(crate) fn of(input: &Input, nodes: &[Entry]) -> Result<Self> {
        input.meter.pass(nodes.len(), 2 * size_of::<i64>())?;
        input.meter.spend(nodes.len() * nodes.len().ilog2() as usize)?;
        Self::own(nodes).map_or_else(|| Self::by_sorted_name(input, nodes), Ok)
    }

    fn own(nodes: &[Entry]) -> Option<Self> {
        let mut by_node = Vec::with_capacity(nodes.len());
        for entry in nodes {
            by_node.push(number::integer(&entry.name)?);
        }
        let mut sorted = by_node.clone();
        sorted.sort_unstable();
        let positive = sorted.iter().filter(|&&id| id > 0);
        let free = 1 + (1..).zip(positive).take_while(|(place, id)| place == *id).count() as i64;
        let is_distinct = sorted.is_sorted_by(|a, b| a < b);
        is_distinct.then(|| Self { by_node, labels: Labels::default(), free })
    }

    fn by_sorted_name(input: &Input, nodes: &[Entry]) -> Result<Self> {
        let bytes = nodes.iter().map(|entry| entry.name.len()).sum();
        input.meter.pass(bytes, 1)?;
        input.meter.pass(nodes.len(), size_of::<Key>() + Labels::BYTES_PER_ENTRY)?;
        let order = sort(input, nodes)?;
        let mut by_node = vec![0; nodes.len()];
        for (id, &(_, node)) in (1..).zip(&order) {
            by_node[node] = id;
        }
        let labels = order.iter().enumerate().map(|(place, &(_, node))| {
            if let Some(&[(_, soon), .., (_, later)]) = order.get(place + AHEAD..place + 2 * AHEAD)
            {
                prefetch_index(nodes, later);
                prefetch_index(nodes[soon].name.as_bytes(), 0);
                prefetch_index(nodes[soon].name.as_bytes(), nodes[soon].name.len());
            }
            (place as i64 + 1, &*nodes[node].name)
        });
        Ok(Self { by_node, labels: Labels::new(labels, bytes), free: nodes.len() as i64 + 1 })
    }
}

/// A piece of a name, and its node.
type Key = (u64, usize);
const PIECE: usize = 7;

/// The nodes by name, with the nameless last and ties in their own order.
///
/// Comparing the names themselves would miss the caches at every step. So this sorts by the first
/// few bytes, then each run of equals by the next few, and so on.
fn sort(input: &Input, nodes: &[Entry]) -> Result<Vec<Key>> {
    let mut keys = Vec::from_iter((0..nodes.len()).map(|node| (0, node)));
    let mut runs = vec![(0..keys.len(), 0)];
    while let Some((run, depth)) = runs.pop() {
        input.spend(run.len())?;
        let (mut start, keys) = (run.start, &mut keys[run]);
        for (key, node) in keys.iter_mut() {
            *key = piece(&nodes[*node].name.as_bytes()[depth..]);
        }
        keys.sort_unstable();
        for equals in keys.chunk_by(|a, b| a.0 == b.0) {
            let goes_on = usize::from(equals[0].0 as u8) == PIECE + 1;
            if equals.len() > 1 && goes_on {
                input.push(&mut runs, (start..start + equals.len(), depth + PIECE))?;
            }
            start += equals.len();
        }
    }
    Ok(keys)
}

/// The first bytes of `name`, and below them its length as far as that decides the order.
fn piece(name: &[u8]) -> u64 {
    if name.is_empty() {
        return u64::MAX;
    }
    let (mut bytes, length) = ([0; PIECE + 1], name.len().min(PIECE + 1));
    bytes[..length].copy_from_slice(&name[..length]);
    bytes[PIECE] = length as u8;
    u64::from_be_bytes(bytes)
}
