//! Reads trees as people keep them. `docs/formats.md` is the specification.
//!
//! `text` decodes the bytes and `detect` picks a reader. Readers stand on one of two syntaxes,
//! `delimited` lines or bracketed `literal`s (Newick has its own), and all fill in a `Draft`,
//! which gives the nodes their ids. Nothing recurses on the input's depth.

mod columns;
mod delimited;
mod detect;
mod document;
mod draft;
mod edges;
mod extras;
mod input;
mod level_order;
mod literal;
mod nested;
mod newick;
mod positional;
mod records;
mod sheet;
mod table;
mod text;
mod word;

#[cfg(test)]
mod tests;

use std::str::FromStr;

use self::input::Input;
pub(crate) use self::{text::normalize, word::integer};
use crate::{
    Error, Node,
    error::{Reason, quote},
    meter::Meter,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    LevelOrder,
    Heap,
    Table,
    Edges,
    Nested,
    Proto,
    Newick,
}

impl Format {
    pub(crate) const ALL: [Self; 7] = [
        Self::LevelOrder,
        Self::Heap,
        Self::Table,
        Self::Edges,
        Self::Nested,
        Self::Proto,
        Self::Newick,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::LevelOrder => "level-order",
            Self::Heap => "heap",
            Self::Table => "table",
            Self::Edges => "edges",
            Self::Nested => "nested",
            Self::Proto => "proto",
            Self::Newick => "newick",
        }
    }

    pub(crate) fn aliases(self) -> &'static [&'static str] {
        if self == Self::Table { &["csv", "tsv"] } else { &[] }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let is_named =
            |it: &Self| word::same_key(name, it.name()) || word::is_any(name, it.aliases());
        Self::ALL.into_iter().find(is_named).ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
            let message = format!("{} is not a format: choose from {known}", quote(name));
            Error::new(Reason::UnknownFormat, "options.format", message)
        })
    }
}

/// What settles a text that cannot speak for itself. Empty strings stand for "not given".
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options<'a> {
    pub(crate) format: Option<Format>,
    pub(crate) header: Option<bool>,
    pub(crate) null: &'a str,
    pub(crate) id_column: &'a str,
    pub(crate) parent_column: &'a str,
    pub(crate) left_column: &'a str,
    pub(crate) right_column: &'a str,
    pub(crate) children_column: &'a str,
    pub(crate) weight_column: &'a str,
    /// Where the text is part of a longer file, how many lines precede it.
    pub(crate) lines_before: usize,
}

#[derive(Clone, Copy)]
pub(crate) enum Content<'a> {
    Text(&'a str),
    /// In whatever encoding it was saved.
    Data(&'a [u8]),
}

/// A valid tree, and what else the text said.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Parsed {
    pub(crate) format: Format,
    pub(crate) nodes: Vec<Node>,
    pub(crate) weights: Vec<(i64, i64)>,
    pub(crate) blocked: Vec<i64>,
    /// Empty where the names are distinct integers, which then serve as the ids.
    pub(crate) labels: Vec<(i64, String)>,
    pub(crate) opponent_move: Option<i64>,
    /// What had to be inferred.
    pub(crate) notes: Vec<String>,
}

pub(crate) fn parse(
    content: Content,
    options: Options,
    max_nodes: usize,
    meter: &dyn Meter,
) -> Result<Parsed, Error> {
    let (field, decoded) = match content {
        Content::Text(text) => ("text", text::Decoded { text: text.into(), note: None }),
        Content::Data(data) => ("data", text::decode(data, meter)?),
    };
    let text = text::normalize(&decoded.text, meter)?;
    let input = Input::new(text::unfenced(&text), field, options, max_nodes, meter)?;
    let mut parsed = detect::read(&input)?;
    if !options.weight_column.is_empty()
        && !matches!(parsed.format, Format::Table | Format::Nested | Format::Proto)
    {
        let format = parsed.format.name();
        let message = format!("--weight-column needs a table or nested JSON, but this is {format}");
        return Err(Error::new(Reason::ConflictingOptions, "options.weight_column", message));
    }
    if !parsed.labels.iter().all(|(_, label)| label.is_ascii()) {
        parsed.notes.extend(decoded.note.map(String::from));
    }
    Ok(parsed)
}
