//! A validated tree on flat arrays.
//!
//! Each form is checked by its own file and ends up the same: a parent and a subtree size for every
//! node, which answers the commonest questions. Children and traversals come from an Euler tour,
//! laid out when first needed. There are no adjacency lists and no recursion.

mod columns;
mod diagnose;
mod edges;
mod hash;
mod ids;
mod level_order;
mod links;
mod peel;
mod table;
mod terrain;
mod tour;

use std::sync::OnceLock;

pub use self::links::Node;
pub(crate) use self::{
    columns::Columns,
    hash::{HashMap, HashSet, Keyed},
    level_order::count_entries,
    links::Links,
    terrain::Weight,
};
use self::{ids::Ids, terrain::Terrain, tour::Tour};
use crate::{
    error::{Error, Reason},
    meter::{Meter, Unmetered},
};

/// The most nodes that the 32-bit arrays can hold, with their flags and two tour steps a node.
pub(crate) const MAX_NODES: usize = 500_000_000;

/// How many turns ahead a loop asks for memory that it will visit at random.
const AHEAD: usize = 32;

/// The caller's name for a node.
pub(crate) type NodeId = i64;

/// A node's id, parent, left and right, as they were sent. A link that is absent repeats the id.
type Row = [NodeId; 4];

// The columns of a row.
const ID: usize = 0;
const PARENT: usize = 1;
const LEFT: usize = 2;
const RIGHT: usize = 3;

/// A node's place in the arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeIndex(u32);

impl NodeIndex {
    pub(crate) fn get(self) -> usize {
        self.0 as usize
    }
}

/// How a neighbor is linked to a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Direction {
    /// In a tree given as edges.
    Undirected,
    /// It is the node's parent.
    Parent,
    /// It is the node's left child.
    Left,
    /// It is the node's right child.
    Right,
    /// It is the node's child, in a tree given by parents alone.
    Child,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Binary,
    Parents,
    Edges,
}

/// A node's parent, with the top bit set for a right child.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Uplink(u32);

impl Uplink {
    const NONE: Self = Self(u32::MAX >> 1);

    fn new(parent: u32, is_right: bool) -> Self {
        Self(parent | u32::from(is_right) << 31)
    }

    fn parent(self) -> u32 {
        self.0 & Self::NONE.0
    }

    fn is_right(self) -> bool {
        self.0 > Self::NONE.0
    }
}

/// What a tree holds for each node, side by side so that one cache miss fetches both.
#[derive(Clone, Copy, Debug)]
struct Cell {
    uplink: Uplink,
    /// How many nodes its subtree has.
    size: u32,
}

impl Cell {
    const LONE: Self = Self { uplink: Uplink::NONE, size: 1 };
}

/// A tree that is known to be valid, with the points that its nodes are worth.
#[derive(Clone, Debug)]
pub struct Tree {
    ids: Ids,
    form: Form,
    cells: Vec<Cell>,
    /// Absent where every node is free and worth 1.
    terrain: Option<Box<Terrain>>,
    tour: OnceLock<Box<Tour>>,
}

impl Tree {
    /// Reads LeetCode notation, such as `[1,2,3,null,4]`.
    pub fn from_level_order(text: &str) -> Result<Self, Error> {
        Self::read_level_order(text, &Unmetered)
    }

    /// Builds a tree from nodes in any order, linked down, up or both ways.
    pub fn from_nodes(nodes: impl IntoIterator<Item = Node>) -> Result<Self, Error> {
        let (nodes, mut links) = (nodes.into_iter(), Links::default());
        links.reserve(nodes.size_hint().0.min(MAX_NODES), &Unmetered)?;
        for node in nodes {
            links.push([Some(node.id), node.parent, node.left, node.right]);
        }
        Self::read_links(links, &Unmetered)
    }

    /// Builds a tree of two nodes or more from undirected edges in any order.
    pub fn from_edges(edges: impl IntoIterator<Item = (i64, i64)>) -> Result<Self, Error> {
        let (sources, targets) = edges.into_iter().unzip();
        Self::read_edges(sources, targets, &Unmetered)
    }

    /// Sets what nodes are worth, as `(id, points)`, and which ones nobody may claim or cross.
    /// Unlisted nodes are free and worth 1.
    pub fn with_terrain(self, weights: &[(i64, i64)], blocked: &[i64]) -> Result<Self, Error> {
        self.read_terrain(weights, blocked, &Unmetered)
    }

    fn new(ids: Ids, form: Form, cells: Vec<Cell>) -> Self {
        Self { ids, form, cells, terrain: None, tour: OnceLock::new() }
    }

    pub(crate) fn len(&self) -> usize {
        self.cells.len()
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = NodeIndex> + use<> {
        (0..self.len() as u32).map(NodeIndex)
    }

    pub(crate) fn id(&self, node: NodeIndex) -> NodeId {
        self.ids.id(node.0)
    }

    pub(crate) fn find(&self, id: NodeId) -> Option<NodeIndex> {
        let node = NodeIndex(self.ids.place(id));
        (node.get() < self.len()).then_some(node)
    }

    /// A tree given as edges hangs from an arbitrary node.
    pub(crate) fn parent(&self, node: NodeIndex) -> Option<NodeIndex> {
        let uplink = self.cells[node.get()].uplink;
        (uplink != Uplink::NONE).then(|| NodeIndex(uplink.parent()))
    }

    pub(crate) fn is_undirected(&self) -> bool {
        self.form == Form::Edges
    }

    /// Blocked ones included, in O(1) each once the tree is indexed.
    pub(crate) fn neighbors(&self, node: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        self.parent(node).into_iter().chain(self.children(node))
    }

    /// The same neighbors by one quick scan, which beats indexing the tree for a single question.
    pub(crate) fn scan_neighbors(&self, node: NodeIndex, mut visit: impl FnMut(NodeIndex)) {
        const BLOCK: usize = 64;
        if let Some(parent) = self.parent(node) {
            visit(parent);
        }
        let is_child = |cell: &Cell| cell.uplink.parent() == node.0;
        for (start, block) in (0..).step_by(BLOCK).zip(self.cells.chunks(BLOCK)) {
            // A fold with no early exit compiles to vector instructions.
            if block.iter().fold(false, |found, cell| found | is_child(cell)) {
                let children = (start..).zip(block).filter(|(_, cell)| is_child(cell));
                children.for_each(|(child, _)| visit(NodeIndex(child)));
            }
        }
    }

    pub(crate) fn direction(&self, node: NodeIndex, neighbor: NodeIndex) -> Direction {
        match self.form {
            Form::Edges => Direction::Undirected,
            _ if self.parent(node) == Some(neighbor) => Direction::Parent,
            Form::Parents => Direction::Child,
            Form::Binary if self.cells[neighbor.get()].uplink.is_right() => Direction::Right,
            Form::Binary => Direction::Left,
        }
    }

    /// The bytes that the tree holds once it is indexed.
    pub(crate) fn footprint(&self) -> usize {
        let terrain = if self.terrain.is_some() { Terrain::BYTES_PER_NODE } else { 0 };
        self.ids.footprint()
            + self.len() * (size_of::<Cell>() + Self::INDEX_BYTES_PER_NODE + terrain)
    }
}

/// Checks a form's node count, and announces the work and the memory of building it.
fn admit(nodes: usize, bytes_per_node: usize, meter: &dyn Meter) -> Result<(), Error> {
    match nodes {
        0 => Err(no_tree()),
        1..=MAX_NODES => meter.pass(nodes, bytes_per_node),
        _ => {
            let message =
                format!("the tree has {nodes} nodes, and at most {MAX_NODES} can be held");
            Err(Error::new(Reason::TooManyNodes, "tree", message))
        }
    }
}

pub(crate) fn no_tree() -> Error {
    let message = "there is no tree: give one node or more as nodes, level_order, edges or columns";
    Error::new(Reason::MissingTree, "tree", message)
}
