//! How synchronous work asks its host for memory and time.

use crate::Error;

/// Work announces what it is about to use, and passes on the error if the host says no.
///
/// The server refuses when the request could never fit and when the caller has gone. It interrupts
/// work that must wait for memory or move to another thread, and then runs it again from the start.
pub(crate) trait Meter {
    /// Call this before allocating `bytes`. Reservations add up until the question is answered.
    fn reserve(&self, bytes: usize) -> Result<(), Error>;

    /// Call this before doing `steps` of work, a step being about one visit to one node.
    /// Long loops call it every few milliseconds.
    fn spend(&self, steps: usize) -> Result<(), Error>;

    /// Takes the place of `spend` for work that may take more than linear time.
    fn search(&self, steps: usize) -> Result<(), Error> {
        self.spend(steps)
    }

    /// Call this after freeing `bytes` that were reserved, or held before the question began.
    fn release(&self, _bytes: usize) {}

    /// Reports the size of a tree that was built, for the metrics.
    fn built(&self, _nodes: usize) {}

    /// Call this before a pass over `count` things that allocates `bytes_each` for every one.
    fn pass(&self, count: usize, bytes_each: usize) -> Result<(), Error> {
        self.spend(count)?;
        self.reserve(count.saturating_mul(bytes_each))
    }
}

/// The meter of the library and the command line, which never says no.
pub(crate) struct Unmetered;

impl Meter for Unmetered {
    fn reserve(&self, _: usize) -> Result<(), Error> {
        Ok(())
    }

    fn spend(&self, _: usize) -> Result<(), Error> {
        Ok(())
    }
}

/// Makes room for `more` items. It at least doubles the list, so that many small calls stay linear.
#[inline]
pub(crate) fn make_room<T>(list: &mut Vec<T>, more: usize, meter: &dyn Meter) -> Result<(), Error> {
    if list.capacity() - list.len() < more {
        let capacity = (list.len() + more).max(2 * list.capacity());
        meter.reserve(capacity * size_of::<T>())?;
        list.reserve_exact(capacity - list.len());
    }
    Ok(())
}
