//! Quicker ways through `Node`s as encoders write them, which are most of a request.
//!
//! Each stops at the first node that it does not know, and leaves that to the general way.

use std::hint::select_unpredictable;

use super::reader::Reader;
use crate::tree::Links;

/// The byte that starts an entry of `Tree.nodes`, and the one that starts a `Node.id`.
const NODE_KEY: u8 = 0x0a;
const ID_KEY: u8 = 0x08;

/// In each byte of a number, the bit that says that another follows.
const MORE: u32 = 0x8080_8080;

/// There are this many ids of one byte.
pub(super) const MOST_TINY_NODES: usize = 128;

impl Reader<'_> {
    /// Passes over short `Node`s for as long as `take` takes them, and counts them. It gets the
    /// request from each one's first field on, and the node's length.
    #[inline(always)]
    pub(super) fn usual_nodes(
        &mut self,
        mut take: impl FnMut(&[u8], usize) -> Option<()>,
    ) -> usize {
        let (mut at, mut count) = (self.at, 0);
        while let Some(&[NODE_KEY, len @ ..0x80]) = self.bytes.get(at..at + 2)
            && let next = at + 2 + usize::from(len)
            && next <= self.end
            && take(&self.bytes[at + 2..], len.into()).is_some()
        {
            (at, count) = (next, count + 1);
        }
        self.at = at;
        count
    }

    /// Reads the usual nodes that lie ahead. Returns false on meeting any other kind.
    pub(super) fn read_usual_nodes(&mut self, nodes: &mut Links) -> bool {
        let mut block = [[0; 4]; 32];
        loop {
            let (mut ahead, mut len, mut links) = (*self, 0, 0);
            ahead.usual_nodes(|bytes, size| {
                let (row, (words, count)) = (block.get_mut(len)?, words(bytes, size)?);
                (*row, len, links) = (words, len + 1, links + count - 1);
                Some(())
            });
            // A link to itself would pass for an absent one, and so upsets the count.
            if len == 0 || unpack(&mut block[..len]) != Some(links) {
                return self.bytes.get(self.at) != Some(&NODE_KEY);
            }
            nodes.extend(&block[..len]);
            *self = ahead;
        }
    }

    /// Reads the nodes ahead whose numbers are one byte each, as all of LeetCode's are.
    pub(super) fn read_tiny_nodes<'r>(
        &mut self,
        rows: &'r mut [[u8; 4]; MOST_TINY_NODES],
    ) -> &'r [[u8; 4]] {
        let (mut ahead, mut slots, mut links) = (*self, rows.iter_mut(), 0);
        let len = ahead.usual_nodes(|bytes, size| {
            *slots.next()? = tiny_row(bytes, size)?;
            links += size / 2 - 1;
            Some(())
        });
        // A link to itself would pass for an absent one, and so upsets the count.
        if links_of_tiny(&rows[..len]) != Some(links) {
            return &[];
        }
        *self = ahead;
        &rows[..len]
    }
}

/// Like [`words`], for numbers of one byte.
#[inline(always)]
fn tiny_row(bytes: &[u8], len: usize) -> Option<[u8; 4]> {
    let mut rest = u64::from_le_bytes(*window(bytes, &mut None));
    let [ID_KEY, id, ..] = rest.to_le_bytes() else { return None };
    let (mut row, mut read) = ([id; 4], 2);
    for (link, field) in row[1..].iter_mut().zip(2..) {
        let [_, _, key, number, ..] = rest.to_le_bytes();
        let is_there = key == field << 3;
        *link = select_unpredictable(is_there, number, id);
        rest = select_unpredictable(is_there, rest >> 16, rest);
        read += 2 * usize::from(is_there);
    }
    (read == len).then_some(row)
}

/// How many numbers differ from their row's id, or `None` if one goes on past its byte.
/// It takes a row at a time, which compiles to vector instructions.
fn links_of_tiny(rows: &[[u8; 4]]) -> Option<usize> {
    const ONES: u32 = 0x0101_0101;
    let (mut all, mut counts) = (0, 0);
    for &row in rows {
        let row = u32::from_le_bytes(row);
        let differences = row ^ ((row & 0xff) * ONES);
        // Adding 127 sets a byte's top bit unless it is 0. Each byte of `counts` counts a column.
        counts = (differences.wrapping_add(!MORE) >> 7 & ONES).wrapping_add(counts);
        all |= row;
    }
    (all & MORE == 0).then(|| counts.to_le_bytes().into_iter().map(usize::from).sum())
}

/// The first four bytes of each number in the `Node` in the first `len` bytes, and how many it has,
/// if it is of the usual kind: an id, fields in order, and no number longer than that.
/// An absent link repeats the id.
///
/// Which fields are there and how long they are cannot be predicted, so nothing here branches on that.
#[inline(always)]
fn words(bytes: &[u8], len: usize) -> Option<([u32; 4], usize)> {
    let mut padded = None;
    let window = window::<20>(bytes, &mut padded);
    let (mut words, mut count, mut at) = ([0; 4], 0, 0);
    for column in 0..4 {
        let [key, word @ ..] = *window[at..].first_chunk::<5>()?;
        let (word, is_there) = (u32::from_le_bytes(word), key == (column as u8 + 1) << 3);
        if column == 0 && !is_there {
            return None;
        }
        let next = at + 2 + (!word & MORE | 1 << 31).trailing_zeros() as usize / 8;
        words[column] = select_unpredictable(is_there, word, words[0]);
        at = select_unpredictable(is_there, next, at);
        count += usize::from(is_there);
    }
    (at == len).then_some((words, count))
}

/// Turns rows of [`words`] into numbers with vector instructions. Returns how many differ from
/// their row's id, or `None` if a number goes on past its word.
fn unpack(rows: &mut [[u32; 4]]) -> Option<usize> {
    let mut all = 0;
    for word in rows.as_flattened_mut() {
        let ends = !*word & MORE;
        let bytes = *word & (ends ^ ends.wrapping_sub(1));
        let pairs = bytes & 0x007f_007f | bytes >> 1 & 0x3f80_3f80;
        (*word, all) = (pairs & 0x3fff | pairs >> 2 & 0x0fff_c000, all | bytes);
    }
    let add = |sums: [u32; 4], row: &[u32; 4]| {
        std::array::from_fn(|column| sums[column] + u32::from(row[column] != row[0]))
    };
    (all >> 31 == 0).then(|| rows.iter().fold([0; 4], add).iter().sum::<u32>() as usize)
}

/// The first `N` bytes, with zeros past the end.
#[inline(always)]
fn window<'a, const N: usize>(bytes: &'a [u8], padded: &'a mut Option<[u8; N]>) -> &'a [u8; N] {
    bytes.first_chunk().unwrap_or_else(|| {
        let padded = padded.insert([0; N]);
        padded[..bytes.len()].copy_from_slice(bytes);
        padded
    })
}
