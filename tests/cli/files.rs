//! People's files, from the command line: names, units, and hints that lead to the right tree.

use std::{fs::File, io::Write};

use serde_json::Value;

use crate::{Run, feed, finish, json, run, support::server::treegame};

fn ask(command: &str, text: &str) -> Run {
    feed(&command.split(' ').collect::<Vec<_>>(), text)
}

/// The best opening's score and the opponent's, in the file's unit.
fn scores(run: &Run) -> Option<[f64; 2]> {
    let answer = serde_json::from_str::<Value>(&run.out).ok()?;
    let unit = 10f64.powi(answer["weightDecimals"].as_i64().unwrap_or(0) as i32);
    let points = |key| answer["best"][key].as_str().unwrap().parse::<f64>().unwrap();
    Some(["score", "opponentScore"].map(|key| points(key) / unit))
}

/// Each line of the file has a `text`, and the scores of its best opening under `open`. It may have
/// flags to give in any case (`with`), flags that it may be refused for (`settled_by`), a word with
/// which it may be refused (`or_refused_as`), or leave to be refused (`or_refused`).
#[test]
fn each_kind_of_text_gives_its_own_tree_or_a_refusal() {
    let mut faults = Vec::new();
    for (line, case) in (1..).zip(include_str!("kinds.jsonl").lines().map(json)) {
        let words = |key| case[key].as_array().into_iter().flatten().map(|it| it.as_str().unwrap());
        let open = |more: &[&str]| {
            let flags = ["open", "-", "--json"].into_iter().chain(words("with"));
            feed(&[&Vec::from_iter(flags), more].concat(), case["text"].as_str().unwrap())
        };
        let is_right = |run: &Run| {
            let expected = |side: usize| case["open"][side].as_f64().unwrap_or(f64::NAN);
            scores(run)
                .is_some_and(|found| (0..2).all(|it| (found[it] - expected(it)).abs() < 1e-6))
        };
        let unasked = open(&[]);
        let word = case["or_refused_as"].as_str().or(words("settled_by").next());
        let may_refuse =
            case["or_refused"] == true || word.is_some_and(|it| unasked.err.contains(it));
        let settled_by = Vec::from_iter(words("settled_by"));
        let mut offers =
            unasked.err.lines().filter_map(|line| line.strip_prefix("  ")?.split_once("  ("));
        let joins_another_tree = offers.any(|(flags, _)| {
            let flags = Vec::from_iter(flags.split(' ').map(|it| it.trim_matches('\'')));
            flags.contains(&"join") && !is_right(&open(&flags))
        });
        let is_served = (is_right(&unasked) || (unasked.code == 1 && may_refuse))
            && (settled_by.is_empty() || is_right(&open(&settled_by)))
            && !joins_another_tree;
        if !is_served {
            faults.push(format!(
                "line {line}, {}: {:?} {}",
                case["kind"],
                scores(&unasked),
                unasked.err
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_refusal_lists_flags_that_can_be_pasted() {
    let refused = feed(&["open", "-"], b"id;parent\nZo\xEB;\nAl;Zo\xEB\nBo;\n");
    let readings = "\nIt can be read with:\n  \
        --encoding windows-1252 --roots join  (4 nodes with the added root, linked by id and parent)\n  \
        --encoding windows-1252 --tree-number 1  (2 nodes, linked by id and parent)\n";
    assert!(refused.code == 1 && refused.err.ends_with(readings), "{refused:?}");
}

#[test]
fn a_file_may_be_gzip() {
    let file = tempfile::Builder::new().suffix(".csv.GZ").tempfile().unwrap();
    let mut gzip = flate2::write::GzEncoder::new(file.as_file(), flate2::Compression::fast());
    gzip.write_all(STAFF.as_bytes()).unwrap();
    let length = gzip.finish().unwrap().metadata().unwrap().len();
    let open = || feed(&["open", file.path().to_str().unwrap()], "");
    assert_eq!(open(), ask("open -", STAFF));
    file.as_file().set_len(length - 9).unwrap();
    assert!(open().code == 1 && open().err.contains("cannot read"), "{:?}", open());
}

#[test]
fn an_answer_for_people_ends_with_what_was_read() {
    let summary = "\n\n6 nodes, linked by id and parent\n";
    for command in ["open -", "respond - -x 1", "evaluate -", "review - --history 1"] {
        assert!(ask(command, STAFF).out.ends_with(summary), "{command}");
    }
    for command in ["open - --json", "open - --dot"] {
        assert!(!ask(command, STAFF).out.contains("linked by"), "{command}");
    }
}

#[test]
fn the_added_root_is_called_that() {
    for forest in ["id,parent\na,\nb,\nc,\n", "id,parent\n1,\n2,\n3,\n"] {
        let flags = ["respond", "-", "--roots", "join", "--opponent", "the added root"];
        assert!(feed(&flags, forest).out.contains("the best reply to the added root is"));
    }
}

#[test]
fn the_samples_of_listings_and_contests_are_read() {
    for (file, verdict) in [
        ("cell.swc", "win, 3 to 2: the best opening is 2,"),
        ("contest.txt", "win, 3 to 2: the best opening is 3,"),
        ("drawing.txt", "draw, 3 to 3: the best opening is .,"),
        ("du.txt", "draw, 3 to 3: the best opening is site,"),
        ("keyed.json", "win, 3 to 2: the best opening is Grace,"),
        ("levels.csv", "draw, 3 to 3: the best opening is Acme,"),
        ("outline.md", "win, 3 to 2: the best opening is Fruit,"),
        ("parents.txt", "draw, 3 to 3: the best opening is 0,"),
    ] {
        let out = run(&format!("open {file}")).out;
        assert!(out.starts_with(&format!("You {verdict}")), "{file}: {out}");
    }
}

const STAFF: &str = "id,parent,name\n1,,Ada L\n2,1,Bo\n3,1,Bo\n4,2,1\n5,2,\n6,2,99\n";

#[test]
fn names_are_shown_and_serve_as_moves() {
    let opponent = |name| {
        let run = feed(&["respond", "-", "--opponent", name], STAFF);
        let shown = run.out.split_once("reply to ").map(|(_, rest)| rest.split(" is ").next());
        shown.flatten().map_or(run.err.clone(), String::from)
    };
    // An id wins over a name, so node 4 needs both.
    let typed = ["Ada L", "1", "3", "Bo@3", "4", "1@4", "5", "99"];
    assert_eq!(typed.map(opponent), ["Ada L", "Ada L", "Bo@3", "Bo@3", "1@4", "1@4", "5", "99"]);
    assert!(opponent("Bo").contains("2 nodes are named \"Bo\": pick one, as in Bo@2, Bo@3"));
    let history = |moves| feed(&["evaluate", "-", "--json", "--history", moves], STAFF).out;
    assert_eq!(history("Ada L,Bo@2,3"), history("1 2 3"));

    let labelled = "id,parent,name\na,,b\nb,a,Cy\n";
    assert!(ask("respond - --opponent b", labelled).out.contains("reply to Cy is b@a."));
}

#[test]
fn a_name_with_a_comma_takes_a_flag_of_its_own() {
    let staff = "id,parent,name\n1,,\"Doe, Jane\"\n2,1,Bob\n3,1,Cy\n";
    let review = |flags: &[&str]| feed(&[&["review", "-"], flags].concat(), staff);
    let cut = review(&["--history", "Doe, Jane,Bob"]);
    assert!(cut.code == 1 && cut.err.contains("\"Doe, Jane\", repeat --history"), "{cut:?}");
    let repeated = review(&["--history", "Doe, Jane", "--history", "Bob"]);
    assert_eq!((repeated.code, repeated), (0, review(&["--history", "1,2"])));
}

#[test]
fn json_has_names_only_when_they_are_asked_for() {
    assert_eq!(json(&ask("open - --json", STAFF).out).get("names"), None);
    assert_eq!(json(&ask("open - --json --name-column name", STAFF).out)["names"]["1"], "Ada L");
}

#[test]
fn labels_may_be_only_those_of_the_answer() {
    let path = "a b\nb c\nc d\nd e\ne f\nf g\n";
    let labels = |command: &str| json(&ask(command, path).out)["labels"].clone();
    assert_eq!(labels("open - --json").as_object().unwrap().len(), 7);
    assert_eq!(labels("open - --json --labels answer"), json(r#"{"3":"c","4":"d","5":"e"}"#));
    let line = labels("evaluate - --json --labels answer --history a,c --line 2");
    assert_eq!(line, json(r#"{"2":"b","4":"d"}"#));
    let review = labels("review - --json --labels answer --history a");
    assert_eq!(review, json(r#"{"1":"a","4":"d"}"#));
    assert!(ask("open - --labels answer", path).err.contains("no effect without --json"));
}

#[test]
fn text_has_scores_in_the_files_unit_and_json_in_points() {
    let table = "id,parent,w\na,,$0.05\nb,a,\"$1,250.5\"\nc,a,\n";
    let out = ask("open - --weight-column w", table).out;
    assert!(out.starts_with("You win, 1250.50 to 0.05:") && out.contains("a (0.05)"), "{out}");
    let answer = json(&ask("open - --weight-column w --json", table).out);
    assert_eq!(
        (&answer["best"]["score"], &answer["weightDecimals"]),
        (&"125050".into(), &2.into())
    );
}

#[test]
fn trees_that_are_apart_are_not_crossed() {
    let forest = "id,parent\na,\nb,a\nc,\nd,\ne,\n";
    let open = |roots| scores(&ask(&format!("open - --json --roots {roots}"), forest));
    assert_eq!((open("join"), open("apart")), (Some([3.0, 2.0]), Some([1.0, 1.0])));
}

/// The file is a hole, which takes no room and reads as zeros.
#[cfg(target_os = "linux")]
#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(1 << 40).unwrap();
    let named = feed(&["open", file.path().to_str().unwrap()], "");
    let mut command = treegame();
    command.args(["open", "-"]).stdin(File::open(&file).unwrap());
    let redirected = finish(command.stderr(std::process::Stdio::piped()).spawn().unwrap());
    for run in [named, redirected] {
        assert!(run.code == 1 && run.err.contains("2 GiB or more"), "{run:?}");
    }
}
