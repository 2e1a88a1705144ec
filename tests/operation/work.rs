//! The search for three players or more keeps to its work limit, the deadline and the budget.

use fastrand::Rng;

use crate::{support::trees::Shape, *};

const UNLIMITED: &str = "--max-work 18446744073709551615";

fn game(shape: &Shape, players: usize, history: &[i64]) -> v1::EvaluateRequest {
    let request = evaluate(shape.edges(&mut Rng::with_seed(1)), history);
    v1::EvaluateRequest { players: Some(players as u32), ..request }
}

/// Eight players on seven legs: seven on the tips, and the last, if `is_placed`, in the middle.
pub fn spider(nodes: usize, is_placed: bool) -> v1::EvaluateRequest {
    let shape = Shape::spider(nodes);
    game(&shape, 8, &[&shape.ids[nodes - 7..], &[1][..usize::from(is_placed)]].concat())
}

#[tokio::test]
async fn too_much_work_fails_alone_and_a_higher_limit_answers() {
    let server = start("--max-work 1000");
    let mut client = server.client().await;
    let status = client.evaluate(spider(500, true)).await.unwrap_err();
    assert_exhausted(&status, "TOO_MUCH_WORK", "1000 steps of search allowed (--max-work)");

    let hard = asking(Question::Evaluate(spider(500, true)));
    let answers = batch(&mut client, vec![hard, item(None, 500)]).await.unwrap();
    assert_eq!(verdict(&answers[0]), Err("TOO_MUCH_WORK"));
    assert_eq!(verdict(&answers[1]), Ok((493, 499, 1)));

    start("").client().await.evaluate(spider(500, true)).await.unwrap();
}

#[tokio::test]
async fn two_players_and_openings_take_no_search() {
    let (server, shape) = (start("--max-work 0"), Shape::path(100_000));
    let mut client = server.client().await;
    for (players, history, score) in [(2, &[1, 100_000][..], 50_000), (8, &[], 1)] {
        let answer = client.evaluate(game(&shape, players, history)).await.unwrap().into_inner();
        assert_eq!(answer.standings[0].final_score, Some(score));
    }
    let status = client.evaluate(game(&shape, 3, &[1])).await.unwrap_err();
    assert_eq!(reason(&status), "TOO_MUCH_WORK");
}

#[tokio::test]
async fn the_promised_sizes_take_under_a_tenth_of_the_default_limit() {
    let (server, rng) = (start("--max-work 10000000"), &mut Rng::with_seed(1));
    let mut client = server.client().await;
    // A path that turns into a caterpillar has the most places to stop that are worth the same.
    let lopsided = |nodes: usize| (Shape::lopsided(nodes), vec![nodes as i64, 1, nodes as i64 / 5]);
    let random = |nodes, rng: &mut Rng| {
        (Shape::binary(nodes, rng), rng.choose_multiple(1..=nodes as i64, 8))
    };
    for ((shape, claims), stages) in [
        (lopsided(2000), 0..3),
        (lopsided(1_000_000), 3..4),
        (random(100, rng), 0..8),
        (random(1_000_000, rng), 8..9),
    ] {
        for placed in stages {
            client.evaluate(game(&shape, claims.len(), &claims[..placed])).await.unwrap();
        }
    }
}

#[tokio::test]
async fn a_passed_deadline_stops_the_search() {
    let (server, hours) = (start(UNLIMITED), raw::frame(&spider(200_000, false)));
    let late = server.raw().await.unary("Evaluate", &[("grpc-timeout", "1S")], hours).await;
    assert_eq!(late.unwrap_err().code(), Code::DeadlineExceeded);
    // Work holds its lease until it ends.
    until_budget_is_free(&server).await;
}

#[tokio::test]
async fn what_the_search_remembers_counts_against_the_budget() {
    let server = start(&format!("{UNLIMITED} --memory-budget 16MiB"));
    let mut client = server.client().await;
    let hard = spider(140_000, true);
    client.evaluate(v1::EvaluateRequest { history: Vec::new(), ..hard.clone() }).await.unwrap();
    let status = client.evaluate(hard).await.unwrap_err();
    assert_exhausted(&status, "EXCEEDS_MEMORY_BUDGET", "--memory-budget");
    until_budget_is_free(&server).await;
}
