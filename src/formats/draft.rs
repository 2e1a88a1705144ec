//! A tree while it is being read: nodes that still have their names and their places in the text.
//!
//! Its checks repeat a few of `tree`'s, because only here can an error name lines and names.

use std::borrow::Cow;

use ahash::AHashMap;

use super::{Format, Parsed, input::Input, word};
use crate::{
    Error, Node,
    error::{Reason, quote},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
}

pub(super) struct Entry<'a> {
    /// Empty where the node has none.
    pub(super) name: Cow<'a, str>,
    /// The byte offset of its row or first mention.
    pub(super) at: usize,
    pub(super) parent: Option<usize>,
    pub(super) side: Option<Side>,
}

/// `3` and `3.0` are one node.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Integer(i64),
    Name(Cow<'a, str>),
}

impl<'a> Key<'a> {
    fn of(name: Cow<'a, str>) -> Self {
        word::integer(&name).map_or(Self::Name(name), Self::Integer)
    }
}

pub(super) struct Draft<'a> {
    input: &'a Input<'a>,
    pub(super) nodes: Vec<Entry<'a>>,
    pub(super) notes: Vec<String>,
    /// Only the nodes that came through `intern`.
    by_name: AHashMap<Key<'a>, usize>,
    weights: Vec<(usize, i64)>,
    total_weight: i64,
}

impl<'a> Draft<'a> {
    pub(super) fn new(input: &'a Input<'a>) -> Self {
        let (nodes, notes, weights) = (Vec::new(), Vec::new(), Vec::new());
        Self { input, nodes, notes, by_name: AHashMap::new(), weights, total_weight: 0 }
    }

    /// Adds a node, for formats whose syntax gives the shape, so that names may repeat.
    pub(super) fn add(&mut self, entry: Entry<'a>) -> Result<usize, Error> {
        let (index, limit) = (self.nodes.len(), self.input.max_nodes);
        if index >= limit {
            let message = format!("the tree has more than the limit of {limit} nodes");
            return Err(self.input.error(Reason::TooManyNodes, entry.at, message));
        }
        if let Cow::Owned(name) = &entry.name {
            self.input.meter.reserve(2 * name.capacity() + 32)?;
        }
        self.input.push(&mut self.nodes, entry)?;
        Ok(index)
    }

    /// Finds or adds a node, for formats that link nodes by name.
    pub(super) fn intern(&mut self, name: Cow<'a, str>, at: usize) -> Result<usize, Error> {
        if let Some(known) = self.find(&name) {
            return Ok(known);
        }
        let index = self.add(Entry { name: name.clone(), at, parent: None, side: None })?;
        self.input.grow(index, 2 * (size_of::<(Key, usize)>() + 1))?;
        self.by_name.insert(Key::of(name), index);
        Ok(index)
    }

    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(&Key::of(name.into())).copied()
    }

    /// A node's name, ready for a message.
    pub(super) fn name(&self, node: usize) -> String {
        quote(&self.nodes[node].name)
    }

    /// A node's name and line.
    pub(super) fn cite(&self, node: usize) -> String {
        format!("{} ({})", self.name(node), self.input.place(self.nodes[node].at))
    }

    /// Gives a node the weight in `cell`, unless that is blank.
    pub(super) fn weigh(&mut self, node: usize, cell: &str, at: usize) -> Result<(), Error> {
        if word::is_blank(cell) {
            return Ok(());
        }
        let refuse = |message: String| self.input.error(Reason::InvalidWeight, at, message);
        let weight = word::weight(cell).ok_or_else(|| {
            let expected = "a whole number of 0 or more, without separators";
            refuse(format!("expected a weight ({expected}) but found {}", quote(cell)))
        })?;
        self.total_weight = (self.total_weight.checked_add(weight))
            .ok_or_else(|| refuse("the weights add up to more than int64 holds".into()))?;
        self.input.push(&mut self.weights, (node, weight))
    }

    /// Numbers the nodes, which by now form a tree.
    pub(super) fn finish(mut self, format: Format) -> Result<Parsed, Error> {
        let count = self.nodes.len();
        if count == 0 {
            return Err(self.input.error(Reason::MissingTree, 0, "the tree has no nodes"));
        }
        let unweighed = count - self.weights.len();
        if !self.input.options.weight_column.is_empty() && unweighed > 0 {
            self.notes.push(format!("nodes without a weight count 1: {unweighed} of {count}"));
        }
        // Ids and their sorted copy, weights, nodes, and labels with their allocations' slack.
        self.input.meter.pass(count, 24 + 16 + size_of::<Node>() + 48)?;
        self.input.meter.spend(count * count.ilog2() as usize)?;
        let (ids, labels) = match self.own_ids() {
            Some(ids) => (ids, Vec::new()),
            None => self.ids_by_sorted_name()?,
        };
        let mut nodes: Vec<_> = ids.iter().map(|&id| Node { id, ..Node::default() }).collect();
        for (index, entry) in self.nodes.iter().enumerate() {
            let Some(parent) = entry.parent else { continue };
            nodes[index].parent = Some(ids[parent]);
            match entry.side {
                Some(Side::Left) => nodes[parent].left = Some(ids[index]),
                Some(Side::Right) => nodes[parent].right = Some(ids[index]),
                None => {}
            }
        }
        let weights = self.weights.iter().map(|&(node, weight)| (ids[node], weight)).collect();
        let (blocked, notes) = (Vec::new(), self.notes);
        Ok(Parsed { format, nodes, weights, blocked, labels, opponent_move: None, notes })
    }

    /// The names themselves, if they are distinct integers.
    fn own_ids(&self) -> Option<Vec<i64>> {
        let mut ids = Vec::with_capacity(self.nodes.len());
        for entry in &self.nodes {
            ids.push(word::integer(&entry.name)?);
        }
        let mut sorted = ids.clone();
        sorted.sort_unstable();
        sorted.is_sorted_by(|a, b| a < b).then_some(ids)
    }

    /// Ids from 1, with the nameless last, and their labels.
    fn ids_by_sorted_name(&self) -> Result<(Vec<i64>, Labels), Error> {
        self.input.meter.reserve(self.nodes.iter().map(|entry| entry.name.len()).sum())?;
        let name = |node: usize| &*self.nodes[node].name;
        let mut order: Vec<_> = (0..self.nodes.len()).collect();
        order.sort_unstable_by_key(|&node| (name(node).is_empty(), name(node), node));
        let (mut ids, mut labels) = (vec![0; order.len()], Vec::with_capacity(order.len()));
        for (id, node) in (1..).zip(order) {
            ids[node] = id;
            if !name(node).is_empty() {
                labels.push((id, name(node).to_owned()));
            }
        }
        Ok((ids, labels))
    }
}

type Labels = Vec<(i64, String)>;
