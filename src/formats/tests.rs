mod property;
mod spellings;
mod work;
mod writers;

use std::{cell::Cell, collections::HashMap};

use self::spellings::{CHOICES, REFUSALS, TREES};
use super::*;
use crate::{Node, meter::Unmetered};

/// Reads `text` with flags written as `name=value name=value`.
fn read(text: &str, flags: &str) -> Result<Parsed, Error> {
    read_with(text, options(flags)?)
}

fn read_with(text: &str, options: Options) -> Result<Parsed, Error> {
    parse(Content::Text(text), options, usize::MAX, &Unmetered)
}

/// The same, with the flags that `parsed` was found to have as well.
fn read_again(text: &str, flags: &str, parsed: &Parsed) -> Result<Parsed, Error> {
    read_with(text, options(flags)?.with(&parsed.flags))
}

fn options(flags: &str) -> Result<Options<'_>, Error> {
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
            "rolled" => options.rolled_up = Some(value == "yes"),
            "mark" => options.decimal_mark = value,
            _ => panic!("no flag {name}"),
        }
    }
    Ok(options)
}

/// The tree as `root(<left >right child*weight)`, with children sorted and `_` for no name.
fn shape(parsed: &Parsed) -> String {
    fn draw(parsed: &Parsed, node: &Node) -> String {
        let label = parsed.labels.get(node.id);
        let unlabelled = if parsed.labels.is_empty() { node.id.to_string() } else { "_".into() };
        let mut text = label.map_or(unlabelled, String::from);
        text.extend(parsed.weights.iter().filter(|w| w.0 == node.id).map(|w| format!("*{}", w.1)));
        let children = parsed.nodes().filter(|child| child.parent == Some(node.id));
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
            .map(|child| format!("{}{}", side(Some(child.id)), draw(parsed, &child)))
            .collect();
        children.sort();
        if children.is_empty() { text } else { format!("{text}({})", children.join(" ")) }
    }
    draw(parsed, &parsed.nodes().find(|node| node.parent.is_none()).unwrap())
}

#[test]
fn reads_each_spelling_and_returns_flags_that_read_it_again() {
    let mut wrong = Vec::new();
    for case @ &(text, flags, tree) in TREES {
        match read(text, flags).map(|parsed| (read_again(text, flags, &parsed), parsed)) {
            Err(error) => wrong.push(format!("{case:?}: {error}")),
            Ok((_, parsed)) if shape(&parsed) != tree => {
                wrong.push(format!("{case:?}: {}", shape(&parsed)))
            }
            Ok((Ok(again), parsed)) if shape(&again) == tree && again.notes == parsed.notes => {}
            Ok((_, parsed)) => wrong.push(format!("{case:?}: not again with {:?}", parsed.flags)),
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_doubt_is_refused_with_flags_for_each_tree() {
    let mut wrong = Vec::new();
    for case @ &(text, trees) in CHOICES {
        let Err(error) = read(text, "") else {
            wrong.push(format!("{case:?} is read"));
            continue;
        };
        let offered = Vec::from_iter(error.readings().iter().map(|reading| {
            let parsed = read_with(text, Options::default().with(&reading.flags)).unwrap();
            assert_eq!(parsed.summary(), reading.summary);
            shape(&parsed)
        }));
        if !trees.iter().all(|&tree| offered.contains(&tree.into())) || offered[0] != trees[0] {
            wrong.push(format!("{case:?}: {offered:?}, {error}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn refuses_with_the_place_and_a_hint() {
    let mut wrong = Vec::new();
    for case @ (text, flags, reason, part) in REFUSALS {
        match read(text, flags) {
            Err(it) if it.reason().starts_with(reason) && it.to_string().contains(part) => {}
            Err(error) => wrong.push(format!("{case:?}: {} {error}", error.reason())),
            Ok(parsed) => wrong.push(format!("{case:?}: {}", shape(&parsed))),
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn notes_what_was_added_and_nothing_else() {
    for (text, note) in [
        ("id,parent\nx,w\ny,w", "\"w\" (line 2) has no row"),
        ("a/x\nb/y", "2 roots"),
        ("/a/b\n/a/b/c", "from \"/a\" down"),
    ] {
        let notes = read(text, "").unwrap().notes;
        assert!(notes.len() == 1 && notes[0].contains(note), "{text}: {notes:?}");
    }
    for text in [
        "[7,8]",
        "[1,2,3,null,4,5]",
        "[1,null,2,null,3]",
        "root = [1,2,3,null,4,5,6,null,null,7]",
        "id,name,parent\n7,x,0\n8,y,7",
        "# a b\n7 8\n# c d\n8 9",
        "(x,y);",
        "Staff\nid,parent\n7,",
        "[1,2,null,null,null]",
        "id,parent,1,2024\nx,,5,2024\ny,x,1,7",
    ] {
        assert_eq!(read(text, "").unwrap().notes, [""; 0], "{text}");
    }
}

#[test]
fn the_summary_accounts_for_every_line() {
    for (text, flags, summary) in [
        ("[7]", "", "1 node, read as a binary level order"),
        ("# a\n[7,\n8]\n2\n8", "", "2 nodes, read as a binary level order; 1 line passed over"),
        (
            "root = [7,8]\nx = 8\nOutput: true",
            "",
            "2 nodes, read as a binary level order; 1 line passed over",
        ),
        (
            "Staff\n\nName,Boss\n\"A\nB\",\nC,\"A\nB\"\n# end",
            "",
            "2 nodes, linked by Name and Boss; 2 lines passed over",
        ),
        ("# id parent\n7 -1\n8 7", "", "2 nodes, linked by id and parent"),
        (
            "7,,0.5\n8,7,",
            "weight=3",
            "2 nodes, linked by column 1 and column 2, weighted by column 3",
        ),
        ("[{n: 1, id: 7},\n{id: 8, pid: 7}\n]", "", "2 nodes, linked by id and pid"),
        ("from,to\nx,y", "", "2 nodes, read as edges between from and to"),
        ("3\n7 8\n7 9", "", "3 nodes, read as edges"),
        ("4 1\n5 6 7 8\n1 2\n2 3\n2 4\n1 3", "", "4 nodes, read as edges; 2 lines passed over"),
        ("4\n9 9 9 9\n1 1 3", "", "4 nodes, read as an array of parents; 1 line passed over"),
        (
            "4 s/a\n8 s/b\n9 s\n21 total",
            "",
            "3 nodes, read as paths split at '/'; 1 line passed over",
        ),
        ("a/x\nb/y", "", "5 nodes with the added root, read as paths split at '/'"),
        ("L1,L2,L3\na,b,c", "", "3 nodes, read as levels from L1, L2 and L3"),
        ("$ tree\n.\n└── x\n\n1 file", "", "2 nodes, read as an outline; 2 lines passed over"),
        ("(a,b);\n(c,\nd);\n(e);", "tree=2", "3 nodes, read as Newick; 2 lines passed over"),
    ] {
        assert_eq!(read(text, flags).unwrap().summary(), summary, "{text}");
    }
}

#[test]
fn a_number_in_the_header_is_a_name_unless_it_counts_to_a_column_of_weights() {
    assert_eq!(shape(&read("id,parent,1\nx,,5\ny,x,6", "weight=1").unwrap()), "x*5(y*6)");
    let error = read("id,parent,1\n7,,5\n8,7,6", "weight=1").unwrap_err().to_string();
    assert!(error.contains("--weight-column id") && error.contains("--weight-column 3"), "{error}");
}

#[test]
fn a_refusal_offers_nothing_for_a_cycle_or_a_chain() {
    for text in ["x,y\ny,z\nz,x", "x -> y -> z"] {
        assert!(!read(text, "").unwrap_err().to_string().contains("--"), "{text}");
    }
}

#[test]
fn an_offer_quotes_the_text_for_a_shell_and_has_no_control_characters() {
    let refusal = |key: &str| {
        let text = format!(r#"{{"name": "x", "{key}": [{{"name": "y"}}]}}"#);
        read(&text, "").unwrap_err().to_string()
    };
    assert!(refusal("it's $(x)").contains(r"--children-column 'it'\''s $(x)'  (2 nodes"));
    assert!(!refusal(r"a\u001b[2J").contains(['\x1B', '\n']));
}

#[test]
fn says_which_flags_have_no_effect() {
    for (text, flags, note) in [
        ("[7,8]", "header=yes", "--header has no effect"),
        ("(x,y);", "id=name", "--id-column has no effect"),
        ("x\n  y\n    z", "parent=2", "--parent-column has no effect"),
        ("id,parent\nx,", "separator=/", "--path-separator has no effect"),
        ("id,parent\nx,", "children=kids", "--children-column has no effect"),
        ("id,parent\nx,", "mark=,", "without --weight-column"),
        ("{levelOrder: '[7,8]'}", "id=name", "--id-column has no effect"),
        ("[{id: 7}, {id: 8, parent: 7}]", "header=no", "--header has no effect"),
        ("id,parent\nx,\ny,x", "roots=join", "--roots adds no node"),
        ("x\nx/y", "roots=apart", "--roots adds no node"),
        ("[7,8]", "roots=join", "--roots adds no node"),
        ("parent = [-1,0,0]", "header=yes", "--header has no effect"),
        ("x\nx/y", "name=3", "--name-column has no effect"),
        ("x,\ny,x", "name=3", "--name-column has no effect"),
        ("x\nx/y", "null=y", "--null has no effect"),
        ("7 8\n7 9", "null=-1", "--null has no effect"),
        ("7 8\n7 9", "format=edges levels=1,2", "--level-columns has no effect"),
    ] {
        let notes = read(text, flags).unwrap().notes;
        assert!(notes.len() == 1 && notes[0].contains(note), "{text}: {notes:?}");
    }
}

#[test]
fn a_case_supplies_the_move() {
    for text in [
        "Input: root = [7,8,9], n = 3, x = 8",
        "[7,8,9]\n3\n8\n",
        "[7,8,9], 3, 8",
        "[7,8,9]\\n3\\n8\n",
        "root = 7,8,9, n = 3, x = 8",
    ] {
        assert_eq!(read(text, "").unwrap().opponent_move, Some(8), "{text}");
    }
}

#[test]
fn ids_follow_the_sorted_names() {
    let by_id = |text| {
        let parsed = read(text, "").unwrap();
        let parents: HashMap<_, _> = parsed.nodes().map(|node| (node.id, node.parent)).collect();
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
    let files: [Vec<u8>; 3] =
        [marked.clone().into(), utf16(&marked, u16::to_le_bytes), utf16(&marked, u16::to_be_bytes)];
    for file in &files {
        assert_eq!(shape(&parse(file).unwrap()), "Zoë(Al €)");
    }
    assert!(parse(&files[1][..files[1].len() - 1]).unwrap_err().to_string().contains("UTF-16"));
    assert!(parse(b"\x1F\x8B\x08\0").unwrap_err().to_string().contains(".gz file"));
    assert!(parse(&utf16(text, u16::to_le_bytes)).unwrap_err().to_string().contains("utf-16le"));
    let excel = parse(&encoding_rs::WINDOWS_1252.encode(text).0).unwrap_err().to_string();
    assert!(excel.starts_with("line 2: this is not valid UTF-8"), "{excel}");
    assert!(excel.ends_with("--encoding windows-1252  (2 nodes, linked by name and parent)"));
}

/// The second byte of `ソ` is a backslash, and that of `ポ` a bar.
#[test]
fn an_encoding_may_be_named() {
    let data = encoding_rs::SHIFT_JIS.encode("ソ,\nポ,ソ\n").0;
    let parse = |encoding| {
        parse(Content::Data(&data), Options { encoding, ..Options::default() }, 9, &Unmetered)
    };
    assert_eq!(parse("sjis").map(|it| (shape(&it), it.notes)), Ok(("ソ(ポ)".into(), vec![])));
    assert!(parse("").unwrap_err().to_string().contains("--encoding"));
    assert!(parse("utf-8").unwrap_err().message().starts_with("line 1: this is not valid UTF-8"));
    assert_eq!(parse("klingon").unwrap_err().field(), "options.encoding");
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
    const DEPTH: usize = 20_000;
    let read_all = || {
        for text in paths(DEPTH) {
            assert_eq!(read(&text, "").unwrap().len(), DEPTH);
        }
        for (opener, closer) in [("[", "]"), ("(", ""), ("{\"tree\":", "}")] {
            assert!(read(&(opener.repeat(DEPTH) + &closer.repeat(DEPTH)), "").is_err());
        }
    };
    // Less than a return address and a pointer for each level.
    std::thread::Builder::new().stack_size(12 * DEPTH).spawn(read_all).unwrap().join().unwrap();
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
        assert_eq!(parse(10).unwrap().len(), 10);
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

#[cfg(feature = "server")]
#[test]
fn damaged_files_give_a_sound_tree_or_a_short_error() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/trees")).unwrap();
    let mut files: Vec<_> = folder.map(|it| std::fs::read(it.unwrap().path()).unwrap()).collect();
    files.sort();
    let texts = TREES.iter().map(|case| case.0).chain(REFUSALS.iter().map(|case| case.0));
    let samples = [files, texts.map(Vec::from).collect()];
    let mut random = fastrand::Rng::with_seed(5);
    let mut trees = 0;
    for samples in samples.iter().cycle().take(20_000) {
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
    assert!(trees > 1_300, "only {trees} samples were still trees");
}
