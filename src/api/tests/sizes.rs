//! Answers with an entry for every node are refused before the work, and only if they do not fit.

use std::cell::Cell;

use fastrand::Rng;
use prost::Message;

use crate::{
    api::{Limits, Method, answer},
    error::{Error, Reason},
    meter::{Meter, Unmetered},
    v1,
};

/// Counts the bytes that work asks for.
#[derive(Default)]
struct Tally(Cell<usize>);

impl Meter for Tally {
    fn reserve(&self, bytes: usize) -> Result<(), Error> {
        self.0.update(|total| total + bytes);
        Ok(())
    }

    fn spend(&self, _: usize) -> Result<(), Error> {
        Ok(())
    }
}

fn tree(nodes: i64, first: i64, blocked: Vec<i64>, rng: &mut Rng) -> v1::Tree {
    let ids = Vec::from_iter(first..first + nodes);
    let parents = ids.iter().map(|&id| rng.i64(first..id.max(first + 1))).collect();
    let columns = Some(v1::Columns { ids, parents, weights: Vec::new() });
    v1::Tree { columns, blocked, ..Default::default() }
}

fn questions(tree: &v1::Tree, history: &[i64]) -> [(Method, Vec<u8>); 3] {
    let tree = Some(tree.clone());
    let table = v1::OpenRequest { tree: tree.clone(), include_table: true, ..Default::default() };
    let plain = v1::EvaluateRequest { tree, history: history.into(), ..Default::default() };
    let owners = v1::EvaluateRequest { include_nodes: true, ..plain.clone() };
    let line = v1::EvaluateRequest { max_line: u32::MAX, ..plain };
    [
        (Method::Open, table.encode_to_vec()),
        (Method::Evaluate, owners.encode_to_vec()),
        (Method::Evaluate, line.encode_to_vec()),
    ]
}

#[test]
fn what_cannot_fit_is_refused_for_little_more_than_building_the_tree() {
    let tree = tree(20_000, 1, Vec::new(), &mut Rng::with_seed(1));
    let limits = Limits { max_answer_size: 30_000, ..Limits::NONE };
    let best = v1::OpenRequest { tree: Some(tree.clone()), ..Default::default() }.encode_to_vec();
    let least = Tally::default();
    answer(Method::Open, &best, &limits, &least).unwrap();
    for history in [&[][..], &[7], &[7, 9]] {
        for (method, request) in questions(&tree, history) {
            let tally = Tally::default();
            let error = answer(method, &request, &limits, &tally).unwrap_err();
            assert_eq!(error.kind(), Reason::AnswerTooLarge);
            assert!(tally.0 <= least.0, "{method:?} took {:?}, and not {:?}", tally.0, least.0);
        }
    }
}

#[test]
fn what_just_fits_is_answered() {
    let rng = &mut Rng::with_seed(2);
    for round in 0..60 {
        let first = [-150, 0, 1 << 40][round % 3];
        let blocked = (0..rng.u8(..4)).map(|_| first + rng.i64(0..5)).collect();
        let tree = tree(300, first, blocked, rng);
        let history = [first + rng.i64(5..100), first + rng.i64(100..300)];
        for (method, request) in questions(&tree, &history[..rng.usize(..3)]) {
            let whole = answer(method, &request, &Limits::NONE, &Unmetered).unwrap();
            let limits = Limits { max_answer_size: whole.len(), ..Limits::NONE };
            assert_eq!(answer(method, &request, &limits, &Unmetered), Ok(whole));
        }
    }
}
