//! Which of a file's functions to check, and how each is called.

use std::ops::Range;

use anyhow::{Result, bail};

use super::outline::{Function, Outline, Owner};
use crate::{check::answer::Task, tree::HashSet};

/// How many of a file's other functions a refusal lists.
const LISTED: usize = 8;
/// The most wrong letters in a name that was meant to be LeetCode's.
const TYPOS: usize = 3;
pub(super) const LEETCODE_CLASS: &str = "Solution";

/// A function that is looked for.
pub(in crate::check) struct Form {
    name: &'static str,
    /// In the words that every harness knows.
    pub(in crate::check) arguments: &'static [&'static str],
    pub(in crate::check) task: Task,
}

const LEETCODE: Form =
    Form { name: "btreeGameWinningMove", arguments: &["root", "n", "x"], task: Task::Win };
const INTERVIEW: [Form; 2] = [
    Form { name: "canWin", arguments: &["root", "opponentMove"], task: Task::CanWin },
    Form { name: "bestMove", arguments: &["root"], task: Task::Open },
];

impl Form {
    fn is_named(&self, name: &str) -> bool {
        plain(name) == plain(self.name) && !name.starts_with('_')
    }

    fn fits(&self, function: &Function, outline: &Outline) -> bool {
        let Some(parameters) = &function.parameters else { return false };
        let required = parameters.iter().filter(|&it| !outline.has(it.clone(), "=")).count();
        (required..=parameters.len()).contains(&self.arguments.len())
    }
}

/// A function that is checked.
pub(super) struct Entry<'a> {
    pub(super) form: &'static Form,
    pub(super) function: Function<'a>,
}

impl<'a> Entry<'a> {
    pub(super) fn is_leetcode(&self) -> bool {
        self.form.task == Task::Win
    }

    /// Such as `Outer.Inner.canWin`.
    pub(super) fn path(&self, separator: &str) -> String {
        path(&self.function, separator)
    }

    /// The class that it is a method of.
    pub(super) fn class(&self, separator: &str) -> Option<String> {
        let owners = &self.function.owners;
        owners.last().filter(|owner| !owner.is_namespace).map(|_| join(owners, separator))
    }

    /// The type of its nodes, as its first parameter names it.
    pub(super) fn node_type(&self, outline: &Outline<'a>) -> &'a str {
        let is_node = |&place: &usize| {
            let word = outline.at(place);
            let is_named_so = word.ends_with("Node") && word.starts_with(char::is_uppercase);
            is_named_so || outline.find_type(word).is_some()
        };
        match first_parameter(&self.function).find(is_node) {
            Some(place) => outline.text(outline.path_start(place)..place + 1),
            None => "TreeNode",
        }
    }
}

/// The functions to check, or else an error that says what the file has in their place.
pub(super) fn entries<'a>(outline: &Outline<'a>) -> Result<Vec<Entry<'a>>> {
    let mut entries = find(&LEETCODE, outline, |function| {
        // A dynamic language may well take the call, whatever the definition looks like.
        outline.syntax.is_dynamic || LEETCODE.fits(function, outline)
    });
    let has_leetcode = !entries.is_empty();
    for form in &INTERVIEW {
        entries.extend(find(form, outline, |it| {
            let is_part_of_leetcode = has_leetcode && is_helper(it.name, outline);
            form.fits(it, outline) && takes_a_tree(it, outline) && !is_part_of_leetcode
        }));
    }
    if entries.is_empty() {
        bail!("looked for {}, and found {}", looked_for(), found(outline));
    }
    Ok(entries)
}

/// Whether a file is meant as a solution, though its function may be misspelled, or renamed in
/// LeetCode's class.
pub(super) fn is_attempt(outline: &Outline) -> bool {
    let is_leetcodes = |function: &Function| {
        let is_in_class = function.owners.last().is_some_and(|it| it.name == LEETCODE_CLASS);
        strsim::levenshtein(&plain(function.name), &plain(LEETCODE.name)) <= TYPOS
            || (is_in_class && takes_root_n_x(function, outline))
    };
    outline.functions.iter().any(is_leetcodes) || entries(outline).is_ok()
}

/// Whether a file is an attempt, or has LeetCode's parameters under any name.
pub(super) fn resembles_attempt(outline: &Outline) -> bool {
    is_attempt(outline) || outline.functions.iter().any(|it| takes_root_n_x(it, outline))
}

pub(super) fn is_mentioned(text: &str) -> bool {
    plain(text).contains(&plain(LEETCODE.name))
}

fn takes_root_n_x(function: &Function, outline: &Outline) -> bool {
    let has = |parameter: &Range<usize>, name| outline.has(parameter.clone(), name);
    matches!(function.parameters.as_deref(), Some([_, n, x]) if has(n, "n") && has(x, "x"))
}

/// The same for a name in camel case, snake case or any other.
fn plain(name: &str) -> String {
    name.replace('_', "").to_ascii_lowercase()
}

fn looked_for() -> String {
    let show = |form: &Form| format!("{}({})", form.name, form.arguments.join(", "));
    format!("{}, {} or {}", show(&LEETCODE), show(&INTERVIEW[0]), show(&INTERVIEW[1]))
}

pub(super) fn join(owners: &[Owner], separator: &str) -> String {
    Vec::from_iter(owners.iter().map(|owner| owner.name)).join(separator)
}

/// Every definition, starting with the one that LeetCode would call.
fn find<'a>(
    form: &'static Form,
    outline: &Outline<'a>,
    is_callable: impl Fn(&Function) -> bool,
) -> Vec<Entry<'a>> {
    let named = outline.functions.iter().filter(|it| form.is_named(it.name) && !it.is_local);
    let mut functions = Vec::from_iter(named.filter(|it| is_callable(it)).cloned());
    let class = |function: &Function<'a>| function.owners.last().map(|owner| owner.name);
    let inherits = |heir: Option<&str>, base: Option<&str>| {
        let header = heir.and_then(|name| outline.find_type(name)).map(|it| it.header.clone());
        let is_base = |place| Some(outline.at(place)) == base && outline.before(place) != "<";
        heir != base && header.unwrap_or_default().any(is_base)
    };
    for heir in &outline.types {
        let inherited = functions.iter().find(|it| inherits(Some(heir.name), class(it)));
        functions.extend(inherited.map(|it| Function { owners: heir.path.clone(), ..it.clone() }));
    }
    // A base class may be abstract, so it is checked only through its heirs.
    let classes = Vec::from_iter(functions.iter().map(class));
    functions.retain(|it| {
        class(it) == Some(LEETCODE_CLASS) || !classes.iter().any(|&heir| inherits(heir, class(it)))
    });
    functions.sort_by_key(|it| {
        let is_in_solution = class(it) == Some(LEETCODE_CLASS);
        (!is_in_solution, it.name != form.name, !form.fits(it, outline), it.owners.len())
    });
    // Later ones that do not fit are other names for it, as in `exports.canWin = canWin`.
    let mut paths = HashSet::default();
    functions
        .retain(|it| (paths.is_empty() || form.fits(it, outline)) && paths.insert(path(it, ".")));
    functions.into_iter().map(|function| Entry { form, function }).collect()
}

/// Other games have a `bestMove(board)` too.
fn takes_a_tree(function: &Function, outline: &Outline) -> bool {
    let parameter = outline.text(first_parameter(function)).to_lowercase();
    ["root", "node", "tree"].iter().any(|word| parameter.contains(word))
        || (outline.mentions("left") && (outline.mentions("right") || outline.mentions("parent")))
}

/// Whether anything calls it but a test, a `main` or the interview's own functions.
fn is_helper(name: &str, outline: &Outline) -> bool {
    let is_apart = |place: usize| {
        let word = outline.at(place);
        word == "main" || word.starts_with("test") || INTERVIEW.iter().any(|it| it.is_named(word))
    };
    let mut callers = Vec::from_iter(outline.calls.iter().filter(|call| call.name == name));
    callers.dedup_by_key(|call| call.caller.start);
    callers.iter().any(|call| !call.caller.clone().any(is_apart))
}

fn first_parameter(function: &Function) -> Range<usize> {
    function.parameters.iter().flatten().next().cloned().unwrap_or_default()
}

fn path(function: &Function, separator: &str) -> String {
    let owners = function.owners.iter().map(|owner| owner.name);
    Vec::from_iter(owners.chain([function.name])).join(separator)
}

/// The file's functions, starting with those that have a right name and cannot be called.
fn found(outline: &Outline) -> String {
    let is_near = |function: &Function| {
        INTERVIEW.iter().chain([&LEETCODE]).any(|form| form.is_named(function.name))
    };
    let is_listed = |it: &&Function| it.parameters.is_some() && (is_near(it) || !it.is_local);
    let mut functions = Vec::from_iter(outline.functions.iter().filter(is_listed));
    functions.sort_by_key(|function| !is_near(function));
    let describe = |function: &&Function| {
        let parameters = function.parameters.iter().flatten().map(|it| outline.text(it.clone()));
        let parameters = Vec::from_iter(parameters).join(", ");
        let parameters = Vec::from_iter(parameters.split_whitespace()).join(" ");
        let place = if function.is_local { " inside another function" } else { "" };
        format!("{:.80}({parameters:.80}){place}", path(function, "."))
    };
    let listed = Vec::from_iter(functions.iter().take(LISTED).map(describe)).join(", ");
    let listed = crate::printable::printable(&listed);
    match functions.len() {
        0 => "no function".into(),
        1..=LISTED => format!("only {listed}"),
        all => format!("only {listed} and {} more", all - LISTED),
    }
}
