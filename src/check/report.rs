//! A check's verdict as a page, as a line among others, and as JSON.

use std::{fmt::Write, path::Path};

use indicatif::HumanCount;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    answer::Oracle,
    excerpt::{cause, summary},
    explain::explain,
    generate::Case,
    process::End,
    program::Fault,
    search::{Failure, Occasion, Trial},
};
use crate::{error::quote, printable::printable};

/// How many of the cases before a failure a page lists.
const LISTED_CASES: usize = 5;

/// In the order of exit statuses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Status {
    Passed,
    Failed,
    NotChecked,
}

/// A verdict in every form that is printed. All of it is safe for a terminal.
#[derive(Serialize, Deserialize)]
pub(crate) struct Report {
    pub(crate) status: Status,
    pub(crate) name: String,
    /// One line.
    pub(crate) message: String,
    /// The kind of failure and its case in JSON, or nothing.
    pub(crate) failure: String,
    pub(crate) case: String,
    pub(crate) page: String,
    pub(crate) json: String,
}

pub(super) struct Verdict<'a> {
    /// Absent for a command.
    pub(super) file: Option<&'a Path>,
    /// The address in a failure's link.
    pub(super) playground: &'a str,
    /// One for each function, or else one for the whole.
    pub(super) trials: Vec<Trial>,
    /// What the file was built without, and why.
    pub(super) left_out: Option<String>,
}

impl Verdict<'_> {
    pub(super) fn report(&self) -> Report {
        let decisive = self.decisive();
        let failure = decisive.failure();
        let mut lines = match decisive.status() {
            Status::Passed => vec![self.all_passed()],
            _ => self.trials.iter().map(Trial::line).collect(),
        };
        lines.extend(self.left_out.clone());
        Report {
            status: decisive.status(),
            name: self.name(),
            message: printable(&lines.join("; ")).into(),
            failure: failure.map_or("", |it| kind(&it.miss.fault)).into(),
            case: failure.map_or(String::new(), |it| it.case.to_string()),
            page: self.page(),
            json: self.json(),
        }
    }

    /// The first that failed, or else the first that was not checked, or else the last.
    fn decisive(&self) -> &Trial {
        let first = |status| self.trials.iter().find(|trial| trial.status() == status);
        let last = &self.trials[self.trials.len() - 1];
        first(Status::Failed).or(first(Status::NotChecked)).unwrap_or(last)
    }

    fn name(&self) -> String {
        self.file.map_or("the program".into(), |file| printable(&file.to_string_lossy()).into())
    }

    fn all_passed(&self) -> String {
        let cases = HumanCount(self.trials.iter().map(|trial| trial.cases as u64).sum());
        match Vec::from_iter(self.trials.iter().filter_map(Trial::name)).join(" and ") {
            names if names.is_empty() => format!("passed all {cases} cases"),
            names => format!("passed all {cases} cases of {names}"),
        }
    }

    fn page(&self) -> String {
        let name = self.name();
        let part = |trial: &Trial| match &trial.result {
            Ok(None) => format!("{name}: {}\n", trial.line()),
            Ok(Some(failure)) => format!("{name}: {}", trial.page(failure, self.playground)),
            Err(error) => {
                let error = format!("{}{error:#}", trial.prefix());
                format!("treegame: cannot check {name}: {}\n", error.trim())
            }
        };
        let mut parts = match self.decisive().status() {
            Status::Passed => vec![format!("{name}: {}\n", self.all_passed())],
            _ => self.trials.iter().map(part).collect(),
        };
        parts.extend(self.left_out.iter().map(|it| format!("It was {}\n", printable(it))));
        parts.join("\n")
    }

    fn json(&self) -> String {
        let string = |text: &str| Value::from(text).to_string();
        let names = |trials: &[&Trial]| {
            let functions = trials.iter().flat_map(|trial| &trial.function);
            Value::from_iter(functions.map(|function| function.name.as_str())).to_string()
        };
        let decisive = self.decisive();
        let mut trials = Vec::from_iter(&self.trials);
        trials.sort_by_key(|&trial| std::ptr::eq(trial, decisive));

        let mut fields =
            Vec::from_iter(self.file.map(|it| ("file", string(&it.to_string_lossy()))));
        fields.push(("passed", (decisive.status() == Status::Passed).to_string()));
        if decisive.function.is_some() {
            fields.push(("functions", names(&trials)));
        }
        if trials.len() > 1 && decisive.status() != Status::Passed {
            trials.retain(|trial| trial.status() == Status::Passed);
            fields.push(("passed_functions", names(&trials)));
        }
        fields.push((
            "cases",
            self.trials.iter().map(|trial| trial.cases).sum::<usize>().to_string(),
        ));
        fields.extend(self.left_out.iter().map(|it| ("left_out", string(it))));
        if let Err(error) = &decisive.result {
            fields.push(("error", string(format!("{error:#}").trim())));
        }
        if let Some(failure @ Failure { case, miss, occasion }) = decisive.failure() {
            let got = match &miss.fault {
                Fault::Wrong(answer) => answer.to_string(),
                Fault::Unreadable(line) => string(line),
                _ => "null".into(),
            };
            fields.extend([
                ("case", case.to_string()),
                ("expected", Oracle::new(case).expected(decisive.task).to_string()),
                ("got", got),
                ("failure", string(kind(&miss.fault))),
                ("message", string(&decisive.describe(failure))),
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
        let fields = Vec::from_iter(fields.iter().map(|(key, value)| format!("\"{key}\":{value}")));
        format!("{{{}}}", printable(&fields.join(",")))
    }
}

impl Trial {
    fn status(&self) -> Status {
        match self.result {
            Ok(None) => Status::Passed,
            Ok(Some(_)) => Status::Failed,
            Err(_) => Status::NotChecked,
        }
    }

    /// The function's, where there could be any doubt.
    fn name(&self) -> Option<String> {
        let function = self.function.as_ref().filter(|it| !it.goes_without_saying)?;
        Some(printable(&function.name).into())
    }

    fn prefix(&self) -> String {
        self.name().map_or(String::new(), |name| name + ": ")
    }

    fn line(&self) -> String {
        let outcome = match &self.result {
            Ok(None) => format!("passed all {} cases", HumanCount(self.cases as u64)),
            Ok(Some(failure @ Failure { case, miss, occasion })) => {
                let x = case.x().map_or(String::new(), |x| format!(", x = {x}"));
                let occasion = match occasion {
                    Occasion::Alone => "",
                    Occasion::After(_) => ", only after other cases",
                    Occasion::Sometimes => ", on some runs only",
                };
                let (fault, root, n) = (self.describe(failure), case.root(), case.n());
                let cause = cause(&miss.printed).filter(|_| miss.is_crash());
                let cause = cause.map_or(String::new(), |cause| format!(": {cause}"));
                format!("{fault}, for root = {root}, n = {n}{x}{occasion}{cause}")
            }
            Err(error) => format!("not checked: {}", summary(error)),
        };
        self.prefix() + &outcome
    }

    fn page(&self, failure: &Failure, playground: &str) -> String {
        let Failure { case, miss, occasion } = failure;
        let mut page = format!("{}{}.\n", self.prefix(), self.describe(failure));
        match occasion {
            Occasion::Alone => {}
            Occasion::Sometimes => {
                page +=
                    "This case fails on some runs only: look for chance, timing or unset memory.\n";
            }
            Occasion::After(earlier) => {
                page += "This case passes alone, and fails only after others in the same process: \
                         look for\nstatic or global state that is never reset. Run first:\n\n";
                for case in earlier.iter().take(LISTED_CASES) {
                    _ = writeln!(page, "{}\n", to_paste(case));
                }
                if let more @ 1.. = earlier.len().saturating_sub(LISTED_CASES) {
                    _ = writeln!(page, "and {more} more, which --json lists.");
                }
                page += "Then:\n";
            }
        }
        _ = write!(page, "\n{}\n\n{}", to_paste(case), explain(failure, self.task));
        if !miss.printed.is_empty() {
            page += "\nIt printed:\n";
            page.extend(miss.printed.lines().map(|line| format!("  {line}\n")));
        }
        page + &format!("\nTo play it, run `treegame serve` and open\n{}\n", link(case, playground))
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
            Fault::Ended(End::Exited(status)) if status.success() => {
                "ended without an answer".into()
            }
            Fault::Ended(End::Exited(status)) => format!("crashed with {status}"),
            Fault::Ended(End::TimedOut(timeout)) => {
                let late = if miss.has_answered { "did not end" } else { "no answer" };
                format!("{late} within {timeout:.1?} (--timeout)")
            }
            Fault::Ended(End::OverLimit(excess)) => format!("{excess} (--memory)"),
        };
        let before = if miss.has_answered { "answered, but then " } else { "" };
        let hint = miss.hint.map_or(String::new(), |hint| format!(" ({hint})"));
        format!("{before}{fault}{hint}")
    }
}

fn kind(fault: &Fault) -> &'static str {
    match fault {
        Fault::Wrong(_) => "wrong",
        Fault::Unreadable(_) => "unreadable",
        Fault::Ended(End::Exited(_)) => "crash",
        Fault::Ended(End::TimedOut(_)) => "timeout",
        Fault::Ended(End::OverLimit(_)) => "memory",
    }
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
