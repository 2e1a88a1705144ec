//! `batch --server` prints what a local run prints, whatever becomes of its streams.

use std::{
    io::{BufRead, BufReader, Lines, Write},
    process::{Child, ChildStdout},
    thread,
};

use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, TcpStream},
    sync::watch,
};

use super::QUESTION;
use crate::{
    Run, feed, finish, start,
    support::{
        raw,
        server::{Server, until},
    },
};

const REUSE: &str = r#"{"id":"r","open":{},"reuseTree":true}"#;

/// A run whose questions and answers are in the test's hands.
struct Talk {
    child: Child,
    answers: Lines<BufReader<ChildStdout>>,
    asked: String,
    answered: String,
}

impl Talk {
    fn start(url: &str, flags: &[&str]) -> Self {
        let mut child = start(&[&["batch", "-", "--server", url], flags].concat());
        let answers = BufReader::new(child.stdout.take().unwrap()).lines();
        Self { child, answers, asked: String::new(), answered: String::new() }
    }

    fn write(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
        self.asked += &format!("{line}\n");
    }

    /// Writes the rest of the input, as fast as it is taken.
    fn pour(&mut self, lines: String) {
        self.asked += &lines;
        let mut stdin = self.child.stdin.take().unwrap();
        thread::spawn(move || stdin.write_all(lines.as_bytes()));
    }

    fn read(&mut self, count: usize) {
        for _ in 0..count {
            self.answered += &(self.answers.next().expect("the run goes on").unwrap() + "\n");
        }
    }

    fn ask(&mut self, line: &str) {
        self.write(line);
        self.read(1);
    }

    fn end(mut self) -> Run {
        drop(self.child.stdin.take());
        self.answered.extend(self.answers.map(|line| line.unwrap() + "\n"));
        Run { out: self.answered, ..finish(self.child) }
    }

    fn assert_as_local(self) {
        let (here, there) = (feed(&["batch", "-"], &self.asked), self.end());
        let counts = |run: &Run| (run.code, run.err.split(" in ").next().unwrap().to_owned());
        assert_eq!(counts(&there), counts(&here), "{}", there.err);
        assert_eq!(there.out.lines().zip(here.out.lines()).find(|(a, b)| a != b), None);
        assert_eq!(there.out.len(), here.out.len());
    }
}

/// An address that outlives the servers behind it, as a load balancer's does.
struct Front {
    url: String,
    behind: watch::Sender<Option<Server>>,
}

impl Front {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (behind, current) = watch::channel(Some(Server::start("")));
        tokio::spawn(async move {
            while let Ok((mut caller, _)) = listener.accept().await {
                let address = current.borrow().as_ref().map(|server| server.address.clone());
                tokio::spawn(async move {
                    let mut server = TcpStream::connect(address?).await.ok()?;
                    copy_bidirectional(&mut caller, &mut server).await.ok()
                });
            }
        });
        Self { url, behind }
    }

    fn stop(&self, signal: &str) -> Server {
        let server = self.behind.send_replace(None).unwrap();
        server.signal(signal);
        server
    }

    async fn restart(&self, signal: &str) {
        let mut old = self.stop(signal);
        self.behind.send_replace(Some(Server::start("--drain-timeout 1s")));
        old.exit().await;
    }
}

/// Trees that differ, each of which is reused many times for an answer of some length.
fn many_questions(count: usize) -> String {
    let line = |n: usize| match n % 100 {
        0 => format!("root = [{n},-1,-2,-3,-4,-5,-6,-7,-8,-9], x = -1\n"),
        _ => format!("{}\n", r#"{"open":{"maxMoves":10},"reuseTree":true}"#),
    };
    (0..count).map(line).collect()
}

fn streams_ended(server: &Server) -> f64 {
    server.metric_so_far("calls_total{method=\"BatchAnalyze\"").unwrap_or(0.0)
}

#[tokio::test]
async fn a_quiet_producer_is_outlasted() {
    let server = Server::start("--idle-timeout 300ms");
    let mut talk = Talk::start(&server.url(), &["--retry-for", "0s"]);
    for line in [QUESTION, REUSE, REUSE] {
        let before = streams_ended(&server);
        talk.ask(line);
        until("the server ends the stream", || streams_ended(&server) > before).await;
    }
    talk.assert_as_local();
}

#[tokio::test]
async fn a_paused_reader_is_outlasted_in_bounded_memory() {
    let server = Server::start("--idle-timeout 300ms");
    let mut talk = Talk::start(&server.url(), &[]);
    talk.pour(many_questions(100_000));
    talk.read(1);
    until("the server ends the stream", || streams_ended(&server) > 0.0).await;
    assert!(server.metric("batch_items_total") < 50_000.0, "it read on without a reader");
    talk.assert_as_local();
}

#[tokio::test(flavor = "multi_thread")]
async fn restarts_in_full_flow_lose_and_repeat_nothing() {
    let front = Front::start().await;
    let mut talk = Talk::start(&front.url, &[]);
    talk.pour(many_questions(100_000));
    for signal in ["KILL", "TERM", "KILL"] {
        talk.read(20_001);
        front.restart(signal).await;
    }
    talk.assert_as_local();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_new_stream_has_the_tree_to_reuse_and_no_older_one() {
    let front = Front::start().await;
    let mut talk = Talk::start(&front.url, &[]);
    for line in [
        r#"{"respond":{"tree":{"levelOrder":"[7,8,9]"},"opponentMove":1}}"#,
        r#"{"respond":{"opponentMove":9},"reuseTree":true}"#,
        r#"{"respond":{"tree":{"edges":{}},"opponentMove":9},"reuseTree":true}"#,
        r#"{"reuseTree":true}"#,
        r#"{"open":{"tree":{"levelOrder":"[7,7]"}}}"#,
        r#"{"open":{"tree":{"levelOrder":"[7,8]"}},"reuseTree":true}"#,
        r#"{"open":{"tree":7},"reuseTree":true}"#,
        r#"{"open":{}}"#,
    ] {
        talk.ask(QUESTION);
        talk.ask(line);
        front.restart("KILL").await;
        talk.ask(REUSE);
    }
    talk.assert_as_local();
}

#[tokio::test]
async fn a_question_refused_for_now_is_asked_again() {
    overload(None).await;
}

#[tokio::test]
async fn the_next_server_takes_over_from_one_that_stays_overloaded() {
    overload(Some(&Server::start(""))).await;
}

/// Overloads a run's first server: for a while, or for good where it has a `spare`.
async fn overload(spare: Option<&Server>) {
    let server = Server::start("--memory-budget 32MiB --max-wait 100ms");
    let list = format!("{},{}", server.url(), spare.map(Server::url).unwrap_or_default());
    let mut talk = Talk::start(&list, &[]);
    talk.ask(QUESTION);
    // Each of these uploads is too small to be told to make way.
    let (connection, mut uploads) = (server.raw().await, Vec::new());
    for _ in 0..60 {
        let (mut sender, receiver) = connection.call("Open", &[]).await;
        sender.queue(raw::prefix(0, 100_000));
        uploads.push((sender, receiver));
    }
    until("uploads hold the budget", || server.metric("memory_used_bytes") > 5e6).await;

    let root = Vec::from_iter(0..300_000);
    talk.write(&format!(r#"{{"open":{{"tree":{{"levelOrder":"{root:?}"}}}}}}"#));
    talk.write(REUSE);
    until("it is refused", || server.metric_so_far("refusals_total{reason=\"OVERLOADED").is_some())
        .await;
    if spare.is_none() {
        drop(uploads);
    }
    tokio::task::spawn_blocking(|| talk.assert_as_local()).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn without_a_server_it_names_the_first_line_left_unanswered() {
    let front = Front::start().await;
    let mut talk = Talk::start(&front.url, &["--retry-for", "300ms"]);
    talk.ask(QUESTION);
    talk.write("");
    talk.ask(QUESTION);
    front.stop("KILL").exit().await;
    talk.write(QUESTION);
    let end = talk.end();
    assert_eq!((end.code, end.out.lines().count()), (1, 2));
    assert!(end.err.contains("line 4 and those after it are unanswered"), "{end:?}");

    // A server that was never reached is not waited for.
    let end = feed(&["batch", "-", "--server", &front.url, "--retry-for", "1day"], QUESTION);
    assert!(end.code == 1 && end.err.contains("line 1 and those after it"), "{end:?}");
}

#[test]
fn a_refusal_that_would_come_again_is_not_waited_out() {
    let server = Server::start("--max-message-size 1KiB");
    let input = format!("{QUESTION}\nroot = {:?}, x = 1", Vec::from_iter(1..999));
    let end = feed(&["batch", "-", "--server", &server.url(), "--retry-for", "1day"], input);
    assert_eq!((end.code, end.out.lines().count()), (1, 1));
    assert!(end.err.contains("line 2 and") && end.err.contains("--max-message-size"), "{end:?}");
}

/// Takes each connection and drops it.
async fn dead_front() -> Front {
    let front = Front::start().await;
    front.stop("KILL").exit().await;
    front
}

#[tokio::test(flavor = "multi_thread")]
async fn the_next_server_takes_over_from_one_that_is_gone() {
    let (dead, first, second) = (dead_front().await, Front::start().await, Server::start(""));
    let list = format!("{}, {},{},", dead.url, first.url, second.address);
    let mut talk = Talk::start(&list, &["--retry-for", "0s"]);
    talk.ask(QUESTION);
    assert_eq!(streams_ended(&second) + second.metric("batch_items_total"), 0.0);
    first.stop("KILL").exit().await;
    talk.ask(REUSE);
    talk.assert_as_local();
}

#[tokio::test(flavor = "multi_thread")]
async fn every_command_takes_a_list_of_servers() {
    let (dead, server) = (dead_front().await, Server::start(""));
    let ask = |command: &str, list: &[&str]| {
        let list = list.join(",");
        feed(&Vec::from_iter(command.split(' ').chain(["--server", &list])), QUESTION)
    };
    for command in ["open [1,2,3]", "review [1,2,3] --history 2,1", "health", "batch -"] {
        let (alone, listed) =
            (ask(command, &[&server.url()]), ask(command, &[&dead.url, &server.url()]));
        assert_eq!((listed.code, &listed.out), (0, &alone.out), "{listed:?}");
        assert_eq!(ask(command, &[&dead.url, &dead.url]).code, 1);
        assert!(ask(command, &[&server.url(), "ftp://127.0.0.1:1"]).err.contains("http://"));
        assert!(ask(command, &["", ""]).err.contains("needs a URL"));
    }
    let (local, spaced) = (ask("open [1,2,3]", &[]), format!("{} {}", dead.url, server.url()));
    assert_eq!((local.code, local.out), (0, ask("open [1,2,3]", &[&spaced]).out));
}
