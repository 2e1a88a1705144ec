//! An answer as one line of JSON, with what it takes to read its ids and scores.

use std::{collections::BTreeSet, io::Write};

use anyhow::Result;
use clap::ValueEnum;
use serde::Serialize;
use serde_json::Value;

use crate::{cli::names::Names, printable::printable};

/// The fields of answers that hold ids.
const ID_FIELDS: [&str; 6] = ["node", "neighbor", "bestReply", "line", "nodes", "finalNodes"];

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(super) enum WhichLabels {
    /// Those of every node
    #[default]
    All,
    /// Those of the nodes that the answer mentions
    Answer,
}

#[derive(Clone, Copy)]
pub(super) struct Json {
    pub(super) labels: WhichLabels,
    pub(super) has_names: bool,
}

impl Json {
    pub(super) fn write(
        self,
        out: &mut impl Write,
        answer: &impl Serialize,
        names: &Names,
    ) -> Result<()> {
        let json = serde_json::to_string(answer)?;
        // Every answer has a field, so a comma may follow.
        write!(out, "{}", json.strip_suffix('}').expect("an answer is an object"))?;
        let mut mentioned = BTreeSet::new();
        if self.labels == WhichLabels::Answer {
            collect_ids(&serde_json::from_str(&json)?, false, &mut mentioned);
        }
        let maps = [("labels", &names.labels, true), ("names", &names.names, self.has_names)];
        for (key, labels, _) in maps.into_iter().filter(|it| it.2 && !it.1.is_empty()) {
            write!(out, ",\"{key}\":")?;
            match self.labels {
                WhichLabels::All => write_map(out, labels.iter())?,
                WhichLabels::Answer => {
                    write_map(out, mentioned.iter().filter_map(|&id| Some((id, labels.get(id)?))))?;
                }
            }
        }
        if names.weight_decimals > 0 {
            write!(out, ",\"weightDecimals\":{}", names.weight_decimals)?;
        }
        Ok(writeln!(out, "}}")?)
    }
}

fn write_map<'a>(out: &mut impl Write, labels: impl Iterator<Item = (i64, &'a str)>) -> Result<()> {
    write!(out, "{{")?;
    for (place, (id, label)) in labels.enumerate() {
        let comma = if place > 0 { "," } else { "" };
        write!(out, "{comma}\"{id}\":{}", printable(&serde_json::to_string(label)?))?;
    }
    Ok(write!(out, "}}")?)
}

/// Recurses on the schema's depth, not the tree's.
fn collect_ids(value: &Value, holds_ids: bool, ids: &mut BTreeSet<i64>) {
    match value {
        Value::Object(fields) => {
            for (key, value) in fields {
                collect_ids(value, ID_FIELDS.contains(&key.as_str()), ids);
            }
        }
        Value::Array(items) => items.iter().for_each(|item| collect_ids(item, holds_ids, ids)),
        Value::String(id) if holds_ids => ids.extend(id.parse::<i64>()),
        _ => {}
    }
}
