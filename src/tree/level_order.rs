//! The `level_order` form: LeetCode's notation, in which a `null` has no entries for children.

use super::{Cell, Form, Ids, NodeId, Tree, Uplink, admit, no_tree};
use crate::{
    error::{Error, Reason, quote},
    meter::Meter,
};

const FIELD: &str = "tree.level_order";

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
        admit(capacity, 25, meter)?;
        // Entry 0 is the root. Entries 2k + 1 and 2k + 2 are the children of the k-th node.
        let mut nodes: Vec<NodeId> = Vec::with_capacity(capacity);
        let mut entries: Vec<u32> = Vec::with_capacity(capacity);
        for (entry, value) in Entries::new(text)?.enumerate() {
            let (at, Some(id)) = value? else { continue };
            if nodes.len() == capacity {
                continue; // A stray "n" spoiled the count, and is about to be refused.
            } else if entry > 2 * nodes.len() {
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
        let (text, at) = match (text[start..].starts_with('['), text.strip_suffix(']')) {
            (true, Some(inner)) => (inner, start + 1),
            (true, None) => return Err(invalid(text, text.len(), "expected \"]\" at the end")),
            (false, _) => (text, start),
        };
        let is_empty = text[at..].trim_ascii().is_empty();
        Ok(Self { text, at: if is_empty { usize::MAX } else { at } })
    }
}

impl Iterator for Entries<'_> {
    type Item = Result<(usize, Option<NodeId>), Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (at, rest) = (self.at, self.text.get(self.at..)?);
        let entry = &rest[..rest.bytes().position(|byte| byte == b',').unwrap_or(rest.len())];
        self.at += entry.len() + 1;
        let at = at + entry.len() - entry.trim_ascii_start().len();
        Some(match entry.trim_ascii() {
            "null" => Ok((at, None)),
            word => word.parse().map(|id| (at, Some(id))).map_err(|_| {
                let found = quote(word);
                invalid(self.text, at, &format!("expected a 64-bit integer or null, found {found}"))
            }),
        })
    }
}

fn invalid(text: &str, at: usize, fault: &str) -> Error {
    let message = format!("level_order, at character {}: {fault}", text[..at].chars().count() + 1);
    Error::new(Reason::InvalidLevelOrder, FIELD, message)
}
