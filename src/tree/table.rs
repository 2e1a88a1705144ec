//! A hash table that places any ids in order of first appearance.
//!
//! In a large table every lookup misses the caches. A ready-made one waits those out nearly one by
//! one; this one can ask for slots ahead of time.

use std::hash::BuildHasher;

use prefetch_index::prefetch_index;

use super::{AHEAD, NodeId, hash::Keyed};
use crate::{Error, meter::Meter};

/// An id's two halves, and its place plus 1. Empty where that is 0.
type Slot = [u32; 3];

#[derive(Clone, Debug)]
pub(super) struct Table {
    ids: Vec<NodeId>,
    /// Probed in order, and never much over half full.
    slots: Vec<Slot>,
    hasher: Keyed,
}

impl Table {
    pub(super) const BYTES_PER_ID: usize = size_of::<NodeId>() + 2 * size_of::<Slot>();

    /// With room for `capacity` ids, and for one more, to find that there are too many.
    pub(super) fn new(capacity: usize, meter: &dyn Meter) -> Result<Self, Error> {
        meter.pass(capacity, Self::BYTES_PER_ID)?;
        Ok(Self {
            ids: Vec::with_capacity(capacity + 1),
            slots: vec![[0; 3]; 2 * capacity + 2],
            hasher: Keyed::default(),
        })
    }

    pub(super) fn len(&self) -> usize {
        self.ids.len()
    }

    pub(super) fn id(&self, place: u32) -> NodeId {
        self.ids[place as usize]
    }

    /// The place of `id`, or one past the last place if there is no such id.
    #[inline]
    pub(super) fn place(&self, id: NodeId) -> u32 {
        self.slots[self.probe(id)][2].wrapping_sub(1).min(self.len() as u32)
    }

    /// The place of `id`, which is the next free one if it is new.
    #[inline]
    pub(super) fn intern(&mut self, id: NodeId) -> u32 {
        let at = self.probe(id);
        if self.slots[at][2] == 0 {
            self.ids.push(id);
            self.slots[at] = [id as u32, (id >> 32) as u32, self.len() as u32];
        }
        self.slots[at][2] - 1
    }

    /// Interns ids for as long as `goes_on` says, which sees each with its position, and its place.
    pub(super) fn intern_all(
        &mut self,
        ids: impl Iterator<Item = NodeId> + Clone,
        mut goes_on: impl FnMut((usize, NodeId), u32) -> bool,
    ) {
        let mut ahead = ids.clone().skip(AHEAD);
        for (position, id) in ids.enumerate() {
            if let Some(id) = ahead.next() {
                self.prefetch(id);
            }
            if !goes_on((position, id), self.intern(id)) {
                return;
            }
        }
    }

    /// Asks for the memory where the probe for `id` begins.
    #[inline]
    pub(super) fn prefetch(&self, id: NodeId) {
        let home = self.home(id);
        prefetch_index(&self.slots, home);
        prefetch_index(&self.slots, home + 2);
    }

    #[inline]
    fn home(&self, id: NodeId) -> usize {
        (((self.hasher.hash_one(id) >> 32) * self.slots.len() as u64) >> 32) as usize
    }

    /// The slot that has `id`, or the empty one where it belongs.
    #[inline]
    fn probe(&self, id: NodeId) -> usize {
        let mut at = self.home(id);
        while let [low, high, 1..=u32::MAX] = self.slots[at]
            && NodeId::from(low) | NodeId::from(high) << 32 != id
        {
            at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
        }
        at
    }
}
