//! The shapes of trees. The tests and the benchmarks include this file, so it needs only `std`.
//!
//! Nodes count from 0, the root, with parents before their children. `width` is the most children
//! that a node may have, and `below(n)` is a random number under `n`.

use std::iter;

/// A node's parent, and whether it is a right child. A tree has one for each node but the root.
pub type Uplink = (usize, bool);

/// Each node takes one of the free places for a child, at random.
pub fn random(nodes: usize, mut below: impl FnMut(usize) -> usize) -> Vec<Uplink> {
    let mut places = vec![(0, false), (0, true)];
    let take_place = |node| {
        let place = places.swap_remove(below(places.len()));
        places.extend([(node, false), (node, true)]);
        place
    };
    (1..nodes).map(take_place).collect()
}

/// Each node hangs from one of the last `reach` nodes that have room, so a small reach makes long
/// paths.
pub fn deep(
    nodes: usize,
    reach: usize,
    width: usize,
    mut below: impl FnMut(usize) -> usize,
) -> Vec<Uplink> {
    let (mut with_room, mut children) = (vec![0_usize], vec![0; nodes]);
    hang(nodes, |node| {
        let reach = reach.min(with_room.len());
        let place = with_room.len() - reach + below(reach);
        let parent = with_room[place];
        children[parent] += 1;
        if children[parent] == width {
            with_room.remove(place);
        }
        with_room.push(node);
        parent
    })
}

pub fn path(nodes: usize) -> Vec<Uplink> {
    hang(nodes, |node| node - 1)
}

/// Filled level by level. With no limit on the width, that is a star.
pub fn complete(nodes: usize, width: usize) -> Vec<Uplink> {
    hang(nodes, |node| (node - 1) / width)
}

/// A path with a leaf on every node.
pub fn caterpillar(nodes: usize) -> Vec<Uplink> {
    hang(nodes, |node| (node - 1) & !1)
}

/// A path that turns into a caterpillar a fifth of the way along.
pub fn lopsided(nodes: usize) -> Vec<Uplink> {
    hang(nodes, |node| if node <= nodes / 5 { node - 1 } else { (node - 1) & !1 })
}

/// A path of half the nodes that ends in a complete tree.
pub fn broom(nodes: usize, width: usize) -> Vec<Uplink> {
    let handle = nodes / 2;
    hang(nodes, |node| if node <= handle { node - 1 } else { handle + (node - handle - 1) / width })
}

/// Seven equal legs on the smallest body that can hold them. Their tips are the last nodes.
pub fn spider(nodes: usize, width: usize) -> Vec<Uplink> {
    hang(nodes, |node| node.saturating_sub(7).max((node - 1) / width))
}

/// Every binary tree of this many nodes, once.
///
/// With its nodes in level order, a tree is the rising list of the places that they take, where the
/// places under node `p` are `2p` and `2p + 1`. The lists are counted through as on an odometer.
pub fn every_binary(nodes: usize) -> impl Iterator<Item = Vec<Uplink>> {
    let lists = iter::successors(Some(Vec::from_iter(0..nodes - 1)), |places| {
        // Entry `i` is node `i + 1`, whose last choice is the right of node `i`.
        let turning = (0..places.len()).rfind(|&i| places[i] < 2 * i + 1)?;
        let next = places[..turning].iter().copied().chain(places[turning] + 1..);
        Some(next.take(places.len()).collect())
    });
    lists.map(|places| places.iter().map(|place| (place / 2, place % 2 == 1)).collect())
}

/// Each node's left and right child. The tree must be binary.
pub fn children(uplinks: &[Uplink]) -> Vec<[Option<usize>; 2]> {
    let mut children = vec![[None; 2]; uplinks.len() + 1];
    for (child, &(parent, is_right)) in (1..).zip(uplinks) {
        assert!(children[parent][usize::from(is_right)].replace(child).is_none(), "not binary");
    }
    children
}

/// The entries of a binary tree in LeetCode's notation, with `None` for a gap.
pub fn level_order(uplinks: &[Uplink]) -> Vec<Option<usize>> {
    let (children, mut entries, mut next) = (children(uplinks), vec![Some(0)], 0);
    while let Some(&entry) = entries.get(next) {
        entries.extend(entry.into_iter().flat_map(|node| children[node]));
        next += 1;
    }
    while entries.pop_if(|entry| entry.is_none()).is_some() {}
    entries
}

/// A binary tree in LeetCode's notation, such as `[1,null,2]`.
pub fn notation(uplinks: &[Uplink], values: &[i64]) -> String {
    let mut text = String::from("[");
    for entry in level_order(uplinks) {
        match entry {
            Some(node) => text += &values[node].to_string(),
            None => text += "null",
        }
        text.push(',');
    }
    text.pop();
    text + "]"
}

/// Hangs each node from `parent(node)`, on the left if it is the first there.
fn hang(nodes: usize, mut parent: impl FnMut(usize) -> usize) -> Vec<Uplink> {
    let mut has_child = vec![false; nodes];
    let uplink = |node| {
        let parent = parent(node);
        (parent, std::mem::replace(&mut has_child[parent], true))
    };
    (1..nodes).map(uplink).collect()
}
