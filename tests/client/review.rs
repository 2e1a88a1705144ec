//! `Review`: at full size, at its limits, and as JSON.

use fastrand::Rng;
use serde_json::{Value, json};
use treegame::v1::{self, Grade, Outcome, tree_game_service_client::TreeGameServiceClient};

use crate::{
    Target,
    support::{server::Server, trees::Shape, *},
};

fn request(shape: &Shape, history: impl IntoIterator<Item = i64>) -> v1::ReviewRequest {
    let tree = Some(shape.edges(&mut Rng::with_seed(1)));
    v1::ReviewRequest { tree, history: history.into_iter().collect(), ..Default::default() }
}

/// Work that grew with the square of the moves would not end.
#[tokio::test]
async fn a_million_moves_are_reviewed_on_a_star_and_on_a_path() {
    const N: i64 = 1_000_000;
    let target = Target::new();
    let mut client = TreeGameServiceClient::new(target.channel().await);

    // The first player takes a leaf, and the second the hub and all the rest.
    let mut star = request(&Shape::star(N as usize), [2, 1].into_iter().chain(3..=N));
    star.only_mistakes = true;
    let answer = client.review(star.clone()).await.unwrap().into_inner();
    let [turn] = &answer.turns[..] else { panic!("{} turns", answer.turns.len()) };
    assert_eq!((turn.index, turn.grade(), turn.best.unwrap().node()), (Some(0), Grade::Blunder, 1));
    assert_eq!(answer.standings[1].score, Some(N - 1));

    star.only_mistakes = false;
    let status = client.review(star.clone()).await.unwrap_err();
    assert_eq!(reason(&status), "ANSWER_TOO_LARGE");
    assert!(status.message().contains("max_turns"), "{status}");
    (star.first_turn, star.max_turns, star.max_moves) = (500_000, 50_000, 2);
    let turns = client.review(star.clone()).await.unwrap().into_inner().turns;
    assert_eq!(turns.len(), 50_000);
    for (index, turn) in (500_000..).zip(turns) {
        let listed: Vec<_> = turn.moves.iter().map(|it| it.node()).collect();
        assert_eq!((i64::from(turn.index()), listed), (index, vec![index + 1, index + 2]));
    }
    (star.first_turn, star.max_turns, star.max_moves) = (2, 0, u32::MAX);
    assert_eq!(reason(&client.review(star).await.unwrap_err()), "ANSWER_TOO_LARGE");

    // Three players, of whom the second is walled in, while the others march at each other.
    let history = [1, N, N - 1].into_iter().chain((2..N / 2).flat_map(|node| [node, N - node]));
    let mut path = request(&Shape::path(N as usize), history.chain([N / 2]));
    (path.players, path.only_mistakes, path.first_turn) = (Some(3), true, 3);
    let answer = client.review(path).await.unwrap().into_inner();
    let outcomes: Vec<_> = answer.standings.iter().map(|it| (it.score(), it.outcome())).collect();
    assert_eq!(outcomes, [(N / 2, Outcome::Win), (1, Outcome::Loss), (N / 2 - 1, Outcome::Loss)]);
    assert_eq!(answer.turns, []);
}

#[tokio::test]
async fn one_work_limit_covers_all_the_turns_asked_for() {
    let server = Server::start("--max-work 500");
    let mut client = TreeGameServiceClient::connect(server.url()).await.unwrap();
    let history = [1, 1000, 999].into_iter().chain((2..400).flat_map(|node| [node, 1000 - node]));
    let mut game = request(&Shape::path(1000), history);
    (game.players, game.first_turn) = (Some(3), 3);
    assert_eq!(reason(&client.review(game.clone()).await.unwrap_err()), "TOO_MUCH_WORK");

    game.max_turns = 10;
    assert_eq!(client.review(game.clone()).await.unwrap().get_ref().turns.len(), 10);

    // A bad move is named, however much work the turns before it would take.
    game.max_turns = 0;
    game.history.push(1);
    assert_eq!(reason(&client.review(game).await.unwrap_err()), "ILLEGAL_MOVE");
}

#[test]
fn json_has_the_turns_or_the_faulty_move() {
    let target = Target::new();
    let post = |history: &[i64]| {
        let body = json!({"tree": {"levelOrder": ELEVEN}, "history": history}).to_string();
        serde_json::from_str::<Value>(&server::post(&target.address, "Review", &body).1).unwrap()
    };
    let turn = json!({
        "index": 0,
        "player": 1,
        "played": {"node": "3", "outcome": "OUTCOME_LOSS", "score": "3", "opponentScore": "8"},
        "best": {"node": "2", "outcome": "OUTCOME_WIN", "score": "7", "opponentScore": "4"},
        "grade": "GRADE_BLUNDER",
    });
    assert_eq!(post(&[3])["turns"], json!([turn]));
    let metadata = json!({"node": "0", "fault": "is not in the tree: use one of the tree's ids"});
    assert_eq!(post(&[3, 0])["details"][0]["debug"]["metadata"], metadata);
}
