//! One reader for each format. A reader is told how to read, and never tries another way.

mod columns;
mod edges;
pub(crate) mod extras;
mod level_order;
mod levels;
pub(crate) mod nested;
pub(crate) mod newick;
mod outline;
mod parents;
mod paths;
mod table;

use std::ops::Range;

pub(crate) use self::columns::{Columns, Kind};
use self::{extras::Extras, nested::Keys};
use super::build::{Array, Draft};
use super::syntax::{Rows, Value, literal::Entries, outline::Style};
use super::text::line;
use super::{Format, Input, Parsed, Result};
use crate::Error;

/// A format, and where in the text its parts are.
pub(crate) enum Layout<'a> {
    Table(Rows<'a>, Columns),
    /// With the columns of the two ends.
    Edges(Rows<'a>, [usize; 2]),
    /// A contest's case of one node and no edges, at this offset.
    LoneNode(usize),
    /// With the columns of the levels, from the top down.
    Levels(Rows<'a>, Vec<usize>, Columns),
    /// With what separates the parts.
    Paths(Rows<'a>, &'a str, Columns),
    /// With the spans of the text that it is in.
    Outline(Style, Vec<Range<usize>>),
    /// The first so many values of a list.
    LevelOrder(Value<'a>, usize),
    /// With the number of the first node.
    Parents(Array, u32),
    Nested(Entries<'a>, Keys),
    Newick,
}

/// How to read a text.
pub(crate) struct Plan<'a> {
    pub(crate) layout: Layout<'a>,
    /// What stands around a tree in brackets, from the inside out.
    pub(crate) extras: Vec<Extras<'a>>,
    /// A table's header.
    pub(crate) columns: Vec<String>,
    /// What is in doubt about the plan.
    pub(crate) notes: Vec<String>,
    /// Whether the layout is that of the tree that `--tree-number` picks.
    pub(crate) has_picked_tree: bool,
    /// The lines that hold the tree, as far as the reader does not count them.
    pub(crate) lines_read: usize,
    /// Kept from a trial, so that nothing is read twice.
    outcome: Option<Result<Parsed>>,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(layout: Layout<'a>) -> Self {
        Self {
            layout,
            extras: Vec::new(),
            columns: Vec::new(),
            notes: Vec::new(),
            has_picked_tree: false,
            lines_read: 0,
            outcome: None,
        }
    }

    pub(crate) fn with_notes(mut self, notes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.notes.extend(notes.into_iter().map(Into::into));
        self
    }

    /// What the plan gives, for choosing among plans.
    pub(crate) fn trial(&mut self, input: &'a Input<'a>) -> Result<&Parsed> {
        let outcome = self.take_outcome(input);
        self.outcome.insert(outcome).as_ref().map_err(Error::clone)
    }

    /// The plan, if it gives a tree.
    pub(crate) fn checked(mut self, input: &'a Input<'a>) -> Result<Self> {
        self.trial(input)?;
        Ok(self)
    }

    pub(crate) fn read(mut self, input: &'a Input<'a>) -> Result<Parsed> {
        let mut parsed = self.take_outcome(input)?;
        parsed.notes.append(&mut self.notes);
        parsed.columns = self.columns;
        // Counting line ends is much quicker, and mostly shows that all lines were read.
        let ends = memchr::memchr_iter(b'\n', input.text.trim_end().as_bytes()).count();
        if ends >= self.lines_read {
            parsed.passed_over = line::count(input.text).saturating_sub(self.lines_read);
        }
        Ok(parsed)
    }

    fn take_outcome(&mut self, input: &'a Input<'a>) -> Result<Parsed> {
        let mut parsed = self.outcome.take().unwrap_or_else(|| self.read_layout(input))?;
        self.extras.drain(..).try_for_each(|extras| extras.read(input, &mut parsed))?;
        Ok(parsed)
    }

    fn read_layout(&mut self, input: &'a Input<'a>) -> Result<Parsed> {
        let mut draft = Draft::new(input);
        draft.tree_number.take_if(|_| self.has_picked_tree);
        draft.weights.are_json = match &self.layout {
            Layout::Table(rows, _) => rows.cells().is_none(),
            other => matches!(other, Layout::Nested(..)),
        };
        let lines_read = &mut self.lines_read;
        let parsed = match &mut self.layout {
            Layout::Table(rows, columns) => table::read(draft, rows, columns),
            Layout::Edges(rows, ends) => edges::read(draft, rows, *ends),
            Layout::LoneNode(at) => {
                draft.add("1".into(), *at, None)?;
                draft.finish(Format::Edges)
            }
            Layout::Levels(rows, levels, columns) => levels::read(draft, rows, levels, columns),
            Layout::Paths(rows, separator, columns) => paths::read(draft, rows, separator, columns),
            Layout::Outline(style, spans) => outline::read(draft, *style, spans, lines_read),
            Layout::LevelOrder(list, count) => level_order::read(draft, *list, *count),
            Layout::Parents(array, first) => parents::read(draft, array, *first),
            Layout::Nested(tops, keys) => nested::read(draft, tops.clone(), *keys),
            Layout::Newick => newick::read(draft, lines_read),
        };
        if let Layout::Table(rows, ..)
        | Layout::Edges(rows, ..)
        | Layout::Levels(rows, ..)
        | Layout::Paths(rows, ..) = &self.layout
        {
            *lines_read += rows.lines_read;
        }
        parsed
    }
}
