//! `treegame::v1` lets nobody write a program that an addition to the schema would break.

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
fn every_type_may_gain_fields_and_cases_without_losing_a_trait() {
    let code = include_str!(concat!(env!("OUT_DIR"), "/current/treegame.v1.rs"));
    let (types, _stubs) = code.split_once("pub mod tree_game_service_client").unwrap();
    let (mut attributes, mut copied, mut count) = (String::new(), Vec::new(), 0);
    for line in types.lines().map(str::trim).filter(|line| !line.starts_with("//")) {
        let Some(rest) = line.strip_prefix("pub struct ").or(line.strip_prefix("pub enum ")) else {
            attributes += line;
            continue;
        };
        let name = rest.split(' ').next().unwrap();
        assert!(attributes.contains("#[non_exhaustive]"), "{name} is exhaustive");
        if !attributes.contains("::prost::Enumeration") {
            assert!(!attributes.contains("Hash") && !attributes.contains(" Eq"), "{name}");
            copied.extend(attributes.contains("Copy").then_some(name));
        }
        attributes.clear();
        count += 1;
    }
    assert!(count > 25, "only {count} types were found");
    assert_eq!(copied, ["Node", "Move", "Branch"], "whatever is Copy may gain only numbers");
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
