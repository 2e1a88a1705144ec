//! `--output` and `--resume`.

use std::{fs, io::Write, path::PathBuf, process::Child};

use tempfile::TempDir;

use crate::{
    Run, feed, finish, run, start,
    support::server::{Server, treegame, until},
};

const INPUT: &str = r#"{"id":"a\n\"é","root":[1,2,3],"x":2,"own":{"error":1}}
# a comment
{"open":{},"reuseTree":true,"own":"x,\n"}
{"root":[1,1]}
{"open":{},"reuseTree":true}
{"review":{"tree":{"levelOrder":"[7,8,9]"},"history":[8]}}
{"respond":{"opponentMove":9},"reuseTree":true}
"#;

struct Answers {
    path: PathBuf,
    folder: TempDir,
}

impl Answers {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { path: folder.path().join("answers"), folder }
    }

    fn arguments<'a>(&'a self, flags: &'a str) -> Vec<&'a str> {
        let start = ["batch", "-", "--output", self.path.to_str().unwrap()];
        start.into_iter().chain(flags.split_whitespace()).collect()
    }

    fn run(&self, flags: &str, input: &str) -> Run {
        feed(&self.arguments(flags), input)
    }

    fn bytes(&self) -> Vec<u8> {
        fs::read(&self.path).unwrap_or_default()
    }

    fn files(&self) -> usize {
        fs::read_dir(&self.folder).unwrap().count()
    }

    /// Starts a run that answers the `count` questions of `input`, and waits for more.
    async fn start(&self, flags: &str, input: &str, count: usize) -> Child {
        let child = start(&self.arguments(flags));
        child.stdin.as_ref().unwrap().write_all(input.as_bytes()).unwrap();
        let checkpoint = || fs::read_to_string(self.path.with_extension("treegame-checkpoint"));
        let is_done = || checkpoint().is_ok_and(|it| it.contains(&format!(":{count},")));
        until("it has answered what it was given", is_done).await;
        child
    }
}

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

/// The exit status and the counts, without the time.
fn verdict(run: &Run) -> (i32, Option<&str>, Option<&str>) {
    (run.code, run.err.split(" in ").next(), run.err.split(';').nth(1))
}

#[test]
fn a_run_cut_at_any_byte_ends_as_an_unbroken_one() {
    for format in ["json", "flat", "csv"] {
        let (answers, flags) =
            (Answers::new(), format!("--resume --keep own --output-format {format}"));
        let unbroken = answers.run(&flags, INPUT);
        let whole = answers.bytes();
        assert_eq!(
            feed(&["batch", "-", "--keep=own", "--output-format", format], INPUT).out.as_bytes(),
            whole
        );
        let is_near_break =
            |cut: usize| whole[cut.saturating_sub(2)..whole.len().min(cut + 1)].contains(&b'\n');
        for cut in (0..=whole.len()).filter(|&cut| cut % 23 == 0 || is_near_break(cut)) {
            fs::write(&answers.path, &whole[..cut]).unwrap();
            let resumed = answers.run(&flags, INPUT);
            assert_eq!(verdict(&resumed), verdict(&unbroken), "{format} cut at {cut}: {resumed:?}");
            assert!(answers.bytes() == whole, "{format} cut at {cut}");
        }
    }
}

#[tokio::test]
async fn a_killed_run_goes_on_without_asking_again() {
    let reuse = |n| format!("{{\"id\":{n},\"open\":{{}},\"reuseTree\":true}}\n");
    let head = String::from("{\"root\":[4,5,6]}\n") + &String::from_iter((1..3000).map(reuse));
    let input = head.clone() + &String::from_iter((3000..3010).map(reuse));
    let (answers, server) = (Answers::new(), Server::start(""));

    let first = answers.start("", &head, 3000).await;
    for flags in ["", "--resume", "--force"] {
        assert!(answers.run(flags, &input).err.contains("another run is writing it"));
    }
    kill(first);

    let second = answers.run(&format!("--resume --server {}", server.url()), &input);
    assert!(
        second.err.contains("3,010 answered") && second.err.contains("3,000 were"),
        "{second:?}"
    );
    assert!(answers.bytes() == feed(&["batch", "-"], &input).out.as_bytes());
    until("the server has counted", || server.metric("batch_items_total") >= 11.0).await;
    assert_eq!(server.metric("batch_items_total"), 11.0, "the ten that were left, and their tree");
    assert_eq!(answers.files(), 1, "a finished run leaves no checkpoint");
}

#[tokio::test]
async fn an_edit_to_an_answered_line_is_refused_with_or_without_a_checkpoint() {
    let cases = |edited| {
        let case = |n| format!("{{\"root\":[1,2,3],\"x\":{}}}\n", if n == edited { 1 } else { 2 });
        String::from_iter((1..=50_000).map(case))
    };
    let answers = Answers::new();
    kill(answers.start("", &cases(0), 50_000).await);
    let before = answers.bytes();
    let assert_refused = |flags: &str, input: &str, evidence: &str| {
        let refusal = answers.run(&format!("--resume {flags}"), input);
        assert!(refusal.code == 1 && refusal.err.contains(evidence), "{refusal:?}");
        assert!(answers.bytes() == before);
    };
    assert_refused("", &cases(43_457), "its 50000 questions have been edited");
    assert_refused("", &cases(0)[..2300], "have been edited");
    assert_refused("--keep x", &cases(0), "that run had --output-format json --max-work");

    assert_eq!((answers.run("--resume", &cases(0)).code, answers.files()), (0, 1));
    assert_refused("", &cases(43_457), "its line 43457 is not");
    assert_eq!(answers.files(), 1);
}

#[tokio::test]
async fn a_checkpoint_counts_only_for_the_rows_that_it_was_made_with() {
    let whole = feed(&["batch", "-", "--keep=own"], INPUT).out;
    let other = whole.replace("WIN", "won");
    for (rows, is_resumed) in [("", true), (&whole[..99], true), (&other, false)] {
        let answers = Answers::new();
        kill(answers.start("--keep own", INPUT, 6).await);
        fs::write(&answers.path, rows).unwrap();
        let run = answers.run("--keep own --resume", INPUT);
        assert_eq!(run.err.contains("another run's"), !is_resumed, "{run:?}");
        assert_eq!(answers.bytes(), if is_resumed { &whole } else { rows }.as_bytes());
    }
}

#[test]
fn the_output_of_another_run_is_refused_and_left_as_it_is() {
    let answers = Answers::new();
    let assert_refused = |flags: &str, input: &str| {
        let (before, refusal) = (answers.bytes(), answers.run(&format!("--resume {flags}"), input));
        assert!(refusal.code == 1 && refusal.err.contains("another run's"), "{flags}: {refusal:?}");
        assert_eq!(answers.bytes(), before);
    };
    let replace = |flags: &str, input: &str| answers.run(&format!("--force {flags}"), input);
    let cases = |seed| run(&format!("generate --nodes 11 --count 20 --seed {seed}")).out;
    let formats = ["json", "flat", "csv"].map(|format| format!("--output-format {format}"));
    for format in &formats {
        let flags = format!("{format} --keep own");
        replace(&flags, INPUT);
        assert_refused(&flags, &INPUT.replace(r#""id":"a"#, r#""id":"b"#));
        assert_refused(&flags, &INPUT.replace("x,", "y,"));
        assert_refused(&flags, &INPUT.replace("# a comment\n", ""));
        assert_refused(&flags, INPUT.trim_end().rsplit_once('\n').unwrap().0);
        assert_refused(format, INPUT);
        for other in formats.iter().filter(|other| *other != format) {
            assert_refused(&format!("{other} --keep own"), INPUT);
        }
        replace(format, &cases(1));
        assert_refused(format, &cases(2));
        // The smallest trees come first, and are the same under any seed.
        for sizes in ["--count 300", "--nodes 1501 --count 8"] {
            let cases = |seed| run(&format!("generate {sizes} --seed {seed}")).out;
            replace(format, &cases(1));
            assert_refused(format, &cases(2));
        }
        let with_ids = |seed| cases(seed).replace('{', r#"{"id":"same","#);
        replace(format, &with_ids(1));
        assert_refused(format, &with_ids(2));
        for text in ["my notes", "my\nnotes\n"] {
            fs::write(&answers.path, text).unwrap();
            assert_refused(format, INPUT);
        }
    }
}

#[test]
fn the_questions_are_never_replaced_by_their_answers() {
    let answers = Answers::new();
    fs::write(&answers.path, INPUT).unwrap();
    let path = answers.path.to_str().unwrap();
    let link = answers.path.with_extension("link");
    fs::hard_link(path, &link).unwrap();
    for output in [path, link.to_str().unwrap()] {
        for flag in ["--force", "--resume"] {
            let refusal = finish(start(&["batch", path, "--output", output, flag]));
            assert!(refusal.err.contains("would replace the questions"), "{refusal:?}");
        }
    }
    let appended = fs::File::options().append(true).open(path).unwrap();
    assert!(!treegame().args(["batch", path]).stdout(appended).output().unwrap().status.success());
    let (mut piped, questions) = (treegame(), fs::File::open(path).unwrap());
    piped.args(answers.arguments("--force")).stdin(questions);
    assert!(!piped.output().unwrap().status.success());
    assert_eq!(finish(start(&["batch", "missing.jsonl", "--output", path])).code, 1);
    assert_eq!(answers.bytes(), INPUT.as_bytes());
    assert_eq!(run("batch - --resume").code, 2);
}

#[test]
fn a_file_is_replaced_only_by_force_and_only_by_a_run_that_gets_going() {
    let answers = Answers::new();
    answers.run("", INPUT);
    let before = answers.bytes();
    for input in [INPUT, ""] {
        let refusal = answers.run("", input);
        assert!(refusal.code == 1 && refusal.err.contains("--force"), "{refusal:?}");
    }
    assert!(answers.run("--force --server 127.0.0.1:1", INPUT).err.contains("cannot connect"));
    assert!(answers.run("--force", "[{\"root\":[1]},{\"root\":[2]}]").err.contains("array"));
    assert_eq!(answers.bytes(), before);
    answers.run("--force", "");
    assert_eq!(answers.bytes(), b"");
}
