//! The Euler tour: a walk that goes along every link once in each direction.
//!
//! Which step follows which can be written down link by link, in any order. Numbering the steps
//! then gives every subtree's size, and proves the links a tree: n - 1 links are one exactly when a
//! single tour takes in all n nodes. The cost is O(n), and hardly depends on the shape.

use prefetch_index::prefetch_index;

use super::{AHEAD, Cell, NodeIndex, Tree};

/// The steps at which the tour enters and leaves a node's subtree.
type Span = [u32; 2];

#[derive(Clone, Debug)]
pub(super) struct Tour {
    spans: Vec<Span>,
    /// The node that the tour stands on after each step.
    stops: Vec<NodeIndex>,
}

/// How many nodes a span takes in.
pub(super) fn size([enter, leave]: Span) -> u32 {
    (leave - enter).div_ceil(2)
}

/// Fills in the sizes, or returns `None` unless all nodes hang from one root.
pub(super) fn measure(mut cells: Vec<Cell>) -> Option<Vec<Cell>> {
    for (span, cell) in spans(&cells)?.into_iter().zip(&mut cells) {
        cell.size = size(span);
    }
    Some(cells)
}

fn spans(cells: &[Cell]) -> Option<Vec<Span>> {
    // Step 2v enters v and step 2v + 1 leaves it. Each node starts as a tour of its own, and is
    // spliced in just after the step that enters its parent.
    let mut next: Vec<Span> = (0..cells.len() as u32).map(|v| [2 * v + 1, 2 * v]).collect();
    let mut root = None;
    for (node, cell) in (0..).zip(cells) {
        if let Some(ahead) = cells.get(node as usize + AHEAD) {
            prefetch_index(&next, ahead.uplink.parent() as usize);
        }
        match next.get_mut(cell.uplink.parent() as usize) {
            Some([entering, _]) => next[node as usize][1] = std::mem::replace(entering, 2 * node),
            None => root = Some(node),
        }
    }
    number(next.as_flattened_mut(), 2 * root?).then_some(next)
}

/// Replaces each step's successor by the step's distance from `start`, and says whether that
/// reached them all. `next` must be a permutation of even length.
pub(super) fn number(next: &mut [u32], start: u32) -> bool {
    if next.len() > LONG {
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

/// A chain of more steps than this outgrows the nearest caches.
pub(super) const LONG: usize = 8 * STRETCH * LANES;
const STRETCH: usize = 256;
const LANES: usize = 32;

/// Following one chain through a large array waits out a cache miss at every step. So this cuts the
/// tour into stretches, follows many at once for their misses to overlap, and then joins them up.
///
/// A stretch begins at one step in every `STRETCH`, its seed, and wherever the one before it has grown
/// to that length. Seeds come in pairs, as a path goes down by even steps and comes up by odd ones.
fn number_in_lanes(next: &mut [u32], start: u32) -> bool {
    #[derive(Clone, Copy, Default)]
    struct Stretch {
        then: u32,
        len: u32,
        distance: u32,
    }
    const WIDTH: u32 = STRETCH as u32;

    let seeds = 2 * next.len().div_ceil(2 * STRETCH) as u32;
    let mut stretches = vec![Stretch::default(); seeds as usize];
    // A lane's next step, and the mark to leave there: its stretch times WIDTH, plus its offset.
    let mut waiting = (0..seeds).map(|it| (it / 2 * 2 * WIDTH + it % 2, it * WIDTH));
    let mut lanes: Vec<(u32, u32)> = waiting.by_ref().take(LANES).collect();
    let mut marked = 0;
    while !lanes.is_empty() {
        lanes.retain_mut(|lane| {
            let (step, mark) = *lane;
            let then = std::mem::replace(&mut next[step as usize], mark);
            prefetch_index(&*next, then as usize);
            *lane = (then, mark + 1);
            let at_seed = then % (2 * WIDTH) < 2;
            if !at_seed && lane.1 % WIDTH != 0 {
                return true;
            }
            let len = mark % WIDTH + 1;
            let then = if at_seed { then / WIDTH + then % 2 } else { stretches.len() as u32 };
            stretches[(mark / WIDTH) as usize] = Stretch { then, len, distance: 0 };
            marked += len as usize;
            if at_seed {
                let Some(seed) = waiting.next() else { return false };
                *lane = seed;
                return true;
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
    /// What laying out the tour allocates for each node.
    pub(crate) const INDEX_BYTES_PER_NODE: usize = size_of::<Span>() + 2 * size_of::<NodeIndex>();
    /// The most that [`Self::path`] or [`Self::walk`] allocates for each node, as a path doubles.
    pub(crate) const PATH_BYTES_PER_NODE: usize = 2 * size_of::<NodeIndex>();

    /// Takes O(n) the first time. Traversals call it as they need it.
    #[inline]
    fn tour(&self) -> &Tour {
        self.tour.get_or_init(|| {
            let spans = spans(&self.cells).expect("a tree has a tour");
            let mut stops = vec![NodeIndex(0); 2 * self.len()];
            for ((node, &[enter, leave]), cell) in self.nodes().zip(&spans).zip(&self.cells) {
                stops[enter as usize] = node;
                stops[leave as usize] = NodeIndex(cell.uplink.parent());
            }
            stops.pop(); // The step that leaves the root.
            Tour { spans, stops }.into()
        })
    }

    pub(crate) fn is_indexed(&self) -> bool {
        self.tour.get().is_some()
    }

    pub(super) fn children(&self, node: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        let Tour { spans, stops } = self.tour();
        let [mut step, leave] = spans[node.get()];
        std::iter::from_fn(move || {
            if step + 1 >= leave {
                return None;
            }
            let child = stops[step as usize + 1];
            // The tour is soon back from a small subtree. Looking for that spares a hub a cache
            // miss for every child, each of which would have to wait for the one before.
            let back = (step + 2..leave).take(16).find(|&step| stops[step as usize] == node);
            step = back.unwrap_or_else(|| spans[child.get()][1]);
            Some(child)
        })
    }

    /// The nodes from `from` to `to`, both included, blocked or not.
    pub(crate) fn path(&self, from: NodeIndex, to: NodeIndex) -> Vec<NodeIndex> {
        let climb = |node| std::iter::successors(Some(node), |&node| self.parent(node));
        let spans = &self.tour().spans;
        let is_above = |upper: NodeIndex, lower: NodeIndex| {
            let [enter, leave] = spans[upper.get()];
            (enter..leave).contains(&spans[lower.get()][0])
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
        let Tour { spans, stops } = self.tour();
        let (before, after) = stops[1..].split_at(spans[root.get()][0] as usize);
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
