//! The `level_order` form: LeetCode's notation, in which a `null` has no entries for children.

use super::{Cell, Form, Ids, NodeId, Tree, Uplink, admit, no_tree};
use crate::{
    error::{Error, Reason, quote},
    meter::Meter,
};

const FIELD: &str = "tree.level_order";
/// A node's id, entry, size and cell, and a byte to find repeated ids with.
const BYTES_PER_NODE: usize = size_of::<NodeId>() + 2 * size_of::<u32>() + size_of::<Cell>() + 1;
/// Any number of this many digits fits an id.
const SAFE_DIGITS: usize = 18;

/// How many nodes `text` holds if it is valid, without reading it.
pub(crate) fn count_entries(text: &str) -> usize {
    let count =
        |block: &[u8], wanted| block.iter().map(|&byte| u8::from(byte == wanted)).sum::<u8>();
    let (commas, nulls) = text.as_bytes().chunks(128).fold((0, 0), |(commas, nulls), block| {
        (commas + usize::from(count(block, b',')), nulls + usize::from(count(block, b'n')))
    });
    commas.saturating_sub(nulls) + 1
}

impl Tree {
    pub(crate) fn read_level_order(text: &str, meter: &dyn Meter) -> Result<Self, Error> {
        let capacity = count_entries(text);
        admit(capacity, BYTES_PER_NODE, meter)?;
        // Entry 0 is the root. Entries 2k + 1 and 2k + 2 are the children of the k-th node.
        let mut nodes: Vec<NodeId> = Vec::with_capacity(capacity);
        let mut entries: Vec<u32> = Vec::with_capacity(capacity);
        for (entry, value) in Entries::new(text)?.enumerate() {
            let (at, Some(id)) = value? else { continue };
            if nodes.len() == capacity {
                continue; // A stray "n" spoiled the count, and is about to be refused.
            }
            if entry > 2 * nodes.len() {
                let fault = format!(
                    "{id} has no parent left: a null has no entries for children, so remove those"
                );
                return Err(invalid(text, at, &fault));
            }
            nodes.push(id);
            entries.push(entry as u32);
        }
        if nodes.is_empty() {
            return Err(no_tree());
        }

        let ids = Ids::distinct(nodes.iter().copied(), meter, |id, first, again| {
            let [first, again] = [first, again].map(|node| entries[node] + 1);
            let message = format!(
                "entries {first} and {again} are both {id}: give every node its own id, \
                 and write null for a gap"
            );
            Error::new(Reason::DuplicateId, FIELD, message)
        })?;
        meter.spend(nodes.len())?;
        let place = |node: usize| ids.place_of_nth(node, nodes[node]);
        let mut cells = vec![Cell { size: nodes.len() as u32, ..Cell::LONE }; nodes.len()];
        let mut sizes = vec![1; nodes.len()];
        for (node, &entry) in entries.iter().enumerate().skip(1).rev() {
            let (parent, size) = ((entry as usize - 1) / 2, sizes[node]);
            sizes[parent] += size;
            let uplink = Uplink::new(place(parent), entry % 2 == 0);
            cells[place(node) as usize] = Cell { uplink, size };
        }
        Ok(Self::new(ids, Form::Binary, cells))
    }
}

/// The comma-separated entries, each with its offset in the text.
struct Entries<'a> {
    /// Up to the closing bracket.
    text: &'a str,
    /// Past the end once there are no more.
    at: usize,
}

impl<'a> Entries<'a> {
    fn new(text: &'a str) -> Result<Self, Error> {
        let text = text.trim_ascii_end();
        let start = text.len() - text.trim_ascii_start().len();
        let (text, at) = if text[start..].starts_with('[') {
            let unclosed = || invalid(text, text.len(), "expected \"]\" at the end");
            (text.strip_suffix(']').ok_or_else(unclosed)?, start + 1)
        } else {
            (text, start)
        };
        let is_empty = text[at..].trim_ascii().is_empty();
        Ok(Self { text, at: if is_empty { usize::MAX } else { at } })
    }

    /// The next entry, however it is written.
    fn any_entry(&mut self) -> Result<(usize, Option<NodeId>), Error> {
        let (at, rest) = (self.at, &self.text[self.at..]);
        let entry = &rest[..rest.bytes().position(|byte| byte == b',').unwrap_or(rest.len())];
        self.at += entry.len() + 1;
        let at = at + entry.len() - entry.trim_ascii_start().len();
        match entry.trim_ascii() {
            "null" => Ok((at, None)),
            word => word.parse().map(|id| (at, Some(id))).map_err(|_| {
                let found = quote(word);
                invalid(self.text, at, &format!("expected a 64-bit integer or null, found {found}"))
            }),
        }
    }
}

impl Iterator for Entries<'_> {
    type Item = Result<(usize, Option<NodeId>), Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.text.as_bytes().get(self.at..)?;
        let at = self.at + usize::from(rest.first() == Some(&b' '));
        let Some((id, len)) = usual_entry(&self.text.as_bytes()[at..]) else {
            return Some(self.any_entry());
        };
        self.at = at + len;
        Some(Ok((at, id)))
    }
}

/// An entry as programs write it, and its length: `null` or a short number, and then a comma.
#[inline]
fn usual_entry(bytes: &[u8]) -> Option<(Option<NodeId>, usize)> {
    if bytes.starts_with(b"null,") {
        return Some((None, "null,".len()));
    }
    let mut id: u64 = 0;
    for (digits, &byte) in bytes.iter().take(SAFE_DIGITS + 1).enumerate() {
        match byte {
            b'0'..=b'9' => id = 10 * id + u64::from(byte - b'0'),
            b',' if digits > 0 => return Some((Some(id as NodeId), digits + 1)),
            _ => break,
        }
    }
    None
}

fn invalid(text: &str, at: usize, fault: &str) -> Error {
    let message = format!("level_order, at character {}: {fault}", text[..at].chars().count() + 1);
    Error::new(Reason::InvalidLevelOrder, FIELD, message)
}
