//! `batch`.

use std::io::{BufRead, BufReader, Write};

use crate::{feed, finish, json, start, support::server::Server};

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
    assert!(here.out.contains("line 4, column 34: unknown field `oponentMove`"), "{}", here.out);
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
        (format!("[{QUESTION}]"), "expected a request as JSON"),
    ] {
        let refusal = feed(&["batch", "-"], line);
        assert!(refusal.code == 1 && refusal.out.contains(cause), "{refusal:?}");
    }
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

#[test]
fn a_broken_connection_names_the_first_line_left_unanswered() {
    let server = Server::start("");
    let url = server.url();
    let mut child = start(&["batch", "-", "--server", &url]);
    let mut stdin = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    // Each answer comes before the next question is written.
    for _ in 0..2 {
        writeln!(stdin, "{QUESTION}\n").unwrap();
        assert_eq!(summary(&answers.next().unwrap().unwrap()), ["1"]);
    }
    drop(server);
    writeln!(stdin, "{QUESTION}").unwrap();
    let end = finish(child);
    assert!(
        end.code == 1 && end.err.contains("line 5 and those after it are unanswered"),
        "{end:?}"
    );
    assert!(answers.next().is_none());
}
