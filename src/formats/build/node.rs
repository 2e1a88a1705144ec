//! A node that still has its name and its place in the text.

use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Left,
    Right,
}

pub(crate) struct Entry<'a> {
    /// Empty where the node has none.
    pub(crate) name: Cow<'a, str>,
    /// The byte offset of its row or first mention.
    pub(super) at: u32,
    pub(super) parent: Option<u32>,
    pub(crate) side: Option<Side>,
}

impl Entry<'_> {
    pub(crate) fn at(&self) -> usize {
        self.at as usize
    }

    pub(crate) fn parent(&self) -> Option<usize> {
        self.parent.map(|parent| parent as usize)
    }

    pub(crate) fn set_parent(&mut self, parent: Option<usize>) {
        self.parent = parent.map(|parent| parent as u32);
    }
}
