"""Each format that is only named comes with a command, and that must give the file's own tree."""

import io
import json

import dendropy
import networkx as nx
import polars as pl
import pytest
import yaml

LINKS = [("Big Top", "mid"), ("Big Top", "no"), ("mid", "Zoë"), ("mid", "007"), ("Zoë", "x-1")]
WORDS = [("a", "b"), ("a", "c"), ("b", "d"), ("b", "e"), ("b", "f")]


def tree(links):
    return {frozenset(link) for link in links}


def frame():
    rows = [("Big Top", None)] + [(child, parent) for parent, child in LINKS]
    return pl.DataFrame(rows, schema=["id", "parent"], orient="row")


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def nested(node):
    return {"name": node, "children": [nested(child) for up, child in LINKS if up == node]}


def keyed(node):
    return {child: keyed(child) or None for up, child in LINKS if up == node}


def by_id(name, children):
    return [{name: up, children: [b for a, b in WORDS if a == up]} for up in "abcdef"]


def nexus():
    newick = "((Zoë,'my leaf')mid,no)top;"
    trees = dendropy.TreeList.get(data=newick, schema="newick")
    return trees.as_string("nexus", translate_tree_taxa=True)


GRAPHVIZ = """/* a tree */
strict digraph "my tree" {
  node [shape=box]; "Big Top" [label="The top"];
  "Big Top" -> {mid no} [color=red];
  subgraph cluster_0 { mid -> Zoë -> "x-1"; }
  mid:s -> "007" // the last
}
"""
MERMAID = """---
title: A tree
---
flowchart LR
  %% a --> z
  a[Start --> here] -->|yes| b{Is it?} -- "no, never" --> d((Done));
  a -.-> c>Flag]:::warm
  subgraph more
    b == so it is ==> e & f([Last])
  end
  style a fill:#f9f,stroke-width:4px
"""
MARKDOWN = """# a
Some text, and a list:
- one
## b
### d
```sh
# no heading
```
### e
### f
## c
"""

CASES = {
    "Graphviz": (GRAPHVIZ, LINKS),
    "Graphviz undirected": ("graph { a -- b -- {d e f}; a -- c }", WORDS),
    "Mermaid": (MERMAID, WORDS),
    "Mermaid on one line": ("graph TD; a-->b; a---c; b-->d & e; b --o f", WORDS),
    "Mermaid mind map": ("mindmap\n  a\n    b\n      d\n      e\n      f\n    c\n", WORDS),
    "GraphML": ("\n".join(nx.generate_graphml(nx.Graph(LINKS))), LINKS),
    "NEXUS": (nexus(), [("top", "mid"), ("top", "no"), ("mid", "Zoë"), ("mid", "my_leaf")]),
    "YAML nested": (yaml.safe_dump(nested("Big Top"), allow_unicode=True), LINKS),
    "YAML keyed": (yaml.safe_dump({"Big Top": keyed("Big Top")}, allow_unicode=True), LINKS),
    "YAML rows": (yaml.safe_dump(frame().to_dicts(), allow_unicode=True), LINKS),
    "YAML lists": ("a:\n- b:\n  - d\n  - e\n  - f\n- c\n", WORDS),
    "adjacency": ("\n".join(nx.generate_adjlist(nx.Graph(WORDS))), WORDS),
    "adjacency both ways": ("a: b c\r\nb: a d e f\r\nc: a\r\nd: b\r\ne: b\r\nf: b\r\n", WORDS),
    "adjacency with commas": ("Big Top -> mid, no\nmid -> Zoë, 007\nZoë -> x-1\n", LINKS),
    "adjacency with tabs": ("Big Top\tmid\tno\nmid\tZoë\t007\nZoë\tx-1\n", LINKS),
    "adjacency in lists": (json.dumps(nx.to_dict_of_lists(nx.Graph(LINKS))), LINKS),
    "adjacency in maps": (json.dumps(nx.to_dict_of_dicts(nx.Graph(LINKS))), LINKS),
    "adjacency in rows": (
        '[{"id": 1, "children": [2, 3]}, {"id": 2, "children": [4]}, {"id": 3}, {"id": 4}]',
        [("1", "2"), ("1", "3"), ("2", "4")],
    ),
    "adjacency in a reply": (json.dumps({"ok": True, "nodes": by_id("id", "children")}), WORDS),
    "adjacency in JSON lines": ("\n".join(map(json.dumps, by_id("Name", "Children"))), WORDS),
    "adjacency under names": (
        json.dumps({row["id"]: {"children": row["children"]} for row in by_id("id", "children")}),
        WORDS,
    ),
    "adjacency under a count": ("6\n// a tree\na b c\nb d e f\n", WORDS),
    "Markdown": (MARKDOWN, WORDS),
    "Markdown as saved": (
        "---\r\n# draft\r\ntitle: x\r\n---\r\n"
        + MARKDOWN.replace("## c", "## c ##").replace("\n", "\r\n"),
        WORDS,
    ),
    "Mermaid with hyphens": (
        "graph LR\r\n  my-app --> my-lib\r\n  my-app-->db\r\n  classDef warm fill:#f96\r\n",
        [("my-app", "my-lib"), ("my-app", "db")],
    ),
    "Mermaid in a fence": ("```mermaid\ngraph TD\n  a --> b\n  a <--> c\n```\n", WORDS[:2]),
    "Mermaid among prose": (
        "Our team... see below.\n\n```mermaid\ngraph TD\n  a --> b\n  a -..-> c\n```\n",
        WORDS[:2],
    ),
    "Mermaid mind map with icons": (
        "mindmap\n  a\n    b\n    ::icon(fa fa-book)\n    c\n",
        WORDS[:2],
    ),
    "network": (
        "((a,(b)h#H1:2)p,(h#H1:1::0.4,c)q)r;",
        [("r", "p"), ("r", "q"), ("p", "a"), ("p", "h#H1"), ("h#H1", "b"), ("q", "c")],
    ),
    "Parquet": (saved(frame().write_parquet), LINKS),
    "workbook": (saved(frame().write_excel), LINKS),
}


@pytest.mark.parametrize("case", CASES)
def test_the_command_in_the_refusal_gives_the_tree(treegame, tmp_path, case):
    data, links = CASES[case]
    converted = treegame.convert(data, case.split()[0], tmp_path)
    assert treegame.edges(converted) == tree(links)


def test_the_command_has_the_key_that_was_asked_for(treegame, tmp_path):
    rows, flags = json.dumps(by_id("id", "child_ids")), ["--children-column", "child_ids"]
    assert treegame.edges(treegame.convert(rows, "adjacency", tmp_path, *flags)) == tree(WORDS)


def lone_node():
    graph = nx.Graph(WORDS)
    graph.add_node("z")
    return "\n".join(nx.generate_graphml(graph))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("Graphviz", "digraph { a -> b -> c; z }"),
        ("Graphviz", "digraph { a -> b -> c -> a }"),
        ("Mermaid", "graph TD\n  a --> b & c --> d"),
        ("GraphML", lone_node()),
        ("YAML", "name: Big Top\nkind: choice\nMid:\n  x:\n    p: 1\n  y:\n    p: 2\n"),
    ],
)
def test_what_is_no_tree_is_still_refused_once_converted(treegame, tmp_path, name, data):
    assert treegame.run(treegame.convert(data, name, tmp_path)).returncode == 1
