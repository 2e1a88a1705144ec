//! Trees past the sizes at which the server changes its methods, against the flood.

use fastrand::Rng;
use treegame::v1::{self, batch_analyze_request::Question, batch_analyze_response::Answer};

use crate::{
    Exam, ask,
    board::{Board, Form},
    expect::{EVERY_MOVE, Listing, Oracle, branches},
    flood, items,
    rules::Game,
    support::{self, server::Server, trees::Shape},
};

/// A reused tree remembers the branches of nodes with over 48 neighbors.
#[tokio::test]
async fn hubs_with_more_branches_than_are_listed() {
    let (mut rng, mut exam) = (Rng::with_seed(6), Exam::default());
    for spokes in [15, 16, 17, 33, 47, 48, 49, 50, 66] {
        let hub = rng.usize(..2);
        let parent = |node| if node <= spokes { hub.min(node - 1) } else { rng.usize(2..node) };
        let shape = Shape::new((1..spokes + 12).map(parent).map(|parent| (parent, false)));
        let board = Board::new(shape.with_shuffled_ids(&mut rng)).with_terrain(&mut rng);
        let (start, form) = (Game::new(&board, 2), Form::ANY_DEGREE[spokes % 3]);
        let mut oracle = Oracle { finals: flood::finals, form };
        let mut cases = vec![oracle.open(&start, &Listing::Best(5)), oracle.table(&start)];
        for game in start.moves().into_iter().take(4).map(|node| start.after(node)) {
            cases.push(oracle.respond(&game, &EVERY_MOVE));
            cases.push(oracle.evaluate(&game, u32::MAX, u32::MAX, true));
        }
        cases.push(cases[0].clone());
        for reuse in [false, true] {
            exam.add(&board.written(form, &mut rng), cases.clone(), reuse);
        }
    }
    exam.check().await;
}

/// The tour of a tree of over 32,768 nodes is numbered in lanes.
#[tokio::test]
async fn trees_numbered_in_lanes() {
    let (mut rng, server) = (Rng::with_seed(7), Server::start(""));
    let mut client = server.client().await;
    let shapes = [
        (Shape::binary(33_000, &mut rng).with_shuffled_ids(&mut rng), &Form::ALL[..]),
        (Shape::path(32_768), &Form::ANY_DEGREE),
        (Shape::path(32_769), &[Form::LevelOrder, Form::Edges]),
        (Shape::any_degree(40_000, 5, &mut rng).with_sparse_ids(&mut rng), &Form::ANY_DEGREE),
        (Shape::any_degree(34_000, 34_000, &mut rng), &Form::ANY_DEGREE),
    ];
    for (index, (shape, forms)) in shapes.into_iter().enumerate() {
        let board = Board::new(shape);
        let board = if index < 3 { board } else { board.with_terrain(&mut rng) };
        let free = board.free_nodes();
        let mut nodes = rng.choose_multiple(free.iter().copied(), 12);
        rng.shuffle(&mut nodes);
        let (opening, replies) = (nodes[0], &nodes[1..]);
        let opened = Game::new(&board, 2).after(opening);
        let mut oracle = Oracle { finals: flood::finals, form: Form::Edges };
        let rated: Vec<_> = replies.iter().map(|&node| oracle.rate(&opened, node)).collect();
        let (race, standings) = oracle.evaluate(&opened.after(replies[0]), u32::MAX, 2, false);
        let question = support::respond(None, board.id(opening));
        let respond = v1::RespondRequest { candidates: board.ids(replies), ..question };

        for &form in forms {
            let questions = [Question::Respond(respond.clone()), race.clone()];
            let open = Question::Open(support::open(None));
            let questions = questions.into_iter().chain([open]);
            let items = items(&board.written(form, &mut rng), questions, true).collect();
            let [Answer::Respond(reply), evaluation, Answer::Open(open)] =
                &ask(&mut client, items).await[..]
            else {
                panic!("shape {index} as {form:?} was refused");
            };
            assert_eq!(reply.moves, rated);
            assert_eq!(reply.branches, branches(&board, form, opening));
            assert_eq!(*evaluation, standings);

            let node = |id| board.shape.ids.iter().position(|&it| Some(it) == id).unwrap();
            let (best, best_reply) = (node(open.best.unwrap().node), node(open.best_reply));
            let (_, score, opponent_score) = support::rating(&open.best.unwrap());
            let played = Game::new(&board, 2).after(best).after(best_reply);
            assert_eq!(flood::finals(&played), [score, opponent_score]);
            assert_eq!(open.branches, branches(&board, form, best));
            assert!(open.branches[0].weight.unwrap() <= score, "the opening is no centroid");
        }
    }
}
