//! Every field of every answer for three players or more.

use std::ops::RangeInclusive;

use fastrand::Rng;
use treegame::v1::{self, batch_analyze_request::Question, batch_analyze_response::Answer};

use crate::{
    Exam,
    board::{Board, Form},
    expect::ranked,
    march,
    rules::Game,
    search::Search,
    support::{self, trees::Shape},
};

pub fn evaluate(
    game: &Game,
    max_moves: u32,
    mut guarantee: impl FnMut(&Game, usize) -> i64,
) -> (Question, Answer) {
    let (board, mut scores) = (game.board, vec![0; game.board.len()]);
    for node in game.moves() {
        scores[node] = guarantee(&game.after(node), game.to_move.unwrap());
    }
    let moves = ranked(game, |node| scores[node]);
    let rate = |&node: &usize| v1::Move {
        node: Some(board.id(node)),
        score: Some(scores[node]),
        ..Default::default()
    };
    let is_placing = game.history.len() < game.players && game.to_move.is_some();
    let top = (0..game.players).map(|player| game.score(player)).max().unwrap();
    let leaders = (0..game.players).filter(|&player| game.score(player) == top).count();
    let outcome = |player| match (game.to_move, game.score(player) == top, leaders) {
        (Some(_), ..) => v1::Outcome::Unspecified,
        (None, true, 1) => v1::Outcome::Win,
        (None, true, _) => v1::Outcome::Draw,
        (None, false, _) => v1::Outcome::Loss,
    };
    let standing = |player: usize| v1::Standing {
        player: player as u32 + 1,
        score: Some(game.score(player)),
        final_score: match game.to_move == Some(player) {
            true => Some(scores[moves[0]]),
            false => (!is_placing).then(|| guarantee(game, player)),
        },
        outcome: outcome(player).into(),
        nodes: board.ids(&game.nodes(player)),
        ..Default::default()
    };
    let answer = v1::EvaluateResponse {
        to_move: game.to_move.map(|player| player as u32 + 1),
        best: moves.first().map(rate),
        moves: moves.iter().take(max_moves as usize).map(rate).collect(),
        standings: (0..game.players).map(standing).collect(),
        line: Vec::new(),
    };
    let question = v1::EvaluateRequest {
        max_moves,
        max_line: 3,
        players: Some(game.players as u32),
        include_nodes: true,
        ..support::evaluate(None, &board.ids(&game.history))
    };
    (Question::Evaluate(question), Answer::Evaluate(answer))
}

/// Searches every position of random games, once `placed` players or more have a node.
async fn against_search(players: usize, nodes: RangeInclusive<usize>, placed: usize, games: usize) {
    let (mut rng, mut exam) = (Rng::with_seed((10 * players + placed) as u64), Exam::default());
    for _ in 0..games {
        let board = Board::random(rng.usize(nodes.clone()), &mut rng);
        let stages = Game::random_stages(&board, players, &mut rng);
        let (mut search, mut cases) = (Search::new(&stages[0]), Vec::new());
        for game in stages.iter().skip(placed) {
            for max_moves in [u32::MAX, rng.u32(..3)] {
                cases.push(evaluate(game, max_moves, |game, hero| search.guarantee(game, hero)));
            }
        }
        exam.add(&board.written(Form::ANY_DEGREE[rng.usize(..3)], &mut rng), cases, rng.bool());
    }
    exam.check().await;
}

#[tokio::test]
async fn three_players() {
    against_search(3, 1..=10, 0, 400).await;
    against_search(3, 11..=13, 1, 60).await;
    against_search(3, 12..=16, 3, 200).await;
}

#[tokio::test]
async fn four_players() {
    against_search(4, 1..=9, 0, 150).await;
    against_search(4, 10..=12, 2, 80).await;
    against_search(4, 12..=16, 4, 200).await;
}

#[tokio::test]
async fn five_players() {
    against_search(5, 1..=8, 0, 100).await;
    against_search(5, 9..=12, 3, 80).await;
    against_search(5, 12..=16, 5, 200).await;
}

#[tokio::test]
async fn six_to_eight_players() {
    for players in 6..=8 {
        against_search(players, 5..=8, 0, 8).await;
        against_search(players, 10..=13, players - 2, 30).await;
        against_search(players, 14..=16, players, 60).await;
    }
}

/// Boards with room for long segments, forks behind forks and many places to stop.
#[tokio::test]
async fn long_marches() {
    let (mut rng, mut exam) = (Rng::with_seed(8), Exam::default());
    for round in 0..600 {
        let players = 3 + round % 6;
        let nodes = rng.usize(30..70);
        let parent = |node| (if rng.u8(..6) == 0 { rng.usize(..node) } else { node - 1 }, false);
        let shape = Shape::new((1..nodes).map(parent)).with_shuffled_ids(&mut rng);
        let board = Board::new(shape).with_terrain(&mut rng);
        // Players on leaves leave the most to fight over.
        let mut firsts = board.free_nodes();
        rng.shuffle(&mut firsts);
        firsts.sort_by_cached_key(|&node| board.neighbors[node].len() > 1 || rng.u8(..8) == 0);
        rng.shuffle(&mut firsts[..players]);
        let mut game = Game::new(&board, players);
        let length = match round / 6 % 20 {
            0 => players - 2,
            1..=4 => players - 1,
            _ => players + rng.usize(..players),
        };
        let mut firsts = firsts.into_iter().take(players);
        for _ in 0..length {
            if let Some(node) = firsts.next().or_else(|| rng.choice(game.moves())) {
                game = game.after(node);
            }
        }
        let case = evaluate(&game, u32::MAX, march::guarantee);
        exam.add(&board.written(Form::Edges, &mut rng), vec![case], false);
    }
    exam.check().await;
}

#[test]
fn the_reference_for_long_marches_agrees_with_exhaustive_search() {
    let mut rng = Rng::with_seed(9);
    for _ in 0..300 {
        let (board, players) = (Board::random(rng.usize(4..=12), &mut rng), rng.usize(3..=5));
        let stages = Game::random_stages(&board, players, &mut rng);
        let mut search = Search::new(&stages[0]);
        for game in stages.iter().skip(players - 1) {
            for hero in 0..players {
                assert_eq!(march::guarantee(game, hero), search.guarantee(game, hero));
            }
        }
    }
}
