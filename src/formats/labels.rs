//! Nodes' names by id, in one string: millions of small ones would cost more than the tree does.

use std::{hash::BuildHasher, iter::successors, sync::OnceLock};

use crate::tree::Keyed;

#[derive(Debug, Default)]
pub(crate) struct Labels {
    /// In the order in which they were given, since copying them in any other misses the caches.
    text: String,
    /// By ascending id.
    entries: Vec<Entry>,
    /// Built for the first search by label.
    by_hash: OnceLock<ByHash>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    id: i64,
    start: u32,
    end: u32,
}

/// A chain of places in `entries` for each hash. Every chain ascends, and ends past the last place.
#[derive(Debug)]
struct ByHash {
    hasher: Keyed,
    first: Vec<u32>,
    next: Vec<u32>,
}

impl Labels {
    /// While they are put in order.
    pub(crate) const BYTES_PER_ENTRY: usize = 2 * size_of::<Entry>();
    pub(crate) const MAX_BYTES: usize = u32::MAX as usize;

    /// From labels in any order. Of several for one id the last counts, and empty ones are left out.
    pub(crate) fn new<'a>(labels: impl ExactSizeIterator<Item = (i64, &'a str)> + Clone) -> Self {
        let (mut bytes, mut first, mut last) = (0, i64::MAX, i64::MIN);
        for (id, label) in labels.clone() {
            (bytes, first, last) = (bytes + label.len(), first.min(id), last.max(id));
        }
        let mut text = String::with_capacity(bytes);
        let (count, span) = (labels.len(), last.abs_diff(first));
        let given = labels.map(|(id, label)| {
            let start = text.len() as u32;
            text.push_str(label);
            Entry { id, start, end: text.len() as u32 }
        });
        let mut entries;
        if span < count as u64 * 3 / 2 {
            entries = vec![Entry::default(); span as usize + 1];
            given.for_each(|entry| entries[(entry.id - first) as usize] = entry);
        } else {
            entries = Vec::from_iter(given);
            entries.sort_unstable_by_key(|it| (it.id, !it.start, !it.end));
            entries.dedup_by_key(|it| it.id);
        }
        entries.retain(|entry| entry.start < entry.end);
        Self { text, entries, by_hash: OnceLock::new() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// The length of all labels together.
    pub(crate) fn bytes(&self) -> usize {
        self.text.len()
    }

    pub(crate) fn get(&self, id: i64) -> Option<&str> {
        // Ids are mostly consecutive.
        let guess = self.entries.get(id.wrapping_sub(self.entries.first()?.id) as usize);
        let search =
            || Some(&self.entries[self.entries.binary_search_by_key(&id, |it| it.id).ok()?]);
        guess.filter(|entry| entry.id == id).or_else(search).map(|entry| self.label(entry))
    }

    /// By ascending id.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (i64, &str)> {
        self.entries.iter().map(|entry| (entry.id, self.label(entry)))
    }

    /// The nodes that have `label`, by ascending id.
    pub(crate) fn ids_of(&self, label: &str) -> impl Iterator<Item = i64> {
        let by_hash = self.by_hash.get_or_init(|| self.chain());
        let first = by_hash.first[by_hash.chain_of(label)];
        let places = successors(Some(first), |&place| by_hash.next.get(place as usize).copied());
        let entries = places.filter_map(|place| self.entries.get(place as usize));
        entries.filter(move |entry| self.label(entry) == label).map(|entry| entry.id)
    }

    fn chain(&self) -> ByHash {
        let first = vec![u32::MAX; self.len() / 4 + 1];
        let mut by_hash = ByHash { hasher: Keyed::default(), first, next: Vec::new() };
        let chain = |(place, entry)| {
            if let Some(Entry { start, .. }) = self.entries.get(place + 16) {
                prefetch_index::prefetch_index(self.text.as_bytes(), *start as usize);
            }
            by_hash.chain_of(self.label(entry)) as u32
        };
        by_hash.next = self.entries.iter().enumerate().map(chain).collect();
        for (place, next) in by_hash.next.iter_mut().enumerate().rev() {
            *next = std::mem::replace(&mut by_hash.first[*next as usize], place as u32);
        }
        by_hash
    }

    fn label(&self, entry: &Entry) -> &str {
        &self.text[entry.start as usize..entry.end as usize]
    }
}

impl ByHash {
    fn chain_of(&self, label: &str) -> usize {
        ((u64::from(self.hasher.hash_one(label) as u32) * self.first.len() as u64) >> 32) as usize
    }
}
