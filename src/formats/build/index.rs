//! Finds a draft's nodes by name. `3` and `3.0` are one name.
//!
//! In a large table a lookup misses the caches three times: for the slot, the node and its name.
//! A ready-made map waits those out one by one, and this one asks for a block of each at once.

use std::{borrow::Cow, hash::BuildHasher};

use prefetch_index::prefetch_index;

use super::Entry;
use crate::formats::{Input, Result, large, text::number};
use crate::tree::Keyed;

const BLOCK: usize = 32;

#[derive(Clone, Copy)]
struct Slot {
    hash: u32,
    node: u32,
}

const EMPTY: Slot = Slot { hash: 0, node: u32::MAX };

impl Slot {
    fn node(self) -> Option<usize> {
        (self.node != EMPTY.node).then_some(self.node as usize)
    }
}

pub(crate) struct Index {
    /// Keyed at random, since callers choose the names.
    hasher: Keyed,
    /// Probed in order, and at most half full.
    slots: Vec<Slot>,
    len: usize,
}

impl Index {
    pub(crate) fn new() -> Self {
        Self { hasher: Keyed::default(), slots: vec![EMPTY], len: 0 }
    }

    pub(crate) fn find(&self, nodes: &[Entry], name: &str) -> Option<usize> {
        self.find_hashed(nodes, name, self.hash(name))
    }

    /// The nodes of `names`, in their order.
    pub(crate) fn find_all(
        &self,
        input: &Input,
        nodes: &[Entry],
        names: &[Cow<str>],
    ) -> Result<Vec<Option<u32>>> {
        input.meter.pass(names.len(), size_of::<Option<u32>>())?;
        let (mut found, half) = (vec![None; names.len()], names.len() / 2);
        let (first, second) = found.split_at_mut(half);
        let find = |names, found| self.find_each(nodes, names, found);
        large::both(
            input,
            names.len(),
            || find(&names[..half], first),
            || find(&names[half..], second),
        );
        Ok(found)
    }

    fn find_each(&self, nodes: &[Entry], names: &[Cow<str>], found: &mut [Option<u32>]) {
        for (names, found) in names.chunks(BLOCK).zip(found.chunks_mut(BLOCK)) {
            let hashes = self.prefetch(names.iter().map(|name| &**name));
            let likely = hashes.map(|hash| self.slots[self.probe(hash, |_| true)].node as usize);
            likely.iter().for_each(|&node| prefetch_index(nodes, node));
            for entry in likely.iter().filter_map(|&node| nodes.get(node)) {
                prefetch_index(entry.name.as_bytes(), 0);
                prefetch_index(entry.name.as_bytes(), entry.name.len());
            }
            for ((name, hash), found) in names.iter().zip(hashes).zip(found) {
                *found = self.find_hashed(nodes, name, hash).map(|node| node as u32);
            }
        }
    }

    /// Takes in the nodes that are new since the last call. Stops at one whose name is taken, and
    /// returns both that have it.
    pub(crate) fn extend(&mut self, input: &Input, nodes: &[Entry]) -> Result<Option<[usize; 2]>> {
        if self.slots.len() < 2 * nodes.len() {
            self.grow(input, (2 * nodes.len()).max(2 * self.slots.len()))?;
        }
        for block in nodes[self.len..].chunks(BLOCK) {
            input.spend(block.len())?;
            let hashes = self.prefetch(block.iter().map(|entry| &*entry.name));
            for (entry, hash) in block.iter().zip(hashes) {
                let at = self.probe(hash, |node| is_named(&nodes[node], &entry.name));
                if let Some(first) = self.slots[at].node() {
                    return Ok(Some([first, self.len]));
                }
                self.slots[at] = Slot { hash, node: self.len as u32 };
                self.len += 1;
            }
        }
        Ok(None)
    }

    fn grow(&mut self, input: &Input, slots: usize) -> Result<()> {
        input.meter.pass(slots, size_of::<Slot>())?;
        let old = std::mem::replace(&mut self.slots, vec![EMPTY; slots]);
        for slot in old.into_iter().filter(|slot| slot.node().is_some()) {
            let free = self.probe(slot.hash, |_| false);
            self.slots[free] = slot;
        }
        Ok(())
    }

    /// Hashes a block of names, and asks for their slots.
    fn prefetch<'n>(&self, names: impl Iterator<Item = &'n str>) -> [u32; BLOCK] {
        let mut hashes = [0; BLOCK];
        for (hash, name) in hashes.iter_mut().zip(names) {
            *hash = self.hash(name);
            prefetch_index(&self.slots, self.home(*hash));
        }
        hashes
    }

    fn find_hashed(&self, nodes: &[Entry], name: &str, hash: u32) -> Option<usize> {
        self.slots[self.probe(hash, |node| is_named(&nodes[node], name))].node()
    }

    /// The first slot that is empty, or that has this hash and a node that `is_sought`.
    #[inline]
    fn probe(&self, hash: u32, is_sought: impl Fn(usize) -> bool) -> usize {
        let mut at = self.home(hash);
        while let Some(node) = self.slots[at].node()
            && !(self.slots[at].hash == hash && is_sought(node))
        {
            at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
        }
        at
    }

    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    fn hash(&self, name: &str) -> u32 {
        match number::integer(name) {
            Some(number) => self.hasher.hash_one(number) as u32,
            None => self.hasher.hash_one(name) as u32,
        }
    }
}

fn is_named(entry: &Entry, name: &str) -> bool {
    entry.name == name
        || number::integer(name).is_some_and(|it| number::integer(&entry.name) == Some(it))
}
