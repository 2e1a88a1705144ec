//! A case drawn from the top down. The other commands' outline cannot tell a lone left child from
//! a right one, and many faults turn on that.

use crate::check::generate::{Case, shapes};

/// A line for each level, with the node `marked` in brackets.
pub(super) fn draw(case: &Case, marked: usize) -> Vec<String> {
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
