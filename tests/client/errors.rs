//! Bad input: its reason, its field and the words that help, alone and in a batch.

use prost::Message;
use serde_json::{Value, json};
use tonic::Code;
use tonic_types::StatusExt;
use treegame::v1::{
    self, batch_analyze_request::Question, batch_analyze_response::Answer,
    tree_game_service_client::TreeGameServiceClient,
};

use crate::{Target, support::*};

/// A batch item in JSON, its reason, its field, and part of its message.
type Case = (Value, &'static str, &'static str, &'static str);

#[rustfmt::skip]
fn cases() -> Vec<Case> {
    let tree = |tree: Value| json!({"open": {"tree": tree}});
    // Rows of id, parent, left and right, with _ for what is left out.
    let nodes = |rows: &str| {
        let node = |row: &str| {
            let fields = ["id", "parent", "left", "right"].into_iter().zip(row.split_whitespace());
            Value::from_iter(fields.filter(|&(_, value)| value != "_"))
        };
        tree(json!({"nodes": Value::from_iter(rows.split(',').map(node))}))
    };
    let edges = |from: &[i64], to: &[i64]| tree(json!({"edges": {"sources": from, "targets": to}}));
    let columns = |ids: &[i64], parents: &[i64], weights: &[i64]| tree(json!({"columns": {"ids": ids, "parents": parents, "weights": weights}}));
    let text = |text: &str| tree(json!({"levelOrder": text}));
    let terrain = |key: &str, value: Value| tree(json!({"levelOrder": "[1,2,3]", key: value}));
    let ask = |method: &str, mut request: Value| {
        request["tree"] = json!({"levelOrder": "[1,2,3,4,5]", "blocked": [5]});
        json!({method: request})
    };
    let history = |moves: &[i64]| ask("evaluate", json!({"history": moves}));
    vec![
        (json!({"open": {}}), "MISSING_TREE", "tree", "no tree"),
        (tree(json!({"edges": {}})), "MISSING_TREE", "tree", "no tree"),
        (text("[]"), "MISSING_TREE", "tree", "no tree"),
        (text("[null]"), "MISSING_TREE", "tree", "no tree"),
        (terrain("nodes", json!([{"id": 1}])), "CONFLICTING_SHAPES", "tree", "nodes and level_order"),
        (nodes("1, _ 1"), "MISSING_ID", "tree.nodes[1].id", "nodes[1] has no id"),
        (nodes("1, 2 1, 2 1"), "DUPLICATE_ID", "tree.nodes[2].id", "both have id 2"),
        (nodes("1, 3 1, 3 1"), "DUPLICATE_ID", "tree.nodes[2].id", "nodes[1] and nodes[2]"),
        (nodes("1 _ 2 9, 2"), "UNKNOWN_NODE", "tree.nodes[0].right", "no node 9"),
        (nodes("1 0, 2 1"), "UNKNOWN_NODE", "tree.nodes[0].parent", "leave parent out"),
        (nodes("1 _ 2, 2 _ -1"), "UNKNOWN_NODE", "tree.nodes[1].left", "leave left out"),
        (nodes("1 7 2, 2"), "UNKNOWN_NODE", "tree.nodes[0].parent", "no node 7"),
        (nodes("1, 2 2"), "SELF_LINK", "tree.nodes[1].parent", "node 2 has itself"),
        (nodes("0 _ 0"), "SELF_LINK", "tree.nodes[0].left", "leave left out"),
        (nodes("1 _ 2 3, 2 _ 3, 3"), "MULTIPLE_PARENTS", "tree.nodes[1].left", "both 1 and 2"),
        (nodes("1 _ 2 2, 2, 3"), "DUPLICATE_CHILD", "tree.nodes[0].right", "both left and right"),
        (nodes("1 _ 2 3, 2 3, 3"), "INCONSISTENT_LINKS", "tree.nodes[1].parent", "but node 1"),
        (nodes("1 _ 2, 2, 3 1"), "INCONSISTENT_LINKS", "tree.nodes[2].parent", "but no node"),
        (nodes("1 2, 2 1"), "CYCLE", "tree.nodes[0].parent", "nodes 1, 2 form"),
        (nodes("1, 2 1, 7 8, 8 7"), "CYCLE", "tree.nodes[2].parent", "nodes 7, 8 form"),
        (nodes("1, 2 _ 3, 3 _ _ 2"), "CYCLE", "tree.nodes[2].right", "nodes 2, 3 form"),
        (nodes("1, 2 1, 3"), "MULTIPLE_ROOTS", "tree.nodes[2]", "nodes 1, 3 have no parent"),
        (edges(&[1, 2], &[2]), "UNEQUAL_EDGE_ARRAYS", "tree.edges", "2 sources and 1"),
        (edges(&[1, 2, 1], &[2, 1, 4]), "DUPLICATE_EDGE", "tree.edges.sources[1]", "as edge 0"),
        (edges(&[1, 3], &[2, 3]), "SELF_LINK", "tree.edges.sources[1]", "node 3 to itself"),
        (edges(&[1, 2, 3, 4], &[2, 3, 1, 5]), "CYCLE", "tree.edges.sources[2]", "3 and 1"),
        (edges(&[1, 3], &[2, 4]), "DISCONNECTED", "tree.edges", "from node 1 to node 3"),
        (columns(&[], &[], &[]), "MISSING_TREE", "tree", "no tree"),
        (terrain("columns", json!({"ids": [1]})), "CONFLICTING_SHAPES", "tree", "level_order and columns"),
        (columns(&[1, 2], &[1], &[]), "UNEQUAL_COLUMNS", "tree.columns.parents", "2 ids and 1 parents"),
        (columns(&[], &[], &[4]), "UNEQUAL_COLUMNS", "tree.columns.weights", "0 ids and 1 weights"),
        (columns(&[1, 2, 2], &[1, 1, 1], &[]), "DUPLICATE_ID", "tree.columns.ids[2]", "ids[1] and ids[2]"),
        (columns(&[1, 2], &[0, 1], &[]), "UNKNOWN_NODE", "tree.columns.parents[0]", "root its own parent"),
        (columns(&[1, 20], &[1, 7], &[]), "UNKNOWN_NODE", "tree.columns.parents[1]", "no node 7"),
        (columns(&[1, 2], &[2, 1], &[]), "CYCLE", "tree.columns.parents[0]", "nodes 1, 2 form"),
        (columns(&[1, 7, 8], &[1, 8, 7], &[]), "CYCLE", "tree.columns.parents[1]", "nodes 7, 8 form"),
        (columns(&[3, 2, 1], &[3, 1, 1], &[]), "MULTIPLE_ROOTS", "tree.columns.parents[2]", "nodes 3, 1 have"),
        (columns(&[5, 4], &[5, 5], &[1, -2]), "INVALID_WEIGHT", "tree.columns.weights[1]", "node 4 weighs -2"),
        (columns(&[5, 4], &[5, 5], &[1, i64::MAX]), "INVALID_WEIGHT", "tree.columns.weights", "add up"),
        (tree(json!({"columns": {"ids": [1], "parents": [1], "weights": [2]}, "weights": {"1": 2}})), "CONFLICTING_OPTIONS", "tree.weights", "only one"),
        (text("[1,2,x]"), "INVALID_LEVEL_ORDER", "tree.level_order", "character 6"),
        (text("[1,2,3,4,nan,nan,nan]"), "INVALID_LEVEL_ORDER", "tree.level_order", "found \"nan\""),
        (text("[1,,2]"), "INVALID_LEVEL_ORDER", "tree.level_order", "character 4"),
        (text("[1,2 3]"), "INVALID_LEVEL_ORDER", "tree.level_order", "found \"2 3\""),
        (text("[1,2"), "INVALID_LEVEL_ORDER", "tree.level_order", "expected \"]\""),
        (text("[1,null,null,4]"), "INVALID_LEVEL_ORDER", "tree.level_order", "4 has no parent"),
        (text("[9223372036854775808]"), "INVALID_LEVEL_ORDER", "tree.level_order", "64-bit"),
        (text(&"é".repeat(50_000)), "INVALID_LEVEL_ORDER", "tree.level_order", "éé\"..."),
        (text("[1,2,null,2]"), "DUPLICATE_ID", "tree.level_order", "entries 2 and 4"),
        (terrain("weights", json!({"2": -1})), "INVALID_WEIGHT", "tree.weights[2]", "weighs -1"),
        (terrain("weights", json!({"2": i64::MAX})), "INVALID_WEIGHT", "tree.weights", "add up"),
        (terrain("weights", json!({"9": 1})), "UNKNOWN_NODE", "tree.weights[9]", "node 9"),
        (terrain("blocked", json!([1, 9])), "UNKNOWN_NODE", "tree.blocked[1]", "node 9"),
        (terrain("blocked", json!([3, 1, 2])), "ALL_BLOCKED", "tree.blocked", "all 3 nodes"),
        (ask("respond", json!({})), "MISSING_MOVE", "opponent_move", "missing"),
        (ask("respond", json!({"opponentMove": 0})), "UNKNOWN_MOVE", "opponent_move", "node 0"),
        (ask("respond", json!({"opponentMove": 5})), "BLOCKED_MOVE", "opponent_move", "node 5"),
        (ask("respond", json!({"opponentMove": 1, "candidates": [2, 1]})), "ILLEGAL_MOVE", "candidates[1]", "node 1"),
        (ask("open", json!({"candidates": [9]})), "UNKNOWN_MOVE", "candidates[0]", "node 9"),
        (ask("open", json!({"candidates": [5]})), "BLOCKED_MOVE", "candidates[0]", "node 5"),
        (ask("open", json!({"candidates": [1], "maxMoves": 1})), "CONFLICTING_OPTIONS", "candidates", "only one"),
        (history(&[1, 9]), "UNKNOWN_MOVE", "history[1]", "node 9"),
        (history(&[2, 1, 5]), "BLOCKED_MOVE", "history[2]", "node 5"),
        (history(&[1, 1]), "ILLEGAL_MOVE", "history[1]", "belongs to player 1"),
        (history(&[3, 2, 4]), "ILLEGAL_MOVE", "history[2]", "touches no node of player 1"),
        (ask("evaluate", json!({"players": 1})), "INVALID_PLAYERS", "players", "is 1"),
        (ask("evaluate", json!({"players": 9})), "INVALID_PLAYERS", "players", "is 9"),
        (ask("evaluate", json!({"history": [3, 2], "candidates": [1, 4]})), "ILLEGAL_MOVE", "candidates[1]", "node 4 touches no node"),
        (ask("evaluate", json!({"history": [1, 2, 3, 4], "candidates": [3]})), "ILLEGAL_MOVE", "candidates[0]", "node 3 is taken"),
        (ask("evaluate", json!({"players": 3, "candidates": [5]})), "BLOCKED_MOVE", "candidates[0]", "node 5"),
        (ask("evaluate", json!({"players": 3, "candidates": [1], "maxMoves": 1})), "CONFLICTING_OPTIONS", "candidates", "only one"),
        (json!({"review": {}}), "MISSING_TREE", "tree", "no tree"),
        (ask("review", json!({"history": [1, 2, -7], "maxTurns": 1})), "UNKNOWN_MOVE", "history[2]", "node -7"),
        (ask("review", json!({"history": [3, 2, 4]})), "ILLEGAL_MOVE", "history[2]", "node 4"),
        (ask("review", json!({"players": 0})), "INVALID_PLAYERS", "players", "is 0"),
    ]
}

#[tokio::test]
async fn bad_input_is_refused_in_the_same_words_alone_and_in_a_batch() {
    let target = Target::new();
    let mut client = TreeGameServiceClient::new(target.channel().await);
    let good = json!({"respond": {"tree": {"levelOrder": ELEVEN}, "opponentMove": 3}});
    for (case, expected_reason, expected_field, words) in cases() {
        // The move at fault is the one that the field leads to.
        let path = expected_field.replace("_move", "Move").replace('[', "/").replace(']', "");
        let sent = case.as_object().unwrap().values().next().unwrap().pointer(&format!("/{path}"));
        let node = sent.and_then(Value::as_i64).filter(|_| expected_reason.ends_with("_MOVE"));
        let [bad, good]: [v1::BatchAnalyzeRequest; 2] =
            serde_json::from_value(json!([case, good])).unwrap();
        let status = match bad.question.clone().unwrap() {
            Question::Respond(request) => client.respond(request).await.unwrap_err(),
            Question::Open(request) => client.open(request).await.unwrap_err(),
            Question::Evaluate(request) => client.evaluate(request).await.unwrap_err(),
            Question::Review(request) => client.review(request).await.unwrap_err(),
        };
        let (reason, field, message) = (reason(&status), field(&status), status.message().into());
        let expected = (Code::InvalidArgument, expected_reason, expected_field);
        assert_eq!((status.code(), &*reason, &*field), expected, "{message}");
        assert!(status.message().contains(words), "{message:?} lacks {words:?}");
        let metadata = status.get_details_error_info().unwrap().metadata;
        assert_eq!(metadata.get("node"), node.map(|id| id.to_string()).as_ref(), "{message}");

        let items = futures_util::stream::iter([bad, good]);
        let mut answers = client.batch_analyze(items).await.unwrap().into_inner();
        let mut next = async || answers.message().await.unwrap().unwrap().answer.unwrap();
        let error = v1::AnalysisError { code: status.code().into(), message, reason, field, node };
        assert_eq!(next().await, Answer::Error(error));
        assert!(matches!(next().await, Answer::Respond(it) if it.can_win()));
    }
}

#[tokio::test]
async fn bytes_that_are_not_one_request_are_refused() {
    let target = Target::new();
    let connection = target.raw().await;
    let good = raw::frame(&open(level_order(ELEVEN)));
    for bytes in [
        raw::frame_bytes(0, &[0xff; 3]),
        raw::frame_bytes(0, &good[5..good.len() - 1]),
        raw::frame_bytes(1, &good[5..]),
        good.slice(..good.len() - 1),
        good.slice(..0),
        good.repeat(2).into(),
    ] {
        let status = connection.unary("Open", &[], bytes).await.unwrap_err();
        assert_eq!(
            (status.code(), &*reason(&status)),
            (Code::InvalidArgument, "MALFORMED_MESSAGE")
        );
    }
    let status = connection.unary("Close", &[], good.clone()).await.unwrap_err();
    assert_eq!(status.code(), Code::Unimplemented);
    let answer = v1::OpenResponse::decode(connection.unary("Open", &[], good).await.unwrap());
    assert_eq!(answer.unwrap().can_win, Some(true));
}
