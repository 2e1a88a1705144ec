//! The unary RPCs, health and reflection.

use fastrand::Rng;
use futures_util::stream;
use tonic_health::pb::{HealthCheckRequest, health_check_response, health_client::HealthClient};
use treegame::v1::{self, Direction, Outcome};

use crate::{
    Target,
    support::{trees::Shape, *},
};

fn ratings(moves: &[v1::Move]) -> Vec<(i64, i64, i64)> {
    moves.iter().map(rating).collect()
}

fn branches(branches: &[v1::Branch]) -> Vec<(i64, Direction, i64)> {
    branches.iter().map(|it| (it.neighbor(), it.direction(), it.weight())).collect()
}

#[tokio::test]
async fn respond_finds_and_rates_replies() {
    let target = Target::new();
    let mut client = target.client().await;
    let mut request = v1::RespondRequest { max_moves: 5, ..respond(level_order(ELEVEN), 3) };
    let answer = client.respond(request.clone()).await.unwrap().into_inner();
    assert_eq!((answer.can_win, answer.outcome()), (Some(true), Outcome::Win));
    assert_eq!(rating(&answer.best.unwrap()), (1, 8, 3));
    let pieces = [(1, Direction::Parent, 8), (6, Direction::Left, 1), (7, Direction::Right, 1)];
    assert_eq!(branches(&answer.branches), pieces);
    assert_eq!(ratings(&answer.moves), [(1, 8, 3), (2, 7, 4), (4, 7, 4), (5, 7, 4), (8, 3, 8)]);

    (request.max_moves, request.candidates) = (0, vec![7, 2, 7]);
    let answer = client.respond(request).await.unwrap().into_inner();
    assert_eq!(ratings(&answer.moves), [(7, 1, 10), (2, 7, 4), (7, 1, 10)]);

    let lost = client.respond(respond(level_order("[1,2,3]"), 1)).await.unwrap().into_inner();
    assert_eq!((lost.can_win, rating(&lost.best.unwrap())), (Some(false), (2, 1, 2)));
    let alone = client.respond(respond(level_order("[5]"), 5)).await.unwrap().into_inner();
    assert_eq!((alone.can_win, alone.best, alone.outcome()), (Some(false), None, Outcome::Loss));
}

#[tokio::test]
async fn a_table_comes_whole_or_not_at_all() {
    let target = Target::new();
    let mut client = target.client().await;
    let asked = |ids: Vec<i64>, parents, weights| {
        let columns = Some(v1::Columns { ids, parents, weights });
        v1::OpenRequest { include_table: true, ..open(v1::Tree { columns, ..Default::default() }) }
    };
    let request = asked(vec![30, -1, 20], vec![30, 30, -1], vec![1, 2, 4]);
    let table = client.open(request).await.unwrap().into_inner().table.unwrap();
    let expected = v1::NodeTable {
        nodes: vec![-1, 20, 30],
        parents: vec![30, -1, 30],
        subtrees: vec![6, 4, 7],
        best_replies: vec![20, -1, -1],
        scores: vec![3, 4, 1],
        opponent_scores: vec![4, 3, 6],
    };
    assert_eq!(*table, expected);

    // Only once it is worked out does this table show itself to be over 4 MiB.
    let (ids, parents) = (-130_000..0).map(|id| (id, (id + 1).min(-1))).unzip();
    let request = asked(ids, parents, Vec::new());
    assert_eq!(reason(&client.open(request.clone()).await.unwrap_err()), "ANSWER_TOO_LARGE");
    let item = asking(v1::batch_analyze_request::Question::Open(request));
    let answers = batch(&mut client, vec![item]).await.unwrap();
    assert_eq!(verdict(&answers[0]), Err("ANSWER_TOO_LARGE"));
}

#[tokio::test]
async fn open_finds_the_balance_point() {
    let target = Target::new();
    let mut client = target.client().await;
    let request = v1::OpenRequest { max_moves: 3, ..open(level_order(ELEVEN)) };
    let answer = client.open(request).await.unwrap().into_inner();
    assert_eq!((answer.can_win, answer.best_reply), (Some(true), Some(1)));
    assert_eq!(ratings(&answer.moves), [(2, 7, 4), (1, 4, 7), (3, 3, 8)]);
    assert_eq!(answer.best, Some(answer.moves[0]));

    let draw = client.open(open(level_order("[1,2]"))).await.unwrap().into_inner();
    assert_eq!((draw.can_win, draw.outcome()), (Some(false), Outcome::Draw));
    let alone = client.open(open(level_order("[5]"))).await.unwrap().into_inner();
    assert_eq!((rating(&alone.best.unwrap()), alone.best_reply), ((5, 1, 0), None));

    let weights = [(11, 100), (5, 0)].into();
    let tree = v1::Tree { weights, blocked: vec![3], ..level_order(ELEVEN) };
    let answer = client.open(open(tree)).await.unwrap().into_inner();
    assert_eq!(rating(&answer.best.unwrap()), (11, 100, 6));
}

#[tokio::test]
async fn evaluate_gives_standings_and_perfect_play() {
    let target = Target::new();
    let mut request = evaluate(level_order(ELEVEN), &[3, 1, 6]);
    (request.max_moves, request.max_line, request.include_nodes) = (9, 3, true);
    let answer = target.client().await.evaluate(request).await.unwrap().into_inner();
    assert_eq!((answer.to_move, ratings(&answer.moves)), (Some(2), vec![(2, 8, 3)]));
    assert_eq!(answer.line, [2, 7, 4]);
    let [first, second] = &answer.standings[..] else { panic!("{answer:?}") };
    assert_eq!((first.score(), first.final_score(), first.outcome()), (2, 3, Outcome::Loss));
    assert_eq!((&first.nodes[..], &first.final_nodes[..]), (&[3, 6][..], &[3, 6, 7][..]));
    assert_eq!(second.final_nodes, [1, 2, 4, 5, 8, 9, 10, 11]);
}

#[tokio::test]
async fn ids_span_all_of_int64_and_branches_know_their_direction() {
    let (target, rng) = (Target::new(), &mut Rng::with_seed(1));
    let mut client = target.client().await;
    let shape = Shape { ids: vec![i64::MIN, 0, -1, i64::MAX], ..Shape::path(4) };
    for (tree, down) in [
        (shape.nodes(true, false, rng), Direction::Child),
        (shape.nodes(false, true, rng), Direction::Left),
        (shape.level_order(), Direction::Left),
        (shape.edges(rng), Direction::Unspecified),
    ] {
        let up = if down == Direction::Unspecified { down } else { Direction::Parent };
        let answer = client.respond(respond(tree, 0)).await.unwrap().into_inner();
        assert_eq!(branches(&answer.branches), [(-1, down, 2), (i64::MIN, up, 1)]);
    }
}

#[tokio::test]
async fn ten_million_nodes_work_in_every_form_however_deep_or_wide() {
    const N: i64 = 10_000_000;
    let (target, rng) = (Target::new(), &mut Rng::with_seed(2));
    let mut client = target.client().await;
    let (path, star) = (Shape::path(N as usize), Shape::star(N as usize + 1));

    let answer = client.respond(respond(path.nodes(true, true, rng), 10)).await.unwrap();
    assert_eq!(rating(&answer.get_ref().best.unwrap()), (11, N - 10, 10));
    let request = v1::OpenRequest { max_moves: 2, ..open(path.level_order()) };
    let answer = client.open(request).await.unwrap().into_inner();
    assert_eq!(ratings(&answer.moves), [(N / 2, N / 2, N / 2), (N / 2 + 1, N / 2, N / 2)]);
    let answer = client.evaluate(evaluate(path.edges(rng), &[1, N - 1])).await.unwrap();
    assert_eq!(rating(&answer.get_ref().best.unwrap()), (2, N / 2, N / 2));
    let (ids, parents) = (1..=N).map(|id| (id, (id + 1).min(N))).unzip();
    let columns = Some(v1::Columns { ids, parents, weights: Vec::new() });
    let answer = client.open(open(v1::Tree { columns, ..Default::default() })).await.unwrap();
    assert_eq!(rating(&answer.get_ref().best.unwrap()), (N / 2, N / 2, N / 2));
    let request = v1::RespondRequest { max_moves: 2, ..respond(star.edges(rng), 1) };
    let answer = client.respond(request).await.unwrap().into_inner();
    assert_eq!((ratings(&answer.moves), answer.branches.len()), (vec![(2, 1, N), (3, 1, N)], 16));
}

#[test]
fn json_may_have_nulls_and_whole_floats_but_no_fractions() {
    let target = Target::new();
    let post = |opponent: &str| {
        let tree = r#"{"nodes":[{"id":1.0,"parent":null},{"id":2,"parent":1}],"blocked":null}"#;
        let body = format!(r#"{{"tree":{tree},"opponent_move":{opponent}}}"#);
        server::post(&target.address, "Respond", &body)
    };
    assert!(post("2.0").1.contains(r#""best":{"node":"1""#));
    assert_eq!(post("2.5").0, 400);
}

#[tokio::test]
async fn health_knows_the_server_and_the_service() {
    let target = Target::new();
    let mut health = HealthClient::new(target.channel().await);
    let mut check = async |name: &str| {
        let answer = health.check(HealthCheckRequest { service: name.into() }).await;
        answer.map(|it| it.get_ref().status()).map_err(|status| status.code())
    };
    for name in ["", "treegame.v1.TreeGameService"] {
        assert_eq!(check(name).await, Ok(health_check_response::ServingStatus::Serving));
    }
    assert_eq!(check("another").await, Err(tonic::Code::NotFound));
}

#[tokio::test]
async fn both_versions_of_reflection_describe_the_service_and_its_errors() {
    let target = Target::new();
    macro_rules! check {
        ($version:ident) => {{
            use tonic_reflection::pb::$version::{
                ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
                server_reflection_request::MessageRequest::FileContainingSymbol,
                server_reflection_response::MessageResponse::FileDescriptorResponse,
            };
            let mut client = ServerReflectionClient::new(target.channel().await);
            for (package, name) in [("treegame.v1", "TreeGameService"), ("google.rpc", "ErrorInfo")]
            {
                let message_request = Some(FileContainingSymbol(format!("{package}.{name}")));
                let request = ServerReflectionRequest { host: String::new(), message_request };
                let answers = client.server_reflection_info(stream::iter([request])).await;
                let answer = answers.unwrap().into_inner().message().await.unwrap().unwrap();
                let Some(FileDescriptorResponse(files)) = answer.message_response else {
                    panic!("{answer:?}")
                };
                assert!(String::from_utf8_lossy(&files.file_descriptor_proto[0]).contains(name));
            }
        }};
    }
    check!(v1);
    check!(v1alpha);
}
