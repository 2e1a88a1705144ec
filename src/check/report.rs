//! A check's verdict as a page, as a line among others, or as JSON.

use std::{
    io::{self, Write},
    path::Path,
};

use anyhow::Result;
use indicatif::HumanCount;
use serde_json::Value;

use super::{
    answer::{Answer, Oracle, Task},
    drawing::draw,
    language::Target,
    program::Fault,
    search::{Failure, Occasion},
};
use crate::{
    Move, Outcome,
    check::generate::{Case, shapes},
    error::quote,
    printable::printable,
};

/// How many of the cases before a failure a page lists.
const LISTED_CASES: usize = 5;
/// What marks the line of a toolchain's message that says most.
const CAUSES: [&str; 4] = ["error:", "error[", "Error", ".go:"];

pub(super) struct Verdict<'a> {
    /// Absent for a command.
    pub(super) file: Option<&'a Path>,
    /// Where `treegame serve` listens by default.
    pub(super) playground: &'a str,
    /// A file's functions, up to the one that failed.
    pub(super) functions: Vec<Target>,
    /// What was asked last.
    pub(super) task: Task,
    /// How many belong to the functions that passed.
    pub(super) cases: usize,
    pub(super) result: Result<Option<Failure>>,
}

impl Verdict<'_> {
    pub(super) fn page(&self, out: &mut dyn Write) -> io::Result<()> {
        let failure = match &self.result {
            Ok(Some(failure)) => failure,
            Ok(None) => return self.line(out),
            Err(error) => {
                let error = format!("{error:#}");
                return writeln!(out, "treegame: cannot check {}: {}", self.name(), error.trim());
            }
        };
        let Failure { case, miss, occasion, .. } = failure;
        writeln!(out, "{}: {}{}.", self.name(), self.culprit(), self.describe(failure))?;
        match occasion {
            Occasion::Alone => writeln!(out)?,
            Occasion::Sometimes => writeln!(
                out,
                "This case fails on some runs only: look for chance, timing or unset memory.\n"
            )?,
            Occasion::After(earlier) => {
                writeln!(
                    out,
                    "This case passes alone, and fails only after others in the same process: \
                     look for\nstatic or global state that is never reset. Run first:\n"
                )?;
                for case in earlier.iter().take(LISTED_CASES) {
                    writeln!(out, "{}\n", to_paste(case))?;
                }
                if let more @ 1.. = earlier.len().saturating_sub(LISTED_CASES) {
                    writeln!(out, "and {more} more, which --json lists.")?;
                }
                writeln!(out, "Then:\n")?;
            }
        }
        writeln!(out, "{}\n", to_paste(case))?;
        self.explain(out, failure)?;
        if !miss.printed.is_empty() {
            writeln!(out, "\nIt printed:")?;
            miss.printed.lines().try_for_each(|line| writeln!(out, "  {line}"))?;
        }
        writeln!(
            out,
            "\nTo play it, run `treegame serve` and open\n{}",
            link(case, self.playground)
        )
    }

    pub(super) fn line(&self, out: &mut dyn Write) -> io::Result<()> {
        let summary = match &self.result {
            Ok(None) => {
                format!("passed all {} cases{}", HumanCount(self.cases as u64), self.subjects())
            }
            Ok(Some(failure)) => {
                let Failure { case, occasion, .. } = failure;
                let x = case.x().map_or(String::new(), |x| format!(", x = {x}"));
                let occasion = match occasion {
                    Occasion::Alone => "",
                    Occasion::After(_) => ", only after other cases",
                    Occasion::Sometimes => ", on some runs only",
                };
                let (fault, root, n) = (self.describe(failure), case.root(), case.n());
                format!("{}{fault}, for root = {root}, n = {n}{x}{occasion}", self.culprit())
            }
            Err(error) => {
                let error = format!("{error:#}");
                let mut lines = error.lines();
                let headline = lines.next().unwrap_or_default();
                match lines.find(|line| CAUSES.iter().any(|sign| line.contains(sign))) {
                    Some(cause) => format!("not checked: {headline} {}", cause.trim()),
                    None => format!("not checked: {}", headline.trim_end_matches(':')),
                }
            }
        };
        writeln!(out, "{}: {summary}", self.name())
    }

    pub(super) fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        let string = |text: &str| Value::from(text).to_string();
        let mut fields =
            Vec::from_iter(self.file.map(|it| ("file", string(&it.to_string_lossy()))));
        fields.push(("passed", matches!(self.result, Ok(None)).to_string()));
        if !self.functions.is_empty() {
            let names = self.functions.iter().map(|function| function.name.as_str());
            fields.push(("functions", Value::from_iter(names).to_string()));
        }
        match &self.result {
            Ok(None) => fields.push(("cases", self.cases.to_string())),
            Err(error) => fields
                .extend([("cases", "0".into()), ("error", string(format!("{error:#}").trim()))]),
            Ok(Some(failure @ Failure { case, miss, occasion, tried })) => {
                let (kind, got) = match &miss.fault {
                    Fault::Wrong(answer) => ("wrong", answer.to_string()),
                    Fault::Unreadable(line) => ("unreadable", string(line)),
                    Fault::Ended(_) => ("crash", "null".into()),
                    Fault::TimedOut(_) => ("timeout", "null".into()),
                };
                fields.extend([
                    ("cases", (self.cases + tried).to_string()),
                    ("case", case.to_string()),
                    ("expected", Oracle::new(case).expected(self.task).to_string()),
                    ("got", got),
                    ("failure", string(kind)),
                    ("message", string(&self.describe(failure))),
                    ("printed", string(&miss.printed)),
                    ("link", string(&link(case, self.playground))),
                ]);
                match occasion {
                    Occasion::Alone => {}
                    Occasion::Sometimes => fields.push(("sometimes", "true".into())),
                    Occasion::After(earlier) => {
                        let cases = Vec::from_iter(earlier.iter().map(Case::to_string));
                        fields.push(("after", format!("[{}]", cases.join(","))));
                    }
                }
            }
        }
        let fields = Vec::from_iter(fields.iter().map(|(key, value)| format!("\"{key}\":{value}")));
        writeln!(out, "{{{}}}", printable(&fields.join(",")))
    }

    fn name(&self) -> String {
        self.file.map_or("the program".into(), |file| printable(&file.to_string_lossy()).into())
    }

    /// Names the functions that passed, where there could be any doubt.
    fn subjects(&self) -> String {
        if self.functions.iter().all(|function| function.goes_without_saying) {
            return String::new();
        }
        let names = Vec::from_iter(self.functions.iter().map(|function| function.name.as_str()));
        format!(" of {}", printable(&names.join(" and ")))
    }

    /// Names the function that failed, where there could be any doubt.
    fn culprit(&self) -> String {
        let function = self.functions.last().filter(|function| !function.goes_without_saying);
        function.map_or(String::new(), |function| format!("{}: ", printable(&function.name)))
    }

    fn describe(&self, Failure { case, miss, .. }: &Failure) -> String {
        let fault = match &miss.fault {
            Fault::Wrong(got) => {
                let expected = Oracle::new(case).expected(self.task);
                format!("wrong answer: expected {expected}, got {got}")
            }
            Fault::Unreadable(line) if miss.has_answered => {
                format!("printed a line too many: {}", quote(line))
            }
            Fault::Unreadable(line) => {
                let wanted =
                    if self.task.is_yes_or_no() { "true or false" } else { "a node or null" };
                format!("unreadable answer: expected {wanted}, got {}", quote(line))
            }
            Fault::Ended(status) if status.success() => "ended without an answer".into(),
            Fault::Ended(status) => format!("crashed with {status}"),
            Fault::TimedOut(timeout) if miss.has_answered => {
                format!("did not end within {timeout:.1?} (--timeout)")
            }
            Fault::TimedOut(timeout) => format!("no answer within {timeout:.1?} (--timeout)"),
        };
        if miss.has_answered { format!("answered, but then {fault}") } else { fault }
    }

    /// The tree, the branches around x or around the best opening, and what follows from them.
    fn explain(&self, out: &mut dyn Write, Failure { case, miss, .. }: &Failure) -> io::Result<()> {
        let oracle = Oracle::new(case);
        let best = oracle.best();
        let is_best = |&value: &i64| best.is_some_and(|best| best.node == value);
        let hub = case.claimed.or(case.values.iter().position(is_best)).unwrap_or(0);
        draw(case, hub).iter().try_for_each(|row| writeln!(out, "  {row}"))?;

        // A reply next to the hub takes that whole branch.
        let replies = Oracle::new(&Case { claimed: Some(hub), ..case.clone() });
        let size = |neighbor: Option<usize>| {
            neighbor.and_then(|node| replies.rate(case.values[node])).map_or(0, |it| it.score)
        };
        let [left, right] = shapes::children(&case.uplinks)[hub].map(size);
        let above = size(hub.checked_sub(1).map(|link| case.uplinks[link].0));
        let hub = case.values[hub];
        writeln!(
            out,
            "\nNodes in the branches of {hub}: left {left}, right {right}, above {above}."
        )?;

        let expected = oracle.expected(self.task);
        let why = match best {
            None => "no node is left to claim".into(),
            Some(best) if self.task == Task::Open => {
                format!("the best opening, {hub}, gives up its largest branch and {}", result(best))
            }
            Some(best) => {
                format!("the best reply, {}, takes the largest and {}", best.node, result(best))
            }
        };
        writeln!(out, "The answer is {expected}: {why}.")?;
        if let Fault::Wrong(Answer::Node(Some(node))) = miss.fault {
            match oracle.rate(node) {
                Some(rated) => writeln!(out, "Claiming {node} {}.", result(rated))?,
                None => writeln!(out, "There is no free node {node}.")?,
            }
        }
        Ok(())
    }
}

fn result(rated: Move) -> String {
    let verb = match rated.outcome() {
        Outcome::Win => "wins",
        Outcome::Draw => "draws",
        Outcome::Loss => "loses",
    };
    format!("{verb}, {} to {}", rated.score, rated.opponent_score)
}

/// As LeetCode's box for test cases takes it.
fn to_paste(case: &Case) -> String {
    let x = case.x().map_or(String::new(), |x| format!("\n{x}"));
    format!("{}\n{}{x}", case.root(), case.n())
}

/// The brackets are escaped, since a terminal would leave the last one out of the link.
fn link(case: &Case, playground: &str) -> String {
    let (root, x) = (case.root(), case.x().map_or(String::new(), |x| x.to_string()));
    let tree = root.replace('[', "%5B").replace(']', "%5D");
    format!("http://{playground}/#moves={x}&length={}&tree={tree}", root.len())
}
