//! Finds a draft's nodes by name. `3` and `3.0` are one name.
//!
//! In a large table a lookup misses the caches three times: for the slot, the node and its name.
//! A ready-made map waits those out one by one, and this one asks for a block of each at once.

use std::{borrow::Cow, hash::BuildHasher};

use prefetch_index::prefetch_index;

use super::Entry;
use crate::formats::{Input, Result, text::number};
use crate::tree::Keyed;

const BLOCK: usize = 32;

#[derive(Clone, Copy)]
struct Slot {
    hash: u32,
    node: u32,
}

const EMPTY: Slot = Slot { hash: 0, node: u32::MAX };

pub(crate) struct Index {
    /// Keyed at random, since callers choose the names.
    hasher: Keyed,
    /// Probed in order, and at most half full.
    slots: Vec<Slot>,
    len: usize,
}

impl Index {
    pub(crate) fn new() -> Self {
        Self { hasher: Keyed::default(), slots: Vec::new(), len: 0 }
    }

    pub(crate) fn find(&self, nodes: &[Entry], name: &str) -> Option<usize> {
        self.find_hashed(nodes, name, self.hash(name))
    }

    /// The nodes of `names`, in their order.
    pub(crate) fn find_all<'s>(
        &'s self,
        nodes: &'s [Entry],
        names: &'s [Cow<str>],
    ) -> impl Iterator<Item = Option<usize>> {
        names.chunks(BLOCK).flat_map(move |names| {
            let hashes = self.prefetch(names.iter().map(|name| &**name));
            let likely = hashes.map(|hash| self.alike(hash).next().unwrap_or_default());
            likely.iter().for_each(|&node| prefetch_index(nodes, node));
            for entry in likely.iter().filter_map(|&node| nodes.get(node)) {
                prefetch_index(entry.name.as_bytes(), 0);
                prefetch_index(entry.name.as_bytes(), entry.name.len());
            }
            names.iter().zip(hashes).map(move |(name, hash)| self.find_hashed(nodes, name, hash))
        })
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
                if let Some(first) = self.find_hashed(nodes, &entry.name, hash) {
                    return Ok(Some([first, self.len]));
                }
                self.put(Slot { hash, node: self.len as u32 });
                self.len += 1;
            }
        }
        Ok(None)
    }

    fn grow(&mut self, input: &Input, slots: usize) -> Result<()> {
        input.meter.pass(slots, size_of::<Slot>())?;
        let old = std::mem::replace(&mut self.slots, vec![EMPTY; slots]);
        old.into_iter().filter(|slot| slot.node != EMPTY.node).for_each(|slot| self.put(slot));
        Ok(())
    }

    fn put(&mut self, slot: Slot) {
        let free = self.probes(slot.hash).find(|&at| self.slots[at].node == EMPTY.node);
        self.slots[free.expect("the table is at most half full")] = slot;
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
        self.alike(hash).find(|&node| {
            let other = &*nodes[node].name;
            other == name
                || number::integer(name).is_some_and(|it| number::integer(other) == Some(it))
        })
    }

    /// The nodes whose names have this hash.
    fn alike(&self, hash: u32) -> impl Iterator<Item = usize> {
        let slots = self.probes(hash).map(|at| self.slots[at]);
        let run = slots.take_while(|slot| slot.node != EMPTY.node);
        run.filter(move |slot| slot.hash == hash).map(|slot| slot.node as usize)
    }

    fn probes(&self, hash: u32) -> impl Iterator<Item = usize> + use<> {
        let home = self.home(hash);
        (home..self.slots.len()).chain(0..home)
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
