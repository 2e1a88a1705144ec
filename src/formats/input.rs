//! The text being read, with the means to point into it and to pay for work on it.

use std::{borrow::Cow, cell::Cell, fmt::Display, ops::Range};

use super::text::{line, number, word};
use super::{Format, Options, Result};
use crate::{Error, error::Reason, error::quote, meter::Meter};

/// How many lines a format may look at for evidence of itself, and how much of each.
const SAMPLE_LINES: usize = 1000;
const SAMPLE_WIDTH: usize = 1000;

pub(crate) struct Input<'a> {
    pub(super) text: &'a str,
    /// Where any front matter ends.
    pub(super) top: usize,
    /// Where the blank lines and comments at the top end.
    pub(super) start: usize,
    body: &'a str,
    sample: Vec<&'a str>,
    pub(super) options: Options<'a>,
    max_nodes: usize,
    pub(super) meter: &'a dyn Meter,
    field: &'static str,
    unreported_steps: Cell<usize>,
    last_fault: Cell<usize>,
}

impl<'a> Input<'a> {
    pub(super) fn new(
        text: &'a str,
        field: &'static str,
        options: Options<'a>,
        max_nodes: usize,
        meter: &'a dyn Meter,
    ) -> Result<Self> {
        check_length(text.len() as u64, field)?;
        // For what lives no longer than a row: its cells, and the copies that undo their escapes.
        let copies = if memchr::memchr(b'\\', text.as_bytes()).is_some() { 10 } else { 4 };
        meter.reserve(copies * text.len() + text.len().min(1 << 15) * 128)?;
        meter.spend(text.len())?;
        let rest = line::after_front_matter(text);
        let body = line::after_comments(rest);
        let mut unread = rest;
        let lines = std::iter::from_fn(|| line::take(&mut unread));
        Ok(Self {
            text,
            top: text.len() - rest.len(),
            start: text.len() - body.len(),
            body: line::trim_end(body),
            sample: lines.take(SAMPLE_LINES).map(Self::sampled).collect(),
            options,
            max_nodes,
            meter,
            field,
            unreported_steps: Cell::new(0),
            last_fault: Cell::new(0),
        })
    }

    /// As much of `line` as a format may look at.
    pub(super) fn sampled(line: &str) -> &str {
        &line[..line.floor_char_boundary(SAMPLE_WIDTH)]
    }

    /// The text from `start` on, without the blanks at its end.
    pub(super) fn body(&self) -> &'a str {
        self.body
    }

    /// The lines in `span` that are not blank.
    pub(super) fn lines(&'a self, span: Range<usize>) -> Lines<'a> {
        Lines { input: self, rest: &self.text[span] }
    }

    /// The first lines that are not blank, each cut short. Pays for a few passes over them.
    pub(super) fn sample(&self) -> Result<&[&'a str]> {
        self.spend(self.sample.iter().map(|line| line.len()).sum())?;
        Ok(&self.sample)
    }

    /// The rest of the line from offset `at`.
    pub(super) fn line_at(&self, at: usize) -> &'a str {
        let rest = &self.text[at..];
        &rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())]
    }

    /// The offset of a slice of the text.
    pub(super) fn offset(&self, slice: &str) -> usize {
        slice.as_ptr().addr() - self.text.as_ptr().addr()
    }

    pub(super) fn wants(&self, format: Format) -> bool {
        self.options.format == Some(format)
    }

    pub(super) fn allows(&self, format: Format) -> bool {
        self.options.format.is_none_or(|wanted| wanted == format)
    }

    /// Whether `word` is the caller's own word for "no node".
    pub(super) fn is_given_null(&self, word: &str) -> bool {
        let null = self.options.null;
        word == null
            || number::integer(null).is_some_and(|null| number::integer(word) == Some(null))
    }

    /// Whether the caller has asked, with `--null null`, for `Nan` and the like to be names.
    pub(super) fn is_given_name(&self, word: &str) -> bool {
        self.options.null == "null" && word::is_also_name(word)
    }

    /// Names the place of a byte offset. Costs a pass over the text, so it is for messages only.
    pub(super) fn place(&self, at: usize) -> String {
        let before = &self.text[..at];
        let line =
            self.options.lines_before + 1 + memchr::memchr_iter(b'\n', before.as_bytes()).count();
        match before.rsplit('\n').next().unwrap_or_default() {
            start if start.trim().is_empty() => format!("line {line}"),
            start => format!("line {line}, column {}", start.chars().count() + 1),
        }
    }

    /// A note of which a place is the subject.
    pub(super) fn note(&self, at: usize, predicate: impl Display) -> String {
        format!("{} {predicate}", self.place(at))
    }

    pub(super) fn error(&self, reason: Reason, at: usize, message: impl Display) -> Error {
        self.last_fault.set(at);
        Error::new(reason, self.field, format!("{}: {message}", self.place(at)))
    }

    /// The offset of the latest error.
    pub(super) fn last_fault(&self) -> usize {
        self.last_fault.get()
    }

    pub(super) fn unreadable(&self, at: usize, message: impl Display) -> Error {
        self.error(Reason::UnreadableTree, at, message)
    }

    /// Refuses a format by its name.
    pub(super) fn looks_like(&self, what: &str, hint: &str) -> Error {
        let at = self.text.len() - self.text.trim_start().len();
        self.unreadable(at, format!("this looks like {what}: {hint}"))
    }

    /// The same, with the command that converts a FILE of it.
    pub(super) fn convertible(&self, what: &str, command: &str) -> Error {
        self.looks_like(what, &format!("that is not read, so convert it with: {command}"))
    }

    pub(super) fn empty(&self) -> Error {
        self.error(Reason::MissingTree, 0, "there is no tree: the text is empty")
    }

    pub(super) fn ambiguous(&self, at: usize, message: impl Display) -> Error {
        self.error(Reason::AmbiguousTree, at, message)
    }

    /// Refuses a `doubt`, which is an offset and a message, unless `--format` names this `format`.
    pub(super) fn check_doubt(
        &self,
        format: Format,
        doubt: Option<(usize, impl Display)>,
    ) -> Result<()> {
        let Some((at, message)) = doubt.filter(|_| !self.wants(format)) else { return Ok(()) };
        Err(self.ambiguous(at, message).offering([("format", format.name())]))
    }

    /// Refuses a `word` such as `N/A`, which is a node or is not as `--null` says.
    pub(super) fn node_or_none(&self, at: usize, word: &str, hint: &str) -> Error {
        let message = format!("{} may be a node, or mean that there is none{hint}", quote(word));
        self.ambiguous(at, message).offering([("null", word)]).offering([("null", "null")])
    }

    /// Whether `error` finds fault with one reading of the text, so that another may be tried.
    /// The host's refusals and the node limit hold for all readings.
    pub(super) fn is_misreading(&self, error: &Error) -> bool {
        error.field() == self.field && error.kind() != Reason::TooManyNodes
    }

    /// The result of a reading that is only being tried.
    pub(super) fn attempt<T>(&self, reading: Result<T>) -> Result<Option<T>> {
        match reading {
            Err(error) if self.is_misreading(&error) => Ok(None),
            other => other.map(Some),
        }
    }

    pub(super) fn no_such_tree(&self, trees: usize) -> Error {
        let number = self.options.tree_number.unwrap_or(1);
        let message = format!("--tree-number is {number}, but the text holds only {trees}");
        Error::new(Reason::MissingTree, "options.tree_number", message)
    }

    /// The fewest bytes that a node of this name adds to `ParseTree`'s answer.
    pub(super) fn least_answer_size(name: &str) -> usize {
        // A tag and a length or a number each: for the node and its id, or a label's three parts.
        const NODE: usize = 4;
        const LABEL: usize = 6;
        let is_id = name.is_empty() || number::integer(name).is_some();
        if is_id { NODE } else { NODE + LABEL + name.len() }
    }

    /// Refuses a tree as soon as it is sure to be too large.
    pub(super) fn check_room(&self, nodes: usize, bytes: usize, at: usize) -> Result<()> {
        if nodes > self.max_nodes {
            let message = format!("the tree has more than the limit of {} nodes", self.max_nodes);
            return Err(self.error(Reason::TooManyNodes, at, message));
        }
        self.options.check_answer_size(bytes)
    }

    /// The same, in a pass that comes before the nodes are made.
    pub(super) fn check_rows(&self, rows: usize) -> Result<()> {
        self.options.check_answer_size(rows * Self::least_answer_size(""))
    }

    /// Pays for a name that outlives its row, if it is a copy.
    #[expect(clippy::ptr_arg, reason = "only an owned name costs memory")]
    pub(super) fn keep(&self, name: &Cow<str>) -> Result<()> {
        const ALLOCATION: usize = 32;
        match name {
            Cow::Owned(name) => self.meter.reserve(2 * name.capacity() + ALLOCATION),
            Cow::Borrowed(_) => Ok(()),
        }
    }

    /// Reports work to the meter, in lumps.
    pub(super) fn spend(&self, steps: usize) -> Result<()> {
        let steps = self.unreported_steps.take() + steps;
        if steps >= 1 << 14 {
            return self.meter.spend(steps);
        }
        self.unreported_steps.set(steps);
        Ok(())
    }

    /// Comes before adding to a collection of `len` things that grows by doubling. Pays for the
    /// whole new allocation, since the old one lives on while it is copied.
    pub(super) fn grow(&self, len: usize, bytes_each: usize) -> Result<()> {
        if len == 0 || len.is_power_of_two() {
            self.meter.reserve(2 * len.max(2) * bytes_each)?;
        }
        self.spend(1)
    }

    pub(super) fn push<T>(&self, list: &mut Vec<T>, item: T) -> Result<()> {
        if list.len() == list.capacity() {
            self.grow(list.len(), size_of::<T>())?;
        }
        self.spend(1)?;
        list.push(item);
        Ok(())
    }
}

#[derive(Clone)]
pub(crate) struct Lines<'a> {
    input: &'a Input<'a>,
    rest: &'a str,
}

impl<'a> Iterator for Lines<'a> {
    type Item = Result<&'a str>;

    fn next(&mut self) -> Option<Self::Item> {
        let (length, line) = (self.rest.len(), line::take(&mut self.rest));
        self.input.spend(length - self.rest.len()).map(|()| line).transpose()
    }
}

/// Offsets and node indexes are kept in 32 bits.
pub(crate) const MAX_LENGTH: u64 = (1 << 31) - 1;

pub(crate) fn check_length(bytes: u64, field: &str) -> Result<()> {
    if bytes <= MAX_LENGTH {
        return Ok(());
    }
    Err(Error::new(Reason::MessageTooLarge, field, "the text is 2 GiB or more"))
}
