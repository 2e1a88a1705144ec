//! From flags to a question about one tree, and from its answer to the output.

mod json;
mod table;

use std::{
    io::{self, BufWriter, Write},
    thread,
};

use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;

use self::json::{Json, WhichLabels};
use super::{
    connection::Connection,
    drawing::{Drawing, Legend},
    names::Names,
    report::Report,
    solver::{Solver, WorkLimit},
    source::Source,
};
use crate::{
    formats::Parsed,
    printable::printable,
    tree::HashSet,
    v1::{Branch, EvaluateRequest, OpenRequest, RespondRequest, Standing},
};

/// The most nodes that are drawn in the terminal.
const MAX_DRAWN: usize = 40;

#[derive(Args)]
#[command(after_help = "Examples:
  treegame respond '[1,2,3,4,5,6,7,8,9,10,11]' --opponent 3
  treegame respond 'root = [1,2,3,4,5,6,7,8,9,10,11], n = 11, x = 3'
  treegame respond org.csv --opponent Ada --candidates Grace,Alan --json")]
pub(super) struct Respond {
    /// The node that the opponent has claimed [default: the x of a LeetCode case]
    #[arg(long, short = 'x', value_name = "NODE", allow_hyphen_values = true)]
    opponent: Option<String>,
    #[command(flatten)]
    candidates: Candidates,
    #[command(flatten)]
    question: Question,
}

#[derive(Args)]
#[command(after_help = "Examples:
  treegame open org.csv --moves 5
  treegame open org.csv --weight-column budget --blocked Ada
  treegame open org.csv --weight-column budget --table > nodes.csv
  treegame open tree.newick --dot | dot -Tsvg > tree.svg")]
pub(super) struct Open {
    /// Print CSV with a row for each free node: its subtree, and how the game ends if you open there
    #[arg(long, conflicts_with_all = ["json", "dot", "moves", "candidates"])]
    table: bool,
    #[command(flatten)]
    candidates: Candidates,
    #[command(flatten)]
    question: Question,
}

#[derive(Args)]
#[command(after_help = "Examples:
  treegame evaluate tree.json --history 3,1,6
  treegame evaluate '[1,2,3,4,5,6,7,8,9,10,11]' --history 2 --line 10
  treegame evaluate '[1,2,3,4,5,6,7,8,9,10,11]' --players 3")]
pub(super) struct Evaluate {
    #[command(flatten)]
    history: History,
    #[command(flatten)]
    candidates: Candidates,
    /// List this many moves of perfect play (two players)
    #[arg(long, value_name = "N", default_value_t = 0)]
    line: u32,
    /// With --json, list each player's nodes, now and at the end
    #[arg(long, requires = "json")]
    nodes: bool,
    #[command(flatten)]
    question: Question,
}

/// The flags that say what has been played.
#[derive(Args)]
pub(super) struct History {
    /// The nodes claimed so far, in order of play [default: the x of a LeetCode case, or none]
    #[arg(long, value_name = "NODES", allow_hyphen_values = true)]
    history: Vec<String>,
    /// How many play, from 2 to 8. With 3 or more, scores are what a player can force against all
    #[arg(long, value_name = "N", default_value_t = 2)]
    pub(super) players: u32,
    #[command(flatten)]
    pub(super) work: WorkLimit,
}

impl History {
    pub(super) fn nodes(&self, asking: &Asking) -> Result<Vec<i64>> {
        let mut history = asking.names.find_all("--history", &self.history)?;
        history.extend(asking.parsed.opponent_move.filter(|_| self.history.is_empty()));
        Ok(history)
    }
}

#[derive(Args)]
struct Candidates {
    /// Rate these moves instead of the best ones
    #[arg(long, value_name = "NODES", allow_hyphen_values = true, conflicts_with = "moves")]
    candidates: Vec<String>,
}

impl Candidates {
    /// A request's `candidates` and `max_moves`, of which only one may be set.
    fn or_best(&self, asking: &Asking) -> Result<(Vec<i64>, u32)> {
        let candidates = asking.names.find_all("--candidates", &self.candidates)?;
        let usual = if asking.prints_json() || asking.dot { 0 } else { 5 };
        let max_moves = if candidates.is_empty() { asking.moves.unwrap_or(usual) } else { 0 };
        Ok((candidates, max_moves))
    }
}

/// The flags that every question takes.
#[derive(Args)]
pub(super) struct Question {
    /// How many moves to list, best first [default: 5, or none with --json; `review` lists none]
    #[arg(long, value_name = "N")]
    moves: Option<u32>,
    /// Nodes that nobody may claim or cross
    #[arg(long, value_name = "NODES", allow_hyphen_values = true)]
    blocked: Vec<String>,
    /// Print the answer as proto JSON, with `labels` where nodes have names
    #[arg(long)]
    json: bool,
    /// Which labels --json prints [default: all]
    #[arg(long, value_name = "WHICH")]
    labels: Option<WhichLabels>,
    /// Print the tree for Graphviz, colored by who ends up owning what
    #[arg(long, conflicts_with = "json")]
    dot: bool,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    source: Source,
}

/// A question whose tree has been read.
pub(super) struct Asking {
    pub(super) solver: Solver,
    pub(super) names: Names,
    /// Without its labels and names.
    parsed: Parsed,
    /// Absent where nothing is drawn.
    drawing: Option<Drawing>,
    pub(super) moves: Option<u32>,
    /// Absent without `--json`.
    json: Option<Json>,
    dot: bool,
}

impl Question {
    pub(super) fn ask(
        self,
        work: WorkLimit,
        ask: impl FnOnce(&mut Asking) -> Result<()>,
    ) -> Result<()> {
        if self.labels.is_some() && !self.json {
            _ = writeln!(io::stderr(), "note: --labels has no effect without --json");
        }
        let mut parsed = self.source.read()?;
        let names = Names::take(&mut parsed);
        parsed.blocked.extend(names.find_all("--blocked", &self.blocked)?);
        let is_drawn = self.dot || (!self.json && parsed.len() <= MAX_DRAWN);
        let drawing = is_drawn.then(|| Drawing::new(parsed.message()));
        let (labels, has_names) = (self.labels.unwrap_or_default(), self.source.asks_for_names());
        let json = Json { labels, has_names };
        let solver = thread::scope(|scope| {
            if !self.json && parsed.len() > MAX_DRAWN {
                // Where no thread can be had, the first search does this.
                _ = thread::Builder::new().spawn_scoped(scope, || names.prepare());
            }
            Solver::new(&parsed, &self.connection, work)
        })?;
        let mut asking = Asking {
            solver,
            names,
            parsed,
            drawing,
            moves: self.moves,
            json: self.json.then_some(json),
            dot: self.dot,
        };
        ask(&mut asking).map_err(|error| asking.names.translate(error))
    }
}

impl Respond {
    pub(super) fn run(self) -> Result<()> {
        self.question.ask(WorkLimit::default(), |asking| {
            let given =
                self.opponent.map(|name| asking.names.find("--opponent", &name)).transpose()?;
            let opponent = given
                .or(asking.parsed.opponent_move)
                .context("which node has the opponent claimed? Pass --opponent NODE")?;
            let (candidates, max_moves) = self.candidates.or_best(asking)?;
            let request =
                RespondRequest { tree: None, opponent_move: Some(opponent), max_moves, candidates };
            let answer = asking.solver.respond(request)?;
            let history = [Some(opponent), answer.best.and_then(|best| best.node)];
            let standings = asking.play_out(history.into_iter().flatten().collect(), 2)?;
            asking.print(&answer, &standings, &["opponent", "you"], |report| {
                report.respond(opponent, &answer, asking.unlisted(opponent, &answer.branches))
            })
        })
    }
}

impl Open {
    pub(super) fn run(self) -> Result<()> {
        self.question.ask(WorkLimit::default(), |asking| {
            if self.table {
                return asking.print_table();
            }
            let (candidates, max_moves) = self.candidates.or_best(asking)?;
            let request = OpenRequest { tree: None, max_moves, candidates, include_table: false };
            let answer = asking.solver.open(request)?;
            let opening = answer.best.unwrap_or_default().node();
            let standings =
                asking.play_out([opening].into_iter().chain(answer.best_reply).collect(), 2)?;
            asking.print(&answer, &standings, &["you", "opponent"], |report| {
                report.open(&answer, asking.unlisted(opening, &answer.branches))
            })
        })
    }
}

impl Evaluate {
    pub(super) fn run(self) -> Result<()> {
        if self.line > 0 && self.history.players > 2 {
            _ = writeln!(
                io::stderr(),
                "note: --line is for two players: more have no perfect play"
            );
        }
        self.question.ask(self.history.work, |asking| {
            let history = self.history.nodes(asking)?;
            let (candidates, max_moves) = self.candidates.or_best(asking)?;
            let request = EvaluateRequest {
                tree: None,
                history,
                max_moves,
                candidates,
                max_line: self.line,
                players: Some(self.history.players),
                include_nodes: self.nodes || asking.drawing.is_some(),
            };
            let answer = asking.solver.evaluate(request)?;
            asking.print(&answer, &answer.standings, &[], |report| report.evaluate(&answer))
        })
    }
}

impl Asking {
    pub(super) fn prints_json(&self) -> bool {
        self.json.is_some()
    }

    fn print_table(&mut self) -> Result<()> {
        let request = OpenRequest { include_table: true, ..OpenRequest::default() };
        let answer = self.solver.open(request)?;
        let table = answer.table.context("the server is too old for --table")?;
        table::write(&table, &self.names)
    }

    /// How many of the branches around `node` an answer has left out.
    fn unlisted(&self, node: i64, listed: &[Branch]) -> usize {
        let blocked: HashSet<_> = self.parsed.blocked.iter().collect();
        let links = self.parsed.ids.iter().zip(&self.parsed.parents);
        let around = links.filter(|&(&id, &parent)| (id == node) != (parent == node));
        let free = around.filter(|(id, parent)| !blocked.contains(id) && !blocked.contains(parent));
        free.count().saturating_sub(listed.len())
    }

    /// Who ends up with what after `history`, where that is to be drawn.
    pub(super) fn play_out(&mut self, history: Vec<i64>, players: u32) -> Result<Vec<Standing>> {
        if self.drawing.is_none() {
            return Ok(Vec::new());
        }
        let players = Some(players);
        let request =
            EvaluateRequest { history, players, include_nodes: true, ..Default::default() };
        Ok(self.solver.evaluate(request)?.standings)
    }

    /// Players who have no `roles` go by their numbers.
    pub(super) fn print(
        &self,
        answer: &impl Serialize,
        standings: &[Standing],
        roles: &[&str],
        describe: impl FnOnce(&mut Report) -> io::Result<()>,
    ) -> Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        if let Some(json) = self.json {
            json.write(&mut out, answer, &self.names)?;
        } else if !self.dot {
            describe(&mut Report { out: &mut out, names: &self.names })?;
        }
        if let Some(drawing) = &self.drawing {
            let name = |place: usize| {
                roles
                    .get(place)
                    .map_or_else(|| format!("player {}", place + 1), |&role| role.into())
            };
            let players = &Vec::from_iter((0..standings.len()).map(name));
            let draw = if self.dot { Drawing::dot } else { Drawing::text };
            draw(drawing, &mut out, &Legend { names: &self.names, standings, players })?;
        }
        if self.json.is_none() && !self.dot {
            writeln!(out, "\n{}", printable(&self.parsed.summary()))?;
        }
        Ok(out.flush()?)
    }
}
