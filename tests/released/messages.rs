//! Every field of every message, and every case of every enum and oneof, with no `..` and no `_ =>`.

use treegame::proto::{
    batch_analyze_request::Question, batch_analyze_response::Answer, parse_tree_request::Content, *,
};

pub fn parse(text: &str) -> ParseTreeRequest {
    let options = ParseOptions {
        format: String::new(),
        header: None,
        null: String::new(),
        id_column: String::new(),
        parent_column: String::new(),
        left_column: String::new(),
        right_column: String::new(),
        children_column: String::new(),
        weight_column: String::new(),
    };
    let content = match Content::Text(text.into()) {
        Content::Text(text) => Content::Data(text.into()),
        data @ Content::Data(_) => data,
    };
    ParseTreeRequest { content: Some(content), options: Some(options) }
}

#[expect(clippy::map_identity, reason = "naming every field is the point")]
pub fn parsed(answer: ParseTreeResponse) -> Tree {
    let ParseTreeResponse { tree, labels: _, format: _, opponent_move: _, notes: _ } = answer;
    let Tree { nodes, level_order, edges, weights, blocked } = tree.unwrap();
    let node = |&Node { id, parent, left, right }| Node { id, parent, left, right };
    let edges = edges.map(|Edges { sources, targets }| Edges { sources, targets });
    Tree { nodes: nodes.iter().map(node).collect(), level_order, edges, weights, blocked }
}

pub fn questions(tree: Tree) -> [BatchAnalyzeRequest; 4] {
    let respond = |tree, node| {
        let opponent_move = Some(node);
        Question::Respond(RespondRequest { tree, opponent_move, max_moves: 0, candidates: vec![] })
    };
    let open = Question::Open(OpenRequest { tree: None, max_moves: 0, candidates: vec![] });
    let evaluate = Question::Evaluate(EvaluateRequest {
        tree: None,
        history: vec![3, 1, 6],
        max_moves: 0,
        max_line: 0,
        players: None,
        include_nodes: false,
    });
    [respond(Some(tree), 3), open, evaluate, respond(None, 12)].map(|question| {
        let reuse_tree = match &question {
            Question::Respond(it) => it.tree.is_none(),
            Question::Open(it) => it.tree.is_none(),
            Question::Evaluate(it) => it.tree.is_none(),
        };
        BatchAnalyzeRequest { id: String::new(), question: Some(question), reuse_tree }
    })
}

pub fn say(BatchAnalyzeResponse { id: _, answer, index: _ }: BatchAnalyzeResponse) -> String {
    match answer.unwrap() {
        Answer::Respond(RespondResponse { can_win: _, best, branches, moves: _, outcome: _ }) => {
            let Branch { neighbor: _, direction, weight: _ } = branches[0];
            let way = match Direction::try_from(direction).unwrap() {
                Direction::Unspecified => "along",
                Direction::Parent => "upward",
                Direction::Left | Direction::Right | Direction::Child => "downward",
            };
            format!("{}, {way}", describe(best))
        }
        Answer::Open(answer) => {
            let OpenResponse { can_win: _, best, branches: _, moves: _, outcome: _, best_reply: _ } =
                answer;
            describe(best)
        }
        Answer::Evaluate(EvaluateResponse { to_move: _, best, moves: _, standings, line: _ }) => {
            let Standing { player: _, score: _, final_score, outcome: _, nodes: _, final_nodes: _ } =
                standings[1];
            assert_eq!(final_score, best.unwrap().score);
            describe(best)
        }
        Answer::Error(AnalysisError { code: _, message: _, reason, field: _ }) => reason,
    }
}

fn describe(best: Option<Move>) -> String {
    let Move { node, outcome, score, opponent_score } = best.unwrap();
    let verb = match Outcome::try_from(outcome).unwrap() {
        Outcome::Unspecified => "gets",
        Outcome::Win => "wins",
        Outcome::Draw => "draws",
        Outcome::Loss => "loses",
    };
    format!("{} {verb} {} to {}", node.unwrap(), score.unwrap(), opponent_score.unwrap())
}
