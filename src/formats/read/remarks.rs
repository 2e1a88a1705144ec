//! Lines among paths that are no paths, such as `Done.`

use std::ops::Range;

use crate::error::quote;
use crate::formats::build::Trie;
use crate::formats::syntax::path::{self, SLASHES};
use crate::formats::syntax::{Row, Rows, rows::Cut, rows::Source};
use crate::formats::{Format, Input, Result, text::line};

const STOPS: [char; 3] = ['.', ':', '!'];

pub(super) struct Remarks<'a> {
    input: &'a Input<'a>,
    /// `None` where every row is a path.
    cut: Option<Cut>,
    /// Whether the paths begin as `./a`, `/usr` and `C:\a` do, beside which no bare name is listed.
    are_anchored: bool,
    held: Vec<&'a str>,
    /// From the offset of the first path to that of the last.
    paths: Range<usize>,
}

impl<'a> Remarks<'a> {
    pub(super) fn among(input: &'a Input<'a>, rows: &Rows, separator: &str) -> Result<Self> {
        // `--roots` makes every line a node.
        let has_plain_remarks = separator.starts_with(SLASHES) && input.options.roots.is_none();
        let cut = match rows.source {
            Source::Lines(_, cut) if cut == Cut::Numbered || has_plain_remarks => Some(cut),
            _ => None,
        };
        let mut nested =
            input.sample()?.iter().filter(|it| path::is_nested(it) && !path::is_aside(it));
        let are_anchored =
            nested.all(|it| matches!(path::top(it).as_bytes(), [] | [b'.'] | [_, b':']));
        Ok(Self { input, cut, are_anchored, held: Vec::new(), paths: input.text.len()..0 })
    }

    /// Whether `row` looks like a remark. It is then kept for `check`, as it may yet be a folder.
    pub(super) fn hold(&mut self, row: &Row) -> Result<bool> {
        let (input, first) = (self.input, row.cell(0));
        let is_remark = match self.cut {
            None => return Ok(false),
            // `du -c` and `wc` end with a total.
            Some(Cut::Numbered) if row.cell(1) == "total" && self.is_last(row)? => return Ok(true),
            Some(Cut::Numbered) => first.is_empty(),
            _ if path::is_nested(first) || matches!(first, "." | "..") => false,
            _ => self.are_anchored || is_sentence(first),
        };
        if is_remark {
            input.push(&mut self.held, input.line_at(row.at))?;
        } else {
            self.paths = self.paths.start.min(row.at)..row.at;
        }
        Ok(is_remark)
    }

    /// Whether no line below `row` has a number.
    fn is_last(&self, row: &Row) -> Result<bool> {
        for line in self.input.lines(row.at..self.input.text.len()).skip(1) {
            if path::split_number(line?).is_some() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Refuses the first that is not the line of a folder. `--format paths` passes over those at
    /// either end. Returns how many were folders.
    pub(super) fn check(mut self, trie: &Trie) -> Result<usize> {
        let (input, held) = (self.input, self.held.len());
        self.held.retain(|it| !trie.has_top(it.trim_matches(line::is_padding).trim_matches('"')));
        let is_refused =
            |it: &&&str| !input.wants(Format::Paths) || self.paths.contains(&input.offset(it));
        let Some(remark) = self.held.iter().find(is_refused) else {
            return Ok(held - self.held.len());
        };
        let message =
            format!("{} is unlike the paths: delete it if it is a remark", quote(remark.trim()));
        let error = input.ambiguous(input.offset(remark), message).offering([("format", "paths")]);
        let may_be_name = !remark.trim_end().ends_with(STOPS);
        Err(if may_be_name {
            error.offering([("format", "paths"), ("roots", "join")])
        } else {
            error
        })
    }
}

/// As `Done.` and `Here they are` are, and `LICENSE` and `My Notes.txt` are not.
fn is_sentence(line: &str) -> bool {
    let ending = line.rsplit_once('.').map_or("", |(_, ending)| ending);
    let has_extension = ending.starts_with(char::is_alphabetic) && !ending.contains(' ');
    (line.contains(' ') || line.ends_with(STOPS)) && !has_extension
}
