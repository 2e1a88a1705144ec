//! Finds a table's columns by the names in its header.

use std::borrow::Cow;

use crate::error::quote;
use crate::formats::read::{Columns, Kind};
use crate::formats::{Options, text::word};

// Header names as `word::key` spells them, the likeliest first. `*` stands for any text.
const IDS: &[&str] =
    &["id", "nodeid", "employeeid", "empid", "empno", "taxid", "childid", "child", "node", "key"];
const NAMES: &[&str] = &["name", "employee", "*name", "label", "code", "val", "value", "*id"];
const RARE_IDS: &[&str] = &[
    "ids", "names", "labels", "nodes", "pk", "*key", "*code", "*number", "slug", "sku", "email",
    "title", "item", "category", "account", "task", "term", "part", "person",
];
/// Where the names for people are, beside a column of ids.
const DISPLAY_NAMES: &[&str] = &["name", "names", "fullname", "displayname", "employeename"];
#[rustfmt::skip]
const PARENTS: &[&str] = &[
    "parentid", "ppid", "pid", "managerid", "supervisorid", "reportstoid", "mgrid", "bossid",
    "linemanagerid", "parent*id", "parent", "reportsto", "manager", "linemanager", "supervisor",
    "mgr", "boss", "managername", "parent*", "manageremail", "managernumber", "supervisorname",
    "reportsto*", "manager*id", "managers", "managerno", "managercode", "managerkey",
    "supervisor*id", "supervisoremail", "superior", "superiorid", "reportingmanager*", "reportingto",
    "directmanager", "directsupervisor", "immediatemanager", "immediatesupervisor",
];
const LEFTS: &[&str] = &["left", "leftid", "leftchild", "leftchildid", "lchild"];
const RIGHTS: &[&str] = &["right", "rightid", "rightchild", "rightchildid", "rchild"];
const SOURCES: &[&str] =
    &["source", "sourceid", "src", "from", "fromid", "fromnode*", "node1", "sources"];
const TARGETS: &[&str] =
    &["target", "targetid", "dst", "dest*", "to", "toid", "tonode*", "node2", "targets"];
#[rustfmt::skip]
const PATHS: &[&str] = &[
    "*path", "paths", "fullname", "filename", "file", "files", "folder", "directory", "url",
    "category", "categories", "taxonomy", "lineage", "wbs*",
];

/// What a header's names say about the links.
#[derive(Default)]
pub(super) struct Links {
    /// With the likeliest ids.
    pub(super) columns: Columns,
    /// Whether those are called `id` or the like, or were asked for.
    pub(super) has_own_ids: bool,
    /// Other columns whose names could stand over the ids.
    pub(super) other_ids: Vec<usize>,
    /// As `supervisor` beside `manager`.
    pub(super) other_parent: Option<usize>,
}

impl Links {
    /// `None` unless `header` names links.
    pub(super) fn of(options: &Options, header: &[Cow<str>]) -> Option<Self> {
        let has_names = options.columns().any(|asked| position(asked).is_none());
        // Where flags give all the links by number, any row would pass for a header.
        if options.names_links() && !options.id_column.is_empty() && !has_names {
            return None;
        }
        let (keys, asked_id) = (keys(header), find(header, options.id_column));
        let choose = |asked: &str, usual, may_guess: bool| match asked {
            "" => ranked(&keys, usual).find(|&column| may_guess && Some(column) != asked_id),
            asked => find(header, asked),
        };
        let parent = choose(options.parent_column, PARENTS, !options.names_links());
        let left = choose(options.left_column, LEFTS, options.parent_column.is_empty());
        let right = choose(options.right_column, RIGHTS, options.parent_column.is_empty());
        if parent.or(left).or(right).is_none() {
            let source = choose("", SOURCES, !options.names_links())?;
            let id = choose(options.id_column, TARGETS, true)?;
            let columns = Columns { id, parent: Some(source), ..Columns::EDGE };
            return Some(Self { columns, has_own_ids: true, ..Self::default() });
        }
        // `parent_category_id` points at `category_id`, and `manager_name` at a name.
        let parent_key = parent.map_or("", |parent| &keys[parent]);
        let owners = ["parent", "manager", "supervisor"];
        let implied = owners.iter().find_map(|owner| parent_key.strip_prefix(owner));
        let own = [implied.filter(|key| !key.is_empty()).as_slice(), IDS].concat();
        let any_id: &[&str] = if parent_key.ends_with("id") { &["*id"] } else { &[] };
        let is_free = |column: &usize| ![parent, left, right].contains(&Some(*column));
        let mut ids = ranked(&keys, &[&own, any_id, NAMES, RARE_IDS].concat()).filter(is_free);
        let first = (0..header.len()).find(is_free).filter(|_| has_names);
        let id = if options.id_column.is_empty() { ids.next().or(first) } else { asked_id }?;
        let kind = if keys[id].starts_with("child") { Kind::Links } else { Kind::Nodes };
        // `parent` says what it holds, and `manager_id` and `manager_name` say the same.
        let is_open = !options.names_links() && !parent_key.starts_with('p') && parent.is_some();
        let is_other = |&other: &usize| is_open && keys[other].get(..3) != parent_key.get(..3);
        Some(Self {
            columns: Columns { id, parent, left, right, kind, ..Columns::default() },
            has_own_ids: asked_id.is_some() || own.contains(&&*keys[id]),
            other_ids: ids.filter(|_| asked_id.is_none()).take(8).collect(),
            other_parent: ranked(&keys, PARENTS).find(is_other),
        })
    }
}

/// A column given by its number, from 1.
pub(super) fn position(column: &str) -> Option<usize> {
    column.parse::<usize>().ok()?.checked_sub(1)
}

/// A number counts the columns if there are so many, and is otherwise a name, such as `2024`.
pub(super) fn find(header: &[Cow<str>], asked: &str) -> Option<usize> {
    let counted = position(asked).filter(|&column| column < header.len());
    let exact = || header.iter().position(|name| name == asked);
    let alike = || header.iter().position(|name| word::same_key(name, asked));
    counted.or_else(exact).or_else(alike).filter(|_| !asked.is_empty())
}

pub(super) fn display_names(header: &[Cow<str>]) -> Option<usize> {
    ranked(&keys(header), DISPLAY_NAMES).next()
}

pub(super) fn is_depth(name: &str) -> bool {
    word::is_any(name, &["level", "depth"])
}

pub(super) fn heads_paths(name: &str) -> bool {
    let key = String::from_iter(word::key(name));
    !name.contains(['/', '\\', '>', '.', ':']) && PATHS.iter().any(|it| matches(it, &key))
}

/// Whether numbers under `name` identify their rows, and are no amounts.
pub(super) fn heads_codes(name: &str) -> bool {
    let (key, codes) = (
        String::from_iter(word::key(name)),
        ["", "*code", "*id", "*number", "no", "nr", "section"],
    );
    heads_paths(name) || codes.iter().any(|it| matches(it, &key))
}

/// Whether `name` is a word for a column. `David` ends in "id", so few patterns count.
pub(super) fn is_known(name: &str) -> bool {
    let key = String::from_iter(word::key(name));
    [IDS, NAMES, RARE_IDS, DISPLAY_NAMES, PARENTS].iter().any(|names| names.contains(&&*key))
        || heads_paths(name)
}

pub(super) fn keys(header: &[Cow<str>]) -> Vec<String> {
    header.iter().map(|name| word::key(name).collect()).collect()
}

/// The columns whose keys match one of `patterns`, in the order of those.
fn ranked(keys: &[String], patterns: &[&str]) -> impl Iterator<Item = usize> + use<> {
    let rank = |key: &String| patterns.iter().position(|pattern| matches(pattern, key));
    let mut ranks =
        Vec::from_iter(keys.iter().zip(0..).filter_map(|(key, at)| Some((rank(key)?, at))));
    ranks.sort_unstable();
    ranks.into_iter().map(|(_, column)| column)
}

fn matches(pattern: &str, key: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => key.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => key == pattern,
    }
}

/// The first few of a header's names, for a message.
pub(super) fn list(names: impl Iterator<Item = impl AsRef<str>>) -> String {
    let mut text = String::new();
    for name in names.filter(|name| !name.as_ref().is_empty()) {
        if text.len() > 300 {
            return text + ", ...";
        }
        text += if text.is_empty() { "" } else { ", " };
        text += &quote(name.as_ref());
    }
    text
}
