//! What a format sees of itself in a text.

use std::fmt;

use super::{Parsed, input::Input, links::Links};
use crate::Error;

/// Looks at a text on behalf of one format.
pub(super) type Witness = for<'a> fn(&'a Input<'a>) -> Result<Option<Claim<'a>>, Error>;

/// From the weakest up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    /// It would explain a text that nothing else reads.
    Trace,
    /// The text can be read this way.
    Fit,
    /// The text begins this way, but does not read cleanly.
    Start,
    /// The lines are arranged as only this format arranges them.
    Shape,
    /// The text has this format's own syntax.
    Mark,
}

type Reader<'a> = Box<dyn FnOnce() -> Result<Parsed, Error> + 'a>;

pub(super) struct Claim<'a> {
    pub(super) evidence: Evidence,
    /// Follows "this may be".
    what: &'static str,
    /// What the user can do to have it read that way.
    cure: String,
    /// Absent where the user must take the cure first.
    reader: Option<Reader<'a>>,
}

impl<'a> Claim<'a> {
    /// A claim that refuses the text, unless it is given a reader.
    pub(super) fn new(evidence: Evidence, what: &'static str, cure: impl Into<String>) -> Self {
        Self { evidence, what, cure: cure.into(), reader: None }
    }

    /// A format that is only named, with the command that converts a FILE of it.
    pub(super) fn foreign(evidence: Evidence, what: &'static str, command: &str) -> Self {
        Self::new(evidence, what, format!("that is not read, so convert it with: {command}"))
    }

    pub(super) fn marked(read: impl FnOnce() -> Result<Parsed, Error> + 'a) -> Self {
        Self::new(Evidence::Mark, "", "").reading(read)
    }

    /// For a mark that other text may bear by chance: it counts in full only if the reading `holds`.
    pub(super) fn tried(
        input: &Input,
        what: &'static str,
        reading: Result<Parsed, Error>,
        holds: bool,
    ) -> Result<Self, Error> {
        let cure = match &reading {
            Ok(parsed) => format!("pass --format {}", parsed.format.name()),
            Err(error) if input.is_misreading(error) => error.to_string(),
            Err(error) => return Err(error.clone()),
        };
        let evidence = if holds { Evidence::Mark } else { Evidence::Start };
        Ok(Self::new(evidence, what, cure).reading(|| reading))
    }

    pub(super) fn reading(self, read: impl FnOnce() -> Result<Parsed, Error> + 'a) -> Self {
        Self { reader: Some(Box::new(read)), ..self }
    }

    /// Weakens a claim to lines that also link up as rows do.
    pub(super) fn despite(self, links: Links) -> Self {
        match links {
            Links::None => self,
            Links::Few => Self { evidence: Evidence::Fit, ..self },
            Links::Most => Self { evidence: Evidence::Fit, reader: None, ..self },
        }
    }

    pub(super) fn read(self, input: &Input) -> Result<Parsed, Error> {
        match self.reader {
            Some(read) => read(),
            None => Err(self.refusal(input)),
        }
    }

    /// For a text that was read another way.
    pub(super) fn note(&self) -> String {
        format!("this may instead be {self}")
    }

    pub(super) fn refusal(&self, input: &Input) -> Error {
        let at = input.text.len() - input.text.trim_start().len();
        input.unreadable(at, format!("this looks like {self}"))
    }
}

impl fmt::Display for Claim<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.what, self.cure)
    }
}
