//! `respond`, `open` and `evaluate`.

use serde_json::json;

use crate::{feed, finish, json, run, start, support::server::Server};

/// Arguments, and the first line that they print.
const VERDICTS: &[(&str, &str)] = &[
    ("respond leetcode.txt", "You win, 8 to 3: the best reply to 3 is 1."),
    ("respond leetcode.txt --opponent 2", "You lose, 4 to 7: the best reply to 2 is 1."),
    ("respond [-2,-3] --opponent -2", "You draw, 1 to 1: the best reply to -2 is -3."),
    ("respond 7 --opponent 7", "You lose: after 7, no node is left to claim."),
    (
        "respond org.csv --opponent Board",
        "You draw, 5 to 5: the best reply to Board is Engineering.",
    ),
    (
        "respond org.csv -x Board --weight-column budget",
        "You win, 30 to 17: the best reply to Board is Engineering.",
    ),
    (
        "respond org.csv -x Board --blocked Platform,Apps",
        "You draw, 3 to 3: the best reply to Board is Sales.",
    ),
    ("respond nested.json -x mod.rs@3", "You win, 6 to 1: the best reply to mod.rs@3 is game."),
    ("respond apes.newick -x @7", "You win, 4 to 3: the best reply to @7 is @6."),
    (
        "open heap.txt --format heap",
        "You win, 3 to 1: the best opening is 2, and the best reply to it is 1.",
    ),
    ("open binary.tsv", "You draw, 3 to 3: the best opening is 1, and the best reply to it is 2."),
    ("open rows.json", "You win, 3 to 2: the best opening is 2, and the best reply to it is 1."),
    ("open edges.txt", "You win, 4 to 2: the best opening is 3, and the best reply to it is 1."),
    ("open tree.json", "You win, 10 to 5: the best opening is 4, and the best reply to it is 2."),
    (
        "evaluate leetcode.txt --history 3,1,6",
        "Player 2 is to move and wins, 8 to 3: the best move is 2.",
    ),
    ("evaluate [1,2,3] --history [1,2,3]", "The game is over: player 1 wins with 2."),
    ("evaluate [1,2,3] --history 1 --history 2,3", "The game is over: player 1 wins with 2."),
    (
        "evaluate [1,2,3,4,5,6,7,8,9,10,11] --players 3",
        "Player 1 is to move and can force a score of 4: the best move is 2.",
    ),
    (
        "evaluate [1,2,3,4,5,6,7] --players 3 --history 4,5,7",
        "Player 1 is to move and can force a score of 3: the best move is 2.",
    ),
];

#[test]
fn each_sample_gets_its_verdict_and_a_server_says_the_same() {
    let server = Server::start("");
    for (arguments, verdict) in VERDICTS {
        let answer = run(arguments);
        assert_eq!((answer.code, answer.out.lines().next(), &*answer.err), (0, Some(*verdict), ""));
        for output in ["", " --json", " --dot"] {
            let here = format!("{arguments}{output}");
            assert_eq!(run(&format!("{here} --server {}", server.url())), run(&here));
        }
    }
}

#[test]
fn three_players_get_guarantees_and_no_line() {
    let answer = run("evaluate org.csv --players 3 --history Board,Platform,Europe --line 1");
    let expected = "\
Player 1 is to move and can force a score of 4: the best move is Engineering.

Player  Now  Guaranteed
1       1    4
2       1    3
3       1    1

Move         Guarantees
Engineering  4
Sales        4
Finance      2

Owners now
player 1   Board
-          ├─ Engineering
-          │  ├─ Apps
player 2   │  └─ Platform
";
    assert!(answer.out.starts_with(expected), "{}", answer.out);
    assert!(answer.code == 0 && answer.err.contains("--line is for two players"), "{answer:?}");
}

#[test]
fn evaluate_rates_candidates() {
    let out = run("evaluate org.csv --history Board --candidates Finance,Sales").out;
    assert!(out.contains("Score\nFinance  lose    1 to 9\nSales    lose    3 to 7\n\n"), "{out}");
}

#[test]
fn branches_that_are_not_listed_are_counted() {
    let table = |leaves| {
        (1..=leaves).fold("id,parent\n0,\n".to_owned(), |rows, leaf| rows + &format!("{leaf},0\n"))
    };
    let edges = |leaves| String::from_iter((1..=leaves).map(|leaf| format!("{leaf} 0\n")));
    for (arguments, tree, count) in [
        ("open -", table(16), None),
        ("open -", table(17), Some(17)),
        ("open - --blocked 3", table(17), None),
        ("respond - -x 0 --format edges --blocked 3,4", edges(100), Some(98)),
        ("respond - -x 1 --format edges", edges(100), None),
    ] {
        let out = feed(&Vec::from_iter(arguments.split(' ')), tree).out;
        let expected = count.map(|it| format!("These are the 16 heaviest of its {it} branches."));
        assert!(out.contains("Branch of"), "{out}");
        assert_eq!(out.lines().find(|line| line.contains("heaviest")), expected.as_deref());
    }
}

#[test]
fn ids_may_be_listed_with_spaces() {
    let spaced = feed(&["evaluate", "leetcode.txt", "--history", "3 1, 6"], "");
    assert_eq!(spaced, run("evaluate leetcode.txt --history 3,1,6"));
}

#[test]
fn an_argument_may_have_its_line_breaks_spelled_out() {
    assert_eq!(run(r"open 1-2\n2-3").out, run("open 1-2\n2-3").out);
    assert!(run(r"open 1-2\n2-3").out.contains("3 nodes"));
}

#[test]
fn errors_speak_in_the_users_names_here_and_from_a_server() {
    let server = Server::start("");
    for (arguments, message) in [
        ("respond org.csv", "Pass --opponent"),
        ("respond org.csv -x board", "no node is named \"board\"; did you mean Board?"),
        ("respond org.csv -x 1", "no node is named \"1\""),
        ("respond org.csv -x Sales --blocked Sales", "--opponent: node Sales is blocked"),
        ("respond org.csv -x Sales --candidates Sales", "--candidates: node Sales is taken"),
        ("evaluate org.csv --history Sales,Board,Apps", "--history, move 3: node Apps touches no"),
        ("review org.csv --history Sales,Board,Sales", "--history, move 3: node Sales is taken"),
        (
            "evaluate org.csv --history Sales,Board --candidates Apps",
            "--candidates: node Apps touches no",
        ),
        ("respond nested.json -x mod.rs", "as in mod.rs@3, mod.rs@4"),
        ("respond [1,2] -x 3", "--opponent: node 3 is not in the tree"),
        ("open heap.txt", "heap.txt: line 1, column 21"),
        ("open missing.csv", "cannot read missing.csv"),
        ("open missing", "cannot read missing"),
    ] {
        let failure = run(arguments);
        assert!(
            failure.code == 1 && failure.out.is_empty() && failure.err.contains(message),
            "{failure:?}"
        );
        assert_eq!(run(&format!("{arguments} --server {}", server.url())), failure);
    }
}

#[test]
fn json_is_the_response_with_labels_where_there_are_names() {
    let named = feed(
        &["respond", "-", "-x", "Doe, J", "--candidates", "Al", "--json"],
        "child,parent\n\"Doe, J\",Al",
    );
    let rated = json!({"node": "1", "outcome": "OUTCOME_DRAW", "score": "1", "opponentScore": "1"});
    let expected = json!({
        "canWin": false,
        "best": rated,
        "branches": [{"neighbor": "1", "direction": "DIRECTION_PARENT", "weight": "1"}],
        "moves": [rated],
        "outcome": "OUTCOME_DRAW",
        "labels": {"1": "Al", "2": "Doe, J"},
    });
    assert_eq!(json(&named.out), expected);
    assert_eq!(named.err, "note: \"Al\" (line 2) has no row of its own: taken as the root\n");

    let edges = json(&run("open edges.txt --json").out);
    assert_eq!(
        (edges.get("labels"), &edges["branches"][0]),
        (None, &json!({"neighbor": "1", "weight": "2"}))
    );
}

#[test]
fn names_stay_text() {
    let tree = r#"{"name": "\u001b[2J\u009b\u202e", "children": [{"name": "\"] \\N &lt;\nx"}]}"#;
    for output in ["--moves=2", "--json", "--dot"] {
        let out = feed(&["open", "-", output], tree).out;
        assert!(out.contains("u001b[2J") && out.is_ascii() != (output == "--moves=2"), "{out}");
        assert!(!out.contains(['\u{1b}', '\u{9b}', '\u{202e}']) && !out.contains("\nx"), "{out}");
    }
    assert!(
        feed(&["open", "-", "--dot"], tree).out.contains(r#"[label="\"] \\N &amp;lt;\\u000ax""#)
    );
}

#[test]
fn a_long_name_is_cut_to_what_graphviz_reads() {
    let dot = feed(&["open", "-", "--dot"], format!("['{}']", "&".repeat(20_000))).out;
    assert!(dot.contains("&amp;") && dot.len() < 1 << 14, "{}", dot.len());
}

#[test]
fn a_deep_tree_is_read_and_drawn() {
    let ladder = format!("{}x{};", "(".repeat(100_000), ")".repeat(100_000));
    assert!(feed(&["open", "-"], &ladder).out.starts_with("You win, 50001 to 50000"));
    assert_eq!(feed(&["open", "-", "--dot"], &ladder).out.matches(" -- ").count(), 100_000);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let case = format!("root = {:?}, x = 1\n", Vec::from_iter(1..20_000));
    for arguments in [&["open", "-"][..], &["open", "-", "--table"], &["batch", "-"]] {
        let mut child = start(arguments);
        drop(child.stdout.take());
        std::io::Write::write_all(&mut child.stdin.take().unwrap(), case.as_bytes()).unwrap();
        let end = finish(child);
        assert_eq!((end.code, &*end.err), (0, ""));
    }
}

#[test]
fn work_is_limited_in_process_too() {
    let question = r#"{"evaluate":{"tree":{"levelOrder":"[1,2,3]"},"players":3,"history":[2]}}"#;
    for (arguments, input) in
        [("evaluate - --players 3 --history 2", "[1,2,3]"), ("batch -", question)]
    {
        let arguments: Vec<_> = arguments.split(' ').collect();
        assert_eq!(feed(&arguments, input).code, 0);
        let refused = feed(&[&arguments[..], &["--max-work", "1"]].concat(), input);
        assert_eq!(refused.code, 1);
        assert!((refused.out + &refused.err).contains("(--max-work)"));
    }
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(run(&format!("completions {shell}")).out.contains("weight-column"));
    }
}

#[test]
fn a_server_is_reached_over_tls() {
    let authority = crate::support::authority::Authority::new();
    let server = Server::start(&authority.server_flags());
    let untrusting = format!("open org.csv --server https://{}", server.address);
    let trusting = format!("{untrusting} --ca-cert {}", authority.file("ca"));
    assert_eq!(run(&trusting), run("open org.csv"));
    assert_eq!(run(&untrusting).code, 1);

    // No other scheme that sounds secure is taken to mean plaintext.
    let plain = Server::start("");
    assert_eq!(run(&format!("open org.csv --server grpcs://{}", plain.address)).code, 1);
}

#[test]
fn the_table_has_a_row_for_each_free_node_in_the_files_labels_and_unit() {
    let file =
        "id,parent,name,cost\nb,a,\"Lee, Al\",2.5\na,,Ada,1\n=c,b,@x;-y,0.25\nd,a,,4\ne,d,Eve,3";
    let table = "node,name,parent,subtree,best_reply,score,opponent_score\n\
        '=c,'@x;'-y,b,0.25,b,0.25,7.50\n\
        a,Ada,,7.75,d,3.75,4.00\n\
        b,\"Lee, Al\",a,2.75,a,2.75,5.00\n\
        d,,a,4.00,a,4.00,3.75\n";
    let mut arguments = vec!["open", "-", "--table", "--weight-column", "cost", "--blocked", "Eve"];
    assert_eq!(feed(&arguments, file).out, table);
    let server = Server::start("");
    let url = server.url();
    arguments.extend(["--server", &url]);
    assert_eq!(feed(&arguments, file).out, table);

    let header = "node,parent,subtree,best_reply,score,opponent_score\n";
    for (tree, rows) in [
        ("[-7]", "-7,,1,,1,0\n"),
        // Labels that are shared or missing still tell the rows apart.
        ("(a,a);", "a@1,'@3,1,'@3,1,2\na@2,'@3,1,'@3,1,2\n'@3,,3,a@1,2,1\n"),
        ("from,to\n1,2\n2,3", "1,2,1,2,1,2\n2,,3,1,2,1\n3,2,1,2,1,2\n"),
    ] {
        assert_eq!(feed(&["open", "-", "--table"], tree).out, format!("{header}{rows}"));
    }
    assert_eq!(run("open org.csv --table --json").code, 2);
}

/// Large enough to be read, split, looked up and sorted on two cores.
#[test]
fn a_large_table_keeps_each_rows_parent_and_name() {
    let mut random = fastrand::Rng::with_seed(1);
    let label = |node: usize| format!("{}{node}", "department/".repeat(node % 4 + 1));
    let mut rows = Vec::from_iter((0..20_000).map(|node| {
        let parent = if node == 0 { String::new() } else { label(random.usize(..node)) };
        [label(node), format!("Person {node}"), parent]
    }));
    random.shuffle(&mut rows);
    // Some lines are left to the general reader, and one inside quotes only looks like a row.
    let plain = "x".repeat(900);
    let remarks =
        [&*plain, " padded ", "\"\nstray,Stray,,\n\"", "\n\n# A comment", "\"a \"\"b\"\"\""];
    let mut remark = || remarks[if random.usize(..20) == 0 { random.usize(..5) } else { 0 }];
    let lines = rows.iter().map(|row| format!("{},{}\n", row.join(","), remark()));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("id,name,parent,remark\n{}", String::from_iter(lines))).unwrap();

    let table = feed(&["open", file.path().to_str().unwrap(), "--table"], "").out;
    let found = table.lines().skip(1).map(|line| Vec::from_iter(line.split(',').take(3)));
    rows.sort();
    assert!(found.eq(&rows));

    // An error ends both threads, and names its line.
    let mut lines = Vec::from_iter(rows.iter().map(|row| row.join(",") + "\n"));
    lines[9000] = "a,b,c,d\n".into();
    let refusal = feed(&["open", "-"], format!("id,name,parent\n{}", lines.concat())).err;
    assert!(refusal.contains("line 9002: more cells than the header's 3"), "{refusal}");
}
