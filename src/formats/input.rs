//! The text being read, with the means to point into it and to pay for work on it.

use std::{cell::Cell, fmt::Display};

use super::{Format, Options, word};
use crate::{Error, error::Reason, meter::Meter};

pub(super) struct Input<'a> {
    pub(super) text: &'a str,
    pub(super) options: Options<'a>,
    pub(super) max_nodes: usize,
    pub(super) meter: &'a dyn Meter,
    field: &'static str,
    unreported_steps: Cell<usize>,
}

impl<'a> Input<'a> {
    pub(super) fn new(
        text: &'a str,
        field: &'static str,
        options: Options<'a>,
        max_nodes: usize,
        meter: &'a dyn Meter,
    ) -> Result<Self, Error> {
        // Offsets and node indexes are kept in 32 bits.
        if text.len() >= 1 << 31 {
            return Err(Error::new(Reason::MessageTooLarge, field, "the text is 2 GiB or more"));
        }
        // They are compared with every value.
        let mut words = options.columns().chain([options.null, options.children_column]);
        if words.any(|word| word.len() > 1000) {
            let message = "an option is longer than 1,000 bytes";
            return Err(Error::new(Reason::UnreadableTree, "options", message));
        }
        // For what lives no longer than a row: its cells, and the copies that undo their escapes.
        let copies = if text.contains('\\') { 10 } else { 4 };
        meter.reserve(copies * text.len() + text.len().min(1 << 15) * 128)?;
        Ok(Self { text, options, max_nodes, meter, field, unreported_steps: Cell::new(0) })
    }

    pub(super) fn wants(&self, format: Format) -> bool {
        self.options.format == Some(format)
    }

    /// Whether `word` is the caller's own word for "no node".
    pub(super) fn is_given_null(&self, word: &str) -> bool {
        let null = self.options.null;
        word == null || word::integer(null).is_some_and(|null| word::integer(word) == Some(null))
    }

    /// Names the place of a byte offset. Costs a pass over the text, so it is for messages only.
    pub(super) fn place(&self, at: usize) -> String {
        let before = &self.text[..at];
        let line = self.options.lines_before + before.split('\n').count();
        match before.rsplit('\n').next().unwrap_or_default() {
            start if start.trim().is_empty() => format!("line {line}"),
            start => format!("line {line}, column {}", start.chars().count() + 1),
        }
    }

    pub(super) fn error(&self, reason: Reason, at: usize, message: impl Display) -> Error {
        Error::new(reason, self.field, format!("{}: {message}", self.place(at)))
    }

    pub(super) fn unreadable(&self, at: usize, message: impl Display) -> Error {
        self.error(Reason::UnreadableTree, at, message)
    }

    pub(super) fn ambiguous(&self, at: usize, message: impl Display) -> Error {
        self.error(Reason::AmbiguousTree, at, message)
    }

    /// Whether `error` finds fault with one reading of the text, so that another may be tried.
    /// The host's refusals and the node limit hold for all readings.
    pub(super) fn is_misreading(&self, error: &Error) -> bool {
        error.field() == self.field && error.kind() != Reason::TooManyNodes
    }

    /// The result of a reading that is only being tried.
    pub(super) fn attempt<T>(&self, reading: Result<T, Error>) -> Result<Option<T>, Error> {
        match reading {
            Err(error) if self.is_misreading(&error) => Ok(None),
            other => other.map(Some),
        }
    }

    /// Adds advice to a fault of the text.
    pub(super) fn advise(&self, error: Error, advice: &str) -> Error {
        if self.is_misreading(&error) && error.kind() != Reason::AmbiguousTree {
            Error::new(error.kind(), self.field, format!("{error} ({advice})"))
        } else {
            error
        }
    }

    /// Reports work to the meter, in lumps.
    pub(super) fn spend(&self, steps: usize) -> Result<(), Error> {
        let steps = self.unreported_steps.take() + steps;
        if steps >= 1 << 14 {
            return self.meter.spend(steps);
        }
        self.unreported_steps.set(steps);
        Ok(())
    }

    /// Comes before adding to a collection of `len` things that grows by doubling. Pays for the
    /// whole new allocation, since the old one lives on while it is copied.
    pub(super) fn grow(&self, len: usize, bytes_each: usize) -> Result<(), Error> {
        if len == 0 || len.is_power_of_two() {
            self.meter.reserve(2 * len.max(2) * bytes_each)?;
        }
        self.spend(1)
    }

    pub(super) fn push<T>(&self, list: &mut Vec<T>, item: T) -> Result<(), Error> {
        self.grow(list.len(), size_of::<T>())?;
        list.push(item);
        Ok(())
    }
}
