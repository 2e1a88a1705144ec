//! Nodes by the names that the user's file gives them, in both directions.

use std::{borrow::Cow, collections::BTreeMap, fmt::Write};

use ahash::AHashMap;
use anyhow::{Result, anyhow, bail};

use crate::{
    error::{Error, quote},
    formats::{integer, normalize},
    meter::Unmetered,
};

pub(super) struct Names<'a> {
    /// Empty where the nodes go by their ids.
    labels: &'a BTreeMap<i64, String>,
    /// The lowest id of each name, and how many nodes have it.
    ids: AHashMap<&'a str, (i64, usize)>,
}

impl<'a> Names<'a> {
    pub(super) fn new(labels: &'a BTreeMap<i64, String>) -> Self {
        let mut ids = AHashMap::new();
        for (&id, label) in labels {
            ids.entry(label.as_str()).or_insert((id, 0)).1 += 1;
        }
        Self { labels, ids }
    }

    /// A node as it is printed and may be typed: `name@id` where the name is shared or missing.
    pub(super) fn of(&self, id: i64) -> String {
        match self.labels.get(&id) {
            _ if self.labels.is_empty() => id.to_string(),
            Some(label) if self.ids[label.as_str()].1 == 1 => printable(label).into(),
            label => format!("{}@{id}", printable(label.map_or("", |label| label))),
        }
    }

    pub(super) fn list(&self, ids: &[i64]) -> String {
        ids.iter().map(|&id| self.of(id)).collect::<Vec<_>>().join(", ")
    }

    /// The node that the user means by `name`, as the value of `flag`.
    pub(super) fn find(&self, flag: &str, name: &str) -> Result<i64> {
        let name = normalize(name.trim(), &Unmetered)?;
        let id = match self.ids.get(&*name) {
            _ if self.labels.is_empty() => integer(&name),
            Some(&(id, 1)) => Some(id),
            Some((_, count)) => {
                let sharers = self.labels.iter().filter(|(_, label)| **label == name);
                let examples: Vec<_> = sharers.map(|(&id, _)| id).take(5).collect();
                let (name, examples) = (quote(&name), self.list(&examples));
                bail!("{flag}: {count} nodes are named {name}: pick one, as in {examples}");
            }
            None => name.rsplit_once('@').and_then(|(label, id)| {
                integer(id).filter(|id| {
                    label.is_empty() || self.labels.get(id).is_some_and(|it| it == label)
                })
            }),
        };
        id.ok_or_else(|| {
            let like =
                self.labels.iter().find(|(_, label)| label.to_lowercase() == name.to_lowercase());
            let hint =
                like.map_or(String::new(), |(&id, _)| format!("; did you mean {}?", self.of(id)));
            anyhow!("{flag}: no node is named {}{hint}", quote(&name))
        })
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
            let is_separator =
                |c| matches!(c, ',' | '\n') || (matches!(c, ' ' | '\t') && self.labels.is_empty());
            for name in list.split(is_separator).filter(|name| !name.trim().is_empty()) {
                ids.push(self.find(flag, name)?);
            }
        }
        Ok(ids)
    }

    /// Puts the refusal of a move into the user's flags and names.
    pub(super) fn translate(&self, error: anyhow::Error) -> anyhow::Error {
        let reworded = error.downcast_ref().and_then(|refusal: &Error| {
            let (id, fault) = refusal.faulty_move()?;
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

/// Escapes what a terminal would obey rather than show. The escapes are also JSON's.
pub(super) fn printable(text: &str) -> Cow<'_, str> {
    let is_command =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_command) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if is_command(c) {
            _ = write!(escaped, "\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}
