//! A format that a text may be in, and the evidence for it.

use std::fmt;

use super::links::Links;
use crate::formats::{Input, Parsed, Result, read::Plan};
use crate::{Error, error::Reason};

pub(super) type Sniffed<'a> = Result<Option<Candidate<'a>>>;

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

pub(super) struct Candidate<'a> {
    pub(super) evidence: Evidence,
    /// Follows "this may be".
    what: &'static str,
    /// What the user can do to have it read that way.
    hint: String,
    /// Absent where the user must take the hint first.
    plan: Option<Result<Plan<'a>>>,
}

impl<'a> Candidate<'a> {
    /// A candidate that refuses the text, unless it is given a plan.
    pub(super) fn new(evidence: Evidence, what: &'static str, hint: impl Into<String>) -> Self {
        Self { evidence, what, hint: hint.into(), plan: None }
    }

    /// A format that is only named, with the command that converts a FILE of it.
    pub(super) fn foreign(evidence: Evidence, what: &'static str, command: &str) -> Self {
        Self::new(evidence, what, format!("that is not read, so convert it with: {command}"))
    }

    pub(super) fn marked(plan: Plan<'a>) -> Sniffed<'a> {
        Ok(Some(Self { plan: Some(Ok(plan)), ..Self::new(Evidence::Mark, "", "") }))
    }

    /// For a mark that other text may bear by chance: it counts in full only if the plan `holds`.
    pub(super) fn tried(
        input: &'a Input<'a>,
        what: &'static str,
        mut plan: Result<Plan<'a>>,
        holds: impl FnOnce(&Parsed) -> bool,
    ) -> Sniffed<'a> {
        let tree = plan.as_mut().map_err(|it| it.clone()).and_then(|it| it.trial(input));
        let (holds, hint) = match tree {
            Ok(tree) => (holds(tree), format!("pass --format {}", tree.format.name())),
            Err(error) if input.is_misreading(&error) => (false, error.to_string()),
            Err(error) => return Err(error),
        };
        let evidence = if holds { Evidence::Mark } else { Evidence::Start };
        Self::new(evidence, what, hint).with_plan(input, plan).map(Some)
    }

    /// A fault of the text counts only if this candidate is chosen.
    pub(super) fn with_plan(self, input: &Input, plan: Result<Plan<'a>>) -> Result<Self> {
        match plan {
            Err(error) if !input.is_misreading(&error) && error.kind() != Reason::MissingTree => {
                Err(error)
            }
            plan => Ok(Self { plan: Some(plan), ..self }),
        }
    }

    /// Weakens the evidence where the lines also link up as rows do.
    pub(super) fn despite(self, links: Links) -> Self {
        match links {
            Links::None => self,
            Links::Few => Self { evidence: Evidence::Fit, ..self },
            Links::Most => Self { evidence: Evidence::Fit, plan: None, ..self },
        }
    }

    pub(super) fn into_plan(mut self, input: &Input) -> Result<Plan<'a>> {
        self.plan.take().unwrap_or_else(|| Err(self.refusal(input)))
    }

    /// For a text that was read another way.
    pub(super) fn note(&self) -> String {
        format!("this may instead be {self}")
    }

    pub(super) fn refusal(&self, input: &Input) -> Error {
        input.looks_like(self.what, &self.hint)
    }
}

impl fmt::Display for Candidate<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.what, self.hint)
    }
}
