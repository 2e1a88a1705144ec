//! The command line.

mod connection;
mod health;
mod logs;
mod serve;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Solves the tree game exactly. With no command, it serves.
#[derive(Parser)]
#[command(name = "treegame", version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Serve,
}

#[derive(Subcommand)]
enum Command {
    /// Serve gRPC and JSON
    Serve(Box<serve::Serve>),
    /// Exit 0 if a server is serving and 1 if not, for container probes
    Health(health::Health),
}

/// Runs the `treegame` program.
pub fn main() -> ExitCode {
    let Arguments { command, serve } = Arguments::parse();
    let result = match command.unwrap_or(Command::Serve(serve.into())) {
        Command::Serve(serve) => serve.run(),
        Command::Health(health) => health.run(),
    };
    result.map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("treegame: {error:#}");
        ExitCode::FAILURE
    })
}
