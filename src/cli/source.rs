//! Where the tree comes from, and the flags that say how to read it.

use std::{
    ffi::OsString,
    fs::File,
    io::{self, Read, Seek, Write},
    path::Path,
};

use anyhow::{Context, Result};
use clap::{
    Args,
    builder::{BoolishValueParser, PossibleValue},
};
use flate2::read::MultiGzDecoder;
use same_file::Handle;

use super::path::{has_extension, shown};
use crate::{
    formats::{self, Content, Format, Options, Parsed, Roots},
    meter::Unmetered,
    printable::printable,
};

#[derive(Args)]
#[command(next_help_heading = "Reading the tree")]
pub(super) struct Source {
    /// A file, which is gzip if its name ends in .gz, - for standard input, or the text itself, such as '[1,2,3,null,4]'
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
    /// The column of names for people, beside ids [default: one called name]
    #[arg(long, value_name = "COLUMN")]
    name_column: Option<String>,
    /// Hang several roots from a new node that is worth 0 (join), or is blocked too (apart)
    #[arg(long, value_name = "join|apart")]
    roots: Option<Roots>,
    /// Which tree to read from a file that holds several, from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    tree_number: Option<u32>,
    /// The columns of a table with one for each level, from the top down, with commas between
    #[arg(long, value_name = "COLUMNS")]
    level_columns: Option<String>,
    /// What separates the parts of a path, where it is not to be detected
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    path_separator: Option<String>,
    /// A point or a comma, for weights such as 1,250 that read both ways
    #[arg(long, value_name = "MARK", value_parser = [".", ","], hide_possible_values = true)]
    decimal_mark: Option<String>,
    /// The file's encoding, such as windows-1252 or shift_jis [default: UTF-8, or what a byte-order mark says]
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// Whether each weight includes those below it, as du's sizes do; they are then taken out
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    rolled_up: Option<bool>,
}

fn format_value(format: Format) -> PossibleValue {
    PossibleValue::new(format.name()).aliases(format.aliases())
}

impl Source {
    /// Reads the tree, and prints its notes.
    pub(super) fn read(&self) -> Result<Parsed> {
        let path = Path::new(&self.tree);
        let mut options = self.options()?;
        let (origin, data) = if self.tree == "-" {
            ("standard input".into(), read_all(io::stdin(), stdin_length().unwrap_or(0)))
        } else if !path.exists() && is_tree_text(&self.tree.to_string_lossy()) {
            // An argument is text already.
            options.encoding = "";
            ("the tree".into(), Ok(self.tree.as_encoded_bytes().into()))
        } else {
            (shown(path), read_file(path))
        };
        let data = data.with_context(|| format!("cannot read {origin}"))?;
        let parsed = formats::parse(Content::Data(&data), options, usize::MAX, &Unmetered)
            .context(origin)?;
        for note in &parsed.notes {
            _ = writeln!(io::stderr(), "note: {}", printable(note));
        }
        Ok(parsed)
    }

    pub(super) fn asks_for_names(&self) -> bool {
        self.name_column.is_some()
    }

    fn options(&self) -> Result<Options<'_>> {
        fn word(flag: &Option<String>) -> &str {
            flag.as_deref().unwrap_or_default()
        }
        Ok(Options {
            format: self.format.as_deref().map(str::parse).transpose()?,
            header: self.header,
            null: word(&self.null),
            id_column: word(&self.id_column),
            parent_column: word(&self.parent_column),
            left_column: word(&self.left_column),
            right_column: word(&self.right_column),
            children_column: word(&self.children_column),
            weight_column: word(&self.weight_column),
            rolled_up: self.rolled_up,
            name_column: word(&self.name_column),
            roots: self.roots,
            tree_number: self.tree_number,
            level_columns: word(&self.level_columns),
            path_separator: word(&self.path_separator),
            decimal_mark: word(&self.decimal_mark),
            encoding: word(&self.encoding),
            is_local: true,
            finds_names: self.name_column.is_none(),
            ..Options::default()
        })
    }
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path)?;
    if has_extension(path, "gz") {
        return read_all(MultiGzDecoder::new(file), 0);
    }
    let length = file.metadata()?.len();
    #[cfg(unix)]
    if (1 << 24..=formats::MAX_LENGTH).contains(&length) {
        return Ok(read_in_halves(&file, length as usize)?);
    }
    read_all(&file, length)
}

/// Filling fresh memory is a fifth of the work on a large table, so two cores share it.
#[cfg(unix)]
fn read_in_halves(file: &File, length: usize) -> io::Result<Vec<u8>> {
    use std::os::unix::fs::FileExt;
    let mut data = vec![0; length];
    let (first, second) = data.split_at_mut(length / 2);
    std::thread::scope(|scope| {
        let second = scope.spawn(|| file.read_exact_at(second, length as u64 / 2));
        file.read_exact_at(first, 0).and(second.join().expect("reading does not panic"))
    })?;
    Ok(data)
}

/// What is left of the file that standard input was redirected from. It fails for a pipe.
fn stdin_length() -> io::Result<u64> {
    let mut stdin = Handle::stdin()?;
    let file = stdin.as_file_mut();
    Ok(file.metadata()?.len().saturating_sub(file.stream_position()?))
}

/// Refuses a text over the limit unread if its `length` is known, and otherwise at the limit.
fn read_all(source: impl Read, length: u64) -> Result<Vec<u8>> {
    formats::check_length(length, "data")?;
    let mut data = Vec::with_capacity(length as usize);
    source.take(formats::MAX_LENGTH + 1).read_to_end(&mut data)?;
    formats::check_length(data.len() as u64, "data")?;
    Ok(data)
}

/// A mistyped file name must not pass for a tree of one named node.
fn is_tree_text(text: &str) -> bool {
    let extension = text.rsplit_once('.').map_or("", |(_, extension)| extension);
    let has_extension =
        extension.starts_with(char::is_alphabetic) && extension.chars().all(char::is_alphanumeric);
    let has_structure = text.contains(['[', '{', '(', ',', ';', '>']);
    let is_path = text.replace("\\n", " ").contains(['/', '\\']);
    let is_numbers = text.trim_start().starts_with(|c: char| c.is_ascii_digit()) && !is_path;
    text.contains('\n') || (!has_extension && (has_structure || is_numbers))
}
