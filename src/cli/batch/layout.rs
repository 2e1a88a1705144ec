//! What the user wants of each answer: its format, and the keys to carry into it.

use std::fmt;

use clap::{Args, ValueEnum, error::ErrorKind};
use prost::Message;

use crate::{
    api::Kind,
    cli::questions::{Entry, Ticket},
    error::{Error, Reason, quote},
    v1::{BatchAnalyzeRequest, OpenRequest, batch_analyze_request::Question},
};

/// The columns of `csv` and `flat`: those that name the question, and then its answer.
pub(super) const COLUMNS: [&str; 11] = [
    "index",
    "line",
    "id",
    "question",
    "can_win",
    "outcome",
    "best",
    "score",
    "opponent_score",
    "error",
    "message",
];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Format {
    /// The whole BatchAnalyzeResponse
    Json,
    /// A table
    Csv,
    /// The same table as JSON lines
    Flat,
}

#[derive(Args)]
pub(super) struct Layout {
    /// How to write each answer
    #[arg(long = "output-format", value_name = "FORMAT", default_value = "json")]
    pub(super) format: Format,
    /// Carry these keys of each line into its answer, such as x or a key of your own
    #[arg(long, value_name = "KEYS", value_delimiter = ',')]
    #[arg(value_parser = |key: &str| anyhow::Ok(key.trim().to_owned()))]
    pub(super) keep: Vec<String>,
}

impl Layout {
    /// No key may stand twice in a row.
    pub(super) fn check(&self) -> Result<(), clap::Error> {
        for (place, key) in self.keep.iter().enumerate() {
            let is_question = Kind::ALL.iter().any(|kind| kind.name() == key);
            let fault = if key.is_empty() {
                "names no key"
            } else if COLUMNS.contains(&key.as_str())
                || (is_question && self.format == Format::Json)
            {
                "is a column of the output already: leave it out, or rename it in the input"
            } else if self.keep[..place].contains(key) {
                "is given twice"
            } else {
                continue;
            };
            let message = format!("--keep {} {fault}\n", quote(key));
            return Err(clap::Error::raw(ErrorKind::InvalidValue, message));
        }
        Ok(())
    }

    pub(super) fn ticket(&self, entry: &Entry) -> Ticket {
        let mut ticket = Ticket::of(entry, &self.keep);
        if self.format != Format::Json
            && ticket.kind == Some(Kind::Review)
            && ticket.fault.is_none()
        {
            let message = "a review does not fit a row: ask for it with --output-format json";
            ticket.fault = Some(Error::new(Reason::Unsupported, "review", message));
            ticket.request = without_review(&ticket.request);
        }
        ticket
    }
}

/// As the flags that ask for it.
impl fmt::Display for Layout {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let format = self.format.to_possible_value().expect("no format is hidden");
        write!(out, "--output-format {}", format.get_name())?;
        self.keep.iter().try_for_each(|key| write!(out, " --keep {key:?}"))
    }
}

/// A quick question in a review's place, which leaves the same tree for later lines to reuse.
fn without_review(request: &[u8]) -> Vec<u8> {
    let mut request = BatchAnalyzeRequest::decode(request).expect("prost reads a ticket");
    if let Some(Question::Review(review)) = request.question {
        let open = OpenRequest { tree: review.tree, ..OpenRequest::default() };
        request.question = Some(Question::Open(open));
    }
    request.encode_to_vec()
}
