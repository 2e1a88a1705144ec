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
use self::nested::Keys;
use super::build::{Array, Draft};
use super::syntax::{Rows, Value, literal::Entries, outline::Style};
use super::{Format, Input, Parsed, Result};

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
    Parents(Array),
    Nested(Entries<'a>, Keys),
    Newick,
}

impl<'a> Layout<'a> {
    pub(crate) fn read(self, input: &'a Input<'a>) -> Result<Parsed> {
        self.read_into(Draft::new(input))
    }

    /// For the case that `--tree-number` has picked already.
    pub(crate) fn read_case(self, input: &'a Input<'a>) -> Result<Parsed> {
        let mut draft = Draft::new(input);
        draft.tree_number = None;
        self.read_into(draft)
    }

    fn read_into(mut self, mut draft: Draft<'a>) -> Result<Parsed> {
        let input = draft.input;
        draft.weights.are_json = match &self {
            Self::Table(rows, _) => rows.cells().is_none(),
            other => matches!(other, Self::Nested(..)),
        };
        let mut parsed = match &mut self {
            Self::Table(rows, columns) => table::read(draft, rows, columns),
            Self::Edges(rows, ends) => edges::read(draft, rows, *ends),
            Self::LoneNode(at) => {
                draft.add("1".into(), *at, None)?;
                draft.finish(Format::Edges)
            }
            Self::Levels(rows, levels, columns) => levels::read(draft, rows, levels, columns),
            Self::Paths(rows, separator, columns) => paths::read(draft, rows, separator, columns),
            Self::Outline(style, spans) => outline::read(draft, *style, spans),
            Self::LevelOrder(list, count) => level_order::read(draft, *list, *count),
            Self::Parents(array) => parents::read(draft, array),
            Self::Nested(tops, keys) => nested::read(draft, tops.clone(), *keys),
            Self::Newick => newick::read(draft),
        }?;
        parsed.flags = vec![("format", parsed.format.name().into())];
        if let Self::Table(rows, _)
        | Self::Edges(rows, _)
        | Self::Levels(rows, ..)
        | Self::Paths(rows, ..) = &self
        {
            parsed.lines_read = rows.lines_read;
            let has_names = !parsed.labels.is_empty() && input.options.format.is_none();
            if let Some(at) = rows.cells().and_then(|it| it.doubted_comment).filter(|_| has_names) {
                let message =
                    "this may be a comment or a row: put its first cell in quotes for a row";
                return Err(input.ambiguous(at, message).offering(parsed.flags));
            }
        }
        Ok(parsed)
    }
}
