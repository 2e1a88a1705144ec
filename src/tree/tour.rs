//! The Euler tour: a walk that goes along every link once in each direction.
//!
//! Which step follows which can be written down link by link, in any order. Numbering the steps
//! then gives every subtree's size, and proves the links a tree: n - 1 links are one exactly when a
//! single tour takes in all n nodes. The cost is O(n), and hardly depends on the shape.

use super::{NodeIndex, Tree, Uplink};

/// The steps at which the tour enters and leaves a node's subtree.
pub(super) type Span = [u32; 2];

/// The spans of a tree given by uplinks, or `None` unless all nodes hang from one root.
pub(super) fn spans(uplinks: &[Uplink]) -> Option<Vec<Span>> {
    // Step 2v enters v and step 2v + 1 leaves it. Each node starts as a tour of its own, and is
    // spliced in just after the step that enters its parent.
    let mut next: Vec<Span> = (0..uplinks.len() as u32).map(|v| [2 * v + 1, 2 * v]).collect();
    let mut root = None;
    for (node, uplink) in (0..).zip(uplinks) {
        match next.get_mut(uplink.parent() as usize) {
            Some([entering, _]) => next[node as usize][1] = std::mem::replace(entering, 2 * node),
            None => root = Some(node),
        }
    }
    number(next.as_flattened_mut(), 2 * root?).then_some(next)
}

/// Replaces each step's successor by the step's distance from `start`, and says whether that
/// reached them all. `next` must be a permutation.
pub(super) fn number(next: &mut [u32], start: u32) -> bool {
    if next.len() > 8 * STRETCH * LANES {
        return number_in_lanes(next, start);
    }
    let (mut step, mut count) = (start, 0);
    loop {
        step = std::mem::replace(&mut next[step as usize], count);
        count += 1;
        if step == start {
            return count as usize == next.len();
        }
    }
}

const STRETCH: usize = 256;
const LANES: usize = 32;

/// Following one chain through a large array waits out a cache miss at every step. So this cuts the
/// tour into stretches, follows many at once for their misses to overlap, and then joins them up.
///
/// A stretch begins at every step whose index is a multiple of `STRETCH`, and wherever the one
/// before it has grown to that length.
fn number_in_lanes(next: &mut [u32], start: u32) -> bool {
    #[derive(Clone, Copy, Default)]
    struct Stretch {
        then: u32,
        len: u32,
        distance: u32,
    }
    const WIDTH: u32 = STRETCH as u32;

    let seeds = next.len().div_ceil(STRETCH) as u32;
    let mut stretches = vec![Stretch::default(); seeds as usize];
    // A lane's next step, and the mark to leave there: its stretch times WIDTH, plus its offset.
    let mut waiting = (0..seeds).map(|stretch| (stretch * WIDTH, stretch * WIDTH));
    let mut lanes: Vec<(u32, u32)> = waiting.by_ref().take(LANES).collect();
    let mut marked = 0;
    while !lanes.is_empty() {
        lanes.retain_mut(|lane| {
            let (step, mark) = *lane;
            let then = std::mem::replace(&mut next[step as usize], mark);
            *lane = (then, mark + 1);
            let at_seed = then % WIDTH == 0;
            if !at_seed && lane.1 % WIDTH != 0 {
                return true;
            }
            let len = mark % WIDTH + 1;
            let then = if at_seed { then / WIDTH } else { stretches.len() as u32 };
            stretches[(mark / WIDTH) as usize] = Stretch { then, len, distance: 0 };
            marked += len as usize;
            if at_seed {
                return waiting.next().map(|seed| *lane = seed).is_some();
            }
            stretches.push(Stretch::default());
            lane.1 = then * WIDTH;
            true
        });
    }
    if marked != next.len() {
        return false;
    }

    let (mut at, mut total) = (0, 0);
    while at != 0 || total == 0 {
        let stretch = &mut stretches[at as usize];
        stretch.distance = total;
        (at, total) = (stretch.then, total + stretch.len);
    }
    let distance = |mark: u32| stretches[(mark / WIDTH) as usize].distance + mark % WIDTH;
    let origin = distance(next[start as usize]);
    for step in next.iter_mut() {
        let ahead = distance(*step).wrapping_sub(origin);
        *step = ahead.min(ahead.wrapping_add(total));
    }
    total as usize == next.len()
}

impl Tree {
    /// What [`Self::index`] allocates for each node.
    pub(crate) const INDEX_BYTES_PER_NODE: usize = 2 * size_of::<NodeIndex>();

    /// Lays out the tour for traversals, in O(n) the first time. They call it as they need it.
    pub(crate) fn index(&self) -> &[NodeIndex] {
        self.stops.get_or_init(|| {
            let mut stops = vec![NodeIndex(0); 2 * self.len()];
            for ((node, &[enter, leave]), uplink) in
                self.nodes().zip(&self.spans).zip(&self.uplinks)
            {
                stops[enter as usize] = node;
                stops[leave as usize] = NodeIndex(uplink.parent());
            }
            stops.pop(); // The step that leaves the root.
            stops
        })
    }

    pub(crate) fn is_indexed(&self) -> bool {
        self.stops.get().is_some()
    }

    pub(super) fn subtree_size(&self, node: NodeIndex) -> u32 {
        let [enter, leave] = self.spans[node.get()];
        (leave - enter).div_ceil(2)
    }

    pub(super) fn children(&self, node: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        let (stops, [mut step, leave]) = (self.index(), self.spans[node.get()]);
        std::iter::from_fn(move || {
            let child = (step + 1 < leave).then(|| stops[step as usize + 1])?;
            step = self.spans[child.get()][1];
            Some(child)
        })
    }

    /// Every node, parents before their children.
    pub(super) fn top_down(&self) -> impl DoubleEndedIterator<Item = NodeIndex> {
        let entering =
            |&(step, node): &(usize, &NodeIndex)| self.spans[node.get()][0] == step as u32;
        self.index().iter().enumerate().filter(entering).map(|(_, &node)| node)
    }

    /// The nodes from `from` to `to`, both included, blocked or not.
    pub(crate) fn path(&self, from: NodeIndex, to: NodeIndex) -> Vec<NodeIndex> {
        let climb = |node| std::iter::successors(Some(node), |&node| self.parent(node));
        let is_above = |upper: NodeIndex, lower: NodeIndex| {
            let [enter, leave] = self.spans[upper.get()];
            (enter..leave).contains(&self.spans[lower.get()][0])
        };
        let mut path: Vec<_> = climb(from).take_while(|&node| !is_above(node, to)).collect();
        let turn = path.len();
        let summit = path.last().and_then(|&node| self.parent(node)).unwrap_or(from);
        path.extend(climb(to).take_while(|&node| node != summit).chain([summit]));
        path[turn..].reverse();
        path
    }

    /// Goes depth first over the other nodes of `root`'s component, and shows `visit` the path from
    /// `root` to each. It reads the tour straight through, starting where `root` is.
    pub(crate) fn walk(&self, root: NodeIndex, mut visit: impl FnMut(&[NodeIndex])) {
        let (before, after) = self.index()[1..].split_at(self.spans[root.get()][0] as usize);
        let mut path = vec![root];
        // How much of the path comes before any blocked node.
        let mut open = 1;
        for &node in after.iter().chain(before) {
            if path.len() > 1 && path[path.len() - 2] == node {
                path.pop();
                open = open.min(path.len());
            } else {
                path.push(node);
                if open + 1 == path.len() && !self.is_blocked(node) {
                    open += 1;
                    visit(&path);
                }
            }
        }
    }
}
