//! From nodes with names to a tree with ids and weights, and the checks that it is one.

mod array;
mod draft;
mod ids;
mod index;
mod node;
mod pieces;
mod rollup;
mod totals;
mod trie;
mod weights;

pub(crate) use self::{
    array::Array,
    draft::{Draft, offer_roots},
    node::{Entry, Side},
    pieces::Pieces,
    trie::Trie,
};
