//! Callers' ids and their places in the arrays.

use std::sync::LazyLock;

use hashbrown::{HashTable, hash_table::Entry};

use super::NodeId;
use crate::{Error, meter::Meter};

/// Keyed at random, since callers choose the ids and could choose ones that collide.
static HASHER: LazyLock<ahash::RandomState> = LazyLock::new(ahash::RandomState::new);

#[derive(Clone, Debug)]
pub(super) enum Ids {
    /// `len` consecutive ids, where a place is a subtraction away.
    Dense {
        first: NodeId,
        len: u32,
    },
    Sparse(Table),
}

/// Any ids, placed in order of first appearance.
#[derive(Clone, Debug)]
pub(super) struct Table {
    ids: Vec<NodeId>,
    places: HashTable<u32>,
}

impl Ids {
    /// Consecutive ids, if those given range over exactly `len` values.
    pub(super) fn dense(ids: impl Iterator<Item = NodeId>, len: usize) -> Option<Self> {
        let (first, last) =
            ids.fold((NodeId::MAX, NodeId::MIN), |(low, high), id| (low.min(id), high.max(id)));
        (last.abs_diff(first) == len as u64 - 1).then_some(Self::Dense { first, len: len as u32 })
    }

    /// Places ids that should all differ. `repeated` makes the error for one that came before,
    /// from the id and its two positions.
    pub(super) fn distinct(
        ids: impl ExactSizeIterator<Item = NodeId> + Clone,
        meter: &dyn Meter,
        repeated: impl Fn(NodeId, usize, usize) -> Error,
    ) -> Result<Self, Error> {
        if let Some(dense) = Self::dense(ids.clone(), ids.len())
            && dense.is_covered_by(ids.clone())
        {
            return Ok(dense);
        }
        let mut table = Table::new(ids.len(), meter)?;
        for (position, id) in ids.enumerate() {
            let first = table.intern(id) as usize;
            if first != position {
                return Err(repeated(id, first, position));
            }
        }
        Ok(Self::Sparse(table))
    }

    fn is_covered_by(&self, ids: impl ExactSizeIterator<Item = NodeId>) -> bool {
        let len = ids.len();
        let mut seen = vec![0u64; len.div_ceil(64)];
        for place in ids.map(|id| self.place(id) as usize) {
            seen[place / 64] |= 1 << (place % 64);
        }
        seen.iter().map(|bits| bits.count_ones() as usize).sum::<usize>() == len
    }

    /// The place of `id`, or one past the last place if there is no such id.
    #[inline]
    pub(super) fn place(&self, id: NodeId) -> u32 {
        match self {
            Self::Dense { first, len } => {
                (id.wrapping_sub(*first) as u64).min(u64::from(*len)) as u32
            }
            Self::Sparse(table) => table.place(id),
        }
    }

    /// The place of the id that came at `position` in [`Self::distinct`], with no lookup.
    #[inline]
    pub(super) fn place_of_nth(&self, position: usize, id: NodeId) -> u32 {
        match self {
            Self::Dense { .. } => self.place(id),
            Self::Sparse(_) => position as u32,
        }
    }

    #[inline]
    pub(super) fn id(&self, place: u32) -> NodeId {
        match self {
            Self::Dense { first, .. } => first + NodeId::from(place),
            Self::Sparse(table) => table.ids[place as usize],
        }
    }

    pub(super) fn footprint(&self) -> usize {
        match self {
            Self::Dense { .. } => 0,
            Self::Sparse(table) => table.len() * Table::BYTES_PER_ID,
        }
    }
}

impl Table {
    /// An id, and up to 16/7 buckets of five bytes.
    const BYTES_PER_ID: usize = 20;

    pub(super) fn new(capacity: usize, meter: &dyn Meter) -> Result<Self, Error> {
        meter.pass(capacity, Self::BYTES_PER_ID)?;
        Ok(Self { ids: Vec::with_capacity(capacity), places: HashTable::with_capacity(capacity) })
    }

    pub(super) fn len(&self) -> usize {
        self.ids.len()
    }

    /// The place of `id`, which is the next free one if it is new.
    #[inline]
    pub(super) fn intern(&mut self, id: NodeId) -> u32 {
        let Self { ids, places } = self;
        let is_it = |&place: &u32| ids[place as usize] == id;
        let rehash = |&place: &u32| HASHER.hash_one(ids[place as usize]);
        match places.entry(HASHER.hash_one(id), is_it, rehash) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                ids.push(id);
                *entry.insert(ids.len() as u32 - 1).get()
            }
        }
    }

    #[inline]
    fn place(&self, id: NodeId) -> u32 {
        let found = self.places.find(HASHER.hash_one(id), |&place| self.ids[place as usize] == id);
        found.copied().unwrap_or(self.len() as u32)
    }
}
