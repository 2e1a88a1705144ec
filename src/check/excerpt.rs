//! The start and the end of a program's output, however long it is, and its most telling line.

use std::{collections::VecDeque, fmt};

use crate::printable::printable;

/// How many lines are kept at each end.
const KEPT: usize = 20;
/// What marks the line of a toolchain's message that says most.
const CAUSES: [&str; 6] = ["error:", "error[", "Error", "Exception", "panic", ".go:"];

#[derive(Default)]
pub(super) struct Excerpt {
    lines: VecDeque<String>,
    left_out: u64,
}

impl Excerpt {
    pub(super) fn push(&mut self, line: String) {
        if line.trim().is_empty() {
            return;
        }
        if self.lines.len() == 2 * KEPT {
            self.lines.remove(KEPT);
            self.left_out += 1;
        }
        self.lines.push_back(line);
    }
}

/// Lines that are safe for a terminal, each ended.
impl fmt::Display for Excerpt {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (place, line) in self.lines.iter().enumerate() {
            if place == KEPT && self.left_out > 0 {
                writeln!(out, "... {} more lines ...", self.left_out)?;
            }
            writeln!(out, "{}", printable(&line.trim_end().replace('\t', "    ")))?;
        }
        Ok(())
    }
}

/// An error's first line, and the line of the toolchain's that says most.
pub(super) fn summary(error: &anyhow::Error) -> String {
    let error = format!("{error:#}");
    let (headline, printed) = error.split_once('\n').unwrap_or((&error, ""));
    match cause(printed) {
        Some(cause) => format!("{headline} {cause}"),
        None => headline.trim_end_matches(':').into(),
    }
}

/// Indented lines only quote code or list frames.
pub(super) fn cause(printed: &str) -> Option<&str> {
    printed
        .lines()
        .find(|line| !line.starts_with(' ') && CAUSES.iter().any(|sign| line.contains(sign)))
}
