//! Why a failed case has the answer that it has.

use super::{
    answer::{Answer, Oracle, Task},
    generate::{Case, shapes},
    program::Fault,
    search::Failure,
};
use crate::{Move, Outcome};

/// The tree, the branches around x or around the best opening, and what follows from them.
pub(super) fn explain(Failure { case, miss, .. }: &Failure, task: Task) -> String {
    let oracle = Oracle::new(case);
    let best = oracle.best();
    let is_best = |&value: &i64| best.is_some_and(|best| best.node == value);
    let hub = case.claimed.or(case.values.iter().position(is_best)).unwrap_or(0);
    let mut text = String::from_iter(draw(case, hub).iter().map(|row| format!("  {row}\n")));

    // A reply next to the hub takes that whole branch.
    let replies = Oracle::new(&Case { claimed: Some(hub), ..case.clone() });
    let size = |neighbor: Option<usize>| {
        neighbor.and_then(|node| replies.rate(case.values[node])).map_or(0, |it| it.score)
    };
    let [left, right] = shapes::children(&case.uplinks)[hub].map(size);
    let above = size(hub.checked_sub(1).map(|link| case.uplinks[link].0));
    let hub = case.values[hub];
    text +=
        &format!("\nNodes in the branches of {hub}: left {left}, right {right}, above {above}.\n");

    let why = match best {
        None => "no node is left to claim".into(),
        Some(best) if task == Task::Open => {
            format!("the best opening, {hub}, gives up its largest branch and {}", result(best))
        }
        Some(best) => {
            format!("the best reply, {}, takes the largest and {}", best.node, result(best))
        }
    };
    text += &format!("The answer is {}: {why}.\n", oracle.expected(task));
    if let Fault::Wrong(Answer::Node(Some(node))) = miss.fault {
        text += &match oracle.rate(node) {
            Some(rated) => format!("Claiming {node} {}.\n", result(rated)),
            None => format!("There is no free node {node}.\n"),
        };
    }
    text
}

fn result(rated: Move) -> String {
    let verb = match rated.outcome() {
        Outcome::Win => "wins",
        Outcome::Draw => "draws",
        Outcome::Loss => "loses",
    };
    format!("{verb}, {} to {}", rated.score, rated.opponent_score)
}

/// The tree from the top down, with the node `marked` in brackets. The other commands' outline cannot
/// tell a lone left child from a right one, and many faults turn on that.
fn draw(case: &Case, marked: usize) -> Vec<String> {
    let label = |node: usize| match case.values[node] {
        value if node == marked => format!("[{value}]"),
        value => value.to_string(),
    };
    let children = shapes::children(&case.uplinks);
    // Each label has columns of its own, between those of its left and right subtrees.
    let mut widths = vec![0; case.n()];
    for node in (0..case.n()).rev() {
        let below: usize = children[node].iter().flatten().map(|&child| widths[child]).sum();
        widths[node] = label(node).len() + 1 + below;
    }
    let left_width = |node: usize| children[node][0].map_or(0, |left| widths[left]);
    let (mut columns, mut depths) = (vec![left_width(0)], vec![0]);
    for (node, &(parent, is_right)) in (1..).zip(&case.uplinks) {
        let first_column = match is_right {
            false => columns[parent] - widths[node],
            true => columns[parent] + label(parent).len() + 1,
        };
        columns.push(first_column + left_width(node));
        depths.push(depths[parent] + 1);
    }

    let mut rows = vec![vec![' '; widths[0]]; depths.iter().max().map_or(0, |depth| depth + 1)];
    for (node, &(parent, is_right)) in (1..).zip(&case.uplinks) {
        let (row, corner) = (&mut rows[depths[parent]], columns[node] + label(node).len() / 2);
        row[corner.min(columns[parent])..corner.max(columns[parent])].fill('─');
        row[corner] = if is_right { '┐' } else { '┌' };
    }
    for node in 0..case.n() {
        let cells = &mut rows[depths[node]][columns[node]..];
        cells.iter_mut().zip(label(node).chars()).for_each(|(cell, letter)| *cell = letter);
    }
    rows.iter().map(|row| String::from_iter(row).trim_end().to_owned()).collect()
}
