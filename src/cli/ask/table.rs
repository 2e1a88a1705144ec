//! Every node's opening as a row of CSV, in the file's labels and unit.

use std::{
    borrow::Cow,
    io::{self, IsTerminal, Write},
    ops::Range,
    thread,
};

use anyhow::{Result, ensure};

use crate::{
    cli::{names::Names, spreadsheet::as_text},
    printable::printable,
    v1::NodeTable,
};

/// How many rows each of two threads formats at a time.
const CHUNK: usize = 1 << 14;

pub(super) fn write(table: &NodeTable, names: &Names) -> Result<()> {
    let NodeTable { nodes, parents, subtrees, best_replies, scores, opponent_scores } = table;
    let columns = [parents, subtrees, best_replies, scores, opponent_scores];
    ensure!(columns.iter().all(|it| it.len() == nodes.len()), "the server's table is ragged");
    let mut out = io::stdout().lock();
    let name = if names.names.is_empty() { "" } else { "name," };
    writeln!(out, "node,{name}parent,subtree,best_reply,score,opponent_score")?;
    let is_shown = out.is_terminal();
    let chunk = |start: usize| rows(table, start..nodes.len().min(start + CHUNK), names, is_shown);
    for start in (0..nodes.len()).step_by(2 * CHUNK) {
        thread::scope(|scope| {
            let second = scope.spawn(|| chunk(start + CHUNK));
            out.write_all(&chunk(start)?)?;
            out.write_all(&second.join().expect("formatting does not panic")?)
        })?;
    }
    Ok(out.flush()?)
}

/// Control characters are escaped only on a terminal, so that a saved table joins to the user's file.
fn rows(
    table: &NodeTable,
    rows: Range<usize>,
    names: &Names,
    is_shown: bool,
) -> io::Result<Vec<u8>> {
    let (mut out, mut record) = (csv::Writer::from_writer(Vec::new()), csv::ByteRecord::new());
    for row in rows {
        let node = table.nodes[row];
        // The schema repeats the node where it has no parent, or leaves no reply.
        let other = |id| if id == node { "".into() } else { names.key(id) };
        let name = Cow::from(names.names.get(node).unwrap_or_default());
        let texts =
            [names.key(node), name, other(table.parents[row]), other(table.best_replies[row])];
        let texts = texts
            .each_ref()
            .map(|text| if is_shown { printable(text) } else { Cow::from(&**text) });
        let [node, name, parent, reply] = texts.each_ref().map(|text| as_text(text));
        let [subtree, score, opponent_score] =
            [&table.subtrees, &table.scores, &table.opponent_scores]
                .map(|it| names.points(it[row]));
        record.clear();
        record.push_field(node.as_bytes());
        record.extend((!names.names.is_empty()).then_some(&*name));
        record.extend([&*parent, &subtree, &reply, &score, &opponent_score]);
        out.write_byte_record(&record)?;
    }
    out.into_inner().map_err(csv::IntoInnerError::into_error)
}
