//! No tree, however it is written, is silently read as another. `ROUNDS` sets how many are tried.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::{
    Parsed, read,
    writers::{Sample, WRITERS, Writer},
};

/// Each looks like some format's syntax, or like a header.
#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    "Big Top", "Big Deal", "my-app", "my-lib", "a,b", "Doe, J", "x;y", "O'Neil", "say \"hi\"", "id",
    "parent", "name", "source", "target", "manager", "data", "root", "graph", "path", "007", "1.10",
    "42", "3", "2024 plan", "NA", "-", "+", "*", "#1", "50%", "a:b", "k: v", "a -> b", "a > b", "a/b",
    "C++", "Zoë", "日本", "(x)", "[y]", "{z}", "a.txt", "a|b", "1 - 2", "Parent Node", "A", "B", "C",
    "Nan", "Nil", "Na",
];

fn sample(random: &mut Rng, writer: &Writer) -> Sample {
    let count = random.usize(4..9);
    // With two leaves and two other nodes, so that no format has it all on one line.
    let mut parents = vec![None, Some(0), Some(0), Some(1)];
    while parents.len() < count {
        let parent = Some(random.usize(..parents.len()));
        if parents.iter().filter(|&&other| other == parent).count() < writer.max_children {
            parents.push(parent);
        }
    }
    let mut names = match random.u8(..4) {
        0 => Vec::from_iter(('a'..='z').map(String::from)),
        1 => Vec::from_iter(('A'..='Z').map(|letter| format!("Team {letter}"))),
        _ => Vec::from_iter(AWKWARD.iter().map(|&name| name.into())),
    };
    names.retain(|name| !name.contains(|c| writer.forbidden.contains(c)));
    random.shuffle(&mut names);
    names.extend((0..count).map(|number| format!("n{number}")));
    names.truncate(count);
    let mut order = Vec::from_iter(0..count);
    random.shuffle(&mut order);
    Sample { parents, names, order }
}

/// The game is the same wherever the root is.
type Edges = BTreeSet<BTreeSet<String>>;

fn edges(parsed: &Parsed) -> Edges {
    let label = |id: i64| parsed.labels.get(id).map_or(id.to_string(), String::from);
    let links = parsed.nodes().filter_map(|node| Some([node.parent?, node.id]));
    links.map(|ends| ends.map(label).into()).collect()
}

/// Whether `note` has one of the flags that settle the text, or the name of a format that is not read.
fn has_hint(note: &str, writer: &Writer) -> bool {
    let flags = writer.flags.into_iter().flat_map(|flags| flags.split(' '));
    let mut flags = flags.flat_map(|flag| match flag.split_once('=').unwrap() {
        ("tree", _) => vec!["--tree-number".into()],
        ("levels", _) => vec!["--level-columns".into()],
        ("separator", it) => vec!["--format paths".into(), format!("--path-separator '{it}'")],
        (name, value) => vec![format!("--{name} {value}")],
    });
    // Without its false header, a format that is only named is refused by name.
    let is_named =
        note.contains(writer.what) || (writer.flags.is_none() && note.contains("--header no"));
    is_named || note.contains("--null null") || flags.any(|flag: String| note.contains(&flag))
}

#[test]
fn gives_the_same_tree_or_a_refusal_or_a_note_with_the_flag() {
    let rounds = std::env::var("ROUNDS").map_or(1000, |rounds| rounds.parse().unwrap());
    let mut random = Rng::with_seed(16);
    let mut faults = Vec::new();
    for writer in WRITERS {
        let (mut unasked, mut settled) = (0, 0);
        for _ in 0..rounds {
            let sample = sample(&mut random, writer);
            let text = (writer.write)(&sample);
            let label = |node| sample.label(node, writer.labels);
            let tree: Edges = sample.links().map(|ends| ends.map(label).into()).collect();
            match read(&text, "") {
                Ok(parsed) if edges(&parsed) == tree => unasked += 1,
                Ok(parsed) if parsed.notes.iter().any(|note| has_hint(note, writer)) => {
                    settled += usize::from(writer.flags.is_none());
                }
                Ok(parsed) => {
                    faults.push(format!("{text:?} gives {:?}, {:?}", parsed.format, parsed.notes))
                }
                Err(error) => {
                    let is_named = error.to_string().contains(writer.what);
                    settled += usize::from(is_named && writer.flags.is_none());
                }
            }
            match writer.flags.map(|flags| read(&text, flags)) {
                Some(Ok(parsed)) if edges(&parsed) == tree => settled += 1,
                Some(Ok(parsed)) if parsed.notes.iter().any(|it| it.contains("--null null")) => {
                    let flags = format!("{} null=null", writer.flags.unwrap());
                    assert_eq!(edges(&read(&text, &flags).unwrap()), tree, "{text}");
                }
                Some(Ok(parsed)) => {
                    faults.push(format!("{text:?}, {}, gives {:?}", writer.what, edges(&parsed)));
                }
                Some(Err(_)) | None => {}
            }
        }
        // Refusing everything would not do.
        let served = if writer.flags.is_some() { settled } else { settled + unasked };
        if 5 * served < 4 * rounds {
            faults.push(format!("{}: only {served} of {rounds} are read or named", writer.what));
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}
