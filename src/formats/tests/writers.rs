//! Writes a tree in every format, those that are only named included.

/// A tree in which parents come before their children.
pub(super) struct Sample {
    pub(super) parents: Vec<Option<usize>>,
    pub(super) names: Vec<String>,
    /// The nodes shuffled, for formats whose rows may come in any order.
    pub(super) order: Vec<usize>,
}

/// What a format calls the nodes.
#[derive(Clone, Copy)]
pub(super) enum Labels {
    Names,
    Paths(&'static str),
    NumbersFrom(usize),
}

pub(super) struct Writer {
    pub(super) what: &'static str,
    /// The flags that settle it, as `read` takes them. `None` for a format that is only named.
    pub(super) flags: Option<&'static str>,
    pub(super) labels: Labels,
    /// Names with any of these are left out, since the format cannot hold them.
    pub(super) forbidden: &'static str,
    pub(super) max_children: usize,
    /// Whether it must be read without flags, where its names are plain.
    pub(super) is_ordinary: bool,
    pub(super) write: fn(&Sample) -> String,
}

const fn named(
    what: &'static str,
    forbidden: &'static str,
    write: fn(&Sample) -> String,
) -> Writer {
    Writer { flags: None, is_ordinary: false, ..read(what, Labels::Names, forbidden, write) }
}

const fn read(
    flags: &'static str,
    labels: Labels,
    forbidden: &'static str,
    write: fn(&Sample) -> String,
) -> Writer {
    Writer {
        what: flags,
        flags: Some(flags),
        labels,
        forbidden,
        max_children: usize::MAX,
        is_ordinary: true,
        write,
    }
}

/// For a text that may well be another tree.
const fn doubtful(writer: Writer) -> Writer {
    Writer { is_ordinary: false, ..writer }
}

const fn binary(writer: Writer) -> Writer {
    Writer { max_children: 2, ..writer }
}

const PUNCTUATION: &str = " ,;:|\"'#%()[]{}<>*+-/";

#[rustfmt::skip]
pub(super) const WRITERS: &[Writer] = &[
    binary(read("format=level-order", Labels::Names, "", |it| it.slots(false, |node| json(&it.names[node])))),
    binary(read("format=level-order", Labels::NumbersFrom(0), "", |it| it.slots(false, |node| node.to_string()))),
    doubtful(binary(read("format=heap", Labels::Names, "", |it| it.slots(true, |node| json(&it.names[node]))))),
    binary(read("format=proto", Labels::NumbersFrom(0), "", |it| format!("{{\"levelOrder\":\"{}\"}}", it.slots(false, |node| node.to_string())))),
    binary(read("format=table", Labels::Names, "", |it| format!("id,left,right\n{}", it.sides()))),
    read("format=table", Labels::Names, "", |it| format!("id,parent\n{}", it.rows(",", csv))),
    read("format=table", Labels::Names, "", |it| format!("Name\tReports To\r\n{}", it.rows("\t", csv))),
    read("format=table header=no", Labels::Names, "", |it| it.rows(";", quoted)),
    read("format=table", Labels::Names, "", Sample::records),
    read("format=edges", Labels::Names, "", |it| format!("from,to\n{}", it.edges(",", csv))),
    read("format=edges header=no", Labels::Names, PUNCTUATION, |it| it.edges(" ", plain)),
    read("format=edges header=no", Labels::Names, ",;|#%>-\"[{(", |it| it.edges(" -> ", plain)),
    read("format=edges header=no", Labels::NumbersFrom(0), "", |it| it.numbered_edges(0)),
    doubtful(read("header=yes", Labels::NumbersFrom(1), "", |it| format!("{} 3\n{}", it.len(), it.numbered_edges(1)))),
    read("tree=1", Labels::NumbersFrom(1), "", Sample::contest),
    doubtful(read("tree=2", Labels::NumbersFrom(1), "", |it| format!("2\n{0}{0}", it.contest()))),
    doubtful(read("format=parents", Labels::NumbersFrom(0), "", |it| format!("[-1,{}]", it.parent_numbers(0, ",")))),
    doubtful(read("format=parents", Labels::NumbersFrom(1), "", |it| format!("1 {}", it.parent_numbers(1, " ")))),
    read("format=parents", Labels::NumbersFrom(1), "", |it| format!("{}\n{}", it.len(), it.parent_numbers(1, " "))),
    doubtful(read("format=parents", Labels::NumbersFrom(0), "", |it| format!("{}\n{}", it.len(), it.parent_numbers(0, "\n")))),
    read("format=table", Labels::NumbersFrom(1), "", Sample::swc),
    read("format=paths", Labels::Paths("/"), "/", |it| it.paths("", "/", false)),
    read("separator=/", Labels::Paths("/"), "/", |it| it.paths("", "/", true)),
    read("format=paths", Labels::Paths("/"), "/", |it| it.paths("4.0K\t", "/", false)),
    read("format=table", Labels::Names, "", |it| format!("Name,Team,Area Manager\n{}", it.rows(",Ops,", csv))),
    read("format=paths", Labels::Paths("\\"), "", |it| it.paths("", "\\", false)),
    read("format=paths", Labels::Paths(" > "), ">", |it| it.paths("", " > ", false)),
    read("separator=.", Labels::Paths("."), "./", |it| it.paths("", ".", false)),
    read("format=paths", Labels::Paths(" > "), "", |it| format!("{}\n{}", it.level_header(), it.levels())),
    doubtful(read("levels=1,2,3,4,5,6,7,8 header=no", Labels::Paths(" > "), ";|", Sample::levels)),
    read("format=outline", Labels::Names, "", |it| it.outline(["  "; 4], "")),
    read("format=outline", Labels::Names, "", |it| it.outline(["\t"; 4], "")),
    read("format=outline", Labels::Names, "-", |it| it.outline(["  "; 4], "- ")),
    read("format=outline", Labels::Names, "", |it| it.outline(["├── ", "└── ", "│\u{a0}\u{a0} ", "    "], "")),
    read("format=outline", Labels::Names, "", |it| it.outline(["|-- ", "`-- ", "|   ", "    "], "")),
    read("format=nested", Labels::Names, "", |it| it.fold(0, &|name, inside| format!("{{\"name\":{},\"children\":[{inside}]}}", json(name)))),
    read("format=nested", Labels::Names, "", |it| it.fold(0, &treelib)),
    read("format=nested", Labels::Names, "", |it| format!("{{{}}}", it.fold(0, &|name, inside| format!("{}:{{{inside}}}", json(name))))),
    read("format=newick", Labels::Names, "", Sample::newick),
    doubtful(read("format=outline", Labels::Names, "", |it| it.among_others(&it.outline(["├── ", "└── ", "│   ", "    "], "")))),
    doubtful(read("format=outline", Labels::Names, "", |it| it.among_others(&it.outline(["+--- ", "\\--- ", "|    ", "     "], "")))),
    read("format=outline", Labels::Names, "-", |it| format!("---\ntitle: Plan\n---\n{}", it.outline(["  "; 4], "- "))),
    doubtful(read("format=paths", Labels::Paths("/"), "/", |it| it.among_others(&it.paths("4.0K\t", "/", false)))),
    named("Graphviz", "", |it| format!("digraph {{\n{}}}\n", it.edges(" -> ", json))),
    named("Mermaid", PUNCTUATION, |it| format!("flowchart LR\n{}", it.edges(" --> ", plain))),
    named("network", PUNCTUATION, |it| format!("((x)h#H1,(h#H1,{}));", it.newick().trim_end_matches(';'))),
    named("GraphML", "\"<>", Sample::graphml),
    named("NEXUS", "", |it| format!("#NEXUS\nbegin trees;\ntree t = {}\nend;\n", it.newick())),
    named("YAML", ":#\"'[{(*-", |it| it.outline(["  "; 4], "").replace('\n', ":\n")),
    // A third column of numbers is a length.
    named("adjacency", " ,;:|\"'#%()[]{}<>*+-/0123456789", |it| it.adjacency(" ", " ")),
    named("adjacency", ",:#>;|[{(", |it| it.adjacency(": ", ", ")),
    named("Markdown", "", Sample::headings),
];

fn plain(name: &str) -> String {
    name.into()
}

fn json(name: &str) -> String {
    serde_json::to_string(name).unwrap()
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn csv(name: &str) -> String {
    if name.contains([',', '"']) { quoted(name) } else { name.into() }
}

fn treelib(name: &str, inside: &str) -> String {
    match inside {
        "" => json(name),
        _ => format!("{{{}:{{\"children\":[{inside}]}}}}", json(name)),
    }
}

fn join(parts: impl Iterator<Item = String>, separator: &str) -> String {
    Vec::from_iter(parts).join(separator)
}

fn lines(lines: impl Iterator<Item = String>) -> String {
    join(lines, "\n") + "\n"
}

impl Sample {
    pub(super) fn label(&self, node: usize, labels: Labels) -> String {
        match labels {
            Labels::Names => self.names[node].clone(),
            Labels::Paths(separator) => self.path(node).join(separator),
            Labels::NumbersFrom(first) => (first + node).to_string(),
        }
    }

    /// Each parent and child, in the shuffled order.
    pub(super) fn links(&self) -> impl Iterator<Item = [usize; 2]> {
        self.order.iter().filter_map(|&node| Some([self.parents[node]?, node]))
    }

    fn len(&self) -> usize {
        self.names.len()
    }

    fn children(&self, node: usize) -> Vec<usize> {
        (0..self.len()).filter(|&child| self.parents[child] == Some(node)).collect()
    }

    fn path(&self, node: usize) -> Vec<&str> {
        let mut path = self.parents[node].map_or(Vec::new(), |parent| self.path(parent));
        path.push(&self.names[node]);
        path
    }

    fn preorder(&self, node: usize) -> Vec<usize> {
        let below = self.children(node).into_iter().flat_map(|child| self.preorder(child));
        [node].into_iter().chain(below).collect()
    }

    /// With what programs print before and after it.
    fn among_others(&self, tree: &str) -> String {
        #[rustfmt::skip]
        const OTHERS: [&str; 9] = [
            "", "me@box:~/src$ make\n", "> Task :list\n\n", "Scanning for projects...\n", "Done\n",
            "\nBUILD SUCCESSFUL in 1s\n", "--------\nTotal time:  1.2 s\n", "[INFO] Building a 1.0\n",
            "warning: out of date\n",
        ];
        let other = |place: usize| OTHERS[(self.order[place] + self.len()) % OTHERS.len()];
        [other(0), other(1), tree, other(2), other(3)].concat()
    }

    fn rows(&self, separator: &str, cell: fn(&str) -> String) -> String {
        lines(self.order.iter().map(|&node| {
            let parent = self.parents[node].map_or(String::new(), |it| cell(&self.names[it]));
            cell(&self.names[node]) + separator + &parent
        }))
    }

    /// An only child is on either side.
    fn left_and_right(&self, node: usize) -> [Option<usize>; 2] {
        let mut sides = [0, 1].map(|side| self.children(node).get(side).copied());
        sides.rotate_left(self.order[node] % 2);
        sides
    }

    /// A level order or, where gaps have child slots too, a heap.
    fn slots(&self, is_heap: bool, value: impl Fn(usize) -> String) -> String {
        let (mut slots, mut next) = (vec![Some(0)], 0);
        while slots.iter().flatten().count() < self.len() {
            match slots[next] {
                Some(node) => slots.extend(self.left_and_right(node)),
                None if is_heap => slots.extend([None; 2]),
                None => {}
            }
            next += 1;
        }
        format!("[{}]", join(slots.iter().map(|slot| slot.map_or("null".into(), &value)), ","))
    }

    fn sides(&self) -> String {
        let cell = |node: Option<usize>| node.map_or(String::new(), |it| csv(&self.names[it]));
        lines(self.order.iter().map(|&node| {
            let [left, right] = self.left_and_right(node);
            [Some(node), left, right].map(cell).join(",")
        }))
    }

    fn records(&self) -> String {
        let record = |&node: &usize| {
            let parent = self.parents[node].map_or("null".into(), |it| json(&self.names[it]));
            format!("{{\"id\":{},\"parentId\":{parent}}}", json(&self.names[node]))
        };
        format!("[{}]", join(self.order.iter().map(record), ",\n  "))
    }

    fn edges(&self, separator: &str, cell: fn(&str) -> String) -> String {
        lines(self.links().map(|ends| ends.map(|end| cell(&self.names[end])).join(separator)))
    }

    fn numbered_edges(&self, first: usize) -> String {
        lines(self.links().map(|[a, b]| format!("{} {}", a + first, b + first)))
    }

    /// With a line of values, and two queries.
    fn contest(&self) -> String {
        let values = join(self.order.iter().map(usize::to_string), " ");
        format!("{} 2\n{values}\n{}1 2\n2 3\n", self.len(), self.numbered_edges(1))
    }

    /// Of all nodes but the root.
    fn parent_numbers(&self, first: usize, separator: &str) -> String {
        join(self.parents.iter().flatten().map(|it| (it + first).to_string()), separator)
    }

    fn swc(&self) -> String {
        lines(self.parents.iter().enumerate().map(|(node, parent)| {
            let parent = parent.map_or("-1".into(), |parent| (parent + 1).to_string());
            format!("{} {} 0.5 2 -3 1 {parent}", node + 1, 1 + self.order[node] % 3)
        }))
    }

    fn paths(&self, prefix: &str, separator: &str, only_leaves: bool) -> String {
        let nodes =
            self.order.iter().filter(|&&node| !only_leaves || self.children(node).is_empty());
        lines(nodes.map(|&node| prefix.to_owned() + &self.path(node).join(separator)))
    }

    fn level_header(&self) -> String {
        join((1..=8).map(|level| format!("Level {level}")), ",")
    }

    fn levels(&self) -> String {
        let leaves = self.order.iter().filter(|&&node| self.children(node).is_empty());
        lines(leaves.map(|&node| {
            let path = self.path(node);
            join((0..8).map(|level| csv(path.get(level).unwrap_or(&""))), ",")
        }))
    }

    /// `strokes` come before a child and a last child, and before what is under each of those.
    fn outline(&self, strokes: [&str; 4], bullet: &str) -> String {
        lines(self.preorder(0).into_iter().map(|node| {
            let (mut line, mut at) = (format!("{bullet}{}", self.names[node]), node);
            while let Some(parent) = self.parents[at] {
                let is_last = self.children(parent).last() == Some(&at);
                line.insert_str(0, strokes[usize::from(is_last) + 2 * usize::from(at != node)]);
                at = parent;
            }
            line
        }))
    }

    fn headings(&self) -> String {
        let heading =
            |node| format!("{} {}\n", "#".repeat(self.path(node).len()), self.names[node]);
        lines(self.preorder(0).into_iter().map(|node| heading(node) + ["", "Some text"][node % 2]))
    }

    fn fold(&self, node: usize, write: &dyn Fn(&str, &str) -> String) -> String {
        let children = self.children(node).into_iter().map(|child| self.fold(child, write));
        write(&self.names[node], &join(children, ","))
    }

    fn newick(&self) -> String {
        let tree = self.fold(0, &|name, inside| match (inside, name.replace('\'', "''")) {
            ("", name) => format!("'{name}':0.1"),
            (_, name) => format!("({inside})'{name}':2"),
        });
        tree + ";"
    }

    fn graphml(&self) -> String {
        let edge = |ends: [usize; 2]| {
            let [source, target] = ends.map(|end| &self.names[end]);
            format!("  <edge source=\"{source}\" target=\"{target}\"/>")
        };
        format!("<graphml><graph>\n{}</graph></graphml>\n", lines(self.links().map(edge)))
    }

    fn adjacency(&self, after_head: &str, between: &str) -> String {
        let inner = self.order.iter().filter(|&&node| !self.children(node).is_empty());
        lines(inner.map(|&node| {
            let children = self.children(node).into_iter().map(|child| self.names[child].clone());
            self.names[node].clone() + after_head + &join(children, between)
        }))
    }
}
