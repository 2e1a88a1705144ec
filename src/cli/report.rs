//! Answers in words and tables, for people.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::names::Names;
use crate::v1::{
    Branch, Direction, EvaluateResponse, Move, OpenResponse, Outcome, RespondResponse, Standing,
};

pub(super) struct Report<'a> {
    pub(super) out: &'a mut dyn Write,
    pub(super) names: &'a Names,
}

impl Report<'_> {
    /// `unlisted` is how many branches the answer leaves out.
    pub(super) fn respond(
        &mut self,
        opponent: i64,
        answer: &RespondResponse,
        unlisted: usize,
    ) -> io::Result<()> {
        let (opponent, verdict) = (self.names.of(opponent), verb(answer.outcome()));
        match &answer.best {
            Some(best) => {
                let (node, score) = (self.names.of(best.node()), score(self.names, best));
                writeln!(
                    self.out,
                    "You {verdict}, {score}: the best reply to {opponent} is {node}."
                )?;
            }
            None => {
                writeln!(self.out, "You {verdict}: after {opponent}, no node is left to claim.")?
            }
        }
        self.branches(&opponent, &answer.branches, unlisted)?;
        self.moves("Reply", &answer.moves)
    }

    pub(super) fn open(&mut self, answer: &OpenResponse, unlisted: usize) -> io::Result<()> {
        let best = answer.best.unwrap_or_default();
        let (node, verdict) = (self.names.of(best.node()), verb(answer.outcome()));
        write!(
            self.out,
            "You {verdict}, {}: the best opening is {node}",
            score(self.names, &best)
        )?;
        match answer.best_reply {
            Some(reply) => {
                writeln!(self.out, ", and the best reply to it is {}.", self.names.of(reply))?
            }
            None => writeln!(self.out, ", which leaves no node to claim.")?,
        }
        self.branches(&node, &answer.branches, unlisted)?;
        self.moves("Opening", &answer.moves)
    }

    pub(super) fn evaluate(&mut self, answer: &EvaluateResponse) -> io::Result<()> {
        let (names, is_duel) = (self.names, answer.standings.len() == 2);
        match answer.to_move.zip(answer.best) {
            Some((player, best)) => {
                let result = match best.outcome() {
                    Outcome::Unspecified => {
                        format!("can force a score of {}", names.points(best.score()))
                    }
                    Outcome::Loss => format!("loses, {}", score(self.names, &best)),
                    outcome => format!("{}s, {}", verb(outcome), score(self.names, &best)),
                };
                let node = self.names.of(best.node());
                writeln!(
                    self.out,
                    "Player {player} is to move and {result}: the best move is {node}."
                )?;
            }
            None => writeln!(self.out, "The game is over: {}.", result(names, &answer.standings))?,
        }
        let standings = answer.standings.iter().map(|standing| {
            let end = standing.final_score.map_or("-".into(), |score| names.points(score));
            vec![standing.player.to_string(), names.points(standing.score()), end]
        });
        self.table(
            &["Player", "Now", if is_duel { "At the end" } else { "Guaranteed" }],
            standings,
        )?;
        self.moves("Move", &answer.moves)?;
        if !answer.line.is_empty() {
            writeln!(self.out, "\nPerfect play: {}", self.names.list(&answer.line))?;
        }
        Ok(())
    }

    fn branches(&mut self, around: &str, branches: &[Branch], unlisted: usize) -> io::Result<()> {
        let names = self.names;
        let rows = branches.iter().map(|branch| {
            let direction = match branch.direction() {
                Direction::Unspecified => "",
                Direction::Parent => " (parent)",
                Direction::Left => " (left)",
                Direction::Right => " (right)",
                Direction::Child => " (child)",
            };
            vec![names.of(branch.neighbor()) + direction, names.points(branch.weight())]
        });
        self.table(&[&format!("Branch of {around}"), "Points"], rows)?;
        if unlisted > 0 {
            let (listed, all) = (branches.len(), branches.len() + unlisted);
            writeln!(self.out, "These are the {listed} heaviest of its {all} branches.")?;
        }
        Ok(())
    }

    pub(super) fn moves(&mut self, title: &str, moves: &[Move]) -> io::Result<()> {
        let names = self.names;
        let rows = moves.iter().map(|rated| match rated.outcome() {
            Outcome::Unspecified => vec![names.of(rated.node()), names.points(rated.score())],
            outcome => vec![names.of(rated.node()), verb(outcome).into(), score(names, rated)],
        });
        let is_duel = moves.iter().all(|rated| rated.opponent_score.is_some());
        self.table(
            &if is_duel { vec![title, "Result", "Score"] } else { vec![title, "Guarantees"] },
            rows,
        )
    }

    /// Prints nothing where there are no rows.
    pub(super) fn table(
        &mut self,
        header: &[&str],
        rows: impl Iterator<Item = Vec<String>>,
    ) -> io::Result<()> {
        let header = header.iter().map(|&title| title.to_owned()).collect();
        let rows: Vec<_> = std::iter::once(header).chain(rows).collect();
        if rows.len() == 1 {
            return Ok(());
        }
        // One very long name should not push every row aside.
        let width = |column: usize| {
            rows.iter().map(|row| row.get(column).map_or(0, |cell| cell.width().min(60))).max()
        };
        let widths: Vec<_> = (0..rows[0].len()).filter_map(width).collect();
        writeln!(self.out)?;
        for row in &rows {
            let pad = |(cell, width): (&String, &usize)| {
                format!("{cell}{}  ", " ".repeat(width.saturating_sub(cell.width())))
            };
            writeln!(
                self.out,
                "{}",
                row.iter().zip(&widths).map(pad).collect::<String>().trim_end()
            )?;
        }
        Ok(())
    }
}

/// Who has the highest final score.
pub(super) fn result(names: &Names, standings: &[Standing]) -> String {
    let top = standings.iter().map(Standing::final_score).max().unwrap_or(0);
    let mut leaders = standings.iter().filter(|standing| standing.final_score() == top);
    let top = names.points(top);
    match (leaders.next(), leaders.next()) {
        (Some(winner), None) => format!("player {} wins with {top}", winner.player),
        _ => format!("a draw at {top}"),
    }
}

pub(super) fn verb(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Win => "win",
        Outcome::Draw => "draw",
        Outcome::Loss | Outcome::Unspecified => "lose",
    }
}

pub(super) fn score(names: &Names, rated: &Move) -> String {
    format!("{} to {}", names.points(rated.score()), names.points(rated.opponent_score()))
}
