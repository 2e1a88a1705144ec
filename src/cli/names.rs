//! Nodes and points as the user's file has them, in both directions.

use std::{borrow::Cow, mem};

use anyhow::{Result, anyhow, bail};

use crate::{
    error::{Error, quote},
    formats::{Format, Labels, Parsed, decimal, integer, normalize},
    meter::Unmetered,
    printable::printable,
};

/// The node under which several roots are joined.
const ADDED_ROOT: &str = "the added root";

pub(super) struct Names {
    /// What the file links its nodes by. Empty where that is their ids.
    pub(super) labels: Labels,
    /// For people. A word that is one node's name and another's label or id means the second.
    pub(super) names: Labels,
    pub(super) weight_decimals: u32,
    added_root: Option<i64>,
    /// Whether the file links its nodes by their labels, so that none is shared.
    are_distinct: bool,
    /// Sorted. Empty unless some name is a number, which could be mistaken for an id.
    ids: Vec<i64>,
}

impl Names {
    /// Takes the labels and names out of `parsed`.
    pub(super) fn take(parsed: &mut Parsed) -> Self {
        let (labels, names) = (mem::take(&mut parsed.labels), mem::take(&mut parsed.names));
        let mut ids = Vec::new();
        if labels.is_empty() && names.iter().any(|(_, name)| integer(name).is_some()) {
            ids.extend(&parsed.ids);
            ids.sort_unstable();
        }
        let Parsed { weight_decimals, added_root, .. } = *parsed;
        let are_distinct = matches!(parsed.format, Format::Table | Format::Edges);
        Self { labels, names, weight_decimals, added_root, are_distinct, ids }
    }

    /// Builds the indexes with which [`Self::of`] finds out whether a name is shared.
    pub(super) fn prepare(&self) {
        if !self.are_distinct || !self.names.is_empty() {
            _ = self.bearers("").next();
        }
    }

    /// A score or a weight in the file's unit.
    pub(super) fn points(&self, points: i64) -> String {
        decimal(points, self.weight_decimals)
    }

    /// A node as it is printed and may be typed: by its name, and its label too where that is needed.
    pub(super) fn of(&self, id: i64) -> String {
        let text = match self.names.get(id) {
            Some(name) if self.bearers(name).take(2).eq([id]) => name.into(),
            Some(name) => format!("{name}@{}", self.key(id)).into(),
            None if self.goes_as_added_root(id) => ADDED_ROOT.into(),
            None => self.key(id),
        };
        printable(&text).into()
    }

    /// What the file links a node by, as `label@id` where the label is shared or missing.
    pub(super) fn key(&self, id: i64) -> Cow<'_, str> {
        match self.labels.get(id) {
            _ if self.labels.is_empty() => id.to_string().into(),
            Some(label) if self.are_distinct || self.labels.ids_of(label).nth(1).is_none() => {
                label.into()
            }
            None if self.goes_as_added_root(id) => ADDED_ROOT.into(),
            label => format!("{}@{id}", label.unwrap_or_default()).into(),
        }
    }

    fn goes_as_added_root(&self, id: i64) -> bool {
        self.added_root == Some(id) && self.bearers(ADDED_ROOT).next().is_none()
    }

    /// The nodes with `word` for a label or an id or, failing that, for a name.
    fn bearers(&self, word: &str) -> impl Iterator<Item = i64> {
        let id = integer(word).filter(|id| self.ids.binary_search(id).is_ok());
        let mut linked = id.into_iter().chain(self.labels.ids_of(word)).peekable();
        let named = linked.peek().is_none().then(|| self.names.ids_of(word));
        linked.chain(named.into_iter().flatten())
    }

    pub(super) fn list(&self, ids: &[i64]) -> String {
        ids.iter().map(|&id| self.of(id)).collect::<Vec<_>>().join(", ")
    }

    /// The node that the user means by `name`, as the value of `flag`.
    pub(super) fn find(&self, flag: &str, name: &str) -> Result<i64> {
        let name = normalize(name.trim(), &Unmetered)?;
        let id = match *Vec::from_iter(self.bearers(&name).take(5)) {
            [] if name == ADDED_ROOT => self.added_root,
            [] => self.find_unlisted(&name),
            [id] => Some(id),
            ref examples => {
                let (count, examples) = (self.bearers(&name).count(), self.list(examples));
                let name = quote(&name);
                bail!("{flag}: {count} nodes are named {name}: pick one, as in {examples}");
            }
        };
        id.ok_or_else(|| anyhow!("{flag}: no node is named {}{}", quote(&name), self.hint(&name)))
    }

    /// An id, or one of the forms with `@`.
    fn find_unlisted(&self, word: &str) -> Option<i64> {
        let by_id = |word: &str| match word.rsplit_once('@') {
            Some((label, id)) => {
                integer(id).filter(|&id| label.is_empty() || self.labels.get(id) == Some(label))
            }
            None => integer(word).filter(|_| self.labels.is_empty()),
        };
        by_id(word).or_else(|| {
            word.match_indices('@').find_map(|(at, _)| {
                let (name, label) = (&word[..at], &word[at + 1..]);
                let mut ids = self.labels.ids_of(label).chain(by_id(label));
                ids.find(|&id| self.names.get(id) == Some(name))
            })
        })
    }

    /// Suggests a node that differs in case, or whose path ends in `name`.
    fn hint(&self, name: &str) -> String {
        let name = name.to_lowercase();
        let is_like = |(_, other): &(i64, &str)| {
            let other = other.to_lowercase();
            let start = other.strip_suffix(&name).map(str::trim_end);
            start.is_some_and(|start| start.is_empty() || start.ends_with(['/', '\\', '>']))
        };
        let like = self.labels.iter().chain(self.names.iter()).find(is_like);
        like.map_or(String::new(), |(id, _)| format!("; did you mean {}?", self.of(id)))
    }

    /// Each value is a list with commas or line breaks, unless it is a name with commas.
    pub(super) fn find_all(&self, flag: &str, values: &[String]) -> Result<Vec<i64>> {
        let mut ids = Vec::new();
        for value in values {
            if let Ok(id) = self.find(flag, value) {
                ids.push(id);
                continue;
            }
            let list = value
                .trim()
                .strip_prefix('[')
                .and_then(|list| list.strip_suffix(']'))
                .unwrap_or(value);
            for name in list.split([',', '\n']).filter(|name| !name.trim().is_empty()) {
                // Ids may have only spaces between them.
                let is_ids = self.labels.is_empty()
                    && name.trim() != ADDED_ROOT
                    && (self.names.is_empty()
                        || name.split_whitespace().all(|word| integer(word).is_some()));
                let names = name.split(|c: char| is_ids && c.is_whitespace());
                for name in names.filter(|name| !name.is_empty()) {
                    ids.push(self.find(flag, name).map_err(|it| self.advise(flag, name, it))?);
                }
            }
        }
        Ok(ids)
    }

    /// Adds advice where `word` is the start of a name that a list has cut at its comma.
    fn advise(&self, flag: &str, word: &str, error: anyhow::Error) -> anyhow::Error {
        let start = format!("{},", word.trim());
        match self.labels.iter().chain(self.names.iter()).find(|(_, it)| it.starts_with(&start)) {
            Some((_, name)) => anyhow!(
                "{error}; for a name with a comma, such as {}, repeat {flag} for each node",
                quote(name)
            ),
            None => error,
        }
    }

    /// Puts the refusal of a move into the user's flags and names.
    pub(super) fn translate(&self, error: anyhow::Error) -> anyhow::Error {
        let Some(refusal) = error.downcast_ref::<Error>() else { return error };
        let reworded = refusal.faulty_move().and_then(|(id, fault)| {
            Some(format!("{}: node {} {fault}", flag(refusal.field())?, self.of(id)))
        });
        anyhow!("{}", printable(&reworded.unwrap_or_else(|| error.to_string())))
    }
}

/// Where the user gave the move in a request's field, such as `history[2]`.
fn flag(field: &str) -> Option<String> {
    let (name, place) = field.trim_end_matches(']').split_once('[').unwrap_or((field, ""));
    Some(match name {
        "history" => format!("--history, move {}", place.parse::<u32>().ok()?.checked_add(1)?),
        "candidates" => "--candidates".into(),
        "opponent_move" => "--opponent".into(),
        _ => return None,
    })
}
