//! `--output-format` and `--keep`.

use serde_json::json;

use crate::{Run, feed, json, run, support::server::Server};

const MIXED: &str = r#"{"id":7,"root":[1,2,3,4,5,6,7,8,9,10,11],"x":3}

{"id":"b","open":{},"reuseTree":true}
{"evaluate":{"history":[3,1]},"reuseTree":true}
{"evaluate":{"history":[3,1],"players":3},"reuseTree":true}
{"review":{"tree":{"levelOrder":"[8,9]"},"history":[8]}}
{"respond":{"opponentMove":8},"reuseTree":true}
{"evaluate":{"history":[8,9]},"reuseTree":true}
root = [1], x = 1
{"root":[1],"x":2}
hello"#;

fn batch(flags: &str, input: &str) -> Run {
    feed(&Vec::from_iter(["batch", "-"].into_iter().chain(flags.split_whitespace())), input)
}

#[test]
fn csv_has_a_row_of_the_same_columns_for_each_question() {
    let expected = r#""index","line","id","question","can_win","outcome","best","score","opponent_score","error","message"
0,1,7,respond,true,OUTCOME_WIN,1,8,3,,
1,3,b,open,true,OUTCOME_WIN,2,7,4,,
2,4,,evaluate,false,OUTCOME_LOSS,6,3,8,,
3,5,,evaluate,,,2,7,,,
4,6,,review,,,,,,UNSUPPORTED,a review does not fit a row: ask for it with --output-format json
5,7,,respond,false,OUTCOME_DRAW,9,1,1,,
6,8,,evaluate,,,,,,,
7,9,,respond,false,OUTCOME_LOSS,,,,,
8,10,,respond,,,,,,UNKNOWN_MOVE,opponent_move: node 2 is not in the tree: use one of the tree's ids
9,11,,,,,,,,MALFORMED_MESSAGE,"line 11: expected a request as JSON, or a case such as root = [1,2,3], n = 3, x = 1"
"#;
    let server = Server::start("");
    for place in [String::new(), format!("--server {}", server.url())] {
        let table = batch(&format!("--output-format csv {place}"), MIXED);
        assert_eq!((table.code, &*table.out), (1, expected));
        assert!(table.err.contains("7 answered, 3 failed"), "{}", table.err);
    }
    let empty = batch("--output-format csv", "");
    assert_eq!(Vec::from_iter(empty.out.lines()), Vec::from_iter(expected.lines().take(1)));
}

#[test]
fn flat_has_the_cells_of_csv_with_their_types() {
    let (flat, table) = (batch("--output-format flat", MIXED), batch("--output-format csv", MIXED));
    let first = r#"{"index":0,"line":1,"id":"7","question":"respond","can_win":true,"outcome":"OUTCOME_WIN","best":1,"score":8,"opponent_score":3,"error":null,"message":null}"#;
    assert_eq!(flat.out.lines().next(), Some(first));
    assert_eq!(flat.out.lines().count(), 10);
    let mut table = csv::Reader::from_reader(table.out.as_bytes());
    let names = table.headers().unwrap().clone();
    for (row, cells) in flat.out.lines().map(json).zip(table.records()) {
        assert_eq!(row.as_object().unwrap().len(), names.len());
        for (name, cell) in names.iter().zip(&cells.unwrap()) {
            let expected = if cell.is_empty() { "null" } else { cell };
            assert_eq!(row[name].to_string().trim_matches('"'), expected, "{name} in {row}");
        }
    }
}

#[test]
fn kept_keys_come_back_as_they_were_in_each_format() {
    let input = "{\"root\":[1,\t2],\"x\":1,\"team\":\"a,\\\"b\\\"\\n\u{202E}\",\"cost\":12345678901234567890.5}
        {\"team\":{\"error\":[1]},\"open\":{\"tree\":{\"levelOrder\":\"[5]\"}}}
        root = [1,null,3], x = 3
        {\"root\":[],\"team\":-4}";
    let expected = [
        json!([[1, 2], 1, "a,\"b\"\n\u{202E}"]),
        json!([null, null, {"error": [1]}]),
        json!([[1, null, 3], 3, null]),
        json!([[], null, -4]),
    ];
    for format in ["json", "flat"] {
        let kept =
            batch(&format!("--output-format {format} --keep root,x --keep team,cost"), input);
        let values = kept.out.lines().map(json).map(|it| json!([it["root"], it["x"], it["team"]]));
        assert_eq!(Vec::from_iter(values), expected);
        assert!(kept.err.contains("3 answered, 1 failed"), "{kept:?}");
        assert!(kept.out.contains(r#"\u202e","cost":12345678901234567890.5}"#), "{kept:?}");
    }
    let table = batch("--output-format csv --keep root,x,team,cost", input).out;
    let rows = csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap);
    let kept = rows.map(|row| Vec::from_iter(row.iter().skip(11)).join("|"));
    let first = "[1, 2]|1|a,\"b\"\n\u{202E}|12345678901234567890.5";
    assert_eq!(Vec::from_iter(kept), [first, r#"||{"error":[1]}|"#, "[1,null,3]|3||", "[]||-4|"]);
}

#[test]
fn other_keys_are_refused_with_a_word_about_keep() {
    for line in [r#"{"root":[1],"team":1,"tame":1}"#, r#"{"open":{},"team":1,"tame":1}"#] {
        let refusal = batch("--keep team", line);
        let message = json(&refusal.out)["error"]["message"].to_string();
        assert!(message.contains("tame") && message.contains("--keep"), "{refusal:?}");
    }
    let nested = batch("--keep team", r#"{"open":{"team":1}}"#).out;
    assert!(nested.contains("unknown field `team`") && !nested.contains("--keep"), "{nested}");
    for flags in ["score", "x,id --output-format csv", "respond", "x,x", "x,"] {
        let refusal = batch(&format!("--keep {flags}"), "");
        assert!(refusal.code == 2 && refusal.err.contains("--keep"), "{refusal:?}");
    }
}

#[test]
fn a_key_that_no_line_has_is_named() {
    let input = "{\"root\":[1,2],\"x\":1}\n{\"root\":[1],\"team\":null}";
    let run = batch("--output-format csv --keep X,x,team", input);
    assert_eq!(run.code, 1);
    assert!(run.err.ends_with("s; no line has the key \"X\" of --keep\n"), "{run:?}");
    assert_eq!(batch("--keep x,team", input).code, 0);
}

#[test]
fn text_that_looks_like_a_formula_stays_text_in_csv() {
    for (value, cell) in [
        (r#""=1+1""#, "'=1+1"),
        (r#""+1""#, "'+1"),
        (r#""-1+2""#, "'-1+2"),
        (r#""@SUM(A1)""#, "'@SUM(A1)"),
        (r#""\t=1""#, "\t'=1"),
        (r#""＝1""#, "'＝1"),
        (r#""a;@b""#, "a;'@b"),
        (r#""'a""#, "''a"),
        (r#""a=1""#, "a=1"),
        ("-5", "-5"),
    ] {
        let line = format!(r#"{{"root":[1],"id":{value},"=own":{value}}}"#);
        let table = batch("--output-format csv --keep =own", &line).out;
        let expected = format!("\"'=own\"\n0,1,{cell},open,true,OUTCOME_WIN,1,1,0,,,{cell}\n");
        assert!(table.ends_with(&expected), "{table}");
    }
}

/// A space in front takes a line off the quick path for `generate`'s cases.
#[test]
fn a_generated_case_reads_as_any_other_json_does_however_it_is_damaged() {
    let mut random = fastrand::Rng::with_seed(9);
    let cases = ["reply", "open"]
        .map(|it| run(&format!("generate --nodes 1..12 --count 1000 --question {it}")).out)
        .concat();
    let (mut plain, mut spaced) = (String::new(), String::new());
    for case in cases.lines() {
        let (mut case, at) = (case.to_owned(), random.usize(8..case.len()));
        let damage = ["", "0", "7", ",", "-", "]", "null", "99999999999999999999"];
        case.replace_range(at..at + random.usize(..2), random.choice(damage).unwrap());
        plain += &format!("{case}\n");
        spaced += &format!(" {case}\n");
    }
    let [plain, spaced] = [plain, spaced].map(|input| {
        let rows = batch("--output-format flat --keep root,n,x,other", &input).out;
        // A message may name a column of the line.
        Vec::from_iter(rows.lines().map(json).map(|mut row| {
            row["message"].take();
            row
        }))
    });
    assert_eq!(plain.iter().zip(&spaced).find(|(a, b)| a != b), None);
    let answered = plain.iter().filter(|row| row["error"].is_null()).count();
    assert!((100..1900).contains(&answered), "{answered} were answered");
}
