//! Which lines make a question.

use std::{mem, sync::Arc};

use anyhow::{Result, ensure};
use twox_hash::XxHash3_64;

/// Holds a level order of fifty million nodes.
pub(super) const MAX_LINE: usize = 512 << 20;

/// One question as the file has it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    /// Among the questions, from 0.
    pub(crate) index: u64,
    /// Where it starts, from 1.
    pub(crate) line: usize,
    pub(super) text: Text,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Text {
    Json(Arc<str>),
    /// A LeetCode case, or whatever else is no JSON object.
    Case(Arc<str>),
    NotUtf8,
    TooLong,
}

impl Entry {
    /// Changes if the question is edited, or moves to another line.
    pub(crate) fn hash(&self) -> u64 {
        let text = match &self.text {
            Text::Json(text) | Text::Case(text) => text.as_bytes(),
            Text::NotUtf8 => &[0xFF],
            Text::TooLong => &[],
        };
        XxHash3_64::oneshot_with_seed(self.line as u64, text)
    }

    /// A quick look that rules out `reuse_tree` for most lines. An escape could spell it too.
    pub(crate) fn may_reuse_tree(&self) -> bool {
        matches!(&self.text, Text::Json(text) if text.contains("reuse") || text.contains("\\u"))
    }
}

#[derive(Default)]
pub(super) struct Lines {
    number: usize,
    /// What has come of the next line, unless that is too long.
    line: Vec<u8>,
    is_too_long: bool,
    questions: u64,
    entries: Vec<Entry>,
    /// A LeetCode case that may go on in the next line, and where it began.
    case: Option<(usize, String)>,
    has_opened_list: bool,
}

impl Lines {
    /// The questions that have been completed since the last call.
    pub(super) fn take(&mut self) -> Vec<Entry> {
        mem::take(&mut self.entries)
    }

    pub(super) fn extend(&mut self, bytes: &[u8]) {
        self.is_too_long |= self.line.len() + bytes.len() > MAX_LINE;
        if self.is_too_long {
            self.line = Vec::new();
        } else {
            self.line.extend_from_slice(bytes);
        }
    }

    pub(super) fn end_line(&mut self) -> Result<()> {
        self.number += 1;
        let mut line = mem::take(&mut self.line);
        if self.number == 1 {
            refuse_binary(&line)?;
        }
        match str::from_utf8(&line) {
            _ if mem::take(&mut self.is_too_long) => self.add_unreadable(Text::TooLong),
            Err(_) => self.add_unreadable(Text::NotUtf8),
            Ok(line) => self.add(line)?,
        }
        line.clear();
        self.line = line;
        Ok(())
    }

    fn add_unreadable(&mut self, text: Text) {
        self.close_case();
        self.push(self.number, text);
    }

    fn add(&mut self, line: &str) -> Result<()> {
        let line = line.trim_start_matches('\u{FEFF}').trim_end();
        let start = line.trim_start();
        if self.questions == 0 && self.case.is_none() {
            self.refuse_array(start)?;
        }
        if start.starts_with('{') {
            self.close_case();
            // The comma is from a list of requests with one on each line.
            self.push(self.number, Text::Json(line.trim_end_matches(',').into()));
        } else if !is_remark(start) {
            self.add_to_case(line);
        } else if let Some((_, case)) = &mut self.case
            && case.len() < 1 << 16
        {
            // So that a message about the case counts lines as the file does.
            case.push('\n');
        }
        Ok(())
    }

    /// Of JSON's arrays, only one with each object on a line of its own can be read line by line.
    fn refuse_array(&mut self, line: &str) -> Result<()> {
        let is_joined = line.strip_prefix('[').is_some_and(|it| it.trim_start().starts_with('{'));
        let is_spread =
            self.has_opened_list && !is_remark(line) && !line.trim_end_matches(',').ends_with('}');
        self.has_opened_list |= line == "[";
        ensure!(
            !is_joined && !is_spread,
            "it is one JSON array: put each question on a line of its own, as `jq -c '.[]'` does"
        );
        Ok(())
    }

    /// A case is one line, or a tree with n and x on the lines below, as in LeetCode's test box.
    fn add_to_case(&mut self, line: &str) {
        if !self.case.as_ref().is_some_and(|(_, case)| continues(case, line)) {
            self.close_case();
        }
        let (first, case) = self.case.get_or_insert_with(|| (self.number, String::new()));
        case.push_str(line);
        case.push('\n');
        if has_x(case) || self.number - *first > 16 {
            self.close_case();
        }
    }

    pub(super) fn close_case(&mut self) {
        if let Some((line, case)) = self.case.take() {
            self.push(line, Text::Case(case.into()));
        }
    }

    fn push(&mut self, line: usize, text: Text) {
        self.entries.push(Entry { index: self.questions, line, text });
        self.questions += 1;
    }
}

/// Archives and workbooks begin with control characters. A damaged question fails alone.
fn refuse_binary(first_line: &[u8]) -> Result<()> {
    let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    ensure!(
        first_line.starts_with(b"{\"") || !first_line.iter().any(is_control),
        "it is not text: give a question on each line, in UTF-8. For gzip, end the name with .gz"
    );
    Ok(())
}

/// Whether `line` belongs to `case`: the tree after `root =`, or a short line such as `x = 3` after that.
fn continues(case: &str, line: &str) -> bool {
    if case.contains('[') {
        line.len() < 24 && !line.contains('[') && !line.contains("root")
    } else {
        case.trim_end().ends_with(['=', ':'])
    }
}

/// Whether the tree is followed by two numbers, or by one such as `x = 3`.
fn has_x(case: &str) -> bool {
    let after_tree = case.rsplit_once(']').map_or("", |(_, after)| after).trim_end();
    let numbers = after_tree.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty());
    match numbers.count() {
        0 => false,
        1 => after_tree.contains('x') && after_tree.ends_with(|c: char| c.is_ascii_digit()),
        _ => true,
    }
}

/// Blank lines, comments, the brackets around a list, and the rest of a LeetCode example.
fn is_remark(line: &str) -> bool {
    let is_heading = line.starts_with("Example") && line.ends_with(':');
    let starts = ["#", "//", "```", "Output", "Explanation", "输出", "解释"];
    matches!(line, "" | "[" | "]")
        || is_heading
        || starts.iter().any(|start| line.starts_with(start))
}
