//! Reads trees as people keep them. `docs/formats.md` describes the formats.
//!
//! ```
//! use treegame::{Analyzer, formats};
//!
//! let csv = "name,reports_to,budget\nAda,,1.5\nAlan,Ada,4\nGrace,Ada,2\n";
//! let mut options = formats::Options::default();
//! options.weight_column = "budget";
//! let file = formats::read(csv, options)?;
//!
//! let analyzer = Analyzer::new(file.tree().clone());
//! let opening = analyzer.solve(&[])?.best().expect("a node is free");
//! assert_eq!(file.label(opening.node), Some("Alan"));
//! assert_eq!((opening.score, file.weight_decimals()), (40, 1));
//! assert_eq!(file.id("Grace"), Some(3));
//! # Ok::<(), treegame::Error>(())
//! ```

// `text` decodes the bytes and `detect` picks a reader. Readers stand on lines, on `delimited` cells
// or on bracketed `literal`s (Newick has its own syntax), and all fill in a `Draft`, which gives
// the nodes their ids. Nothing recurses on the input's depth.

mod adjacency;
mod brackets;
mod claim;
mod columns;
mod contest;
mod delimited;
mod detect;
mod document;
mod draft;
mod edges;
mod extras;
mod file;
mod foreign;
mod ids;
mod index;
mod input;
mod keyed;
mod labels;
mod level_order;
mod levels;
mod links;
mod literal;
mod nested;
mod newick;
mod options;
mod outline;
mod parents;
mod paths;
mod pieces;
mod positional;
mod records;
mod sheet;
mod shell;
mod swc;
mod table;
mod text;
mod trie;
mod weights;
mod word;

#[cfg(test)]
mod tests;

use self::input::Input;
pub use self::{
    file::{TreeFile, read},
    options::{Format, Options, Roots},
};
pub(crate) use self::{
    input::{MAX_LENGTH, check_length},
    labels::Labels,
    text::normalize,
    word::integer,
};
use crate::{Error, Node, error::Reason, meter::Meter};

#[derive(Clone, Copy)]
pub(crate) enum Content<'a> {
    Text(&'a str),
    /// In whatever encoding it was saved.
    Data(&'a [u8]),
}

/// A valid tree, and what else the text said.
#[derive(Debug)]
pub(crate) struct Parsed {
    pub(crate) format: Format,
    pub(crate) nodes: Vec<Node>,
    pub(crate) weights: Vec<(i64, i64)>,
    /// A point is 10 to the minus this of the file's unit.
    pub(crate) weight_decimals: u32,
    pub(crate) blocked: Vec<i64>,
    /// Empty where the file calls its nodes by distinct integers, which then serve as the ids.
    pub(crate) labels: Labels,
    /// For people. They may repeat, and link nothing.
    pub(crate) names: Labels,
    /// A table's header.
    pub(crate) columns: Vec<String>,
    pub(crate) opponent_move: Option<i64>,
    /// What had to be inferred.
    pub(crate) notes: Vec<String>,
}

impl Parsed {
    fn new(format: Format, nodes: Vec<Node>, labels: Labels) -> Self {
        Self {
            format,
            nodes,
            weights: Vec::new(),
            weight_decimals: 0,
            blocked: Vec::new(),
            labels,
            names: Labels::default(),
            columns: Vec::new(),
            opponent_move: None,
            notes: Vec::new(),
        }
    }

    /// One line for people on what was read.
    pub(crate) fn summary(&self) -> String {
        let plural = if self.nodes.len() == 1 { "" } else { "s" };
        format!("{} node{plural}, read as {}", self.nodes.len(), self.format.name())
    }

    /// An edge list has no directions, and an answer should not make any up.
    pub(crate) fn is_undirected(&self) -> bool {
        self.format == Format::Edges && self.nodes.len() > 1
    }
}

pub(crate) fn parse(
    content: Content,
    options: Options,
    max_nodes: usize,
    meter: &dyn Meter,
) -> Result<Parsed, Error> {
    options.check()?;
    let (field, decoded) = match content {
        Content::Text(text) => ("text", text::Decoded { text: text.into(), note: None }),
        Content::Data(data) => ("data", text::decode(data, options.encoding, meter)?),
    };
    let text = text::normalize(&decoded.text, meter)?;
    let text = text::with_line_breaks(text::unfenced(&text), meter)?;
    let input = Input::new(&text, field, options, max_nodes, meter)?;
    let mut parsed = detect::read(&input)?;
    let has_columns =
        matches!(parsed.format, Format::Table | Format::Paths | Format::Nested | Format::Proto);
    if !options.weight_column.is_empty() && !has_columns {
        let format = parsed.format.name();
        let message = format!("--weight-column needs a table or nested JSON, but this is {format}");
        return Err(Error::new(Reason::ConflictingOptions, "options.weight_column", message));
    }
    // The schema's JSON has these notes already, for the shape of its tree.
    if parsed.format != Format::Proto {
        parsed.notes.extend(options.unused(parsed.format));
    }
    if let Some(note) = decoded.note
        && !parsed.labels.iter().chain(parsed.names.iter()).all(|(_, label)| label.is_ascii())
    {
        parsed.notes.push(note.into());
    }
    Ok(parsed)
}
