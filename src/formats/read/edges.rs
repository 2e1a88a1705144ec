//! A row for each edge, in either direction.

use std::mem;

use super::columns::{self, Columns};
use crate::error::Reason;
use crate::formats::build::{Draft, Pieces, offer_roots};
use crate::formats::syntax::Rows;
use crate::formats::{Format, Parsed, Result, text::number};

#[derive(Clone, Copy, Default)]
struct Vertex {
    degree: u32,
    /// Whether some edge has it as its first end, and as its second.
    is_end: [bool; 2],
    /// All its neighbors, XORed: once only one is left, that one.
    neighbors: usize,
}

pub(crate) fn read<'a>(
    mut draft: Draft<'a>,
    rows: &mut Rows<'a>,
    columns: &Columns,
) -> Result<Parsed> {
    let (input, columns) = (draft.input, [columns.parent.unwrap_or(0), columns.id]);
    let (mut vertices, mut pieces) = (Vec::new(), Pieces::default());
    for row in rows.by_ref() {
        let mut row = row?;
        let mut pair = [0; 2];
        for (end, column) in columns.into_iter().enumerate() {
            if row.cell(column).is_empty() {
                return Err(input.unreadable(row.at, "expected the two ends of an edge"));
            }
            pair[end] = draft.intern(mem::take(&mut row.cells[column]), row.at)?;
            if pair[end] == vertices.len() {
                check_is_one(&draft, pair[end])?;
                input.push(&mut vertices, Vertex::default())?;
                pieces.grow(input, vertices.len())?;
            }
            vertices[pair[end]].is_end[end] = true;
            vertices[pair[end]].degree += 1;
        }
        let [a, b] = pair;
        if !pieces.join(a, b) {
            let (reason, problem) = if a == b {
                (Reason::SelfLink, "joins a node to itself")
            } else {
                (Reason::Cycle, "is repeated or closes a cycle")
            };
            let message = format!("the edge from {} to {} {problem}", draft.name(a), draft.name(b));
            return Err(input.error(reason, row.at, message));
        }
        vertices[a].neighbors ^= b;
        vertices[b].neighbors ^= a;
    }
    input.meter.pass(vertices.len(), size_of::<(u32, u32)>())?;
    let apart = (1..vertices.len()).find(|&node| pieces.leader(node) == node);
    if let Some(apart) = apart.filter(|_| !draft.takes_forest()) {
        let (name, first) = (draft.name(apart), draft.cite(0));
        let refuse = |it| input.error(Reason::Disconnected, draft.nodes[apart].at(), it);
        let message = format!("no path joins {name} to {first}");
        // Any lines of two words are such pairs, and joining them would make a tree of anything.
        return Err(if vertices.iter().all(|vertex| vertex.degree == 1) {
            refuse(message + ": no two rows share a node, so they are hardly the edges of a tree")
        } else {
            offer_roots(refuse(message))
        });
    }
    let member = |node| (pieces.leader(node) as u32, node as u32);
    let mut members = Vec::from_iter((0..draft.nodes.len()).map(member));
    members.sort_unstable();
    for piece in members.chunk_by(|a, b| a.0 == b.0) {
        hang(&mut draft, &mut vertices, piece.iter().map(|&(_, node)| node as usize));
    }
    let mut parsed = draft.finish(Format::Edges)?;
    if rows.header.is_some() {
        parsed.method += &format!(" between {}", columns::list(rows, &columns));
    }
    Ok(parsed)
}

/// In `1 -> 2 4`, the 4 may be a length or another child.
fn check_is_one(draft: &Draft, node: usize) -> Result<()> {
    let (input, entry) = (draft.input, &draft.nodes[node]);
    let is_several = entry.name.contains(' ') && entry.name.split(' ').all(number::is_number);
    let doubt = || (entry.at(), format!("{} may be one node or several", draft.name(node)));
    input.check_doubt(Format::Edges, is_several.then(doubt))
}

/// Gives each node of a piece its parent, by plucking leaves until only the root is left.
fn hang(draft: &mut Draft, vertices: &mut [Vertex], piece: impl Iterator<Item = usize> + Clone) {
    // Where all edges point one way, the root is the one node that is never at their other end.
    let only_never = |end: usize| {
        let mut nodes = piece.clone().filter(|&node| !vertices[node].is_end[end]);
        nodes.next().filter(|_| nodes.next().is_none())
    };
    let first_by_name = || piece.clone().min_by_key(|&node| &draft.nodes[node].name);
    let root = only_never(1).or_else(|| only_never(0)).or_else(first_by_name);
    for mut leaf in piece {
        while vertices[leaf].degree == 1 && Some(leaf) != root {
            let parent = vertices[leaf].neighbors;
            draft.nodes[leaf].set_parent(Some(parent));
            vertices[leaf].degree = 0;
            vertices[parent].degree -= 1;
            vertices[parent].neighbors ^= leaf;
            leaf = parent;
        }
    }
}
