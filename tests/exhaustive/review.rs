//! Every turn of `Review`, and the candidates of `Evaluate`, against exhaustive search.

use std::ops::RangeInclusive;

use fastrand::Rng;
use treegame::v1::{self, Grade, batch_analyze_request::Question, batch_analyze_response::Answer};

use crate::{
    Exam,
    board::{Board, Form},
    crowd,
    expect::Oracle,
    flood, march,
    rules::Game,
    search::Search,
    support::trees::Shape,
};

/// What a reference makes of a position, with every legal move listed.
fn evaluation(
    game: &Game,
    finals: impl FnMut(&Game) -> [i64; 2],
    guarantee: impl FnMut(&Game, usize) -> i64,
) -> v1::EvaluateResponse {
    let (_, answer) = match game.players {
        2 => Oracle { finals, form: Form::Edges }.evaluate(game, u32::MAX, 0, false),
        _ => crowd::evaluate(game, u32::MAX, guarantee),
    };
    let Answer::Evaluate(mut answer) = answer else { unreachable!() };
    answer.standings.iter_mut().for_each(|standing| standing.nodes.clear());
    answer
}

/// A game, and the evaluation of its position after each number of moves from `first` on.
struct Record {
    players: u32,
    history: Vec<i64>,
    first: usize,
    evaluations: Vec<v1::EvaluateResponse>,
}

impl Record {
    fn new(
        stages: &[Game],
        first: usize,
        evaluate: impl FnMut(&Game) -> v1::EvaluateResponse,
    ) -> Self {
        let (end, first) = (stages.last().unwrap(), first.min(stages.len() - 1));
        let evaluations = stages[first..].iter().map(evaluate).collect();
        let history = end.board.ids(&end.history);
        Self { players: end.players as u32, history, first, evaluations }
    }

    fn before(&self, index: usize) -> &v1::EvaluateResponse {
        &self.evaluations[index - self.first]
    }

    fn rate(&self, index: usize, node: i64) -> v1::Move {
        *self.before(index).moves.iter().find(|it| it.node == Some(node)).unwrap()
    }

    fn turn(&self, index: usize, max_moves: u32) -> v1::Turn {
        let (before, played) = (self.before(index), self.rate(index, self.history[index]));
        let best = before.best.unwrap();
        let grade = if played.outcome != best.outcome {
            Grade::Blunder
        } else if (played.score, played.opponent_score) != (best.score, best.opponent_score) {
            Grade::Mistake
        } else {
            Grade::Best
        };
        v1::Turn {
            index: Some(index as u32),
            player: before.to_move.unwrap(),
            played: Some(played),
            best: Some(best),
            moves: before.moves.iter().copied().take(max_moves as usize).collect(),
            grade: grade.into(),
        }
    }

    /// Reviews the first `length` moves with the options that `request` has.
    fn review(&self, length: usize, mut request: v1::ReviewRequest) -> (Question, Answer) {
        (request.history, request.players) = (self.history[..length].into(), Some(self.players));
        let most = if request.max_turns == 0 { length } else { request.max_turns as usize };
        let asked = (request.first_turn as usize..length).take(most);
        let turns = asked.map(|index| self.turn(index, request.max_moves));
        let turns = turns.filter(|turn| !request.only_mistakes || turn.grade() != Grade::Best);
        let standings = self.before(length).standings.clone();
        let answer = v1::ReviewResponse { turns: turns.collect(), standings };
        (Question::Review(request), Answer::Review(answer))
    }

    fn candidates(&self, length: usize, rng: &mut Rng) -> (Question, Answer) {
        let mut answer = self.before(length).clone();
        let request = v1::EvaluateRequest {
            history: self.history[..length].into(),
            players: Some(self.players),
            candidates: (0..4).filter_map(|_| rng.choice(&answer.moves)?.node).collect(),
            ..Default::default()
        };
        answer.moves = request.candidates.iter().map(|&node| self.rate(length, node)).collect();
        (Question::Evaluate(request), Answer::Evaluate(answer))
    }

    /// The whole game with each kind of list, and parts of it at random.
    fn cases(&self, rng: &mut Rng) -> Vec<(Question, Answer)> {
        let (mut cases, length) = (Vec::new(), self.history.len());
        for max_moves in [0, 1, 2, u32::MAX] {
            for only_mistakes in [false, true] {
                let first_turn = self.first as u32;
                let mut request = v1::ReviewRequest {
                    max_moves,
                    only_mistakes,
                    first_turn,
                    ..Default::default()
                };
                cases.push(self.review(length, request.clone()));
                request.first_turn = rng.usize(self.first..=length + 1) as u32;
                request.max_turns = [0, 1, 3, u32::MAX][rng.usize(..4)];
                cases.push(self.review(rng.usize(self.first..=length), request));
            }
        }
        cases.extend((self.first..=length).map(|length| self.candidates(length, rng)));
        cases
    }

    fn grades(&self) -> impl Iterator<Item = Grade> {
        (self.first..self.history.len()).map(|index| self.turn(index, 0).grade())
    }
}

/// Searches every position of random games from `first` moves on. Returns the grades of the moves.
async fn against_search(
    players: usize,
    nodes: RangeInclusive<usize>,
    first: usize,
    games: usize,
) -> Vec<Grade> {
    let mut rng = Rng::with_seed((10 * players + first) as u64);
    let (mut exam, mut grades) = (Exam::default(), Vec::new());
    for _ in 0..games {
        let board = Board::random(rng.usize(nodes.clone()), &mut rng);
        let stages = Game::random_stages(&board, players, &mut rng);
        let (mut duel, mut crowd) = (Search::new(&stages[0]), Search::new(&stages[0]));
        let record = Record::new(&stages, first, |game| {
            evaluation(game, |it| duel.finals(it), |it, hero| crowd.guarantee(it, hero))
        });
        grades.extend(record.grades());
        let tree = board.written(Form::ANY_DEGREE[rng.usize(..3)], &mut rng);
        exam.add(&tree, record.cases(&mut rng), rng.bool());
    }
    exam.check().await;
    grades
}

fn count(grades: &[Grade], grade: Grade) -> usize {
    grades.iter().filter(|&&it| it == grade).count()
}

#[tokio::test]
async fn two_players() {
    against_search(2, 1..=11, 0, 600).await;
    let races = against_search(2, 12..=16, 2, 600).await;
    assert!(count(&races, Grade::Mistake) > 20 && count(&races, Grade::Blunder) > 5);
}

#[tokio::test]
async fn three_to_eight_players() {
    against_search(3, 1..=9, 0, 200).await;
    against_search(4, 1..=8, 0, 60).await;
    for players in 5..=8 {
        against_search(players, 4..=7, 0, 10).await;
    }
    let mut sieges = Vec::new();
    for players in 3..=8 {
        sieges.extend(against_search(players, 13..=16, players, 80).await);
    }
    assert!(count(&sieges, Grade::Mistake) > 20);
}

/// Games too long to search, on paths with room for many mistakes and around hubs.
#[tokio::test]
async fn long_games() {
    let (mut rng, mut exam, mut grades) = (Rng::with_seed(12), Exam::default(), Vec::new());
    for round in 0..60 {
        let (players, nodes) = ([2, 2, 3, 4][round % 4], rng.usize(30..50));
        let parent =
            |node| (if rng.u8(..3) == 0 { rng.usize(..node) / 8 * 8 } else { node - 1 }, false);
        let shape = Shape::new((1..nodes).map(parent)).with_shuffled_ids(&mut rng);
        let board = Board::new(shape).with_terrain(&mut rng);
        let stages = Game::random_stages(&board, players, &mut rng);
        let record =
            Record::new(&stages, players, |game| evaluation(game, flood::finals, march::guarantee));
        grades.extend(record.grades());
        exam.add(&board.written(Form::Edges, &mut rng), record.cases(&mut rng), true);
    }
    assert!(count(&grades, Grade::Mistake) > 20);
    exam.check().await;
}
