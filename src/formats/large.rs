//! What a large text may use where the machine is the caller's own: a second core, and room ahead.

use std::{panic, thread};

use super::{Input, Result};

/// Fewer items than this are not worth a thread or a forecast.
const LARGE: usize = 1 << 14;

pub(crate) fn is_large(input: &Input, items: usize) -> bool {
    input.options.is_local && items >= LARGE
}

/// Does two jobs on `items` things, side by side if that is allowed and worth it.
pub(crate) fn both<A, B: Send>(
    input: &Input,
    items: usize,
    first: impl FnOnce() -> A,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if !is_large(input, items) {
        return (first(), second());
    }
    thread::scope(|scope| {
        let second = scope.spawn(second);
        (first(), second.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })
}

/// Adds the item found at offset `at`. A full list grows to what the rest of the text promises,
/// since doubling it touches twice the memory, and fresh pages are the dearest part of reading.
#[inline]
pub(crate) fn push<T>(input: &Input, list: &mut Vec<T>, item: T, at: usize) -> Result<()> {
    if list.len() == list.capacity() && is_large(input, list.len()) {
        let times = (input.text.len() / (at + 1)).min(1 << 10);
        // Room that is never touched costs nothing, and without it the list doubles as usual.
        _ = list.try_reserve(list.len() * (times + times / 8));
    }
    input.push(list, item)
}
