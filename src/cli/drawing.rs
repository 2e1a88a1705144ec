//! The tree with who owns what, for the terminal and for Graphviz.

use std::io::{self, Write};

use super::names::Names;
use crate::{
    tree::{HashMap, HashSet},
    v1::{Node, Standing, Tree},
};

/// One for each player, light enough for black text.
const COLORS: [&str; 8] =
    ["#f4a6a0", "#9ecbf0", "#a8dba8", "#f6d983", "#cdb4e6", "#f8bf8a", "#9fe0dc", "#f3b6d8"];

pub(super) struct Drawing {
    tree: Tree,
    blocked: HashSet<i64>,
    /// The places in `tree.nodes` of each id's children, left before right, else by id.
    /// The root is under `None`.
    children: HashMap<Option<i64>, Vec<usize>>,
}

/// What the nodes and the players are called, and where the players stand.
pub(super) struct Legend<'a> {
    pub(super) names: &'a Names,
    pub(super) standings: &'a [Standing],
    pub(super) players: &'a [String],
}

/// Who has a node or will get it.
#[derive(Clone, Copy)]
struct Owner {
    player: usize,
    has_claimed: bool,
}

impl Drawing {
    pub(super) fn new(mut tree: Tree) -> Self {
        let rights: HashSet<_> = tree.nodes.iter().filter_map(|node| node.right).collect();
        tree.nodes.sort_by_key(|node| (rights.contains(&node.id()), node.id));
        let mut children = HashMap::<_, Vec<_>>::default();
        for (place, node) in tree.nodes.iter().enumerate() {
            children.entry(node.parent).or_default().push(place);
        }
        Self { blocked: tree.blocked.iter().copied().collect(), tree, children }
    }

    pub(super) fn text(&self, out: &mut dyn Write, legend: &Legend) -> io::Result<()> {
        let &Legend { names, standings, players } = legend;
        let owners = owners(standings);
        let title = if standings.len() == 2 {
            "Owners at the end (* marks a move made)"
        } else {
            "Owners now"
        };
        writeln!(out, "\n{title}")?;
        let margin = players.iter().map(|player| player.len()).max().unwrap_or(0);
        let mut stack: Vec<_> = self.under(None).map(|root| (root, String::new(), "")).collect();
        while let Some((node, indent, twig)) = stack.pop() {
            let (owner, mark) = match owners.get(&node.id()) {
                Some(owner) => (
                    players[owner.player].as_str(),
                    if owner.has_claimed && standings.len() == 2 { '*' } else { ' ' },
                ),
                None if self.blocked.contains(&node.id()) => ("blocked", ' '),
                None => ("-", ' '),
            };
            writeln!(out, "{owner:margin$} {mark} {indent}{twig}{}", self.caption(node, names))?;
            let indent = indent
                + match twig {
                    "" => "",
                    "└─ " => "   ",
                    _ => "│  ",
                };
            for (from_last, child) in self.under(node.id).rev().enumerate() {
                stack.push((child, indent.clone(), if from_last == 0 { "└─ " } else { "├─ " }));
            }
        }
        Ok(())
    }

    pub(super) fn dot(&self, out: &mut dyn Write, legend: &Legend) -> io::Result<()> {
        let &Legend { names, standings, players } = legend;
        let owners = owners(standings);
        let key = players
            .iter()
            .zip(COLORS)
            .map(|(player, color)| format!("<td bgcolor=\"{color}\">{player}</td>"));
        writeln!(out, "graph tree {{\n  ordering=out")?;
        writeln!(
            out,
            "  label=<<table border=\"0\"><tr>{}</tr></table>>",
            key.collect::<String>()
        )?;
        writeln!(out, "  node [style=filled, fillcolor=white]")?;
        for node in &self.tree.nodes {
            // Graphviz obeys backslashes and HTML entities even inside quotes, and fails on a
            // string of 16 KiB.
            let caption = self.caption(node, names);
            let label = caption[..caption.floor_char_boundary(3000)]
                .replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('&', "&amp;");
            write!(out, "  {} [label=\"{label}\"", node.id())?;
            match owners.get(&node.id()) {
                Some(&Owner { player, has_claimed }) => {
                    let (color, width) =
                        (COLORS[player % COLORS.len()], if has_claimed { 3 } else { 1 });
                    writeln!(out, ", fillcolor=\"{color}\", penwidth={width}]")?;
                }
                None if self.blocked.contains(&node.id()) => {
                    writeln!(out, ", fillcolor=gray, shape=box]")?
                }
                None => writeln!(out, "]")?,
            }
        }
        for (parent, child) in self.tree.nodes.iter().filter_map(|node| node.parent.zip(node.id)) {
            writeln!(out, "  {parent} -- {child}")?;
        }
        writeln!(out, "}}")
    }

    fn under(&self, parent: Option<i64>) -> impl DoubleEndedIterator<Item = &Node> {
        self.children.get(&parent).into_iter().flatten().map(|&place| &self.tree.nodes[place])
    }

    fn caption(&self, node: &Node, names: &Names) -> String {
        match self.tree.weights.get(&node.id()) {
            Some(&weight) => format!("{} ({})", names.of(node.id()), names.points(weight)),
            None => names.of(node.id()),
        }
    }
}

fn owners(standings: &[Standing]) -> HashMap<i64, Owner> {
    let mut owners = HashMap::default();
    for (player, standing) in standings.iter().enumerate() {
        for (nodes, has_claimed) in [(&standing.final_nodes, false), (&standing.nodes, true)] {
            owners.extend(nodes.iter().map(|&id| (id, Owner { player, has_claimed })));
        }
    }
    owners
}
