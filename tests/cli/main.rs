//! The command line, run as users run it.

mod batch;
mod files;
mod parse_tree;
mod questions;
mod review;
#[path = "../support/mod.rs"]
mod support;
mod weights;

use std::{
    io::Write,
    process::{Child, Stdio},
    thread,
};

#[derive(Debug, PartialEq)]
struct Run {
    code: i32,
    out: String,
    err: String,
}

/// Starts the program among the sample trees.
fn start(arguments: &[&str]) -> Child {
    let mut command = support::server::treegame();
    command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/trees")).args(arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn feed(arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    let (mut child, input) = (start(arguments), input.as_ref().to_vec());
    let mut stdin = child.stdin.take().unwrap();
    thread::spawn(move || stdin.write_all(&input));
    finish(child)
}

fn finish(child: Child) -> Run {
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

/// Runs arguments that are separated by spaces.
fn run(line: &str) -> Run {
    feed(&line.split(' ').collect::<Vec<_>>(), "")
}

fn json(text: &str) -> serde_json::Value {
    serde_json::from_str(text).unwrap()
}
