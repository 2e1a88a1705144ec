//! `generate`, and as much of `check` as needs only a shell. `tests/run check` has real solutions.

#[path = "../support/mod.rs"]
mod support;

use std::{
    collections::HashSet,
    io::{BufRead, BufReader},
    process::{Output, Stdio},
};

use serde_json::{Value, json};
use support::server::treegame;
use treegame::{Analyzer, Tree};

const SHAPES: &str = "random deep path complete caterpillar lopsided broom spider split";

/// Runs arguments that are separated by spaces.
fn run(line: &str) -> Output {
    treegame().args(line.split(' ')).output().unwrap()
}

fn lines(output: &Output) -> Vec<Value> {
    output.stdout.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect()
}

fn generate(flags: &str) -> Vec<Value> {
    let output = run(&format!("generate {flags}"));
    assert!(output.status.success(), "{output:?}");
    lines(&output)
}

fn size(case: &Value) -> i64 {
    case["n"].as_i64().unwrap()
}

fn entries(case: &Value) -> impl Iterator<Item = Option<i64>> {
    case["root"].as_array().unwrap().iter().map(Value::as_i64)
}

/// By how much the best move wins. Fails unless the case is valid, with the values 1 to n.
fn margin(case: &Value) -> i64 {
    let mut values = Vec::from_iter(entries(case).flatten());
    values.sort();
    assert_eq!(values, Vec::from_iter(1..=size(case)), "{case}");
    let analyzer = Analyzer::new(Tree::from_level_order(&case["root"].to_string()).unwrap());
    let best = analyzer.solve(case["x"].as_i64().as_slice()).unwrap().best();
    best.map_or(-1, |best| best.score - best.opponent_score)
}

#[test]
fn all_is_every_tree_with_every_x_once_and_smallest_first() {
    let trees = [1, 2, 5, 14, 42, 132, 429, 1430, 4862];
    for question in ["win", "reply", "open"] {
        let cases = generate(&format!("--all --nodes 1..9 --question {question}"));
        assert!(cases.is_sorted_by_key(size));
        assert!(cases.iter().all(|case| margin(case).abs() <= size(case)));
        let without_values = |case: &Value| {
            Vec::from_iter(entries(case).map(|entry| entry.map(|value| case["x"] == value)))
        };
        assert_eq!(HashSet::<_>::from_iter(cases.iter().map(without_values)).len(), cases.len());
        for (n, trees) in (1..).zip(trees) {
            let expected = match question {
                "open" => trees,
                "win" if n % 2 == 0 => 0,
                _ => trees * n,
            };
            assert_eq!(cases.iter().filter(|case| size(case) == n).count() as i64, expected);
        }
        assert!(cases.iter().all(|case| case.get("x").is_none() == (question == "open")));
    }
}

#[test]
fn random_cases_have_every_size_and_lean_towards_near_ties() {
    let cases = generate("--count 5000 --nodes 10..100");
    assert_eq!(cases.len(), 5000);
    assert!(cases.is_sorted_by_key(size));
    assert_eq!(HashSet::<_>::from_iter(cases.iter().map(size)), (11..100).step_by(2).collect());
    let margins = Vec::from_iter(cases.iter().map(margin));
    let count = |wanted: fn(i64) -> bool| margins.iter().filter(|&&it| wanted(it)).count();
    assert!(count(|it| it < 0) > 1500 && count(|it| it > 0) > 1500);
    assert!(count(|it| it == -1) > 750 && count(|it| it == 1) > 750);
    assert!((-21..90).step_by(2).all(|margin| margins.contains(&margin)));
    assert!(cases.iter().filter(|case| case["root"][0] == 1).count() < 500);

    for question in ["reply", "open"] {
        let cases = generate(&format!("--count 1000 --nodes 10..100 --question {question}"));
        assert!(cases.iter().filter(|case| margin(case) == 0).count() > 50, "too few draws");
    }
}

#[test]
fn every_shape_is_valid_at_every_size_and_at_any_depth() {
    for shape in SHAPES.split(' ') {
        let cases =
            generate(&format!("--shape {shape} --count 600 --nodes 1..60 --question reply"));
        assert_eq!(HashSet::<_>::from_iter(cases.iter().map(size)).len(), 60);
        let large = generate(&format!("--shape {shape} --count 1 --nodes 100000"));
        assert_eq!(size(&large[0]), 100_000);
        assert!(cases.iter().chain(&large).all(|case| margin(case).abs() <= size(case)));
    }
    let has_gaps = |case: &Value| entries(case).any(|entry| entry.is_none());
    assert!(!generate("--shape complete").iter().any(has_gaps));
    for path in generate("--shape path") {
        let below = Vec::from_iter(entries(&path).skip(1));
        assert!(below.chunks(2).all(|pair| pair.iter().flatten().count() == 1), "{path}");
    }
}

/// Users keep seeds in place of cases, so these sums may never change.
#[test]
fn a_seed_gives_the_cases_that_it_always_gave() {
    let sum = |flags: &str| {
        let mut crc = flate2::Crc::new();
        crc.update(&run(&format!("generate {flags}")).stdout);
        crc.sum()
    };
    for (flags, pinned) in [
        ("--all", 0xEA2A_64D0),
        ("--all --nodes 1..7 --question open --seed 1", 0x0C1E_2725),
        ("--count 2000", 0xF3C1_6952),
        ("--count 2000 --seed 1", 0x0ABD_1308),
        ("--count 2000 --question reply --seed 18446744073709551615", 0x9D08_FB34),
        ("--count 20 --nodes 5000 --question open", 0xD296_4A56),
        ("--count 200 --shape deep --seed 2", 0x4F83_D2C4),
    ] {
        assert_eq!(sum(flags), pinned, "{flags}");
    }
}

#[test]
fn an_endless_request_streams_and_ends_quietly_with_its_reader() {
    for flags in ["--all --nodes 99", "--count 1000000000000000 --nodes 99"] {
        let mut command = treegame();
        command.arg("generate").args(flags.split(' '));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().take(999).count(), 999);
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn batch_answers_what_generate_writes() {
    for (question, answer) in [("win", "respond"), ("reply", "respond"), ("open", "open")] {
        let flags = format!("--count 300 --seed 5 --question {question}");
        let mut command = treegame();
        command.arg("generate").args(flags.split(' '));
        let mut source = command.stdout(Stdio::piped()).spawn().unwrap();
        let output =
            treegame().args(["batch", "-"]).stdin(source.stdout.take().unwrap()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert!(source.wait().unwrap().success());
        let wins = lines(&output).into_iter().map(|line| line[answer]["outcome"] == "OUTCOME_WIN");
        assert!(wins.eq(generate(&flags).iter().map(|case| margin(case) > 0)));
    }
}

#[test]
fn what_cannot_be_done_is_refused_with_its_cause() {
    for (line, status, cause) in [
        ("generate --nodes 0", 2, "from 1 to 10000000"),
        ("generate --nodes 1..10000001", 2, "from 1 to 10000000"),
        ("generate --nodes 9..3", 2, "the smaller first: 3..9"),
        ("generate --all --count 3", 2, "cannot be used with"),
        ("generate --nodes 8 --question win", 1, "n is odd and at most 100"),
        ("generate --nodes 99..101 --question win", 1, "n is odd and at most 100"),
        ("check", 2, "<FILE>"),
        ("check a.py --timeout 0", 2, "1ms to 24h"),
        ("check a.py --memory 512", 2, "1MB or more"),
        ("check --memory 1GiB -- true", 2, "cannot be used with"),
        ("check a.py --question open", 2, "--question is for a program"),
        ("check --unconfined missing.py", 2, "cannot check missing.py: cannot read it"),
        ("check --unconfined README.md", 2, "must end in .py, .java, .cpp, .js, .go or .rs"),
        ("check -- ./missing", 2, "cannot run \"./missing\""),
    ] {
        let output = run(line);
        assert_eq!(output.status.code(), Some(status), "{line}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
        assert!(output.stdout.is_empty());
    }
}

#[cfg(unix)]
#[test]
fn a_program_that_never_sees_a_win_fails_on_the_smallest_one() {
    let output = run("check --json -- sed s/.*/false/");
    assert_eq!(output.status.code(), Some(1));
    let verdict = &lines(&output)[0];
    assert_eq!(verdict["case"], json!({"root": [1, 2, 3], "n": 3, "x": 2}));
    let found = ["passed", "expected", "got", "cases"].map(|key| verdict[key].clone());
    assert_eq!(json!(found), json!([false, true, false, 3]));
}
