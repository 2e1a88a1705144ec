//! `review`: where a game was decided, and its mistakes beside the best moves.

use std::io;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum, value_parser};

use super::{
    ask::{History, Question},
    names::Names,
    report::{Report, result, score, verb},
};
use crate::v1::{Grade, Move, Outcome, ReviewRequest, ReviewResponse, Standing, Turn};

#[derive(Args)]
#[command(after_help = "Examples:
  treegame review '[1,2,3,4,5,6,7,8,9,10,11]' --history 3,1,6,2
  treegame review org.csv --history Board,Platform,Europe --players 3
  treegame review tree.json --history \"$(cat moves.txt)\" --json")]
pub(super) struct Review {
    #[command(flatten)]
    history: History,
    /// Which turns to list [default: mistakes, or all with --json]
    #[arg(long, value_name = "WHICH")]
    turns: Option<Turns>,
    /// Review from this move on, counted from 1
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    first_move: u32,
    /// Review up to this move
    #[arg(long, value_name = "N")]
    last_move: Option<u32>,
    #[command(flatten)]
    question: Question,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Turns {
    Mistakes,
    All,
}

impl Review {
    pub(super) fn run(self) -> Result<()> {
        let (first, last) = (self.first_move, self.last_move.unwrap_or(u32::MAX));
        ensure!(first <= last, "--last-move is {last}: give {first} or more");
        self.question.ask(self.history.work, |asking| {
            let (history, players) = (self.history.nodes(asking)?, self.history.players);
            let length = history.len();
            ensure!(length > 0, "which moves were played? Pass --history NODES");
            ensure!(first as usize <= length, "--first-move is {first}: the last move is {length}");
            let request = ReviewRequest {
                tree: None,
                history: history.clone(),
                max_moves: asking.moves.unwrap_or(0),
                players: Some(players),
                only_mistakes: self
                    .turns
                    .map_or(!asking.prints_json(), |turns| turns == Turns::Mistakes),
                first_turn: first - 1,
                max_turns: last - first + 1,
            };
            let answer = asking.solver.review(request)?;
            let last = length.min(last as usize);
            let part = (first > 1 || last < length).then(|| format!("moves {first} to {last}"));
            let standings = asking.play_out(history, players)?;
            asking.print(&answer, &standings, &[], |report| report.review(&answer, part.as_deref()))
        })
    }
}

impl Report<'_> {
    /// `part` names the moves that were reviewed, unless all were.
    fn review(&mut self, answer: &ReviewResponse, part: Option<&str>) -> io::Result<()> {
        let ReviewResponse { turns, standings } = answer;
        let verdict = match standings.len() {
            2 => self.last_blunder(turns, part),
            _ => self.costliest_mistake(turns, part),
        };
        writeln!(self.out, "{verdict}\n{}", prospect(self.names, standings))?;
        self.turns(turns)?;
        for turn in turns {
            self.moves(&format!("At move {}", number(turn)), &turn.moves)?;
        }
        Ok(())
    }

    /// Only a blunder changes the outcome, so the last one decides it.
    fn last_blunder(&self, turns: &[Turn], part: Option<&str>) -> String {
        let Some(turn) = turns.iter().rfind(|turn| turn.grade() == Grade::Blunder) else {
            return match part {
                None => "The game was decided from the start: no move changed its outcome.".into(),
                Some(part) => format!("None of {part} changed the outcome."),
            };
        };
        let opening = match part {
            None => "The game was decided at".into(),
            Some(part) => format!("Of {part}, the last to change the outcome was"),
        };
        let (played, best) = played_and_best(turn);
        format!(
            "{opening} move {}: player {} threw away a {} by claiming {} instead of {}.",
            number(turn),
            turn.player,
            verb(best.outcome()),
            self.names.of(played.node()),
            self.names.of(best.node()),
        )
    }

    /// With three players or more no move has an outcome. Of equal mistakes, this is the last.
    fn costliest_mistake(&self, turns: &[Turn], part: Option<&str>) -> String {
        let cost = |turn: &&Turn| {
            let (played, best) = played_and_best(turn);
            best.score() - played.score()
        };
        let part = part.unwrap_or("the moves");
        let Some(turn) = turns.iter().filter(|turn| cost(turn) > 0).max_by_key(cost) else {
            return format!("None of {part} guaranteed less than the best one.");
        };
        let (played, best) = played_and_best(turn);
        format!(
            "The costliest of {part} was move {}: player {} claimed {}, which guarantees {}, \
             instead of {}, which guarantees {}.",
            number(turn),
            turn.player,
            self.names.of(played.node()),
            self.names.points(played.score()),
            self.names.of(best.node()),
            self.names.points(best.score()),
        )
    }

    fn turns(&mut self, turns: &[Turn]) -> io::Result<()> {
        let names = self.names;
        let worth = |rated: Move| match rated.outcome() {
            Outcome::Unspecified => names.points(rated.score()),
            outcome => format!("{}, {}", verb(outcome), score(names, &rated)),
        };
        let rows = turns.iter().map(|turn| {
            let (played, best) = played_and_best(turn);
            let grade = match turn.grade() {
                Grade::Best => "best",
                Grade::Mistake => "mistake",
                Grade::Blunder => "blunder",
                Grade::Unspecified => "-",
            };
            vec![
                number(turn).to_string(),
                turn.player.to_string(),
                grade.into(),
                names.of(played.node()),
                worth(played),
                names.of(best.node()),
                worth(best),
            ]
        });
        let is_duel = turns.iter().all(|turn| played_and_best(turn).0.opponent_score.is_some());
        let worth = if is_duel { "Result" } else { "Guarantees" };
        self.table(&["Move", "Player", "Grade", "Played", worth, "Best", worth], rows)
    }
}

/// Where the game stands after its last move.
fn prospect(names: &Names, standings: &[Standing]) -> String {
    // Nodes that are worth nothing may be left, but they change no score.
    let is_settled =
        |it: &Standing| it.outcome() != Outcome::Unspecified && it.final_score == it.score;
    if standings.iter().all(is_settled) {
        return format!("The result: {}.", result(names, standings));
    } else if standings.len() == 2 {
        return format!("With perfect play from here: {}.", result(names, standings));
    }
    let guarantees = standings.iter().map(|it| Some(names.points(it.final_score?)));
    match guarantees.collect::<Option<Vec<_>>>() {
        Some(scores) => format!("From here the players can force scores of {}.", scores.join(", ")),
        None => "First claims are still being made.".into(),
    }
}

/// People count moves from 1.
fn number(turn: &Turn) -> u64 {
    u64::from(turn.index()) + 1
}

fn played_and_best(turn: &Turn) -> (Move, Move) {
    (turn.played.unwrap_or_default(), turn.best.unwrap_or_default())
}
