//! What a check is told about every solution. The flags are those of a worker.

use std::time::Duration;

use clap::Args;

use super::generate::Question;

#[derive(Args, Clone)]
pub(crate) struct Options {
    /// What a command is to answer.
    #[arg(long)]
    pub(crate) question: Question,
    #[arg(long, value_parser = humantime::parse_duration)]
    pub(crate) timeout: Duration,
    /// In bytes.
    #[arg(long)]
    pub(crate) memory: u64,
    #[arg(long)]
    pub(crate) unconfined: bool,
    /// The address in a failure's link.
    #[arg(long)]
    pub(crate) playground: String,
}
