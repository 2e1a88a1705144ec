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

/// The columns that were chosen, and how sure that is.
#[derive(Default)]
pub(super) struct Choice {
    pub(super) columns: Columns,
    /// Whether the ids' header is a word that is as often data.
    pub(super) is_unusual: bool,
    /// Other columns whose headers could stand over the ids.
    pub(super) other_ids: Vec<usize>,
    /// Where several columns could have served: their role, and a note on the choice.
    pub(super) notes: Vec<(&'static str, String)>,
}

impl Choice {
    /// The columns that `header` names, if it is a header.
    pub(super) fn named(options: &Options, header: &[Cow<str>]) -> Option<Self> {
        let mut search = Search::new(header);
        // Links that are asked for replace the usual ones.
        let usual = |names| if options.names_links() { &[][..] } else { names };
        let sides = |names| if options.parent_column.is_empty() { names } else { &[][..] };
        let parent = search.find(options.parent_column, usual(PARENTS), "parent");
        let left = search.find(options.left_column, sides(LEFTS), "left");
        let right = search.find(options.right_column, sides(RIGHTS), "right");
        let mut columns = Columns { parent, left, right, ..Columns::default() };
        let (mut other_ids, mut is_unusual) = (Vec::new(), false);
        if parent.or(left).or(right).is_none() {
            columns.parent = Some(search.find("", usual(SOURCES), "parent")?);
            columns.id = search.find(options.id_column, TARGETS, "id")?;
            columns.kind = Kind::Edges;
        } else {
            // `parent_category_id` points at `category_id`, and `manager_name` at a name.
            let parent_key = parent.map_or(String::new(), |parent| search.keys[parent].clone());
            let owners = ["parent", "manager", "supervisor"];
            let implied = owners.iter().find_map(|owner| parent_key.strip_prefix(owner));
            let implied = implied.filter(|key| !key.is_empty());
            let any_id: &[&str] = if parent_key.ends_with("id") { &["*id"] } else { &[] };
            let tiers = [implied.as_slice(), IDS, any_id, NAMES, RARE_IDS];
            columns.id =
                tiers.iter().find_map(|names| search.find(options.id_column, names, "id"))?;
            if search.keys[columns.id].starts_with("child") {
                columns.kind = Kind::Links;
            }
            if options.id_column.is_empty() {
                other_ids = search.all(&tiers.concat());
                let usual = tiers[..tiers.len() - 1].concat();
                is_unusual = !usual.iter().any(|it| matches(it, &search.keys[columns.id]));
                // Under any header, the first column is likelier.
                if is_unusual && !search.taken.contains(&0) {
                    other_ids.insert(0, 0);
                }
            }
        }
        // The summary says which column has the ids.
        search.notes.retain(|(role, _)| *role != "id" || !options.id_column.is_empty());
        let choice = Self { columns, is_unusual, other_ids, notes: search.notes };
        search.by_name.then(|| choice.with_extras(options, header))
    }

    /// Finds the weights and the names.
    pub(super) fn with_extras(mut self, options: &Options, header: &[Cow<str>]) -> Self {
        let mut search = Search::new(header);
        self.columns.weight = search.find(options.weight_column, &[], "weight");
        search.taken.clear();
        self.columns.name = search.find(options.name_column, &[], "name");
        self.notes.append(&mut search.notes);
        self.find_names(options, header);
        self
    }

    /// Finds the names that were not asked for, where the host wants them.
    pub(super) fn find_names(&mut self, options: &Options, header: &[Cow<str>]) {
        if options.finds_names && options.name_column.is_empty() {
            self.columns.name = find(header, "", DISPLAY_NAMES).filter(|&it| it != self.columns.id);
        }
    }

    /// The columns of a table without a header: those asked for by number, else the first two.
    pub(super) fn numbered(options: &Options) -> Self {
        let (left, right) = (position(options.left_column), position(options.right_column));
        let id = position(options.id_column).unwrap_or(0);
        let first_other = (!options.names_links()).then_some(usize::from(id == 0));
        let parent = position(options.parent_column).or(first_other);
        let id = if parent == Some(id) && options.id_column.is_empty() { 1 } else { id };
        let (weight, name) = (position(options.weight_column), position(options.name_column));
        let columns = Columns { id, parent, left, right, weight, name, kind: Kind::Nodes };
        Self { columns, ..Self::default() }
    }

    /// A column that was asked for and not found.
    pub(super) fn missing<'a>(&self, options: &Options<'a>) -> Option<&'a str> {
        let Columns { parent, left, right, weight, name, .. } = self.columns;
        [
            (options.parent_column, parent),
            (options.left_column, left),
            (options.right_column, right),
            (options.weight_column, weight),
            (options.name_column, name),
        ]
        .into_iter()
        .find_map(|(asked, found)| (!asked.is_empty() && found.is_none()).then_some(asked))
    }

    pub(super) fn into_notes(self) -> impl Iterator<Item = String> {
        self.notes.into_iter().map(|(_, note)| note)
    }
}

/// A column given by its number, from 1.
pub(super) fn position(column: &str) -> Option<usize> {
    column.parse::<usize>().ok()?.checked_sub(1)
}

/// The column of `header` that is asked for by name or number, or else the likeliest of `usual`.
pub(super) fn find(header: &[Cow<str>], asked: &str, usual: &[&str]) -> Option<usize> {
    Search::new(header).find(asked, usual, "")
}

struct Search<'a> {
    header: &'a [Cow<'a, str>],
    keys: Vec<String>,
    taken: Vec<usize>,
    /// Whether anything was found by its name: by number, any row would pass for a header.
    by_name: bool,
    notes: Vec<(&'static str, String)>,
}

impl<'a> Search<'a> {
    fn new(header: &'a [Cow<'a, str>]) -> Self {
        let keys = header.iter().map(|name| word::key(name).collect()).collect();
        Self { header, keys, taken: Vec::new(), by_name: false, notes: Vec::new() }
    }

    /// The first few free columns that have one of the `usual` names.
    fn all(&self, usual: &[&str]) -> Vec<usize> {
        let free = (0..self.header.len()).filter(|column| !self.taken.contains(column));
        let is_usual = |&column: &usize| usual.iter().any(|it| matches(it, &self.keys[column]));
        free.filter(is_usual).take(8).collect()
    }

    /// A number counts the columns if there are so many, and is otherwise a name, such as `2024`.
    fn find_number(&mut self, asked: &str, column: usize, role: &'static str) -> Option<usize> {
        let named = self.header.iter().position(|name| name == asked);
        let found = if column < self.header.len() { column } else { named? };
        if let Some(other) = named.filter(|&named| named != found) {
            let (name, other) = (quote(&self.header[found]), other + 1);
            let note = format!(
                "the {role} is read from column {asked}, which is {name}; \
                 for the one headed {asked}, pass --{role}-column {other}"
            );
            self.notes.push((role, note));
        }
        self.taken.push(found);
        Some(found)
    }

    fn find(&mut self, asked: &str, usual: &[&str], role: &'static str) -> Option<usize> {
        if let Some(column) = position(asked) {
            return self.find_number(asked, column, role);
        }
        let rank = |column: usize| match asked {
            "" => usual.iter().position(|pattern| matches(pattern, &self.keys[column])),
            _ if self.header[column] == asked => Some(0),
            _ => word::same_key(&self.header[column], asked).then_some(1),
        };
        let free = (0..self.header.len()).filter(|column| !self.taken.contains(column));
        let ranked = free.filter_map(|column| Some((rank(column)?, column)));
        let (_, best) = ranked.clone().min()?;
        if let Some((_, other)) = ranked.filter(|&(_, column)| column != best).min() {
            let (best, other) = (quote(&self.header[best]), quote(&self.header[other]));
            let note = format!(
                "the {role} is read from {best}, not {other}; --{role}-column changes that"
            );
            self.notes.push((role, note));
        }
        self.by_name = true;
        self.taken.push(best);
        Some(best)
    }
}

fn matches(pattern: &str, key: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => key.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => key == pattern,
    }
}
