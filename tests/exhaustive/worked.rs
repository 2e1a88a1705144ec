//! Values worked out beforehand, which hold the reference solvers and the server to one reading.

use treegame::v1;

use crate::support::{self, ELEVEN, level_order, rating, server::Server};

/// The path 0-1-2 and so on.
fn path(nodes: i64) -> v1::Tree {
    let edges = v1::Edges { sources: (1..nodes).collect(), targets: (0..nodes - 1).collect() };
    v1::Tree { edges: Some(edges), ..Default::default() }
}

#[tokio::test]
async fn replies() {
    let server = Server::start("");
    let mut client = server.client().await;
    let mut respond = async |tree, opponent| {
        let question = v1::RespondRequest { max_moves: 99, ..support::respond(tree, opponent) };
        let answer = client.respond(question).await.unwrap().into_inner();
        (answer.outcome(), answer.moves.iter().map(rating).collect::<Vec<_>>())
    };
    let wins = [(1, 8, 3), (2, 7, 4), (4, 7, 4), (5, 7, 4)];
    let losses = [(8, 3, 8), (9, 3, 8), (10, 3, 8), (11, 3, 8), (6, 1, 10), (7, 1, 10)];
    assert_eq!(respond(level_order(ELEVEN), 3).await.1, [&wins[..], &losses].concat());
    let loss = v1::Outcome::Loss;
    assert_eq!(respond(level_order("[1,2,3]"), 1).await, (loss, vec![(2, 1, 2), (3, 1, 2)]));
    assert_eq!(respond(level_order("[1]"), 1).await, (loss, vec![]));
    assert_eq!(respond(path(2), 0).await, (v1::Outcome::Draw, vec![(1, 1, 1)]));

    assert_eq!(respond(v1::Tree { blocked: vec![1], ..path(5) }, 0).await.1[0], (2, 3, 1));
    let (_, moves) = respond(v1::Tree { blocked: vec![4], ..path(9) }, 0).await;
    assert_eq!(moves[0], (1, 3, 1));
    assert!(moves.contains(&(5, 4, 4)));
}

#[tokio::test]
async fn openings_and_a_line() {
    let server = Server::start("");
    let mut client = server.client().await;
    let mut open = async |tree| {
        let question = v1::OpenRequest { max_moves: 5, ..support::open(tree) };
        let answer = client.open(question).await.unwrap().into_inner();
        answer.moves.iter().map(rating).collect::<Vec<_>>()
    };
    let openings = [(2, 7, 4), (1, 4, 7), (3, 3, 8), (4, 3, 8), (5, 3, 8)];
    assert_eq!(open(level_order(ELEVEN)).await, openings);
    assert_eq!(open(level_order("[1]")).await, [(1, 1, 0)]);
    assert_eq!(open(path(2)).await, [(0, 1, 1), (1, 1, 1)]);

    let tree = v1::Tree { weights: [(3, 0)].into_iter().collect(), ..path(6) };
    let question = v1::EvaluateRequest { max_line: 9, ..support::evaluate(tree, &[1, 5]) };
    assert_eq!(client.evaluate(question).await.unwrap().into_inner().line, [0, 4, 2, 3]);
}

#[tokio::test]
async fn guarantees() {
    let server = Server::start("");
    let mut client = server.client().await;
    let mut evaluate = async |tree, players, history: &[i64]| {
        let question = support::evaluate(tree, history);
        let question = v1::EvaluateRequest { players: Some(players), ..question };
        let answer = client.evaluate(question).await.unwrap().into_inner();
        let scores = answer.standings.iter().map(|standing| standing.final_score);
        (answer.best.and_then(|best| best.node), scores.collect::<Vec<_>>())
    };
    assert_eq!(evaluate(level_order(ELEVEN), 3, &[]).await, (Some(2), vec![Some(4), None, None]));
    assert_eq!(evaluate(path(2), 3, &[0, 1]).await, (None, vec![Some(1), Some(1), Some(0)]));

    let weights = (0..12).map(|node| (node, i64::from(node == 3 || node == 7))).collect();
    assert_eq!(evaluate(v1::Tree { weights, ..path(12) }, 3, &[4, 0, 11]).await.1[0], Some(2));
    let fork = v1::Edges { sources: (1..=9).collect(), targets: (0..8).chain([4]).collect() };
    let fork = v1::Tree { edges: Some(fork), ..Default::default() };
    assert_eq!(evaluate(fork, 4, &[3, 0, 8, 9]).await.1[0], Some(4));

    // On a path of seven, the least that each can be sure of, whatever was claimed before.
    let mut least = [i64::MAX; 3];
    let pairs = (0..7).flat_map(|a| (0..7).filter(move |&b| a != b).map(move |b| [a, b]));
    for pair in pairs {
        for (player, least) in least.iter_mut().enumerate() {
            *least = evaluate(path(7), 3, &pair[..player]).await.1[player].unwrap().min(*least);
        }
    }
    assert_eq!(least, [1, 1, 2]);
}
