//! `batch`.

mod input;
mod outages;
mod resume;
mod tables;

use crate::{feed, json, run, support::server::Server};

const QUESTION: &str = r#"{"respond":{"tree":{"levelOrder":"[1,2,3,4]"},"opponentMove":3}}"#;

/// Each answer as its id, then its best node or its error's reason and line.
fn summary(out: &str) -> Vec<String> {
    let summarize = |answer: serde_json::Value| match answer.get("error") {
        Some(error) => format!("{} {} {}", answer["id"], error["reason"], answer["line"]),
        None => format!(
            "{} {}",
            answer["id"],
            answer.get("open").unwrap_or(&answer["respond"])["best"]["node"]
        ),
    };
    out.lines().map(|line| summarize(json(line)).replace('"', "").replace("null ", "")).collect()
}

#[test]
fn a_bad_line_fails_alone_and_leaves_no_older_tree() {
    let reuse = r#"{"id":"r","open":{},"reuseTree":true}"#;
    let misspelled = r#"{"id":"m","respond":{"oponentMove":1}}"#;
    let unknown = QUESTION.replace(":3", ":9");
    let mut input = [QUESTION, reuse, "", misspelled, reuse, "{", "hello", &unknown, ""]
        .join("\n")
        .into_bytes();
    input.extend(b"\xFF\n".iter().chain(QUESTION.as_bytes()));
    let here = feed(&["batch", "-"], &input);
    let expected = [
        "1",
        "r 1",
        "m MALFORMED_MESSAGE 4",
        "r NO_TREE_TO_REUSE 5",
        "MALFORMED_MESSAGE 6",
        "MALFORMED_MESSAGE 7",
        "UNKNOWN_MOVE 8",
        "MALFORMED_MESSAGE 9",
        "1",
    ];
    assert_eq!(summary(&here.out), expected);
    assert!(here.out.contains("line 4, column 37: unknown field `oponentMove`"), "{}", here.out);
    assert!(here.code == 1 && here.err.contains("3 answered, 6 failed"), "{here:?}");

    let server = Server::start("");
    let there = feed(&["batch", "-", "--server", &server.url()], &input);
    assert_eq!((there.code, there.out), (1, here.out));
}

#[test]
fn json_is_read_as_pandas_writes_it_or_refused_with_the_cause() {
    let pandas = r#"{"respond":{"tree":{"levelOrder":"[1,2,3]","blocked":null},"opponentMove":3.0},"open":null}"#;
    assert_eq!(summary(&feed(&["batch", "-"], pandas).out), ["1"]);
    for (line, cause) in [
        (pandas.replace(r#","blocked":null"#, "").replace("3.0", "3.5"), "expected an integer"),
        (QUESTION.replace(":3", ":9007199254740993.0"), "expected an integer"),
        ("{\n  \"open\": {}\n}".into(), "must end on its line"),
        (QUESTION.replace(":3", ":1e-400"), "expected an integer"),
        (r#"{"root":[0,1],"x":1e-400}"#.into(), "x must be an integer"),
        (r#"{"root":[1e-400,1]}"#.into(), "INVALID_LEVEL_ORDER"),
    ] {
        let refusal = feed(&["batch", "-"], line);
        assert!(refusal.code == 1 && refusal.out.contains(cause), "{refusal:?}");
    }
}

#[test]
fn json_is_read_as_proto_json_has_it() {
    let plain = r#"{"id":"1e2","respond":{"tree":{"levelOrder":"[1,100,3]"},"opponentMove":100}}"#;
    // With nothing like a float in it, a line's integers are read another way.
    let whole = feed(&["batch", "-"], QUESTION.replace(":3", r#":"3","maxMoves":-0"#));
    assert_eq!(summary(&whole.out), ["1"]);
    let expected = feed(&["batch", "-"], plain).out;
    assert_eq!(summary(&expected), ["1e2 1"]);
    for (part, other) in [
        (":100", r#":"1e2""#),
        (":100", r#":"100.0""#),
        (":100", r#":3,"opponentMove":100"#),
        (":100", r#":3,"opponent_move":100"#),
        (":100", r#":100,"maxMoves":2,"maxMoves":null"#),
        (":100", r#":100,"note":null"#),
        (":100", r#":"100","maxMoves":-0"#),
        (r#"{"tree""#, r#"{"tree":{"blocked":[1]},"tree""#),
    ] {
        let line = plain.replace(part, other);
        assert_eq!(feed(&["batch", "-"], &line).out, expected, "{line}");
    }
}

#[test]
fn a_case_in_json_asks_for_the_reply_or_the_opening() {
    let cases = r#"{"root":[1,2,3,4,null,null,null],"n":4,"x":3}
        {"root":[5,6,null,7],"n":3}
        {"id":"p","x":7.0,"n":null,"root":[5.0,6,null,7]}
        {"root": "[5,6,7]", "n": 3, "x": null}
        {"id":"root","open":{},"reuseTree":true}
        {"id":"n","root":[1,2,3],"n":4,"x":1}
        {"root":[1,2,3],"X":1}
        {"root":[1,"b"]}
        {"root":[1,2],"x":9}
        {"root":[1,2],"x":1.5}
        {"root":[1,1]}"#;
    let answers = feed(&["batch", "-"], cases).out;
    let expected = [
        "1",
        "6",
        "p 6",
        "5",
        "root 5",
        "n UNREADABLE_TREE 6",
        "MALFORMED_MESSAGE 7",
        "INVALID_LEVEL_ORDER 8",
        "UNKNOWN_MOVE 9",
        "MALFORMED_MESSAGE 10",
        "DUPLICATE_ID 11",
    ];
    assert_eq!(summary(&answers), expected);
    let lines = Vec::from_iter(answers.lines());
    assert!(lines[0].contains("respond") && lines[1].contains("open"), "{answers}");
    assert!(lines[5].contains("line 6: n is 4, but the tree has 3 nodes"), "{answers}");
}

#[test]
fn reviews_and_candidates_get_the_answers_of_their_commands() {
    let input = r#"{"review":{"tree":{"level_order":"[1,2,3,4]"},"history":[4,3],"only_mistakes":true}}
        {"evaluate":{"history":[4],"candidates":[3,1]},"reuseTree":true}"#;
    let here = feed(&["batch", "-"], input);
    let answers = Vec::from_iter(here.out.lines().map(json));
    let review = json(&run("review [1,2,3,4] --history 4,3 --json").out);
    assert_eq!(answers[0]["review"]["turns"], review["turns"]);
    let evaluation = run("evaluate [1,2,3,4] --history 4 --candidates 3,1 --json");
    assert_eq!(answers[1]["evaluate"], json(&evaluation.out));

    let server = Server::start("");
    assert_eq!(feed(&["batch", "-", "--server", &server.url()], input).out, here.out);
}

#[test]
fn leetcode_cases_are_read_in_each_layout() {
    let cases = "Example 1:\nInput: root = [1,2,3,4], n = 4, x = 3\nOutput: true\nExplanation: 1 wins.\n\n\
                 [5,6,7]\n3\n6\n[8,9]\n\n3\n8\nroot =\n[1,2]\nn =\n2\nx =\n1\n[1,2]\n[7,8], x = 7\n[1,1,2], x = 2";
    let answers = feed(&["batch", "-"], cases);
    let expected =
        ["1", "5", "UNREADABLE_TREE 9", "2", "MALFORMED_MESSAGE 19", "8", "MALFORMED_MESSAGE 21"];
    assert_eq!(summary(&answers.out), expected);
    assert!(answers.out.contains("line 11: n is"), "{}", answers.out);
}

#[test]
fn a_refused_case_offers_no_flag_that_batch_lacks() {
    let answers = feed(&["batch", "-"], "root = [1,null,2,null,null,3,4], x = 1");
    assert_eq!(summary(&answers.out), ["INVALID_LEVEL_ORDER 1"]);
    assert!(!answers.out.contains("--format"), "{}", answers.out);
}

#[test]
fn windows_files_give_the_same_answers() {
    let text = format!(
        "\u{FEFF}{}",
        format!("{}\r\n", QUESTION.replacen('{', "{\"id\":\"é😀\",", 1)).repeat(2000)
    );
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [text.as_bytes(), &utf16, text.replace('\n', "").as_bytes()] {
        assert_eq!(summary(&feed(&["batch", "-"], input).out), ["é😀 1"; 2000]);
    }
}

#[test]
fn many_answers_keep_their_order() {
    let server = Server::start("");
    let input: String = (1..=50_000).map(|n| format!("root = [{n},0], x = 0\n")).collect();
    let expected: Vec<_> = (1..=50_000).map(|n| n.to_string()).collect();
    for arguments in [&["batch", "-"][..], &["batch", "-", "--server", &server.url()]] {
        let answers = feed(arguments, &input);
        assert!(
            answers.code == 0 && answers.err.starts_with("50,000 answered, 0 failed"),
            "{}",
            answers.err
        );
        assert!(summary(&answers.out) == expected);
    }
}

/// Heavy questions make the workers divide their chunks, and long runs of reuse span several.
#[test]
fn each_question_finds_its_tree_however_the_work_is_divided() {
    let (mut random, mut input) = (fastrand::Rng::with_seed(3), String::new());
    for tree in 1..=24 {
        let nodes = if tree % 6 == 0 { 30_000 } else { 9 };
        let root = Vec::from_iter(tree..tree + nodes);
        input += &match tree % 5 {
            0 => format!("{{\"root\":{root:?},\"x\":0}}\n"),
            1 => format!("{{\"open\":{{\"tree\":{{\"levelOrder\":\"{root:?}\"}}}}}}\n"),
            2 => format!("root = {root:?}, x = {tree}\n"),
            3 => "{\"open\":{\"tree\":{\"blocked\":[1]}},\"reuseTree\":true}\n".into(),
            _ => format!("{{\"root\":{root:?}}}\n"),
        };
        for _ in 0..random.usize(..if nodes > 9 { 100 } else { 2000 }) {
            let key = random.choice(["reuseTree", "reuse_tree", r"\u0072euseTree"]).unwrap();
            let history = [tree + random.usize(..4), tree + 5];
            input += &format!("{{\"evaluate\":{{\"history\":{history:?}}},\"{key}\":true}}\n");
        }
    }
    let server = Server::start("");
    let (here, there) =
        (feed(&["batch", "-"], &input), feed(&["batch", "-", "--server", &server.url()], &input));
    assert_eq!(here.out.lines().count(), input.lines().count());
    assert_eq!(here.out.lines().zip(there.out.lines()).find(|(a, b)| a != b), None);
}
