//! `treegame::v1` leaves room for additions to the schema.

use treegame::v1::{self, tree_game_service_server::TreeGameService};

/// This compiles only while every RPC has a default.
struct Silent;

impl TreeGameService for Silent {}

#[tokio::test]
async fn a_service_need_not_know_every_rpc() {
    let status = Silent.review(tonic::Request::new(Default::default())).await.unwrap_err();
    assert_eq!(status.code(), tonic::Code::Unimplemented);
}

#[test]
fn in_json_answers_ignore_what_is_new_and_requests_refuse_it() {
    let later = r#"{"responses": [
        {"review": {"turns": [{"grade": "GRADE_NEW", "played": {"node": "3", "new": [{}]}}]}},
        {"index": "1", "new": {}}
    ], "new": 1}"#;
    let known = r#"{"responses":[{"review":{"turns":[{"played":{"node":"3"}}]}},{"index":"1"}]}"#;
    let answer: v1::AnalyzeManyResponse = serde_json::from_str(later).unwrap();
    assert_eq!(serde_json::to_string(&answer).unwrap(), known);

    for misspelled in [
        r#"{"request": []}"#,
        r#"{"requests": [{"review": {"histroy": [1]}}]}"#,
        r#"{"requests": [{"open": {"tree": {"nodes": [{"id": 1, "lfet": 2}]}}}]}"#,
    ] {
        let error = serde_json::from_str::<v1::AnalyzeManyRequest>(misspelled).unwrap_err();
        assert!(error.to_string().contains("unknown field"), "{error}");
    }
}
