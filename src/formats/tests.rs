use std::{cell::Cell, collections::HashMap};

use super::*;
use crate::meter::Unmetered;

/// Reads `text` with flags written as `name=value name=value`.
fn read(text: &str, flags: &str) -> Result<Parsed, Error> {
    let mut options = Options::default();
    for (name, value) in flags.split_whitespace().map(|flag| flag.split_once('=').unwrap()) {
        match name {
            "format" => options.format = Some(value.parse()?),
            "header" => options.header = Some(value == "yes"),
            "null" => options.null = value,
            "id" => options.id_column = value,
            "parent" => options.parent_column = value,
            "left" => options.left_column = value,
            "right" => options.right_column = value,
            "children" => options.children_column = value,
            "weight" => options.weight_column = value,
            "name" => options.name_column = value,
            "roots" => options.roots = Some(value.parse()?),
            "tree" => options.tree_number = value.parse().ok(),
            "levels" => options.level_columns = value,
            "separator" => options.path_separator = value,
            "mark" => options.decimal_mark = value,
            _ => panic!("no flag {name}"),
        }
    }
    parse(Content::Text(text), options, usize::MAX, &Unmetered)
}

/// The tree as `root(<left >right child*weight)`, with children sorted and `_` for no name.
fn shape(parsed: &Parsed) -> String {
    fn draw(parsed: &Parsed, node: &Node) -> String {
        let label = parsed.labels.get(node.id);
        let unlabelled = if parsed.labels.is_empty() { node.id.to_string() } else { "_".into() };
        let mut text = label.map_or(unlabelled, String::from);
        text.extend(parsed.weights.iter().filter(|w| w.0 == node.id).map(|w| format!("*{}", w.1)));
        let children = parsed.nodes.iter().filter(|child| child.parent == Some(node.id));
        let side = |id| {
            if node.left == id {
                "<"
            } else if node.right == id {
                ">"
            } else {
                ""
            }
        };
        let mut children: Vec<_> = children
            .map(|child| format!("{}{}", side(Some(child.id)), draw(parsed, child)))
            .collect();
        children.sort();
        if children.is_empty() { text } else { format!("{text}({})", children.join(" ")) }
    }
    draw(parsed, parsed.nodes.iter().find(|node| node.parent.is_none()).unwrap())
}

/// Text, flags, and the tree that they spell.
#[rustfmt::skip]
const TREES: &[(&str, &str, &str)] = &[
    ("[5,6,7,null,8]", "", "5(<6(>8) >7)"),
    ("[5, None, 6, nil, 7]", "", "5(>6(>7))"),
    ("{7,#,8}", "", "7(>8)"),
    ("7 N 8", "", "7(>8)"),
    ("7", "", "7"),
    ("7;8;9", "", "7(<8 >9)"),
    ("7\n8\nnull\n9\n", "", "7(<8(<9))"),
    ("[ 7.  8. nan]", "", "7(<8)"),
    ("[\n 7,\n 8, // left\n 9,\n]", "", "7(<8 >9)"),
    ("[7,8,null,null,null,null,null]", "", "7(<8)"),
    ("```json\n[7,8]\n```\n", "", "7(<8)"),
    ("\"[7,8,9]\"", "", "7(<8 >9)"),
    ("[A, B, null, 'it\\'s', \"\\u00e9\"]", "", "A(<B(<it's >é))"),
    ("[7,7,8]", "", "7(<7 >8)"),
    ("[M,N,O]", "null=null", "M(<N >O)"),
    ("[7,-1,8,-1,-1]", "null=-1", "7(>8)"),
    ("[7,null,8,null,null,9]", "format=heap", "7(>8(<9))"),
    ("[null,7,8,9]", "format=heap", "7(<8 >9)"),
    ("输入：root = [7,8,9], n = 3, x = 8", "", "7(<8 >9)"),
    ("Example 1:\n\nInput: root = [7,8], n = 2, x = 8\nOutput: false\nExplanation: It's a draw (1 to 1).", "", "7(<8)"),
    ("root =\n[7,8]\nn =\n2\nx =\n8", "", "7(<8)"),
    ("Input: root[] = [7, N, 8]", "", "7(>8)"),
    ("Input: 7 N 8", "", "7(>8)"),
    ("Input\n[7,8]\n2\n7", "", "7(<8)"),
    ("**Input:** root = \\[7,8\\], n = 2, x = 8", "", "7(<8)"),
    ("`[7,8]`", "", "7(<8)"),
    ("Integer[] tree = {7,null,8};", "", "7(>8)"),
    ("array([7, 8, 9])", "", "7(<8 >9)"),
    ("x\ny\nz", "format=level-order", "x(<y >z)"),
    ("TreeNode{val: 7, left: None, right: TreeNode{val: 8, left: None, right: None}}", "", "7(>8)"),
    ("TreeNode(val=7, left=TreeNode(val=8))", "", "7(<8)"),
    ("{\"val\":7,\"left\":-1,\"right\":8}", "null=-1", "7(>8)"),
    ("[{\"id\":7,\"parent\":false},{\"id\":8,\"parent\":7}]", "", "7(8)"),
    ("id,parent\n7,\n8E+00,7E+00\n9,8", "", "7(8(9))"),
    ("PID PPID\n7 0\n8 7\n9 7", "", "7(8 9)"),
    ("Name,Manager Email,Email\nAl,,a@x\nBo,a@x,b@x", "", "a@x(b@x)"),
    ("id,parent\nsrc,.", "", ".(src)"),
    ("3\nA B C\nB . .\nC . .", "", "A(<B >C)"),
    ("1 2 3\n2 4 5\n3 6 7", "", "1(<2(<4 >5) >3(<6 >7))"),
    ("1 2 3\n2 4 5", "left=2 right=3", "1(<2(<4 >5) >3)"),
    ("1 2 3\n2 4 5", "format=edges", "1(2(4))"),
    ("root parent\nparent child\nchild leaf", "", "root(parent(child(leaf)))"),
    ("World,NA\nWorld,EU\nNA,US", "", "World(EU NA(US))"),
    ("7-8, 7-9", "", "7(8 9)"),
    ("7->8 7->9", "", "7(8 9)"),
    ("x -> y; x -> z;", "", "x(y z)"),
    ("7 <-> 8\n7 <-> 9", "", "7(8 9)"),
    ("x => y\nx => z", "", "x(y z)"),
    ("y <- x\nz <- x", "", "x(y z)"),
    ("id,parent\n7,0\n8,7", "", "7(8)"),
    ("id,parent\n0,\n8,0", "", "0(8)"),
    ("id,parent\n7,0\n8,0", "", "0(7 8)"),
    ("ID;Parent ID\r\n7;-1\r\n\r\n;\r\n8;7\r\n", "", "7(8)"),
    ("id\tparent\r7\t7\r8\t7", "", "7(8)"),
    ("id,parent\nx,w\ny,w", "", "w(x y)"),
    ("name,parent\nNA,null\nUS,NA", "", "NA(US)"),
    ("EmployeeID,Name,ReportsTo\n7,\"Doe, \"\"J\"\"\nJr\",NULL\n8, \"Roe, R\", 7", "", "7(8)"),
    (",id,parent_id\n0,7,\n1,8,7.0", "", "7(8)"),
    ("id,pid\n1.1,\n1.10,1.1\n007,1.1\n7,007", "", "1.1(007(7) 1.10)"),
    ("id,parent\n#1,\n# a remark\n#2,#1", "", "#1(#2)"),
    ("Staff, by team\n\nname,manager\n't Hart,\nO'Neil,'t Hart", "", "'t Hart(O'Neil)"),
    ("[Draft] staff\nsep=;\nid;parent\n7;\n8;7", "", "7(8)"),
    ("name,dept_id,parent_dept_id\nx,7,\ny,8,7", "", "7(8)"),
    ("| id | parent |\n|----|--------|\n| 7  |        |\n| 8  | 7      |", "", "7(8)"),
    ("# id parent\n7 -1\n8 7", "", "7(8)"),
    ("id,parent\nZoe\u{308},\nAl,Zo\u{eb}", "", "Zoë(Al)"),
    ("id,left,right\n7,8,9\n8,,\n9,-1,10", "", "7(<8 >9(>10))"),
    ("id,parent,left,right\n7,,,8\n8,7,,", "", "7(>8)"),
    ("id,parent,left,right\n7,,1,4\n8,7,2,3", "parent=parent", "7(8)"),
    ("wer,chef,kosten\nx,,3.0\ny,x,1.2E+03\nz,x,", "id=wer parent=chef weight=kosten", "x*3(y*1200 z)"),
    ("nr,chef\n7,\n8,7", "", "7(8)"),
    ("wer,chef\nx,\ny,x", "header=yes", "x(y)"),
    ("x,7,,4\ny,8,7,5", "id=2 parent=3 weight=4", "7*4(8*5)"),
    ("7,\n8,7\n9,7", "", "7(8 9)"),
    ("7,,Al Bo\n8,7,Cy Di\n9,7,Ed Fu", "", "7(8 9)"),
    ("7\t|\t7\t|\tno rank\t|\n8\t|\t7\t|\tgenus\t|\n", "", "7(8)"),
    ("7 8 9\n8 0 0\n9 0 0", "", "7(<8 >9)"),
    ("3\n7 -1\n8 7\n9 7", "", "7(8 9)"),
    ("7,0\n8,7", "format=table", "7(8)"),
    ("7,0\n8,7", "format=edges", "8(7(0))"),
    ("[{\"id\":7},{\"id\":8,\"parent\":7}]", "", "7(8)"),
    ("{\"id\":7,\"parentId\":null}\n{\"id\":8,\"parentId\":\"7\"}\n", "", "7(8)"),
    ("{\"data\":[{\"id\":7,\"left\":8,\"n\":2},{\"id\":8,\"n\":3}]}", "weight=n", "7*2(<8*3)"),
    ("[[\"id\",\"parent\"],[7,null],[8,7]]", "", "7(8)"),
    ("3\n8 7\n9 7", "", "7(8 9)"),
    ("2\n8 7\n9 7", "", "7(8 9)"),
    ("3 2\n7 8\n7 9", "", "7(8 9)"),
    ("3 2\n0 1\n0 2", "header=yes", "0(1 2)"),
    ("3 2\n0 1\n0 2", "header=no", "0(1 2(3))"),
    ("7 8 {}\n7 9 {'weight': 2, 'a': [1]}", "", "7(8 9)"),
    ("7 8 {'a': 1, 'b': 2}\n7 9 {'a': 3, 'b': 4}", "", "7(8 9)"),
    ("% a tree\n7\t8\n7   9 # the last\n", "", "7(8 9)"),
    ("# FromNodeId ToNodeId\n7 8", "", "7(8)"),
    ("7 8 0.5\n8 9 1.5", "", "7(8(9))"),
    ("x -> y;\nx --> New York;", "", "x(New York y)"),
    ("7-8\n7-9", "", "7(8 9)"),
    ("7: 8\n7: 9", "", "7(8 9)"),
    ("u v\n7 8\n7 9", "", "7(8 9)"),
    ("7.000000e+00 8.000000e+00\n7.000000e+00 1.100000e+01", "", "7(11 8)"),
    ("Source,Target,Weight\nx,y,1\nz,y,2", "", "y(x z)"),
    ("source,target\ntarget,sink", "", "source(target(sink))"),
    ("parent,child\n0,1\n1,2", "", "0(1(2))"),
    ("n = 3, edges = [[1,0],[2,1]]", "", "2(1(0))"),
    ("[(7, 8, {'w': 1}), (7, 9, {})]", "", "7(8 9)"),
    ("(7, 8)\n(7, 9)", "", "7(8 9)"),
    ("{\"nodes\":[{\"id\":\"x\"},{\"id\":\"y\"}],\"links\":[{\"source\":\"x\",\"target\":\"y\"}]}", "", "x(y)"),
    ("{\"name\":\"x\",\"children\":[{\"name\":\"y\",\"value\":4},{\"name\":\"y\"},\"z\",{}]}", "weight=value", "x(_ y y*4 z)"),
    ("{'val': 7, 'left': None, 'right': {'val': 8, 'left': 9}}", "", "7(>8(<9))"),
    ("[{\"id\":7,\"left\":40,\"children\":[{\"id\":8,\"left\":50}]}]", "", "7(8)"),
    ("const tree = {name: 'x', kids: [{name: 'y'}]};", "children=kids", "x(y)"),
    ("{\"root\":{\"id\":7,\"children\":[]}}", "", "7"),
    ("{\"name\":\"x\"}", "", "x"),
    ("{\"tree\":{\"levelOrder\":\"[7,8]\",\"weights\":{\"8\":\"5\"}},\"opponentMove\":\"8\"}", "", "7(<8*5)"),
    ("{\"nodes\":[{\"id\":\"7\",\"right\":\"8\"},{\"id\":\"8\",\"parent\":\"7\"}]}", "", "7(>8)"),
    ("{\"nodes\":[{\"id\":7}]}", "", "7"),
    ("{\"edges\":{\"sources\":[7,7],\"targets\":[8,9]}}", "", "7(8 9)"),
    ("{\"tree\":{\"nodes\":[{\"id\":1},{\"id\":2,\"parent\":1}]},\"labels\":{\"1\":\"x\",\"2\":\"y\"}}", "", "x(y)"),
    ("[&U] ((w:1,x[&c=1]:2e-3)80,(y,z)80);", "", "_(80(w x) 80(y z))"),
    ("('it''s (a:b);':1,\n Homo sapiens)r", "", "r(Homo sapiens it's (a:b);)"),
    ("(,(,));", "", "1(2 3(4 5))"),
    ("((7,8),(7,9))", "format=edges", "7(8 9)"),
    (" id | parent \n----+--------\n  7 |\n  8 |      7\n(2 rows)\n\n", "", "7(8)"),
    ("+--+------+\n|id|parent|\n+--+------+\n|7|NULL|\n+--+------+\n1 row in set (0.00 sec)", "", "7"),
    ("id parent\n-- ------\n7  NULL\n8  7\n\n(2 rows affected)", "", "7(8)"),
    ("┌────┬────────┐\n│ id │ parent │\n├────┼────────┤\n│ 7  │        │\n│ 8  │ 7      │\n└────┴────────┘", "", "7(8)"),
    ("name,parent\nboat,\n2 rows,boat", "", "boat(2 rows)"),
    ("sep=;\nwer;chef\nx;\ny;x", "header=yes", "x(y)"),
    ("Name,Title,Line Manager\nAl,CEO,\nBo,CTO,Al", "", "Al(Bo)"),
    ("id,parent\n7,ROOT\n8,7", "null=ROOT", "7(8)"),
    ("id,parent\n7,ROOT\n8,7", "null=null", "ROOT(7(8))"),
    ("[-1,0,1]", "format=level-order", "-1(<0 >1)"),
    ("n = 4, edges = [[3,2],[0,1],[0,2]]", "", "0(1 2(3))"),
    ("+ x\n+ y", "format=edges", "+(x y)"),
    ("[0,1,2]", "", "0(<1 >2)"),
    ("3 1\n0 1\n0 2", "header=yes", "0(1 2)"),
    ("3 1\n1 2\n2 4", "", "3(1(2(4)))"),
    ("a,b,km\n7,8,2\n7,9,2", "format=edges", "7(8 9)"),
    ("id,name,manager\n7,Al,\n8,Bo,Al", "", "Al(Bo)"),
    ("nr,chef,wer\n7,,Al Bo\n8,7,Cy Di", "", "7(8)"),
];

#[test]
fn reads_each_spelling() {
    let wrong: Vec<_> = TREES
        .iter()
        .map(|&(text, flags, tree)| (text, tree, read(text, flags).map(|parsed| shape(&parsed))))
        .filter(|(_, tree, found)| found.as_deref() != Ok(tree))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// Text, flags, the reason for refusing them, and part of the message.
#[rustfmt::skip]
const REFUSALS: &[(&str, &str, &str, &str)] = &[
    (" \n", "", "MISSING_TREE", "empty"),
    ("[]", "", "MISSING_TREE", "no nodes"),
    ("[7]", "format=xml", "UNKNOWN_FORMAT", "newick"),
    ("[7,8]", "format=edges", "UNREADABLE_TREE", "reads as level-order"),
    ("[7,8]", "weight=w", "CONFLICTING_OPTIONS", "--weight-column"),
    ("[7,null,8,null,null,9]", "", "INVALID_LEVEL_ORDER", "column 21: \"9\" has no parent; if gaps have child slots, pass --format heap"),
    ("[7,null,8,9]", "format=heap", "INVALID_LEVEL_ORDER", "\"9\" has no parent"),
    ("[7,-1,8,-1,-1]", "", "AMBIGUOUS_TREE", "--null -1"),
    ("[M,N,O]", "", "AMBIGUOUS_TREE", "--null N"),
    ("[ 7  8  9 ... -1 -1]", "", "UNREADABLE_TREE", "found \"...\""),
    ("[7,nul,8]", "", "UNREADABLE_TREE", "found \"nul\""),
    ("[7,8 9]", "", "UNREADABLE_TREE", "expected a comma"),
    ("[7,,9]", "", "UNREADABLE_TREE", "write null"),
    ("[7,8,\n9", "", "UNREADABLE_TREE", "line 1: this bracket is never closed"),
    ("[7,99999999999999999999]", "", "UNREADABLE_TREE", "64-bit"),
    ("[7,8,9]\n4\n8", "", "UNREADABLE_TREE", "line 2: n is \"4\", but the tree has 3"),
    ("[7,8,9]\n3", "", "UNREADABLE_TREE", "n and x"),
    ("root = [7,8], x = 9", "", "UNKNOWN_MOVE", "not in the tree"),
    ("root = [7,7], x = 7", "", "UNKNOWN_MOVE", "several"),
    ("root = [7,8], x = 7\nroot = [7,9], x = 7", "", "UNREADABLE_TREE", "batch"),
    ("parent = [-1,0,1]", "", "UNREADABLE_TREE", "expected a level order"),
    ("7,NULL\n8,7\n8,9", "", "DUPLICATE_ID", "line 3"),
    ("7,8;7,9", "", "UNREADABLE_TREE", "column 5: expected a comma"),
    ("[,7]", "", "UNREADABLE_TREE", "missing"),
    ("[[7,8,9]]", "", "UNREADABLE_TREE", "an edge or a row"),
    ("x(y,z)", "", "UNREADABLE_TREE", "column 2: expected = or :"),
    ("7: 8 9", "", "UNREADABLE_TREE", "without a key"),
    ("x\n  y\n    z", "", "AMBIGUOUS_TREE", "--format level-order"),
    ("x -> y -> z", "", "UNREADABLE_TREE", "line 1: expected at most 2 cells"),
    ("1 2 3\n2 4 5", "", "AMBIGUOUS_TREE", "--left-column 2 --right-column 3"),
    ("7 8\n7 9\n8", "", "UNREADABLE_TREE", "line 3: expected the two ends"),
    ("{\"val\":7,\"left\":-1,\"right\":8}", "", "AMBIGUOUS_TREE", "--null -1"),
    ("{val: 7, left: Leaf{val: 8}}", "", "UNREADABLE_TREE", "expected a key"),
    ("[{id: Al Bo}, {id: Cy, parent: Al}]", "", "UNREADABLE_TREE", "expected a key"),
    ("id,wer,manager\n7,Al,\n8,Bo,Al", "", "UNKNOWN_NODE", "--id-column"),
    ("id,parent,left,right\n1,,1,4\n2,1,2,3", "", "SELF_LINK", "--parent-column"),
    ("id,parent", "", "UNREADABLE_TREE", "no rows"),
    ("id,parent\n7,\n8,9\n9,8", "", "CYCLE", "line 3: \"8\" is its own ancestor, through \"9\" (line 4)"),
    ("id,parent\nx,\ny,x\nz,", "", "MULTIPLE_ROOTS", "line 4: \"z\" has no parent, and neither has \"x\" (line 2)"),
    ("id,parent\nx,\ny,X", "", "UNKNOWN_NODE", "line 3: no row has the id \"X\""),
    ("id,parent\n7,\n8,7\n8.0,7", "", "DUPLICATE_ID", "line 4: a second row for \"8\" (line 3)"),
    ("id,parent\n7,\n,7", "", "MISSING_ID", "line 3"),
    ("id,name,parent\n7,Al,\n8,Doe, J,7", "", "UNREADABLE_TREE", "line 3: more cells"),
    ("id,parent,name\n7,,\"Al\n8,7,Bo\n9,7,Cy", "", "UNREADABLE_TREE", "line 2, column 4: this quote"),
    ("id,parent,name\n7,,\"Al\n8,7,Bo\n9,7,\"Cy\"", "", "UNREADABLE_TREE", "line 2, column 4: this quote"),
    ("8,7\nid,parent\n7,", "", "UNREADABLE_TREE", "line 1: this row is above"),
    ("id,parent\n7,\n8,7", "weight=cost", "UNREADABLE_TREE", "no column \"cost\""),
    ("id;parent;w\n7;;1.000\n8;7;2", "weight=w", "INVALID_WEIGHT", "line 2"),
    ("id,parent,w\n7,,9223372036854775807\n8,7,1", "weight=w", "INVALID_WEIGHT", "line 3"),
    ("id,left,right\n7,8,9\n8,9,", "", "MULTIPLE_PARENTS", "\"9\" has two parents"),
    ("id,left,right\n7,8,8", "", "DUPLICATE_CHILD", "line 2"),
    ("id,left,right\n7,7,", "", "SELF_LINK", "line 2"),
    ("id,parent,left,right\n7,,8,\n8,7,,\n9,7,,", "", "INCONSISTENT_LINKS", "line 4"),
    ("7,0\n8,7\n9,7", "", "AMBIGUOUS_TREE", "--format edges"),
    ("3 2\n0 1\n0 2", "", "AMBIGUOUS_TREE", "--header"),
    ("5\n7 8\n7 9", "", "UNREADABLE_TREE", "the count is 5"),
    ("7 8\n8 9\n9 7", "", "CYCLE", "line 3: the edge from \"9\" to \"7\""),
    ("w x\ny z", "", "DISCONNECTED", "line 2: no path joins \"y\" to \"w\""),
    ("7 8 9\n8 10", "", "UNREADABLE_TREE", "line 2: 2 cells"),
    ("{\"name\":\"x\",\"kids\":[{\"name\":\"y\"}]}", "", "UNREADABLE_TREE", "--children-column"),
    ("{\"x\":[\"y\",\"z\"]}", "", "UNREADABLE_TREE", "expected children"),
    ("[{\"id\":7,\"children\":[]},{\"id\":8,\"children\":[]}]", "", "UNREADABLE_TREE", "expected rows"),
    ("{\"levelOrder\":\"[7]\",\"blocked\":[8]}", "", "UNREADABLE_TREE", "id of a node"),
    ("{\"levelOrder\":\"[7]\",\"nodes\":[{\"id\":8}]}", "", "CONFLICTING_SHAPES", "other nodes"),
    ("((7,8),(7,9))", "", "AMBIGUOUS_TREE", "--format newick"),
    ("((w,x),y;", "", "UNREADABLE_TREE", "closing bracket"),
    ("(w,x);\n(y,z);", "", "UNREADABLE_TREE", "line 2: expected the end"),
    ("(w:1 x:2);", "", "UNREADABLE_TREE", "branch length"),
    ("- x\n  - y\n  - z", "", "UNREADABLE_TREE", "outlines"),
    (".\n├── x\n│   └── y\n└── z", "", "UNREADABLE_TREE", "outlines"),
    ("[-1,0,1,1]", "", "AMBIGUOUS_TREE", "array of parents"),
    ("0 1 1 2 2", "", "AMBIGUOUS_TREE", "array of parents"),
    ("5\n1 1 2 2", "", "UNREADABLE_TREE", "array of parents"),
    ("3 1\n0 1\n0 2", "", "AMBIGUOUS_TREE", "--header"),
    ("3 1\n1 2\n2 3", "", "CYCLE", "--header yes"),
    (",a,b\n0,1,2\n1,2,3\n2,3,4", "", "AMBIGUOUS_TREE", "line 1: these columns"),
    ("Nr;Abteilung;Chef\n1;10;\n2;10;1", "", "AMBIGUOUS_TREE", "--parent-column"),
    ("id parent name\n7         Al\n8  7      Bo", "", "AMBIGUOUS_TREE", "line 2: \"Al\" may be"),
    ("{\"id\":{\"0\":7,\"1\":8},\"parent\":{\"0\":null,\"1\":7}}", "", "UNREADABLE_TREE", "records"),
];

#[test]
fn refuses_with_the_place_and_the_cure() {
    let wrong: Vec<_> = REFUSALS
        .iter()
        .map(|case| (case, read(case.0, case.1).map(|parsed| shape(&parsed))))
        .filter(|((.., reason, part), found)| {
            !found.as_ref().is_err_and(|e| e.reason() == *reason && e.to_string().contains(part))
        })
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn says_what_it_inferred_and_nothing_else() {
    for (text, note) in [
        ("id,parent\nx,w", "\"w\" (line 2) has no row"),
        ("id,manager,parent\n7,x,\n8,y,7", "--parent-column"),
        ("Staff\nid,parent\n7,", "line 2"),
        ("7 8 2\n7 9 3", "first two columns"),
        ("1 2 3\n2 4 5\n3 6 7", "id, left and right"),
        ("x,\n#y,x\nz,x", "line 2 is skipped as a comment"),
        ("id,parent\nx,\n% of y,x", "line 3 is skipped as a comment"),
        ("{name: x, children: [{name: y, kids: [{name: z}]}]}", "\"kids\""),
        ("[7,-1,8]", "--null -1"),
    ] {
        let notes = read(text, "").unwrap().notes;
        assert!(notes.len() == 1 && notes[0].contains(note), "{text}: {notes:?}");
    }
    for text in ["[7,8]", "id,name,parent\n7,x,0\n8,y,7", "# a b\n7 8\n# c d\n8 9", "(x,y);"] {
        assert_eq!(read(text, "").unwrap().notes, [""; 0], "{text}");
    }
}

#[test]
fn a_case_supplies_the_move() {
    for text in [
        "Input: root = [7,8,9], n = 3, x = 8",
        "[7,8,9]\n3\n8\n",
        "[7,8,9], 3, 8",
        "root = 7,8,9, n = 3, x = 8",
    ] {
        assert_eq!(read(text, "").unwrap().opponent_move, Some(8), "{text}");
    }
}

#[test]
fn ids_follow_the_sorted_names() {
    let by_id = |text| {
        let parsed = read(text, "").unwrap();
        let parents: HashMap<_, _> =
            parsed.nodes.iter().map(|node| (node.id, node.parent)).collect();
        (parents, Vec::from_iter(parsed.labels.iter().map(|(id, it)| (id, it.to_owned()))))
    };
    let (parents, labels) = by_id("name,parent\nz,\nx,z\ny,x");
    assert_eq!(labels, [(1, "x".into()), (2, "y".into()), (3, "z".into())]);
    assert_eq!((parents, labels), by_id("name,parent\ny,x\nz,\nx,z"));
}

#[test]
fn encodings_change_nothing() {
    let text = "name;parent\r\nZoë;\r\nAl €;Zoë\r\n";
    let marked = format!("\u{FEFF}{text}");
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let parse = |data: &[u8]| parse(Content::Data(data), Options::default(), 9, &Unmetered);
    let files: [Vec<u8>; 5] = [
        marked.clone().into(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
        encoding_rs::WINDOWS_1252.encode(text).0.into(),
    ];
    for file in &files {
        assert_eq!(shape(&parse(file).unwrap()), "Zoë(Al €)");
    }
    assert!(parse(&files[1][..files[1].len() - 1]).unwrap_err().to_string().contains("UTF-16"));
    assert!(parse(b"PK\x03\x04...").unwrap_err().to_string().contains("CSV"));
}

/// A path of `nodes` nodes in each format.
fn paths(nodes: usize) -> [String; 5] {
    let links =
        |separator| (1..nodes).map(|n| format!("{}{separator}{n}\n", n + 1)).collect::<String>();
    [
        format!("[1{}]", (2..=nodes).map(|n| format!(",null,{n}")).collect::<String>()),
        format!("id,parent\n1,\n{}", links(",")),
        links(" "),
        format!("{}{}", "{\"children\":[".repeat(nodes), "]}".repeat(nodes)),
        format!("{}x{};", "(".repeat(nodes - 1), ")".repeat(nodes - 1)),
    ]
}

#[test]
fn depth_needs_no_stack() {
    for text in paths(200_000) {
        assert_eq!(read(&text, "").unwrap().nodes.len(), 200_000);
    }
    for opener in ["[", "(", "{\"tree\":"] {
        let closer = match opener {
            "[" => "]",
            "(" => "",
            _ => "}",
        };
        assert!(read(&(opener.repeat(200_000) + &closer.repeat(200_000)), "").is_err());
    }
}

#[test]
fn a_long_option_is_refused() {
    let null = |length| read("[7]", &format!("null={}", "1".repeat(length)));
    assert!(null(1000).is_ok());
    assert_eq!(null(1001).unwrap_err().field(), "options");
}

#[test]
fn keeps_to_the_node_limit() {
    for text in paths(10) {
        let parse = |limit| parse(Content::Text(&text), Options::default(), limit, &Unmetered);
        assert_eq!(parse(10).unwrap().nodes.len(), 10);
        assert_eq!(parse(9).unwrap_err().reason(), "TOO_MANY_NODES", "{text}");
    }
}

/// Says no once, at its `n`th call.
struct Refuses(Cell<isize>);

impl Meter for Refuses {
    fn reserve(&self, _: usize) -> Result<(), Error> {
        match self.0.replace(self.0.get() - 1) {
            0 => Err(Error::new(Reason::Overloaded, "", "no")),
            _ => Ok(()),
        }
    }

    fn spend(&self, steps: usize) -> Result<(), Error> {
        self.reserve(steps)
    }
}

#[test]
fn a_refusal_of_the_host_is_never_taken_for_a_misreading() {
    for (text, ..) in TREES.iter().filter(|case| case.1.is_empty()) {
        for call in 0.. {
            let meter = Refuses(Cell::new(call));
            let result = parse(Content::Text(text), Options::default(), 99, &meter);
            if meter.0.get() >= 0 {
                break;
            }
            assert_eq!(result.err().map(|error| error.reason()), Some("OVERLOADED"), "{text}");
        }
    }
}

#[test]
fn damaged_files_give_a_sound_tree_or_a_short_error() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/trees")).unwrap();
    let mut files: Vec<_> = folder.map(|it| std::fs::read(it.unwrap().path()).unwrap()).collect();
    files.sort();
    let texts = TREES.iter().map(|case| case.0).chain(REFUSALS.iter().map(|case| case.0));
    let samples = [files, texts.map(Vec::from).collect()];
    let mut random = fastrand::Rng::with_seed(5);
    let mut trees = 0;
    for samples in samples.iter().cycle().take(60_000) {
        let mut data = random.choice(samples).unwrap().clone();
        for _ in 0..random.usize(1..4) {
            let donor = random.choice(samples).unwrap();
            let mut graft = donor[random.usize(..donor.len())..].to_vec();
            graft.truncate(random.usize(..6));
            graft.extend((random.u8(..8) == 0).then(|| random.u8(..)));
            let start = random.usize(..=data.len());
            data.splice(start..data.len().min(start + random.usize(..4)), graft);
        }
        let [low, high] = (random.u16(..) & random.u16(..) & random.u16(..)).to_le_bytes();
        let options = if random.bool() { [15, 0, 0] } else { [random.u8(..), low, high] };
        trees += usize::from(crate::api::soundness::check(&[&options, &data[..]].concat()));
    }
    assert!(trees > 4_000, "only {trees} samples were still trees");
}
