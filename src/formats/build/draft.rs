//! A tree while it is being read: nodes that still have their names and their places in the text.
//!
//! Its checks repeat a few of `tree`'s, because only here can an error name lines and names.

use std::{borrow::Cow, mem};

use super::{Entry, ids::Ids, index::Index, rollup, totals, weights::Weights};
use crate::error::{Error, Reason, quote};
use crate::formats::{Format, Input, Labels, Parsed, Result, Roots, large, text::word};

/// For a text whose several roots may be separate trees.
pub(crate) fn offer_roots(error: Error) -> Error {
    error.offering([("roots", "join")]).offering([("tree-number", "1")])
}

pub(crate) struct Draft<'a> {
    pub(crate) input: &'a Input<'a>,
    pub(crate) nodes: Vec<Entry<'a>>,
    pub(crate) notes: Vec<String>,
    /// Empty in formats whose syntax gives the shape, so that names may repeat.
    pub(crate) index: Index,
    /// Which of several roots to keep, from 1.
    pub(crate) tree_number: Option<u32>,
    roots: Option<Roots>,
    pub(crate) weights: Weights,
    /// The first word for "no node" that may be a name, and its offset.
    doubted_null: Option<(String, usize)>,
    /// For people, beside the names that link the nodes.
    names: Vec<(usize, Cow<'a, str>)>,
    /// The least that the nodes take in `ParseTree`'s answer.
    answer_size: usize,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(input: &'a Input<'a>) -> Self {
        Self {
            input,
            nodes: Vec::new(),
            notes: Vec::new(),
            index: Index::new(),
            tree_number: input.options.tree_number,
            roots: input.options.roots,
            weights: Weights::default(),
            doubted_null: None,
            names: Vec::new(),
            answer_size: 0,
        }
    }

    /// Adds a node, whether or not another has its name.
    pub(crate) fn add(
        &mut self,
        name: Cow<'a, str>,
        at: usize,
        parent: Option<usize>,
    ) -> Result<usize> {
        let node = self.nodes.len();
        self.answer_size += Input::least_answer_size(&name);
        self.input.check_room(node + 1, self.answer_size, at)?;
        self.input.keep(&name)?;
        let mut entry = Entry { name, at: at as u32, parent: None, side: None };
        entry.set_parent(parent);
        large::push(self.input, &mut self.nodes, entry, at)?;
        Ok(node)
    }

    /// Names a node that was added without a name.
    pub(crate) fn rename(&mut self, node: usize, name: Cow<'a, str>) -> Result<()> {
        self.answer_size += Input::least_answer_size(&name) - Input::least_answer_size("");
        self.input.keep(&name)?;
        self.nodes[node].name = name;
        Ok(())
    }

    /// Forgets the nodes, to read another tree.
    pub(crate) fn clear(&mut self) {
        self.nodes.clear();
        self.answer_size = 0;
    }

    /// Finds or adds a node, for formats that link nodes by name.
    pub(crate) fn intern(&mut self, name: Cow<'a, str>, at: usize) -> Result<usize> {
        if let Some(known) = self.index.find(&self.nodes, &name) {
            return Ok(known);
        }
        let node = self.add(name, at, None)?;
        self.index.extend(self.input, &self.nodes)?;
        Ok(node)
    }

    /// A node's name, ready for a message.
    pub(crate) fn name(&self, node: usize) -> String {
        let name = &self.nodes[node].name;
        if name.is_empty() { "a nameless node".into() } else { quote(name) }
    }

    /// A node's name and line.
    pub(crate) fn cite(&self, node: usize) -> String {
        format!("{} ({})", self.name(node), self.input.place(self.nodes[node].at()))
    }

    /// Adds the weight in `cell` to a node's, unless that is blank.
    pub(crate) fn weigh(&mut self, node: usize, cell: &str, at: usize) -> Result<()> {
        self.weights.add(self.input, node, cell, at)
    }

    /// Follows reading `word` as "no node".
    pub(crate) fn took_for_null(&mut self, word: &str, at: usize) {
        if word::is_also_name(word) && !self.input.is_given_null(word) {
            self.doubted_null.get_or_insert_with(|| (word.into(), at));
        }
    }

    /// Gives a node its name for people.
    pub(crate) fn call(&mut self, node: usize, name: Cow<'a, str>) -> Result<()> {
        self.input.keep(&name)?;
        let at = self.nodes.last().map_or(0, Entry::at);
        large::push(self.input, &mut self.names, (node, name), at)
    }

    pub(crate) fn tops(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.nodes.len()).filter(|&node| self.nodes[node].parent.is_none())
    }

    /// Whether the options say what to make of several roots.
    pub(crate) fn takes_forest(&self) -> bool {
        self.roots.is_some() || self.tree_number.is_some()
    }

    /// Walks up from each node until it meets a walk: an earlier one, or in a cycle its own.
    pub(crate) fn check_no_cycle(&self) -> Result<()> {
        self.input.meter.pass(self.nodes.len(), size_of::<[u32; 2]>())?;
        // Each node's parent and first walk, side by side so that one cache miss fetches both.
        const NONE: u32 = u32::MAX;
        let mut steps =
            Vec::from_iter(self.nodes.iter().map(|it| [it.parent.unwrap_or(NONE), NONE]));
        for walk in 0..steps.len() as u32 {
            let mut node = walk as usize;
            while let Some([parent, first_walk @ NONE]) = steps.get_mut(node) {
                (*first_walk, node) = (walk, *parent as usize);
            }
            if let Some(&[parent, _]) = steps.get(node).filter(|step| step[1] == walk) {
                let (name, parent) = (self.name(node), self.cite(parent as usize));
                let message = format!("{name} is its own ancestor, through {parent}");
                return Err(self.input.error(Reason::Cycle, self.nodes[node].at(), message));
            }
        }
        Ok(())
    }

    /// As [`Self::finish`], for formats in which several tops are usual and are joined unasked.
    pub(crate) fn finish_listing(mut self, format: Format) -> Result<Parsed> {
        if self.nodes.len() > 1 && self.nodes.iter().all(|node| node.parent.is_none()) {
            let message = "nothing is nested under anything else, so this is a list and no tree";
            return Err(self.input.unreadable(self.nodes[0].at(), message));
        }
        totals::check_tops(&self, format)?;
        self.roots.get_or_insert(Roots::Join);
        self.finish(format)
    }

    /// Numbers the nodes, which by now have no cycle.
    pub(crate) fn finish(mut self, format: Format) -> Result<Parsed> {
        let input = self.input;
        if self.nodes.is_empty() {
            return Err(input.error(Reason::MissingTree, 0, "the tree has no nodes"));
        }
        let column = input.options.weight_column;
        let has_columns = matches!(format, Format::Table | Format::Paths | Format::Nested);
        let is_weighted = has_columns && !column.is_empty();
        if is_weighted && self.weights.nodes().next().is_none() {
            let message =
                format!("--weight-column is {}, but no row has a weight there", quote(column));
            return Err(input.unreadable(self.nodes[0].at(), message));
        }
        self.index = Index::new();
        if let Some(number) = self.tree_number {
            self.keep_tree(number)?;
        }
        let join = self.settle_roots()?;
        if join.is_none() && input.options.roots.is_some() {
            self.notes.push("--roots adds no node: there is only one root".into());
        }
        // Without a header, nothing else shows that there is no such column.
        if matches!(format, Format::Table | Format::Paths)
            && !input.options.name_column.is_empty()
            && self.names.iter().all(|(_, name)| name.is_empty())
        {
            self.notes.push("--name-column has no effect: no row has anything there".into());
        }
        let Ids { by_node: ids, are_own, free } = Ids::of(input, &self.nodes)?;
        let (labels, names) = self.labels_and_names(&ids, are_own)?;
        let mut parsed = Parsed { names, ..Parsed::new(format, ids, labels) };
        self.link(&mut parsed, join.map(|_| free))?;
        if is_weighted {
            self.finish_weights(&mut parsed)?;
        }
        if let Some((word, at)) = self.doubted_null.filter(|_| !parsed.labels.is_empty()) {
            return Err(input.node_or_none(at, &word, ""));
        }
        if let Some(roots) = join {
            parsed.added_root = Some(free);
            parsed.weights.push((free, 0));
            parsed.blocked.extend((roots == Roots::Apart).then_some(free));
        }
        parsed.notes = self.notes;
        Ok(parsed)
    }

    fn labels_and_names(&mut self, ids: &[i64], are_own: bool) -> Result<(Labels, Labels)> {
        let (labelled, named) =
            (if are_own { &[] } else { &*self.nodes }, mem::take(&mut self.names));
        let labels = ids.iter().zip(labelled).map(|(&id, entry)| (id, &*entry.name));
        let names = named.iter().map(|(node, name)| (ids[*node], &**name));
        self.input.meter.pass(labels.len() + names.len(), Labels::BYTES_PER_ENTRY)?;
        if !self.input.options.is_local {
            let bytes = labels.clone().chain(names.clone()).map(|(_, label)| label.len()).sum();
            self.input.meter.pass(bytes, 1)?;
        }
        Ok(large::both(self.input, ids.len(), || Labels::new(labels), || Labels::new(names)))
    }

    /// Drops all but the nodes under one of the roots.
    fn keep_tree(&mut self, number: u32) -> Result<()> {
        let root = self.tops().nth(number as usize - 1);
        let root = root.ok_or_else(|| self.input.no_such_tree(self.tops().count()))?;
        self.input.meter.pass(self.nodes.len(), 1 + size_of::<Option<usize>>())?;
        let mut is_kept = vec![None; self.nodes.len()];
        self.tops().for_each(|top| is_kept[top] = Some(top == root));
        for start in 0..self.nodes.len() {
            let ancestors = || std::iter::successors(Some(start), |&it| self.nodes[it].parent());
            let verdict = ancestors().find_map(|node| is_kept[node]);
            for node in ancestors() {
                if mem::replace(&mut is_kept[node], verdict).is_some() {
                    break;
                }
            }
        }
        let mut next = 0..;
        let place = |is_kept| if is_kept == Some(true) { next.next() } else { None };
        let places = Vec::from_iter(is_kept.into_iter().map(place));
        let mut place = places.iter();
        self.nodes.retain_mut(|entry| {
            entry.set_parent(entry.parent().and_then(|parent| places[parent]));
            place.next().is_some_and(Option::is_some)
        });
        self.names.retain_mut(|(node, _)| places[*node].map(|place| *node = place).is_some());
        self.weights.renumber(&places);
        Ok(())
    }

    /// How the roots are to be joined, where there are several.
    fn settle_roots(&mut self) -> Result<Option<Roots>> {
        let mut tops = self.tops();
        let (Some(first), Some(second)) = (tops.next(), tops.next()) else { return Ok(None) };
        let (count, at) = (2 + tops.count(), self.nodes[second].at());
        let Some(roots) = self.roots else { return Err(self.refuse_roots(first, second)) };
        self.input.check_room(self.nodes.len() + 1, self.answer_size, at)?;
        if self.input.options.roots.is_none() {
            let (first, second) = (self.cite(first), self.cite(second));
            self.notes.push(format!(
                "{count} roots, from {first} and {second} on, are joined under an added root \
                 that is worth 0; --roots apart blocks it"
            ));
        }
        Ok(Some(roots))
    }

    /// Joining is not offered where it would make a node of a total, or a tree of a flat list.
    fn refuse_roots(&self, first: usize, second: usize) -> Error {
        let (name, first) = (self.name(second), self.cite(first));
        let message = format!("{name} has no parent, and neither has {first}");
        let refuse = |it| self.input.error(Reason::MultipleRoots, self.nodes[second].at(), it);
        let is_summary = |&top: &usize| {
            let name = &self.nodes[top].name;
            totals::is_total(name) || (name.is_empty() && !self.nodes[0].name.is_empty())
        };
        if let Some(total) = self.tops().find(is_summary).map(|total| self.cite(total)) {
            let message = format!("{message}: if {total} is a total or a summary, delete it");
            refuse(message).offering([("tree-number", "1")])
        } else if self.nodes.iter().all(|node| node.parent.is_none()) {
            refuse(format!("{message}: no row has one"))
        } else {
            offer_roots(refuse(message))
        }
    }

    /// Links the nodes by their ids, and under `new_root` if there is one.
    fn link(&self, parsed: &mut Parsed, new_root: Option<i64>) -> Result<()> {
        let Parsed { ids, parents, sides, .. } = parsed;
        self.input.meter.pass(ids.len() + 1, 2 * size_of::<i64>())?;
        ids.reserve_exact(new_root.iter().len());
        parents.reserve_exact(ids.capacity());
        parents.extend(self.nodes.iter().zip(&*ids).map(|(entry, &id)| {
            entry.parent().map(|parent| ids[parent]).or(new_root).unwrap_or(id)
        }));
        ids.extend(new_root);
        parents.extend(new_root);
        // A new root may have any number of children, and then no node can have sides.
        if new_root.is_some() || self.nodes.iter().all(|entry| entry.side.is_none()) {
            return Ok(());
        }
        self.input.meter.pass(ids.len(), size_of::<[Option<i64>; 2]>())?;
        sides.resize(ids.len(), [None; 2]);
        for (entry, &id) in self.nodes.iter().zip(&*ids) {
            if let Some((parent, side)) = entry.parent().zip(entry.side) {
                sides[parent][side as usize] = Some(id);
            }
        }
        Ok(())
    }

    fn finish_weights(&mut self, parsed: &mut Parsed) -> Result<()> {
        let count = self.nodes.len();
        let mut points = self.weights.scale(self.input, count, |node| self.nodes[node].at())?;
        // In a listing of sizes, `all` is a file.
        if !self.weights.are_sizes {
            totals::check_sums(self, parsed, &points.by_node)?;
        }
        parsed.is_rolled_up = rollup::take_out(self, &mut points)?;
        if points.are_rounded {
            self.notes.push(format!(
                "the weights are rounded to {} decimals, which keeps 15 digits of their total",
                points.decimals
            ));
        }
        if let missing @ 1.. = points.by_node.iter().filter(|it| it.is_none()).count() {
            self.notes.push(format!("nodes without a weight count 0: {missing} of {count}"));
        }
        self.input.meter.pass(parsed.len(), size_of::<(i64, i64)>())?;
        parsed.weights.reserve_exact(parsed.len());
        let weights = points.by_node.into_iter().map(Option::unwrap_or_default);
        parsed.weights.extend(parsed.ids.iter().copied().zip(weights));
        parsed.weight_decimals = points.decimals;
        Ok(())
    }
}
