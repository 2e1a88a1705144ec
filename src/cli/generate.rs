//! The flags of `generate`.

use std::{
    io::{self, BufWriter, Write},
    ops::RangeInclusive,
};

use anyhow::{Result, bail};
use clap::Args;

use crate::check::generate::{LEETCODE_NODES, Question, SMALL_NODES, Shape};

const MAX_NODES: usize = 10_000_000;

#[derive(Args)]
#[command(
    after_help = r#"Each line is a case such as {"root":[1,2,3],"n":3,"x":1}, smallest first.

Examples:
  treegame generate --all --nodes 1..9 > cases.jsonl
  treegame generate --count 1000 --seed 7 | treegame batch - > answers.jsonl
  treegame generate --count 1 --nodes 1000000 --shape path --question open"#
)]
pub(super) struct Generate {
    /// A size such as 9, or a range with both ends such as 1..9 [default: 1..100, or 1..9 with --all]
    #[arg(long, value_name = "SIZES", value_parser = sizes)]
    nodes: Option<RangeInclusive<usize>>,
    /// Every binary tree of those sizes, with every x
    #[arg(long, conflicts_with_all = ["count", "shape"])]
    all: bool,
    /// How many random cases
    #[arg(long, value_name = "N", default_value_t = 100)]
    count: u64,
    /// The same seed and flags give the same cases, on any machine
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The trees' shape [default: a mix of all]
    #[arg(long)]
    shape: Option<Shape>,
    /// What the cases are for [default: win, or reply where --nodes is outside win's limits]
    #[arg(long)]
    question: Option<Question>,
}

impl Generate {
    pub(super) fn run(self) -> Result<()> {
        let nodes = self.nodes.unwrap_or(1..=if self.all { SMALL_NODES } else { LEETCODE_NODES });
        let suits_win =
            *nodes.end() <= LEETCODE_NODES && !Question::Win.sizes(nodes.clone()).is_empty();
        let question = match self.question {
            Some(Question::Win) if !suits_win => bail!(
                "--question win keeps to LeetCode's limits, where n is odd and at most \
                 {LEETCODE_NODES}: change --nodes, or pass --question reply"
            ),
            Some(question) => question,
            None if suits_win => Question::Win,
            None => Question::Reply,
        };
        let mut out = BufWriter::new(io::stdout().lock());
        let write = |case| writeln!(out, "{case}");
        if self.all {
            question.every_case(nodes, self.seed).try_for_each(write)?;
        } else {
            question.random_cases(nodes, self.count, self.shape, self.seed).try_for_each(write)?;
        }
        Ok(out.flush()?)
    }
}

fn sizes(text: &str) -> Result<RangeInclusive<usize>, String> {
    let size = |text: &str| match text.trim().parse() {
        Ok(size @ 1..=MAX_NODES) => Ok(size),
        _ => Err(format!("expected a size from 1 to {MAX_NODES}, or a range such as 1..9")),
    };
    let ends = text.split_once("..=").or(text.split_once(".."));
    let (least, most) = ends.unwrap_or((text, text));
    match (size(least)?, size(most)?) {
        (least, most) if least > most => Err(format!("write the smaller first: {most}..{least}")),
        (least, most) => Ok(least..=most),
    }
}
