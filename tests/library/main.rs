//! The library as another crate sees it. `tests/library/run` repeats this with no feature.
//!
//! The service answers `Evaluate` and `Review` with the library's own functions, so the exhaustive
//! tests cover those. Here the rest is held to them.

mod layers;
#[cfg(feature = "client")]
mod v1;

use fastrand::Rng;
use treegame::{
    Analyzer, Direction, EvaluateOptions, Grade, Node, RatedMove, Reason, ReviewOptions, Tree,
};

fn star(leaves: i64) -> Tree {
    Tree::from_edges((1..=leaves).map(|leaf| (0, leaf))).unwrap()
}

#[test]
fn a_solution_agrees_with_an_evaluation_at_every_stage() {
    let mut rng = Rng::with_seed(1);
    let mut options = EvaluateOptions::default();
    (options.max_moves, options.max_line) = (usize::MAX, usize::MAX);
    for _ in 0..200 {
        let nodes = rng.i64(3..20);
        let tree = Tree::from_edges((1..nodes).map(|id| (id, rng.i64((id - 3).max(0)..id))));
        let weights = Vec::from_iter((0..nodes).map(|id| (id, rng.i64(0..3))));
        let blocked = Vec::from_iter(rng.bool().then(|| rng.i64(0..nodes)));
        let analyzer = Analyzer::new(tree.unwrap().with_terrain(&weights, &blocked).unwrap());
        let mut history = Vec::new();
        loop {
            let expected = analyzer.evaluate(&history, &options).unwrap();
            let solution = analyzer.solve(&history).unwrap();
            let moves = solution.moves(usize::MAX);
            assert_eq!(Vec::from_iter(moves.iter().map(|&it| RatedMove::from(it))), expected.moves);
            assert_eq!(solution.best().map(RatedMove::from), expected.best);
            assert_eq!(solution.line(usize::MAX), expected.line);
            let Some(&next) = rng.choice(&moves) else { break };
            assert_eq!(solution.rate(&[next.node, next.node]).unwrap(), [next, next]);
            history.push(next.node);
        }
    }
}

#[test]
fn every_free_branch_is_listed() {
    let analyzer = Analyzer::new(star(100).with_terrain(&[(50, 9), (1, 0)], &[2]).unwrap());
    let branches = analyzer.branches(0).unwrap();
    let expected = [50].into_iter().chain(3..50).chain(51..=100).chain([1]);
    assert!(branches.iter().map(|it| it.neighbor).eq(expected));
    assert_eq!((branches[0].weight, branches[0].direction), (9, Direction::Undirected));
    assert_eq!(analyzer.branches(50).unwrap()[0].weight, 98);
    for (node, reason) in [(2, Reason::BlockedMove), (101, Reason::UnknownMove)] {
        let error = analyzer.branches(node).unwrap_err();
        assert_eq!((error.kind(), error.node()), (reason, Some(node)));
    }
}

#[test]
fn a_review_keeps_to_its_options() {
    let analyzer = Analyzer::new(star(5));
    let mut options = ReviewOptions::default();
    let grades = |options: &ReviewOptions| {
        let turns = analyzer.review(&[1, 2, 0, 3], options).map_err(|error| error.kind())?.turns;
        Ok(Vec::from_iter(turns.iter().map(|turn| (turn.index, turn.grade))))
    };
    let all = [(0, Grade::Blunder), (1, Grade::Blunder), (2, Grade::Best), (3, Grade::Best)];
    assert_eq!(grades(&options), Ok(all.into()));
    options.turns = 1..3;
    assert_eq!(grades(&options), Ok(all[1..3].into()));
    (options.players, options.max_work) = (3, 1);
    assert_eq!(grades(&options), Err(Reason::TooMuchWork));
    options.players = usize::MAX;
    assert_eq!(grades(&options), Err(Reason::InvalidPlayers));
}

/// Ids that differ only in their high bits, which a weak hash would pile into one slot.
#[test]
fn a_deep_tree_with_sparse_ids_is_shared_between_threads() {
    const N: i64 = 200_000;
    let node = |place: i64| Node {
        id: place << 40,
        parent: (place > 0).then_some((place - 1) << 40),
        ..Node::default()
    };
    let analyzer = Analyzer::new(Tree::from_nodes((0..N).map(node)).unwrap());
    let line = std::thread::scope(|scope| {
        scope.spawn(|| analyzer.solve(&[]).unwrap().line(usize::MAX)).join().unwrap()
    });
    let review = analyzer.review(&line, &ReviewOptions::default()).unwrap();
    assert_eq!(review.turns.len(), N as usize);
    assert!(review.turns.iter().all(|turn| turn.played == turn.best));
}

/// Short entries before a comma are read by a quicker way than the rest.
#[test]
fn level_order_reads_numbers_of_every_length_in_any_place() {
    for digits in 1..=21 {
        let nines = "9".repeat(digits);
        for text in ["[N,1]", "[1,N]", "[1, N, null, 2]", "[1,\t N ,2]", "[1,null,+N,2]"] {
            let tree = Tree::from_level_order(&text.replace('N', &nines));
            match nines.parse() {
                Ok(id) => assert!(Analyzer::new(tree.unwrap()).branches(id).is_ok(), "{text}"),
                Err(_) => assert_eq!(tree.unwrap_err().kind(), Reason::InvalidLevelOrder),
            }
        }
    }
    let orphan = Tree::from_level_order("[1, null, null, 4, 5]").unwrap_err();
    assert!(orphan.to_string().contains("character 17: 4 has no parent"), "{orphan}");
}
