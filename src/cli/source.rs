//! Where the tree comes from, and the flags that say how to read it.

use std::{
    ffi::OsString,
    fs,
    io::{self, Read, Write},
    path::Path,
};

use anyhow::{Context, Result};
use clap::{
    Args,
    builder::{BoolishValueParser, PossibleValue},
};

use super::names::printable;
use crate::{
    api::{self, Limits},
    formats::{Content, Format},
    meter::Unmetered,
    v1::{ParseOptions, ParseTreeResponse},
};

#[derive(Args)]
#[command(next_help_heading = "Reading the tree")]
pub(super) struct Source {
    /// A file, - for standard input, or the text itself, such as '[1,2,3,null,4]'
    #[arg(help_heading = None::<&str>)]
    tree: OsString,
    /// The format, where it is not to be detected
    #[arg(long, ignore_case = true, value_parser = Format::ALL.map(format_value))]
    format: Option<String>,
    /// Whether the first row is a header or a count rather than data
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,
    /// One more word for "no node", such as -1
    #[arg(long, value_name = "WORD", allow_hyphen_values = true)]
    null: Option<String>,
    /// The column of ids: a header name, a JSON key, or a number from 1
    #[arg(long, value_name = "COLUMN")]
    id_column: Option<String>,
    /// The column of parents
    #[arg(long, value_name = "COLUMN")]
    parent_column: Option<String>,
    /// The column of left children
    #[arg(long, value_name = "COLUMN")]
    left_column: Option<String>,
    /// The column of right children
    #[arg(long, value_name = "COLUMN")]
    right_column: Option<String>,
    /// The key that holds the children in nested JSON
    #[arg(long, value_name = "KEY")]
    children_column: Option<String>,
    /// The column of each node's points; without it, every node is worth 1
    #[arg(long, value_name = "COLUMN")]
    weight_column: Option<String>,
}

fn format_value(format: Format) -> PossibleValue {
    PossibleValue::new(format.name()).aliases(format.aliases())
}

impl Source {
    /// Reads the tree, and tells the user what had to be inferred.
    pub(super) fn read(self) -> Result<ParseTreeResponse> {
        let path = Path::new(&self.tree);
        let (origin, data) = if self.tree == "-" {
            let mut data = Vec::new();
            io::stdin().read_to_end(&mut data)?;
            ("standard input".into(), data)
        } else if !path.exists() && is_tree_text(&self.tree.to_string_lossy()) {
            ("the tree".into(), self.tree.into_encoded_bytes())
        } else {
            let origin = printable(&path.to_string_lossy()).into_owned();
            let data = fs::read(path).with_context(|| format!("cannot read {origin}"))?;
            (origin, data)
        };
        let options = ParseOptions {
            format: self.format.unwrap_or_default(),
            header: self.header,
            null: self.null.unwrap_or_default(),
            id_column: self.id_column.unwrap_or_default(),
            parent_column: self.parent_column.unwrap_or_default(),
            left_column: self.left_column.unwrap_or_default(),
            right_column: self.right_column.unwrap_or_default(),
            children_column: self.children_column.unwrap_or_default(),
            weight_column: self.weight_column.unwrap_or_default(),
            ..Default::default()
        };
        let parsed = api::read_tree(Content::Data(&data), &options, &Limits::NONE, &Unmetered)
            .context(origin)?;
        for note in &parsed.notes {
            _ = writeln!(io::stderr(), "note: {note}");
        }
        Ok(parsed)
    }
}

/// A mistyped file name must not pass for a tree of one named node.
fn is_tree_text(text: &str) -> bool {
    let extension = text.rsplit_once('.').map_or("", |(_, extension)| extension);
    let has_extension =
        extension.starts_with(char::is_alphabetic) && extension.chars().all(char::is_alphanumeric);
    let has_structure = text.contains(['[', '{', '(', ',', ';', '>']);
    let is_numbers =
        text.trim_start().starts_with(|c: char| c.is_ascii_digit()) && !text.contains(['/', '\\']);
    text.contains('\n') || (!has_extension && (has_structure || is_numbers))
}
