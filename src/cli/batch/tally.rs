//! What a run must know of the questions that it has answered.

use serde::{Deserialize, Serialize};

use crate::cli::questions::Ticket;

#[derive(Clone, Default, Deserialize, Serialize)]
pub(super) struct Tally {
    pub(super) questions: u64,
    pub(super) errors: u64,
    pub(super) first_error_line: Option<usize>,
    /// The sum of the questions' hashes. Each covers its line's number, so their order counts too.
    pub(super) input_hash: u64,
    /// For each key to keep, whether a line had it.
    pub(super) had_key: Vec<bool>,
}

impl Tally {
    pub(super) fn count(&mut self, ticket: &Ticket, is_error: bool) {
        self.questions += 1;
        if is_error {
            self.errors += 1;
            self.first_error_line.get_or_insert(ticket.line);
        }
        self.input_hash = self.input_hash.wrapping_add(ticket.hash);
        self.note_keys(ticket.kept.iter().map(Option::is_some));
    }

    pub(super) fn add(&mut self, later: Self) {
        self.questions += later.questions;
        self.errors += later.errors;
        self.first_error_line = self.first_error_line.or(later.first_error_line);
        self.input_hash = self.input_hash.wrapping_add(later.input_hash);
        self.note_keys(later.had_key.into_iter());
    }

    fn note_keys(&mut self, has_key: impl ExactSizeIterator<Item = bool>) {
        self.had_key.resize(self.had_key.len().max(has_key.len()), false);
        self.had_key.iter_mut().zip(has_key).for_each(|(had, has)| *had |= has);
    }
}
