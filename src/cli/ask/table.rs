//! Every node's opening as a row of CSV, in the file's labels and unit.

use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};

use crate::{
    cli::{names::Names, spreadsheet::as_text},
    printable::printable,
    v1::NodeTable,
};

pub(super) fn write(table: &NodeTable, names: &Names) -> Result<()> {
    let NodeTable { nodes, parents, subtrees, best_replies, scores, opponent_scores } = table;
    let columns = [parents, subtrees, best_replies, scores, opponent_scores];
    ensure!(columns.iter().all(|it| it.len() == nodes.len()), "the server's table is ragged");
    let (is_shown, has_names) = (io::stdout().is_terminal(), !names.names.is_empty());
    let mut out =
        csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(io::stdout().lock());
    let header = ["node", "name", "parent", "subtree", "best_reply", "score", "opponent_score"];
    let header = header.into_iter().filter(|&title| has_names || title != "name");
    out.write_record(header).map_err(cause)?;
    let mut record = csv::ByteRecord::new();
    for (row, &node) in nodes.iter().enumerate() {
        let mut push = |cell: &str| {
            let cell = if is_shown { printable(cell) } else { cell.into() };
            record.push_field(as_text(&cell).as_bytes());
        };
        // The schema repeats the node where it has no parent, or leaves no reply.
        let other = |id| if id == node { "".into() } else { names.key(id) };
        push(&names.key(node));
        if has_names {
            push(names.names.get(node).unwrap_or_default());
        }
        push(&other(parents[row]));
        push(&names.points(subtrees[row]));
        push(&other(best_replies[row]));
        push(&names.points(scores[row]));
        push(&names.points(opponent_scores[row]));
        out.write_byte_record(&record).map_err(cause)?;
        record.clear();
    }
    Ok(out.flush()?)
}

/// A closed pipe must be seen as one.
fn cause(error: csv::Error) -> anyhow::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error).into(),
        _ => error.into(),
    }
}
