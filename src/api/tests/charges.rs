//! Holds what each kind of question announces to its meter against what it really allocates.

use std::cell::Cell;

use prost::Message;

use crate::{
    api::{Limits, Method, Session, answer, answer_json, many_from_json, many_to_json},
    error::Error,
    meter::Meter,
    v1::{
        self,
        batch_analyze_request::Question::{self, Evaluate, Open, Respond, Review},
    },
};

const NODES: i64 = 6_000;
/// What does not grow with the input, and is part of what any call is charged.
const FIXED: usize = 8 << 10;

#[derive(Default)]
struct Charge {
    now: Cell<usize>,
    most: Cell<usize>,
}

impl Meter for Charge {
    fn reserve(&self, bytes: usize) -> Result<(), Error> {
        self.now.update(|now| now + bytes);
        self.most.update(|most| most.max(self.now.get()));
        Ok(())
    }

    fn spend(&self, _: usize) -> Result<(), Error> {
        Ok(())
    }

    fn release(&self, bytes: usize) {
        self.now.update(|now| now.saturating_sub(bytes));
    }
}

/// Returns the bytes that `work` left allocated, and a line for each time it took more than its charge.
fn check(name: &str, faults: &mut Vec<String>, work: impl FnOnce(&Charge)) -> i64 {
    let charge = Charge::default();
    let taken = allocation_counter::measure(|| work(&charge));
    let (peak, charged) = (taken.bytes_max as usize, charge.most.get());
    assert!(peak > 0, "allocations are not being counted");
    if peak > charged + FIXED {
        faults.push(format!("{name} takes {peak} bytes, and is charged {charged}"));
    }
    taken.bytes_current
}

/// Trees on the nodes 1 to `NODES`, where each node hangs from a lower one.
fn trees() -> Vec<(String, v1::Tree, Vec<i64>)> {
    type Parent = fn(i64) -> i64;
    let shapes: [(&str, Parent); 5] = [
        ("path", |node| node - 1),
        ("heap", |node| node / 2),
        ("star", |_| 1),
        ("hubs", |node| (node + 48) / 50),
        ("spider", |node| (node - 7).max(1)),
    ];
    let mut trees = Vec::new();
    for (shape, parent) in shapes {
        for (ids, scale) in [("dense", 1), ("sparse", 1 << 40)] {
            let history = Vec::from_iter((1..=NODES).map(|node| node * scale));
            let node = |node| v1::Node {
                id: Some(node * scale),
                parent: (node > 1).then(|| parent(node) * scale),
                ..Default::default()
            };
            let nodes = Vec::from_iter((1..=NODES).map(node));
            let (sources, targets) = nodes[1..].iter().map(|it| (it.parent(), it.id())).unzip();
            let edges =
                v1::Tree { edges: Some(v1::Edges { sources, targets }), ..Default::default() };
            let weights = history.iter().map(|&id| (id, 2)).collect();
            let parents = nodes.iter().map(|it| it.parent.unwrap_or(it.id())).collect();
            let columns = v1::Columns {
                ids: history.clone(),
                parents,
                weights: history.iter().map(|id| id % 7).collect(),
            };
            let mut forms = vec![
                ("columns", v1::Tree { columns: Some(columns), ..Default::default() }),
                ("weights", v1::Tree { weights, ..edges.clone() }),
                ("a blocked node", v1::Tree { blocked: vec![NODES / 2 * scale], ..edges.clone() }),
                ("edges", edges),
                ("parents", v1::Tree { nodes: nodes.clone(), ..Default::default() }),
            ];
            if shape == "heap" {
                let child = |id| (id <= NODES).then_some(id * scale);
                let linked =
                    |id| v1::Node { left: child(2 * id), right: child(2 * id + 1), ..node(id) };
                let nodes = (1..=NODES).map(linked).collect();
                forms.push(("links", v1::Tree { nodes, ..Default::default() }));
                let level_order = format!("{history:?}");
                forms.push(("level order", v1::Tree { level_order, ..Default::default() }));
            }
            for (form, tree) in forms {
                trees.push((format!("{ids} {shape} with {form}"), tree, history.clone()));
            }
        }
    }
    trees
}

/// Every kind of question, without its tree.
fn questions(tree: &v1::Tree, ids: &[i64]) -> Vec<(&'static str, Question)> {
    let free = Vec::from_iter(ids.iter().copied().filter(|id| !tree.blocked.contains(id)));
    let (first, last) = (free[0], free[free.len() - 1]);
    let respond = v1::RespondRequest { opponent_move: Some(first), ..Default::default() };
    let race = v1::EvaluateRequest { history: vec![first, last], ..Default::default() };

    let whole =
        v1::EvaluateRequest { tree: Some(tree.clone()), max_line: u32::MAX, ..race.clone() };
    let played =
        answer(Method::Evaluate, &whole.encode_to_vec(), &Limits::NONE, &Charge::default());
    let game =
        [race.history.clone(), v1::EvaluateResponse::decode(&*played.unwrap()).unwrap().line]
            .concat();
    let review = v1::ReviewRequest { history: game.clone(), ..Default::default() };
    let three = vec![first, last, free[free.len() / 3]];
    let crowd =
        v1::EvaluateRequest { players: Some(3), history: three.clone(), ..Default::default() };
    vec![
        ("Respond", Respond(respond.clone())),
        ("all replies", Respond(v1::RespondRequest { max_moves: u32::MAX, ..respond.clone() })),
        ("candidates", Respond(v1::RespondRequest { candidates: free[1..].into(), ..respond })),
        ("Open", Open(v1::OpenRequest::default())),
        ("all openings", Open(v1::OpenRequest { max_moves: u32::MAX, ..Default::default() })),
        ("the table", Open(v1::OpenRequest { include_table: true, ..Default::default() })),
        ("Evaluate", Evaluate(race.clone())),
        ("all moves", Evaluate(v1::EvaluateRequest { max_moves: u32::MAX, ..race.clone() })),
        ("a line", Evaluate(v1::EvaluateRequest { max_line: u32::MAX, ..race.clone() })),
        ("owners", Evaluate(v1::EvaluateRequest { include_nodes: true, ..race.clone() })),
        ("a whole game", Evaluate(v1::EvaluateRequest { history: game, ..race })),
        ("three players", Evaluate(crowd.clone())),
        ("three placing", Evaluate(v1::EvaluateRequest { history: three[..2].into(), ..crowd })),
        ("Review", Review(review.clone())),
        ("mistakes", Review(v1::ReviewRequest { only_mistakes: true, ..review.clone() })),
        ("listed turns", Review(v1::ReviewRequest { max_moves: 3, max_turns: 200, ..review })),
        (
            "three reviewed",
            Review(v1::ReviewRequest { players: Some(3), history: three, ..Default::default() }),
        ),
    ]
}

/// Asks a question alone, and then in a stream that has sent its tree before.
fn check_question(name: &str, tree: &v1::Tree, question: Question, faults: &mut Vec<String>) {
    let with_tree = v1::OpenRequest { tree: Some(tree.clone()), ..Default::default() };
    let (method, request) = match &question {
        Respond(it) => (Method::Respond, it.encode_to_vec()),
        Open(it) => (Method::Open, it.encode_to_vec()),
        Evaluate(it) => (Method::Evaluate, it.encode_to_vec()),
        Review(it) => (Method::Review, it.encode_to_vec()),
    };
    // The tree is the first field of every request, and messages merge.
    let request = [with_tree.encode_to_vec(), request].concat();
    check(name, faults, |meter| drop(answer(method, &request, &Limits::NONE, meter).expect(name)));

    let (mut session, mut kept) = (Session::default(), 0);
    for (question, reuse_tree) in [(Open(with_tree), false), (question, true)] {
        let (id, question) = (String::new(), Some(question));
        let item = v1::BatchAnalyzeRequest { id, question, reuse_tree }.encode_to_vec();
        let mut leased = session.footprint();
        kept += check(&format!("{name} in a stream"), faults, |meter| {
            session.answer(&item, 0, &Limits::NONE, meter);
            leased += meter.now.get();
        });
        let footprint = session.footprint();
        if kept as usize > footprint + FIXED || footprint > leased {
            faults.push(format!("{name} keeps {kept}, says {footprint}, leased {leased}"));
        }
    }
}

/// Once a tree is built, its form and ids make no difference, but for looking nodes up.
#[test]
fn every_form_of_tree_is_charged_what_it_allocates() {
    let mut faults = Vec::new();
    for (name, tree, ids) in trees() {
        let candidates = ids[..NODES as usize / 4].into();
        let question = Open(v1::OpenRequest { candidates, ..Default::default() });
        check_question(&name, &tree, question, &mut faults);
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_question_is_charged_what_it_allocates() {
    let mut faults = Vec::new();
    let kinds = ["edges", "weights", "a blocked node"];
    for (tree_name, tree, ids) in trees() {
        let is_dense = tree_name.starts_with("dense");
        if is_dense && kinds.iter().any(|it| tree_name.ends_with(it))
            || tree_name.ends_with("links")
        {
            for (name, question) in questions(&tree, &ids) {
                check_question(&format!("{name} on a {tree_name}"), &tree, question, &mut faults);
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn json_is_charged_what_it_allocates() {
    let mut faults = Vec::new();
    for (name, tree, _) in trees().into_iter().filter(|(name, ..)| name.contains("heap")) {
        let request =
            v1::OpenRequest { tree: Some(tree), max_moves: u32::MAX, ..Default::default() };
        let json = serde_json::to_vec(&request).unwrap();
        check(&name, &mut faults, |meter| {
            answer_json(Method::Open, &json, &Limits::NONE, meter).expect(&name);
        });
    }
    for item in ["{}", r#"{"open":{}}"#, r#"{"open":{"tree":{"nodes":[{}]}}}"#] {
        let json = format!(r#"{{"requests":[{}]}}"#, vec![item; NODES as usize].join(","));
        check(item, &mut faults, |meter| drop(many_from_json(json.as_bytes(), meter).expect(item)));
    }
    let answer = Some(v1::batch_analyze_response::Answer::Open(Default::default()));
    let responses = vec![v1::BatchAnalyzeResponse { answer, ..Default::default() }; NODES as usize];
    let answers = v1::AnalyzeManyResponse { responses }.encode_to_vec();
    check("many answers", &mut faults, |meter| drop(many_to_json(&answers, meter).unwrap()));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
