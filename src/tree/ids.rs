//! Callers' ids and their places in the arrays.

use super::{NodeId, table::Table};
use crate::{Error, meter::Meter};

#[derive(Clone, Debug)]
pub(super) enum Ids {
    /// `len` consecutive ids, where a place is a subtraction away.
    Dense {
        first: NodeId,
        len: u32,
    },
    Sparse(Table),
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
        let mut error = None;
        table.intern_all(ids, |(position, id), first| {
            let is_new = first as usize == position;
            if !is_new {
                error = Some(repeated(id, first as usize, position));
            }
            is_new
        });
        error.map_or(Ok(Self::Sparse(table)), Err)
    }

    fn is_covered_by(&self, ids: impl ExactSizeIterator<Item = NodeId>) -> bool {
        let len = ids.len();
        // For a few, bytes on the stack are quicker than bits, of which each would wait for the last.
        if let Some(seen) = [0u8; 255].get_mut(..len) {
            ids.for_each(|id| seen[self.place(id) as usize] = 1);
            return usize::from(seen.iter().sum::<u8>()) == len;
        }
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

    /// Makes a later lookup of `id` quick.
    #[inline]
    pub(super) fn prefetch(&self, id: NodeId) {
        if let Self::Sparse(table) = self {
            table.prefetch(id);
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
            Self::Sparse(table) => table.id(place),
        }
    }

    pub(super) fn footprint(&self) -> usize {
        match self {
            Self::Dense { .. } => 0,
            Self::Sparse(table) => table.len() * Table::BYTES_PER_ID,
        }
    }
}
