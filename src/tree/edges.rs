//! The `edges` form.

use prefetch_index::prefetch_index;

use super::{AHEAD, Cell, Form, Ids, NodeId, Tree, Uplink, admit, no_tree, table::Table, tour};
use crate::{
    error::{Error, Reason},
    meter::Meter,
};

/// An edge's two ends and two steps, a node's latest step and its cell, and a byte for the tour.
const BYTES_PER_NODE: usize = 5 * size_of::<u32>() + size_of::<Cell>() + 1;

impl Tree {
    pub(crate) fn read_edges(
        sources: Vec<NodeId>,
        targets: Vec<NodeId>,
        meter: &dyn Meter,
    ) -> Result<Self, Error> {
        let count = sources.len();
        if count != targets.len() {
            let message = format!(
                "there are {count} sources and {} targets: give one of each for every edge",
                targets.len()
            );
            return Err(Error::new(Reason::UnequalEdgeArrays, "tree.edges", message));
        }
        if count == 0 {
            return Err(no_tree());
        }
        admit(count + 1, BYTES_PER_NODE, meter)?;
        let edges = sources.iter().copied().zip(targets.iter().copied());
        let (ids, ends) = place(edges.clone(), meter)?;
        meter.spend(count)?;
        match ids.and_then(|ids| hang(ids, ends.as_chunks().0)) {
            Some(tree) => Ok(tree),
            None => Err(diagnose(edges, meter)?),
        }
    }
}

/// The ids, if they may be one more than the edges, and the places of each edge's ends.
fn place(
    edges: impl ExactSizeIterator<Item = (NodeId, NodeId)> + Clone,
    meter: &dyn Meter,
) -> Result<(Option<Ids>, Vec<u32>), Error> {
    let nodes = edges.len() + 1;
    if let Some(ids) = Ids::dense(edges.clone().flat_map(<[NodeId; 2]>::from), nodes) {
        let ends = Vec::from_iter(edges.map(|(a, b)| [ids.place(a), ids.place(b)]));
        return Ok((Some(ids), ends.into_flattened()));
    }
    let mut table = Table::new(nodes, meter)?;
    let mut ends = Vec::with_capacity(2 * edges.len());
    table.intern_all(edges.flat_map(<[NodeId; 2]>::from), |_, place| {
        ends.push(place);
        (place as usize) < nodes
    });
    Ok(((table.len() == nodes).then_some(Ids::Sparse(table)), ends))
}

/// Hangs the edges from the first one's source, if they are a tree.
fn hang(ids: Ids, ends: &[[u32; 2]]) -> Option<Tree> {
    // Step 2e goes along edge e and step 2e + 1 comes back, so `origins` says where each starts.
    // The steps out of a node form a ring: whoever arrives against one leaves by the one before.
    let (origins, nodes) = (ends.as_flattened(), ends.len() + 1);
    let mut latest = vec![u32::MAX; nodes];
    for (step, &node) in (0..).zip(origins) {
        latest[node as usize] = step;
    }
    if latest.contains(&u32::MAX) {
        return None;
    }
    let link = |(edge, &[a, b]): (usize, &[u32; 2])| {
        for &ahead in ends.get(edge + AHEAD).into_iter().flatten() {
            prefetch_index(&latest, ahead as usize);
        }
        let mut before = |node: u32, step| std::mem::replace(&mut latest[node as usize], step);
        let back = before(a, 2 * edge as u32);
        [before(b, 2 * edge as u32 + 1), back]
    };
    let mut steps: Vec<_> = ends.iter().enumerate().map(link).collect();
    drop(latest);
    if !tour::number(steps.as_flattened_mut(), 0) {
        return None;
    }

    // The tour goes down an edge before it comes up.
    let mut cells = vec![Cell { size: nodes as u32, ..Cell::LONE }; nodes];
    for (ends, steps) in ends.iter().zip(&steps) {
        let down = usize::from(steps[1] < steps[0]);
        let size = tour::size([steps[down], steps[1 - down]]);
        cells[ends[1 - down] as usize] = Cell { uplink: Uplink::new(ends[down], false), size };
    }
    Some(Tree::new(ids, Form::Edges, cells))
}

/// Says why edges are no tree, by joining them one at a time.
fn diagnose(
    edges: impl ExactSizeIterator<Item = (NodeId, NodeId)> + Clone,
    meter: &dyn Meter,
) -> Result<Error, Error> {
    fn leader(leaders: &mut [u32], mut node: u32) -> u32 {
        while leaders[node as usize] != node {
            leaders[node as usize] = leaders[leaders[node as usize] as usize];
            node = leaders[node as usize];
        }
        node
    }

    meter.pass(2 * edges.len(), size_of::<u32>())?;
    let mut table = Table::new(2 * edges.len(), meter)?;
    let mut leaders: Vec<u32> = (0..2 * edges.len() as u32).collect();
    for (edge, (a, b)) in edges.clone().enumerate() {
        let [x, y] = [a, b].map(|id| leader(&mut leaders, table.intern(id)));
        if x != y {
            leaders[x.max(y) as usize] = x.min(y);
            continue;
        }
        let twin = edges.clone().take(edge).position(|other| other == (a, b) || other == (b, a));
        let (reason, fault) = match twin {
            _ if a == b => (Reason::SelfLink, format!("joins node {a} to itself")),
            Some(twin) => {
                (Reason::DuplicateEdge, format!("joins {a} and {b}, as edge {twin} does"))
            }
            None => {
                (Reason::Cycle, format!("closes a cycle, since {a} and {b} are already joined"))
            }
        };
        let field = format!("tree.edges.sources[{edge}]");
        return Ok(Error::new(reason, field, format!("edge {edge} {fault}: remove it")));
    }
    let nodes = table.len();
    let apart = (0..nodes as u32).find(|&node| leader(&mut leaders, node) != 0).unwrap_or_default();
    let ids = Ids::Sparse(table);
    let message = format!(
        "the edges form {} separate trees, and none lead from node {} to node {}: add edges to join them",
        nodes - edges.len(),
        ids.id(0),
        ids.id(apart),
    );
    Ok(Error::new(Reason::Disconnected, "tree.edges", message))
}
