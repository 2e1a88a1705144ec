//! Recognizes adjacency lists, in which a line has a node and all of its neighbors. They are named
//! but not read, since names with spaces and rows with more columns look the same.

use super::candidate::{Candidate, Evidence, Sniffed};
use super::sample::Sample;
use crate::formats::text::{line, number, word};
use crate::formats::{Input, Result, build::Pieces, convert, input::SAMPLE_LINES};
use crate::tree::{HashMap, HashSet};

pub(super) fn sniff<'a>(sample: &'a Sample<'a>) -> Sniffed<'a> {
    find(sample.input, false)
}

/// Under a first line that passes for a header, `NA` and `-` may be nodes as well.
fn find<'a>(input: &Input, is_like_header: bool) -> Sniffed<'a> {
    if input.options.format.is_some() || input.options.columns().next().is_some() {
        return Ok(None);
    }
    let sample = input.sample()?;
    let mut lines = Vec::from_iter(sample.iter().copied().filter(|it| line::remark(it).is_none()));
    let (separators, pattern): (&[&str], _) = if lines.iter().any(|line| line.contains(',')) {
        (&["->", ":", ","], " *(->|:|,) *")
    } else if lines.iter().any(|line| line.contains('\t')) {
        (&[":", "\t"], " *[:\\t] *")
    } else {
        (&["->", ":", " "], "( |:|->)+")
    };
    let has_head = |line: &&str| line.contains(':') || line.contains("->");
    // `a: b c` also reads as an edge to one node, but `a -> New York` is likelier to be that.
    let is_headed = lines.iter().all(has_head)
        && (separators.contains(&",") || lines.iter().all(|line| line.contains(':')));
    if lines.first().is_some_and(|count| number::integer(count.trim()).is_some()) {
        lines.remove(0);
    }
    let rows = Vec::from_iter(lines.iter().map(|line| split(line, separators)));
    input.meter.reserve(rows.iter().map(Vec::len).sum::<usize>() * 8 * size_of::<&str>())?;
    let is_table = !is_like_header && marks_root(&rows);
    if is_table || !is_tree(input, &rows, sample.len() < SAMPLE_LINES)? {
        return Ok(None);
    }
    let evidence = if is_headed { Evidence::Fit } else { Evidence::Trace };
    Ok(Some(Candidate::foreign(evidence, "an adjacency list", &convert::adjacency_lines(pattern))))
}

/// For a text whose first line passes for a header. Only the whole text shows that it is a row.
pub(super) fn note<'a>(sample: &'a Sample<'a>) -> Result<Option<String>> {
    let is_whole = sample.input.sample()?.len() < SAMPLE_LINES;
    Ok(find(sample.input, true)?.filter(|_| is_whole).map(|candidate| candidate.note()))
}

fn split<'a>(line: &'a str, separators: &[&str]) -> Vec<&'a str> {
    let mut names = vec![line];
    for separator in separators {
        names = names.into_iter().flat_map(|name| name.split(separator)).map(str::trim).collect();
    }
    // Only spaces may come in runs.
    names.retain(|name| !name.is_empty() || !separators.contains(&" "));
    names.truncate(names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1));
    names
}

/// Whether a cell says "no parent", as in a table. With a row of its own, `NA` is a node.
fn marks_root(rows: &[Vec<&str>]) -> bool {
    let heads = HashSet::from_iter(rows.iter().filter_map(|row| row.first()));
    let is_blank = |name: &str| (word::is_blank(name) && !word::is_also_name(name)) || name == "-1";
    rows.iter().flatten().any(|name| is_blank(name) && !heads.contains(name))
}

/// Whether some node lists several others, none has two rows, and the edges close no cycle.
fn is_tree(input: &Input, rows: &[Vec<&str>], is_whole: bool) -> Result<bool> {
    let (mut nodes, mut heads, mut edges) =
        (HashMap::default(), HashSet::default(), HashSet::default());
    let mut pieces = Pieces::default();
    let rows = Vec::from_iter(rows.iter().filter(|row| !row.is_empty()));
    if !rows.iter().all(|row| !row[0].is_empty() && heads.insert(row[0])) {
        return Ok(false);
    }
    for &row in &rows {
        for name in row {
            let next = nodes.len();
            let (node, head) = (*nodes.entry(name).or_insert(next), nodes[&row[0]]);
            pieces.grow(input, nodes.len())?;
            let is_new = node != head && edges.insert((node.min(head), node.max(head)));
            if is_new && !pieces.join(node, head) {
                return Ok(false);
            }
        }
    }
    let is_connected = edges.len() + 1 == nodes.len();
    Ok(rows.len() > 1 && rows.iter().any(|row| row.len() > 2) && (is_connected || !is_whole))
}
