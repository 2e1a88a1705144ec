//! The command line.

mod ask;
mod batch;
mod check;
mod connection;
mod drawing;
mod generate;
mod health;
mod logs;
mod names;
mod path;
pub(crate) mod questions;
mod report;
mod review;
mod serve;
mod solver;
mod source;
mod spreadsheet;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use clap::{CommandFactory, Parser, Subcommand};

/// Solves the tree game exactly. With no command it serves, and takes the flags of `serve`.
#[derive(Parser)]
#[command(name = "treegame", version, args_conflicts_with_subcommands = true)]
#[command(mut_args = |flag| flag.hide(true))]
#[command(after_help = "Examples:
  treegame respond '[1,2,3,4,5,6,7,8,9,10,11]' --opponent 3
  treegame open org.csv --moves 5
  treegame evaluate tree.json --history 3,1,6
  treegame review tree.json --history 3,1,6,2
  treegame batch questions.jsonl --output-format csv > answers.csv
  treegame check solution.py
  treegame serve --listen 127.0.0.1:50051")]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Serve,
}

#[derive(Subcommand)]
enum Command {
    /// The opponent has claimed a node: can I win, and with which reply?
    Respond(ask::Respond),
    /// I claim first: which node, and what does it guarantee?
    Open(ask::Open),
    /// These moves have been played: who stands where, and what is best now?
    Evaluate(ask::Evaluate),
    /// This game has been played: where was it decided, and what was best instead?
    Review(review::Review),
    /// Answer a file of questions, one on each line
    Batch(batch::Batch),
    /// Test a solution, and show the smallest tree on which it is wrong
    Check(check::Check),
    /// Write test cases, one on each line
    Generate(generate::Generate),
    /// Serve gRPC and JSON
    Serve(Box<serve::Serve>),
    /// Exit 0 if a server is serving and 1 if not, for container probes
    Health(health::Health),
    /// Print a shell's completion script
    #[command(after_help = "Example:
  treegame completions bash > ~/.local/share/bash-completion/completions/treegame")]
    Completions { shell: clap_complete::Shell },
}

/// Runs the `treegame` program.
pub fn main() -> ExitCode {
    if let Ok(helper) = crate::check::Helper::try_parse() {
        return helper.run();
    }
    let Arguments { command, serve } = Arguments::parse();
    let result = match command.unwrap_or(Command::Serve(serve.into())) {
        Command::Respond(respond) => respond.run(),
        Command::Open(open) => open.run(),
        Command::Evaluate(evaluate) => evaluate.run(),
        Command::Review(review) => review.run(),
        Command::Batch(batch) => batch.run(),
        Command::Check(check) => return check.run(),
        Command::Generate(generate) => generate.run(),
        Command::Serve(serve) => serve.run(),
        Command::Health(health) => health.run(),
        Command::Completions { shell } => print_completions(shell),
    };
    result.map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        if let Some(bad_flags) = error.downcast_ref::<clap::Error>() {
            bad_flags.exit();
        }
        // Whoever read the output, such as `head`, has had enough.
        if error.downcast_ref().is_some_and(|it: &io::Error| it.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        _ = writeln!(io::stderr(), "treegame: {error:#}");
        ExitCode::FAILURE
    })
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    // clap_complete panics where it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "treegame", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
