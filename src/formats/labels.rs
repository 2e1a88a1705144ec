//! Nodes' names by id, in one string: millions of small ones would cost more than the tree does.

use std::{hash::BuildHasher, sync::OnceLock};

use crate::tree::Keyed;

#[derive(Debug, Default)]
pub(crate) struct Labels {
    text: String,
    /// By ascending id, each with the end of its label in `text`.
    entries: Vec<(i64, usize)>,
    /// Built for the first search by label.
    by_hash: OnceLock<ByHash>,
}

#[derive(Debug)]
struct ByHash {
    hasher: Keyed,
    /// Sorted. Each has 32 bits of a label's hash above its place in `entries`.
    keys: Vec<u64>,
}

impl Labels {
    pub(crate) const BYTES_PER_ENTRY: usize = size_of::<(i64, usize)>();

    /// From labels in ascending order of id, which add up to `bytes`. Empty ones are left out.
    pub(crate) fn new<'a>(
        labels: impl ExactSizeIterator<Item = (i64, &'a str)>,
        bytes: usize,
    ) -> Self {
        let mut text = String::with_capacity(bytes);
        let mut entries = Vec::with_capacity(labels.len());
        for (id, label) in labels.filter(|(_, label)| !label.is_empty()) {
            text.push_str(label);
            entries.push((id, text.len()));
        }
        Self { text, entries, by_hash: OnceLock::new() }
    }

    /// From labels in any order. Of several for one id, the last counts.
    pub(crate) fn unordered(mut labels: Vec<(i64, impl AsRef<str>)>) -> Self {
        labels.reverse();
        labels.sort_by_key(|&(id, _)| id);
        labels.dedup_by_key(|&mut (id, _)| id);
        let labels = labels.iter().map(|(id, label)| (*id, label.as_ref()));
        Self::new(labels.clone(), labels.map(|(_, label)| label.len()).sum())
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
        let place = self.entries.binary_search_by_key(&id, |&(id, _)| id).ok()?;
        Some(self.entry(place).1)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (i64, &str)> {
        (0..self.len()).map(|place| self.entry(place))
    }

    /// The nodes that have `label`, by ascending id.
    pub(crate) fn ids_of(&self, label: &str) -> impl Iterator<Item = i64> {
        let ByHash { hasher, keys } = self.by_hash.get_or_init(|| {
            let hasher = Keyed::default();
            let key = |(place, (_, label)): (u64, (_, &str))| hasher.hash_one(label) << 32 | place;
            let mut keys = Vec::from_iter((0..).zip(self.iter()).map(key));
            keys.sort_unstable();
            ByHash { hasher, keys }
        });
        let hash = hasher.hash_one(label) as u32;
        let from = &keys[keys.partition_point(|&key| ((key >> 32) as u32) < hash)..];
        let alike = from.iter().take_while(move |&&key| (key >> 32) as u32 == hash);
        let entries = alike.map(|&key| self.entry(key as u32 as usize));
        entries.filter_map(move |(id, other)| (other == label).then_some(id))
    }

    fn entry(&self, place: usize) -> (i64, &str) {
        let start = place.checked_sub(1).map_or(0, |before| self.entries[before].1);
        let (id, end) = self.entries[place];
        (id, &self.text[start..end])
    }
}
