/** @file A tidy layout after Reingold and Tilford, without recursion, in O(nodes × depth). */

/** @import { Id, Node } from "./service.js" */

/** How far an only child stands to its side. */
const LEAN = 22;

/**
 * @typedef {Node & {width: number, height: number}} Sized
 *
 * @typedef {object} Spot
 * @property {Sized} node
 * @property {Spot} [parent]
 * @property {Spot[]} children
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {number} [column] The width of its level's widest node, in a tree on its side.
 *
 * @typedef {{left: number, right: number}[]} Outline A subtree's extent on each of its levels.
 */

/**
 * @param {Sized[]} nodes
 * @param {(size: Sized) => number} widthOf The room that a node needs.
 * @param {number} levelHeight
 * @returns {Spot[]} Level by level, from left to right.
 */
export function layOut(nodes, widthOf, levelHeight) {
  /** @type {Map<Id | undefined, Spot>} */
  const byId = new Map();
  for (const node of nodes) {
    byId.set(node.id, { node, children: [], x: 0, y: 0, width: widthOf(node) });
  }
  /** @type {Spot[]} */
  const spots = [];
  for (const spot of byId.values()) {
    spot.parent = byId.get(spot.node.parent);
    if (spot.parent?.node.left === spot.node.id) spot.parent.children.unshift(spot);
    else (spot.parent?.children ?? spots).push(spot);
  }
  for (const spot of spots) spots.push(...spot.children);

  // From the leaves up, `x` is set relative to the parent; then from the root down, for good.
  /** @type {Map<Spot, Outline>} */
  const outlines = new Map();
  for (const spot of spots.toReversed()) outlines.set(spot, pack(spot, outlines));
  for (const spot of spots) {
    spot.x += spot.parent?.x ?? 0;
    spot.y = spot.parent ? spot.parent.y + levelHeight : 0;
  }
  return spots;
}

/**
 * The same with the root on the left, where long names take less room.
 * @param {Sized[]} nodes
 * @param {number} margin Between two nodes of a level.
 * @param {number} gap Between two levels.
 * @returns {Spot[]} Level by level, from top to bottom.
 */
export function layOutSideways(nodes, margin, gap) {
  const spots = layOut(nodes, ({ height }) => height + margin, 1);
  const top = Math.min(...spots.map(({ x }) => x));
  let left = 0;
  for (const level of Map.groupBy(spots, ({ y }) => y).values()) {
    const column = Math.max(...level.map(({ node }) => node.width));
    for (const spot of level) {
      Object.assign(spot, { x: left + column / 2, y: spot.x - top, width: column + gap, column });
    }
    left += column + gap;
  }
  return spots;
}

/**
 * Sets a node's subtrees as close together as their outlines allow, centered under it.
 * @param {Spot} spot
 * @param {Map<Spot, Outline>} outlines The children's are used up.
 * @returns {Outline}
 */
function pack({ node, children, width }, outlines) {
  /** @type {Outline} */
  const packed = [];
  for (const child of children) {
    const outline = outlines.get(child) ?? [];
    outlines.delete(child);
    outline.forEach(({ left }, depth) => {
      child.x = Math.max(child.x, (packed[depth]?.right ?? left) - left);
    });
    outline.forEach(({ left, right }, depth) => {
      packed[depth] = { left: packed[depth]?.left ?? left + child.x, right: right + child.x };
    });
  }
  const lean = LEAN * (Number("right" in node) - Number("left" in node));
  const shift = lean - (children.at(-1)?.x ?? 0) / 2;
  for (const child of children) child.x += shift;
  for (const level of packed) {
    level.left += shift;
    level.right += shift;
  }
  packed.unshift({ left: -width / 2, right: width / 2 });
  return packed;
}
