//! No tree, however it is written, is read as another. `ROUNDS` sets how many are tried.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::{
    Format, Parsed, options, read, read_again, read_with,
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

fn sample(random: &mut Rng, writer: &Writer, is_awkward: bool) -> Sample {
    let count = random.usize(4..9);
    // With two leaves and two other nodes, so that no format has it all on one line.
    let mut parents = vec![None, Some(0), Some(0), Some(1)];
    while parents.len() < count {
        let parent = Some(random.usize(..parents.len()));
        if parents.iter().filter(|&&other| other == parent).count() < writer.max_children {
            parents.push(parent);
        }
    }
    let mut names = match (is_awkward, random.bool()) {
        (true, _) => Vec::from_iter(AWKWARD.iter().map(|&name| name.into())),
        (_, true) => Vec::from_iter(('a'..='z').map(String::from)),
        (_, false) => Vec::from_iter(('A'..='Z').map(|letter| format!("Team {letter}"))),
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

/// The first few of them.
fn faults(seed: u64, writer: &Writer, rounds: usize) -> Vec<String> {
    let (mut random, mut served, mut own_faults) = (Rng::with_seed(seed), 0, Vec::new());
    let mut asked = 0;
    for round in 0..rounds {
        let is_awkward = round % 2 == 1;
        let sample = sample(&mut random, writer, is_awkward);
        let text = (writer.write)(&sample);
        let label = |node| sample.label(node, writer.labels);
        let tree: Edges = sample.links().map(|ends| ends.map(label).into()).collect();
        let mut fault = |what: String| own_faults.push(format!("{text:?}: {what}"));
        match read(&text, "") {
            // A list in brackets is a level order by definition.
            Ok(it) if it.format == Format::LevelOrder && writer.what == "format=heap" => {}
            Ok(parsed) if edges(&parsed) != tree => fault(parsed.summary()),
            Ok(parsed) => {
                served += usize::from(writer.flags.is_none());
                if read_again(&text, "", &parsed).map(|it| edges(&it)).as_ref() != Ok(&tree) {
                    fault(format!("{:?} do not read it again", parsed.flags));
                }
            }
            Err(_) if writer.is_ordinary && !is_awkward => asked += 1,
            Err(error) => {
                let is_named = error.to_string().contains(writer.what);
                served += usize::from(is_named && writer.flags.is_none());
            }
        }
        match writer.flags.map(|flags| read(&text, flags)) {
            Some(Ok(parsed)) if edges(&parsed) == tree => served += 1,
            Some(Ok(parsed)) => fault(format!("with its flags, {}", parsed.summary())),
            Some(Err(error)) => {
                let given = options(writer.what).unwrap();
                let mut offered = error
                    .readings()
                    .iter()
                    .map(|it| read_with(&text, given.with(&it.flags)).unwrap());
                served += usize::from(offered.any(|it| edges(&it) == tree));
            }
            None => {}
        }
    }
    // Refusing everything would not do.
    if 10 * served < 9 * rounds {
        own_faults.insert(0, format!("only {served} of {rounds} are read or named"));
    }
    // A few lists of numbers are a contest's input by chance.
    if asked > rounds / 200 {
        own_faults.insert(0, format!("{asked} ordinary texts of {} are refused", rounds / 2));
    }
    let (count, first) = (own_faults.len(), &own_faults[..own_faults.len().min(3)]);
    first.iter().map(|it| format!("{seed}, {} ({count}): {it}", writer.what)).collect()
}

#[test]
fn gives_the_same_tree_or_a_refusal() {
    const THREADS: usize = 4;
    let rounds = std::env::var("ROUNDS").map_or(200, |rounds| rounds.parse().unwrap());
    let share = |thread| {
        let writers = (0..).zip(WRITERS).skip(thread).step_by(THREADS);
        Vec::from_iter(writers.flat_map(|(seed, writer)| faults(seed, writer, rounds)))
    };
    let faults = std::thread::scope(|scope| {
        let threads = Vec::from_iter((0..THREADS).map(|thread| scope.spawn(move || share(thread))));
        Vec::from_iter(threads.into_iter().flat_map(|thread| thread.join().unwrap()))
    });
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
