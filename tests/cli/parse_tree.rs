//! `ParseTree`, which serves the command line's readers to other languages.

use prost::Message;
use tonic::Code;
use treegame::{
    v1::{self, tree_game_service_client::TreeGameServiceClient},
    v1::{ParseOptions, ParseTreeRequest, parse_tree_request::Content},
};

use crate::{
    json, run,
    support::{field, rating, reason, respond, server::Server},
};

fn text(text: &str) -> ParseTreeRequest {
    ParseTreeRequest { content: Some(Content::Text(text.into())), options: None }
}

#[tokio::test]
async fn a_parsed_tree_can_be_asked_about() {
    let server = Server::start("");
    let mut client = server.client().await;

    let case =
        client.parse_tree(text("root = [1,2,3,4], n = 4, x = 3")).await.unwrap().into_inner();
    assert_eq!((&*case.format, case.opponent_move, case.labels.len()), ("level-order", Some(3), 0));
    let answer = client.respond(respond(case.tree, 3)).await.unwrap().into_inner();
    assert_eq!(rating(&answer.best.unwrap()), (1, 3, 1));

    let request = ParseTreeRequest {
        content: Some(Content::Data(b"wer;chef;wert\r\nZo\xEB;;5\r\nAl;Zo\xEB;2\r\n".into())),
        options: Some(ParseOptions {
            id_column: "wer".into(),
            parent_column: "chef".into(),
            weight_column: "wert".into(),
            ..Default::default()
        }),
    };
    let status = client.parse_tree(request.clone()).await.unwrap_err();
    assert!(status.message().starts_with("line 2: ") && !status.message().contains('\n'));
    let details = tonic_types::Status::decode(status.details()).unwrap().details;
    let detail = details.iter().find(|it| it.type_url.ends_with("/treegame.v1.Readings")).unwrap();
    let [reading] = &v1::Readings::decode(&*detail.value).unwrap().readings[..] else { panic!() };
    let given = request.options.clone().unwrap();
    assert_eq!(reading.options, Some(ParseOptions { encoding: "windows-1252".into(), ..given }));

    let request = ParseTreeRequest { options: reading.options.clone(), ..request };
    let table = client.parse_tree(request).await.unwrap().into_inner();
    assert_eq!(table.summary, reading.summary);
    assert_eq!(table.labels, [(1, "Al".into()), (2, "Zoë".into())].into());
    let answer = client.respond(respond(table.tree, 1)).await.unwrap().into_inner();
    assert_eq!(rating(&answer.best.unwrap()), (2, 5, 2));
}

#[tokio::test]
async fn a_table_has_its_columns_names_and_unit_and_reads_back_from_its_json() {
    let server = Server::start("");
    let mut client = TreeGameServiceClient::connect(server.url()).await.unwrap();
    let mut parse = async |text: &str, options: &str| {
        let request = serde_json::json!({ "text": text, "options": json(options) });
        let request: v1::ParseTreeRequest = serde_json::from_value(request).unwrap();
        client.parse_tree(request).await.unwrap().into_inner()
    };
    let csv = "id,parent,name,w\n1,,Al,0.5\n2,1,Al,\n4,,Bo,2\n";
    assert!(parse(csv, r#"{"roots": "join"}"#).await.names.is_empty());

    let table =
        parse(csv, r#"{"roots": "apart", "nameColumn": "name", "weightColumn": "w"}"#).await;
    assert_eq!(
        table.summary,
        "4 nodes with the added root, linked by id and parent, weighted by w"
    );
    assert_eq!(table.columns, ["id", "parent", "name", "w"]);
    assert_eq!(table.names, [(1, "Al".into()), (2, "Al".into()), (4, "Bo".into())].into());
    assert_eq!(table.added_root, Some(3));
    let found = serde_json::to_string(&table.options).unwrap();
    assert!(found.contains(r#""format":"table""#) && found.contains("apart"), "{found}");
    assert_eq!(parse(csv, &found).await, table);
    let tree = table.tree.clone().unwrap();
    assert_eq!(tree.weights, [(1, 5), (2, 0), (3, 0), (4, 20)].into());
    assert_eq!((tree.blocked, table.weight_decimals, table.labels.len()), (vec![3], Some(1), 0));

    let again = parse(&serde_json::to_string(&table).unwrap(), "{}").await;
    assert_eq!(
        (again.tree, again.names, again.weight_decimals),
        (table.tree, table.names, Some(1))
    );
}

#[tokio::test]
async fn refusals_have_a_reason_and_a_field() {
    let server = Server::start("--max-nodes 3 --max-answer-size 1KiB");
    let mut client = server.client().await;
    let xml = Some(ParseOptions { format: "xml".into(), ..Default::default() });
    for (request, expected) in [
        (ParseTreeRequest::default(), (Code::InvalidArgument, "MISSING_TREE", "text")),
        (text("[1,2"), (Code::InvalidArgument, "UNREADABLE_TREE", "text")),
        (text("1,0\n2,1"), (Code::InvalidArgument, "AMBIGUOUS_TREE", "text")),
        (text("(,,);"), (Code::ResourceExhausted, "TOO_MANY_NODES", "text")),
        (
            text(&format!("[{}]", "a".repeat(1024))),
            (Code::ResourceExhausted, "ANSWER_TOO_LARGE", ""),
        ),
        (
            ParseTreeRequest { options: xml, ..text("[1]") },
            (Code::InvalidArgument, "UNKNOWN_FORMAT", "options.format"),
        ),
    ] {
        let status = client.parse_tree(request).await.unwrap_err();
        assert_eq!((status.code(), &*reason(&status), &*field(&status)), expected);
    }
}

/// The reason for refusing `tree`, and how far the memory of a fresh server rose over it.
#[cfg(target_os = "linux")]
async fn parse_within(budget: usize, tree: &str) -> (Option<String>, usize) {
    let flags = format!("--memory-budget {budget} --max-answer-size 1GiB --max-wait 0s");
    let server = Server::start(&flags);
    let mut client = server.client().await;
    client.parse_tree(text(&format!("[1{}]", " ".repeat(50_000)))).await.unwrap();
    let before = server.memory("VmRSS");
    let refusal = client.parse_tree(text(tree)).await.err().map(|status| reason(&status));
    (refusal, server.memory("VmHWM") - before)
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_densest_text_of_each_format_reserves_all_the_memory_it_takes() {
    const NODES: usize = 300_000;
    let rows = |row: &str| (0..NODES).map(|n| row.replace('N', &format!("k{n:x}"))).collect();
    for (start, middle, end) in [
        ("root=[", "1,".repeat(NODES), "]"),
        ("(", ",".repeat(NODES), ");"),
        ("{children:[", "a,".repeat(NODES), "]}"),
        ("id,parent\n", rows("N,a\n"), ""),
        ("", rows("a N\n"), ""),
        ("a\n", rows("a/N\n"), ""),
        ("L1,L2,L3\n", rows("a,b,N\n"), ""),
        ("a\n", " b\n  c\n".repeat(NODES / 2), ""),
        ("300000\n", "1 ".repeat(NODES - 1), ""),
        ("{a:{", rows("N:{},"), "}}"),
        ("[", rows("{id:N,pid:a}"), "]"),
        ("['", "a".repeat(8 << 20), "\\n']"),
        ("['a", "\u{344}".repeat(2 << 20), "']"),
    ] {
        let tree = format!("{start}{middle}{end}");
        let (refusal, taken) = parse_within(4 << 30, &tree).await;
        assert_eq!(refusal, None, "{start}");
        let (refusal, peak) = parse_within(taken, &tree).await;
        assert_eq!(refusal.as_deref(), Some("EXCEEDS_MEMORY_BUDGET"), "{start} with {taken}");
        assert!(peak < taken, "{start}: {peak} of {taken}");
    }
}

#[test]
fn every_reading_flag_is_an_option_of_the_same_name() {
    let help = run("open --help").out;
    let reading =
        help.split_once("Reading the tree:").unwrap().1.split("Examples:").next().unwrap();
    let flags = reading.lines().filter_map(|line| line.strip_prefix("      --")?.split(' ').next());
    let schema = include_str!("../../proto/treegame/v1/treegame.proto");
    let options = schema.split_once("message ParseOptions {").unwrap().1.split('}').next().unwrap();
    let fields = options.lines().filter_map(|line| line.split_once(" = ")?.0.rsplit(' ').next());
    assert_eq!(
        flags.map(|flag| flag.replace('-', "_")).collect::<Vec<_>>(),
        fields.collect::<Vec<_>>()
    );
}
