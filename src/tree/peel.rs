//! Builds a binary tree with three random accesses a node, which are most of what a large one costs.
//!
//! The first gives each child its parent. The second checks that against the parent that the node
//! names, and counts its children. The third peels leaves off in layers, adding each one's size to
//! its parent's. Only a tree is peeled down to nothing.

use std::hint::select_unpredictable;

use prefetch_index::prefetch_index;

use super::{AHEAD, Cell, Uplink, tour};

/// Until a node is peeled, its size counts this much more for each child that it waits for.
const WAITING: u32 = 1 << 30;
/// The cache misses within a layer overlap. Where layers are thinner than this, the tour is quicker.
const THIN: usize = 16;
/// Up to this many nodes stay in the cache, and are not asked for ahead of time.
const CACHED: usize = 4096;

/// The cells of a tree whose ids run from `first` up, each once, or `None` if the rows are no tree.
/// A row has an id, a parent, a left and a right, and repeats the id for a link that is absent.
pub(super) fn cells(rows: &[[u32; 4]], first: u32) -> Option<Vec<Cell>> {
    let nowhere = rows.len() as u32;
    let is_large = rows.len() > CACHED;
    let place = |id: u32| id.wrapping_sub(first).min(nowhere);
    let mut cells = vec![Cell::LONE; rows.len() + 1];
    for &[id, _, left, right] in rows {
        for (child, is_right) in [(left, false), (right, true)] {
            let at = select_unpredictable(child == id, nowhere, place(child));
            cells[at as usize].uplink = Uplink::new(id - first, is_right);
        }
    }

    // Whether a node belongs in a layer cannot be predicted, so each is written to the layer's end,
    // which moves on only if it does.
    let (mut layer, mut len) = (vec![Cell::LONE; rows.len() / 2 + 2], 0);
    let (mut links, mut roots) = (0, 0);
    for (at, &[id, parent, left, right]) in rows.iter().enumerate() {
        if is_large && let Some([id, ..]) = rows.get(at + AHEAD) {
            prefetch_index(&cells, (id - first) as usize);
        }
        let children = u32::from(left != id) + u32::from(right != id);
        let cell = &mut cells[(id - first) as usize];
        if cell.uplink.parent() != place(parent) {
            if parent != id {
                return None;
            }
            roots += u32::from(cell.uplink == Uplink::NONE);
        }
        cell.size = children * WAITING + 1;
        *layer.get_mut(len)? = Cell { size: 1, ..*cell };
        len += usize::from(children == 0);
        links += children;
    }
    // A link that led nowhere or to another's child has left a second root.
    if links + 1 != nowhere || roots != 1 {
        return None;
    }
    cells.pop();

    let mut unpeeled = rows.len();
    while len > 0 {
        if len < THIN && unpeeled > tour::LONG.max(rows.len() / 32) {
            drop(layer);
            return tour::measure(cells);
        }
        unpeeled -= len;
        for at in 0..std::mem::take(&mut len) {
            if is_large && let Some(ahead) = layer.get(at + AHEAD) {
                prefetch_index(&cells, ahead.uplink.parent() as usize);
            }
            let Cell { uplink, size } = layer[at];
            if let Some(parent) = cells.get_mut(uplink.parent() as usize) {
                parent.size = parent.size + size - WAITING;
                layer[len] = *parent;
                len += usize::from(parent.size < WAITING);
            }
        }
    }
    (unpeeled == 0).then_some(cells)
}
