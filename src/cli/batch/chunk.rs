//! Runs of questions that can be answered in any order, as each knows which tree it may reuse.

use std::sync::{Arc, OnceLock};

use anyhow::Result;

use super::layout::Layout;
use crate::{api::Session, cli::questions::Entry};

pub(super) struct Chunk {
    pub(super) entries: Vec<Entry>,
    /// Where the tree came from that the first entry may reuse.
    pub(super) origin: Arc<Origin>,
}

/// The last question that set or cleared the tree. Whoever needs that tree first builds it for all.
#[derive(Default)]
pub(super) struct Origin {
    entry: Option<Entry>,
    session: OnceLock<Session>,
}

impl Origin {
    pub(super) fn built(session: Session) -> Arc<Self> {
        Arc::new(Self { entry: None, session: session.into() })
    }

    pub(super) fn request(&self, layout: &Layout) -> Option<Vec<u8>> {
        self.entry.as_ref().map(|entry| layout.ticket(entry).request)
    }

    pub(super) fn session(&self, layout: &Layout) -> Session {
        let build = || Session::after(&self.request(layout).unwrap_or_default());
        self.session.get_or_init(build).clone()
    }
}

impl Chunk {
    /// Makes a chunk of each run of a file's questions.
    pub(super) fn chain(
        runs: impl Iterator<Item = Result<Vec<Entry>>>,
        layout: Arc<Layout>,
    ) -> impl Iterator<Item = Result<Self>> {
        let mut origin = Arc::default();
        runs.map(move |entries| {
            let chunk = Self { entries: entries?, origin: Arc::clone(&origin) };
            origin = chunk.origin_at_end(&layout);
            Ok(chunk)
        })
    }

    /// Takes away the entries from `at` on.
    pub(super) fn split_off(&mut self, at: usize, layout: &Layout) -> Self {
        let entries = self.entries.split_off(at);
        Self { entries, origin: self.origin_at_end(layout) }
    }

    /// Cuts it into `count` even parts, or fewer so that none is empty.
    pub(super) fn divide(mut self, count: usize, layout: &Layout) -> Vec<Self> {
        let (size, mut parts) = (self.entries.len().div_ceil(count), Vec::new());
        while !self.entries.is_empty() {
            let rest = self.split_off(size.min(self.entries.len()), layout);
            parts.push(std::mem::replace(&mut self, rest));
        }
        parts
    }

    fn origin_at_end(&self, layout: &Layout) -> Arc<Origin> {
        let keeps_tree = |entry: &Entry| {
            entry.may_reuse_tree() && Session::keeps_tree(&layout.ticket(entry).request)
        };
        match self.entries.iter().rfind(|entry| !keeps_tree(entry)) {
            Some(entry) => Arc::new(Origin { entry: Some(entry.clone()), ..Origin::default() }),
            None => self.origin.clone(),
        }
    }
}
