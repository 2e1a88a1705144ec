//! The start and the end of a program's output, however long it is.

use std::{collections::VecDeque, fmt};

use crate::printable::printable;

/// How many lines are kept at each end.
const KEPT: usize = 20;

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
