//! `review`.

use serde_json::json;

use crate::{feed, json, run, support::server::Server};

/// 1 to 7 in a row.
const PATH: &str = "[1,2,null,3,null,4,null,5,null,6,null,7]";

/// Arguments, and the two lines that they print first.
#[rustfmt::skip]
const VERDICTS: &[(&str, &str, &str)] = &[
    (
        "org.csv --history Sales,Board",
        "The game was decided at move 1: player 1 threw away a draw by claiming Sales instead of Board.",
        "With perfect play from here: player 2 wins with 7.",
    ),
    // The second player is handed the win, and hands it back.
    (
        "PATH --history 2,6,3",
        "The game was decided at move 2: player 2 threw away a win by claiming 6 instead of 3.",
        "With perfect play from here: player 1 wins with 4.",
    ),
    (
        "PATH --history 2,6,1,5,3,4,7",
        "The game was decided at move 3: player 1 threw away a win by claiming 1 instead of 3.",
        "The result: player 2 wins with 4.",
    ),
    (
        "PATH --history 2,6,1,5 --last-move 2",
        "Of moves 1 to 2, the last to change the outcome was move 2: player 2 threw away a win by claiming 6 instead of 3.",
        "With perfect play from here: player 2 wins with 4.",
    ),
    (
        "PATH --history 2,6,1,5 --first-move 4",
        "None of moves 4 to 4 changed the outcome.",
        "With perfect play from here: player 2 wins with 4.",
    ),
    (
        "[1,2] --history 1,2",
        "The game was decided from the start: no move changed its outcome.",
        "The result: a draw at 1.",
    ),
    (
        "[1,2,3,4,5,6,7,8,9,10,11] --players 3 --history 1",
        "The costliest of the moves was move 1: player 1 claimed 1, which guarantees 1, instead of 2, which guarantees 4.",
        "First claims are still being made.",
    ),
    (
        "PATH --players 3 --history 4,3,5",
        "None of the moves guaranteed less than the best one.",
        "From here the players can force scores of 1, 3, 3.",
    ),
    (
        "PATH --players 3 --history 4,3,5,2,6,1,7",
        "None of the moves guaranteed less than the best one.",
        "The result: a draw at 3.",
    ),
];

fn review(arguments: &str) -> String {
    format!("review {}", arguments.replace("PATH", PATH))
}

#[test]
fn it_says_first_where_the_game_was_decided_and_a_server_says_the_same() {
    let server = Server::start("");
    for &(arguments, verdict, prospect) in VERDICTS {
        let answer = run(&review(arguments));
        assert_eq!(Vec::from_iter(answer.out.lines().take(2)), [verdict, prospect], "{answer:?}");
        for output in ["", " --json", " --dot", " --moves 2 --turns all"] {
            let here = review(arguments) + output;
            assert_eq!(run(&format!("{here} --server {}", server.url())), run(&here));
        }
    }
}

#[test]
fn people_get_the_mistakes_and_programs_every_turn_unless_they_say() {
    let game = review("PATH --history 2,6,1,5");
    let rows = |flags: &str| {
        let out = run(&format!("{game}{flags}")).out;
        out.split("\n\n").nth(1).unwrap().lines().count() - 1
    };
    assert_eq!((rows(""), rows(" --turns all")), (3, 4));
    let turns = |flags: &str| {
        let answer = json(&run(&format!("{game} --json{flags}")).out);
        Vec::from_iter(answer["turns"].as_array().unwrap().iter().map(|it| it["index"].clone()))
    };
    assert_eq!(json!([turns(""), turns(" --turns mistakes")]), json!([[0, 1, 2, 3], [0, 1, 2]]));
    assert_eq!(turns(" --first-move 2 --last-move 3"), [1, 2]);
    let listed = run(&format!("{game} --moves 1")).out;
    assert!(listed.contains("At move 3  Result  Score\n3          win     4 to 3\n"), "{listed}");
}

#[test]
fn a_history_may_have_a_move_on_each_line() {
    for (tree, lines, list) in [
        ("org.csv", "Sales\r\nBoard\r\n", "Sales,Board"),
        ("leetcode.txt", "3\t1\n6\n", "3,1,6"),
        ("leetcode.txt", "[\n  3,\n  1\n]\n", "3,1"),
    ] {
        let answer = feed(&["review", tree, "--history", lines], "");
        assert_eq!((answer.code, answer), (0, run(&format!("review {tree} --history {list}"))));
    }
}

#[test]
fn what_cannot_be_reviewed_is_refused() {
    for (arguments, message) in [
        ("org.csv", "Pass --history"),
        ("PATH --history 1,2 --first-move 3", "--first-move is 3: the last move is 2"),
        ("PATH --history 1,2 --first-move 2 --last-move 1", "--last-move is 1: give 2 or more"),
        ("PATH --history 1,2 --players 3 --max-work 1", "(--max-work)"),
    ] {
        let failure = run(&review(arguments));
        assert!(failure.code == 1 && failure.err.contains(message), "{failure:?}");
    }
}
