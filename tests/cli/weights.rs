//! A file's column of weights: blanks, totals, rolled-up columns and floats.

use std::process::Command;

use crate::{Run, feed, json};

fn open(text: &str, flags: &str) -> Run {
    feed(&Vec::from_iter(["open", "-"].into_iter().chain(flags.split_whitespace())), text)
}

/// As `0.9 to 0.5`.
#[track_caller]
fn scores(text: &str, flags: &str) -> String {
    let run = open(text, flags);
    let verdict = run.out.split_once(", ").and_then(|(_, rest)| rest.split_once(':'));
    verdict.unwrap_or_else(|| panic!("{text}: {run:?}")).0.into()
}

#[track_caller]
fn refusal(text: &str, flags: &str) -> String {
    let run = open(text, flags);
    assert_eq!((run.code, &*run.out), (1, ""), "{text}");
    run.err
}

#[track_caller]
fn assert_asks(text: &str, flags: &str) {
    let message = refusal(text, flags);
    assert!(message.contains("--rolled-up yes") && message.contains("--rolled-up no"), "{message}");
}

/// A table of `id,parent,w` from rows with spaces between them.
fn table(rows: &str) -> String {
    format!("id,parent,w\n{}\n", rows.replace(' ', "\n"))
}

const W: &str = "--weight-column w";
const YES: &str = "--weight-column w --rolled-up yes";
const NO: &str = "--weight-column w --rolled-up no";

#[test]
fn implied_and_blank_nodes_count_nothing() {
    let levels =
        "Level 1,Level 2,Level 3,w\nAcme,Sales,North,0.9\nAcme,Ops,Depot,0.2\nAcme,IT,Desk,0.3";
    assert_eq!(scores(levels, W), "0.9 to 0.5");
    assert_eq!(scores(&table("1,,0.25 2,1, 3,1,0.5 4,3,0.1"), W), "0.60 to 0.25");
    assert_eq!(scores(&table("a,,NaN b,a,5 c,a,2"), W), "5 to 2");
    assert_eq!(scores(r#"{"name":"a","children":[{"name":"b","w":5},{"name":"c"}]}"#, W), "5 to 0");
}

#[test]
fn the_schemas_json_means_what_it_meant() {
    // Unlisted nodes are worth a point, and the parent's weight is its own though it is the sum.
    let stored = r#"{"tree":{"nodes":[{"id":"1"},{"id":"2","parent":"1"},{"id":"3","parent":"1"},
        {"id":"4","parent":"3"}],"weights":{"1":"150","2":"90","3":"60"}},
        "format":"table","weightDecimals":2}"#;
    assert_eq!(scores(stored, ""), "2.11 to 0.90");
}

const DU: [&str; 6] =
    ["40\t./pics/a", "30\t./pics/b", "20\t./pics/c", "94\t./pics", "60\t./films", "158\t."];

#[test]
fn the_sizes_of_du_lose_their_contents() {
    let (listing, column) = (DU.join("\n"), "--weight-column 1");
    assert_eq!(scores(&listing, column), "94 to 64");
    assert_eq!(scores(&format!("{listing}\n158\ttotal"), column), "94 to 64");
    assert!(open(&listing, column).out.ends_with(", less what is below each node\n"));
    assert_eq!(scores(&listing, "--weight-column 1 --rolled-up no"), "218 to 184");

    let sorted = Vec::from_iter(DU.into_iter().rev()).join("\n");
    assert_asks(&sorted, column);
    assert_eq!(scores(&sorted, "--weight-column 1 --rolled-up yes"), "94 to 64");
    assert!(refusal(&listing.replace("94", "4"), column).contains("--rolled-up no"));
    // As `find -printf` lists them: folders come first, and have only their own size.
    assert_eq!(scores(&sorted.replace("94", "4").replace("158", "4"), column), "94 to 64");
}

#[cfg(unix)]
#[test]
fn scores_add_up_to_the_total_of_a_real_du() {
    let mut du = Command::new("du");
    let output = du.args(["-a", "src"]).current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    let listing = String::from_utf8(output.stdout).unwrap();
    let total = listing.lines().last().unwrap().split('\t').next().unwrap();
    let best = &json(&open(&listing, "--weight-column 1 --json").out)["best"];
    let points = |key| best[key].as_str().unwrap().parse::<i64>().unwrap();
    assert_eq!((points("score") + points("opponentScore")).to_string(), total);
}

#[test]
fn a_column_that_may_be_rolled_up_is_refused_until_the_caller_says() {
    let exact = table("all,,150 pics,all,90 a,pics,40 b,pics,30 c,pics,20 films,all,60");
    assert_asks(&exact, W);
    assert_eq!([scores(&exact, YES), scores(&exact, NO)], ["90 to 60", "210 to 180"]);

    let two_forks = "r,,900 a,r,400 b,r,300 c,a,150 d,a,100 e,b,200";
    assert_eq!(scores(&table(two_forks), W), "1400 to 650");
    assert_asks(&table(&format!("{two_forks} f,b,50")), W);
    // A total that was rounded apart from its parts, and sums with a float's noise.
    assert_asks(&table(&format!("{two_forks} f,b,101")), W);
    assert_asks(&table("a,,0.30000000000000004 b,a,0.1 c,a,0.2"), W);
    assert_asks(
        &table(
            "a,,1000.0000000000001 b,a,333.3333333333333 c,a,333.3333333333333 d,a,333.3333333333333 e,a,1e-17",
        ),
        W,
    );
    assert_asks("L1,L2,L3,w\nA,,,12\nA,B,x,5\nA,C,y,7", W);
    assert_asks(r#"{"name":"a","w":3,"children":[{"name":"b","w":1},{"name":"c","w":2}]}"#, W);

    assert_eq!(scores(&table("a,,5 b,a,5 c,b,5"), W), "10 to 5");
    assert_eq!(scores(&table("a,,0 b,a,0 c,a,0"), W), "0 to 0");
    assert_eq!(scores(&table("r,,1 a,r,1 b,r,1 c,a,1 d,a,1 e,b,1 f,b,1"), W), "4 to 3");
    assert!(open(&exact, "--rolled-up yes").err.contains("no effect without --weight-column"));
}

#[test]
fn a_rolled_up_parent_may_be_blank_or_short_by_rounding_only() {
    assert_eq!(scores(&table("r,,10 a,r, b,a,3 c,a,3 d,r,1"), YES), "6 to 4");
    assert_eq!(scores(&table("r,,100.0 a,r,33.4 b,r,33.4 c,r,33.3"), YES), "66.7 to 33.4");
    let message = refusal(&table("r,,200 a,r,99.5 b,a,50 c,a,50"), YES);
    assert!(
        message.contains("line 3: \"a\" weighs 99.5, which is less than the 100.0"),
        "{message}"
    );
}

#[test]
fn a_row_of_totals_is_refused() {
    let ledger = "  $1285  costs\n   $300    food\n   $985    home\n-------\n  $1285\n";
    for (text, flags, line) in [
        ("Level 1,Level 2,w\nA,B,5\nA,C,7\nTotal,,12", W, 4),
        ("Level 1,Level 2\nA,B\nA,C\nGrand Total,", "", 4),
        ("Level 1,Level 2,Level 3,w\nA,B,x,5\nA,B,y,7\nA,B Total,,12", W, 4),
        ("Level 1,Level 2,Level 3,w\nA,B,x,5\nA,B,y,7\nA,Total B,,12", W, 4),
        ("Level 1,Level 2,w\nA,B,5\nA,C,7\nTotal budget (EUR),,12", W, 4),
        ("path,w\na/b,5\na/c,7\nTotal,12", W, 4),
        ("path,w\na/b,5\na/c,7\nProject total,12", W, 4),
        ("a/b\na/c\nTOTAL", "", 3),
        ("Costs\n  Food\n  Home\nTotal: 1,285", "", 4),
        ("- Costs\n  - Food\n  - Home\n- Total", "", 4),
        (ledger, "--format outline", 5),
    ] {
        let message = refusal(text, flags);
        assert!(message.contains(&format!("line {line}")), "{message}");
        assert!(message.contains("looks like a total"), "{message}");
        assert_eq!(open(text, &format!("{flags} --roots join")).code, 0, "{text}");
    }
    for text in [
        "Level 1,Level 2\nTotal,B\nTotal,C\nOther,D",
        "Level 1,Level 2\nColgate,Colgate Total\nColgate,Max",
        "src/total\nsrc/a\ntotal.txt",
        "Films\n  Alien\n  Heat\nTotal Recall",
    ] {
        assert_eq!(open(text, "").code, 0, "{text}");
    }
    assert_eq!(scores("4\ta/b\n8\ta\n3\tTotal sales.csv", "--weight-column 1"), "7 to 4");
}

#[test]
fn weights_that_do_not_fit_are_rounded_to_15_digits_of_the_total() {
    let noisy = table("a,,900 b,a,300.00000000000006 c,a,0.9999999999999999 d,a,5000");
    assert_eq!(scores(&noisy, W), "5000 to 1201");
    assert!(open(&noisy, W).err.contains("rounded"));
    let ledger = table("a,,24170.310000000005 b,a,90000000.25 c,a,0.1");
    assert_eq!(scores(&ledger, W), "90000000.25 to 24170.41");
    let thirds = table("a,,0.3333333333333333333333333333 b,a,1000.6666666666666666666666667");
    assert_eq!(scores(&thirds, W), "1000.66666666667 to 0.33333333333");

    let fitting = table("a,,0.30000000000000004 b,a,1");
    assert_eq!(scores(&fitting, W), "1.00000000000000000 to 0.30000000000000004");
    assert_eq!(open(&fitting, W).err, "");
    assert!(refusal(&table("a,,9223372036854775807 b,a,1.5"), W).contains("int64"));
}

#[test]
fn a_weight_column_that_no_row_has_is_refused() {
    for (text, flags) in [
        ("top/left\ntop/mid\ntop/right", "--weight-column 2"),
        ("top;left 30\ntop;mid 5\ntop;right 2", "--path-separator ; --weight-column 2"),
        ("id,parent,w\na,,\nb,a,", W),
    ] {
        let message = refusal(text, flags);
        assert!(message.contains("weight"), "{message}");
    }
}
