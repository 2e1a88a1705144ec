//! Every field of every two-player answer, against exhaustive search.

use fastrand::Rng;
use treegame::v1::{self, batch_analyze_request::Question, batch_analyze_response::Answer};

use crate::{
    Exam,
    board::{Board, Form},
    expect::{EVERY_MOVE, Listing, Oracle},
    flood,
    rules::Game,
    search::Search,
    support::{self, server::Server, trees::Shape},
};

/// All that can be asked in the positions of one game, with lists of any length.
fn questions(stages: &[Game], form: Form, rng: &mut Rng) -> Vec<(Question, Answer)> {
    let (start, mut search) = (&stages[0], Search::new(&stages[0]));
    let mut oracle = Oracle { finals: |game: &Game| search.finals(game), form };
    let mut listings = |game: &Game| {
        let candidates = (0..4).filter_map(|_| rng.choice(game.moves())).collect();
        [EVERY_MOVE, Listing::Best(rng.u32(..4)), Listing::Candidates(candidates)]
    };
    let mut cases = Vec::new();
    for game in start.moves().into_iter().map(|node| start.after(node)) {
        cases.extend(listings(&game).map(|listing| oracle.respond(&game, &listing)));
    }
    cases.extend(listings(start).map(|listing| oracle.open(start, &listing)));
    cases.push(oracle.table(start));
    for game in stages {
        cases.push(oracle.evaluate(game, u32::MAX, u32::MAX, true));
        cases.push(oracle.evaluate(game, rng.u32(..3), rng.u32(..4), rng.bool()));
    }
    rng.shuffle(&mut cases);
    cases
}

#[tokio::test]
async fn every_binary_tree_of_up_to_nine_nodes() {
    let (mut rng, mut exam) = (Rng::with_seed(1), Exam::default());
    let shapes: Vec<_> = (1..=9).flat_map(Shape::every_binary).collect();
    assert_eq!(shapes.len(), 1 + 2 + 5 + 14 + 42 + 132 + 429 + 1430 + 4862);
    for shape in shapes {
        let board = Board::new(shape.with_shuffled_ids(&mut rng));
        let (stages, form) = (Game::random_stages(&board, 2, &mut rng), Form::ALL[rng.usize(..6)]);
        let (start, mut search) = (&stages[0], Search::new(&stages[0]));
        let mut oracle = Oracle { finals: |game: &Game| search.finals(game), form };
        let replies = (0..board.len()).map(|node| oracle.respond(&start.after(node), &EVERY_MOVE));
        let mut cases: Vec<_> = replies.collect();
        cases.push(oracle.open(start, &EVERY_MOVE));
        cases.push(oracle.table(start));
        cases.push(oracle.evaluate(rng.choice(&stages).unwrap(), u32::MAX, u32::MAX, true));
        exam.add(&board.written(form, &mut rng), cases, rng.bool());
    }
    exam.check().await;
}

#[tokio::test]
async fn random_trees_with_weights_blocked_nodes_and_passes() {
    let (mut rng, mut exam, mut passes) = (Rng::with_seed(2), Exam::default(), 0);
    for _ in 0..600 {
        let board = Board::random(rng.usize(1..=11), &mut rng);
        let stages = Game::random_stages(&board, 2, &mut rng);
        passes += stages.windows(2).filter(|pair| pair[0].to_move == pair[1].to_move).count();
        let form = Form::ANY_DEGREE[rng.usize(..3)];
        exam.add(&board.written(form, &mut rng), questions(&stages, form, &mut rng), rng.bool());
    }
    assert!(passes > 300, "only {passes} passes");
    exam.check().await;
}

#[tokio::test]
async fn form_node_order_and_reuse_change_no_answer() {
    let (mut rng, mut exam) = (Rng::with_seed(3), Exam::default());
    for _ in 0..30 {
        let shape = Shape::binary(rng.usize(2..=10), &mut rng).with_shuffled_ids(&mut rng);
        let board = Board::new(shape).with_terrain(&mut rng);
        let stages = Game::random_stages(&board, 2, &mut rng);
        for form in Form::ALL {
            let cases = questions(&stages, form, &mut rng);
            for reuse in [false, true] {
                exam.add(&board.written(form, &mut rng), cases.clone(), reuse);
            }
        }
    }
    exam.check().await;
}

#[tokio::test]
async fn best_against_best_reaches_the_promised_scores() {
    let (mut rng, server) = (Rng::with_seed(4), Server::start(""));
    let mut client = server.client().await;
    for _ in 0..30 {
        let board = Board::random(rng.usize(1..=40), &mut rng);
        let stages = Game::random_stages(&board, 2, &mut rng);
        let history = &board.ids(&stages[rng.usize(..stages.len().min(6))].history);
        let question = support::evaluate(board.written(Form::Edges, &mut rng), history);
        let mut question =
            v1::EvaluateRequest { max_line: u32::MAX, include_nodes: true, ..question };
        let promise = client.evaluate(question.clone()).await.unwrap().into_inner();
        let mut answer = promise.clone();
        while let Some(best) = answer.best {
            question.history.push(best.node.unwrap());
            answer = client.evaluate(question.clone()).await.unwrap().into_inner();
        }
        assert_eq!(question.history[history.len()..], promise.line);
        for (mut reached, promised) in answer.standings.into_iter().zip(promise.standings) {
            reached.nodes.sort_unstable();
            assert_eq!(
                (reached.score, reached.nodes),
                (promised.final_score, promised.final_nodes)
            );
        }
    }
}

#[test]
fn the_reference_for_large_trees_agrees_with_exhaustive_search() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..500 {
        let board = Board::random(rng.usize(1..=10), &mut rng);
        let stages = Game::random_stages(&board, 2, &mut rng);
        let mut search = Search::new(&stages[0]);
        for game in &stages {
            assert_eq!(flood::finals(game), search.finals(game));
        }
    }
}
