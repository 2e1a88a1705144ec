/** @file Names beside nodes that are too small to hold them, wherever there is room. */

/** @import { Point } from "./camera.js" */
/** @import { Names } from "./names.js" */
/** @import { Id } from "./service.js" */
import { textWidth } from "./token.js";

const FONT_SIZE = 11;
const HEIGHT = 11;
const GAP = 8;
const SPECK = 4;
const LONGEST_NAME = 28;
/** Only so many nodes are tried, from the root down, since this runs for every frame. */
const MOST_TRIED = 200;
/** The side in pixels of the squares by which room is counted. */
const CELL = 2;

/** @typedef {Point & {width: number, height: number}} Box By its middle. */

/**
 * @param {(Point & {id: Id, isLeaf: boolean})[]} specks Those in view, from the root down.
 * @param {Names} names
 * @param {Box[]} obstacles
 * @param {{width: number, height: number}} view
 */
export function labels(specks, names, obstacles, view) {
  /** @type {Set<number>} */
  const taken = new Set();
  const take = (/** @type {Box} */ box) => {
    for (const cell of cellsOf(box)) taken.add(cell);
  };
  /** @param {Box} box */
  const isFree = (box) =>
    Math.min(box.x, view.width - box.x) > box.width / 2 &&
    Math.min(box.y, view.height - box.y) > box.height / 2 &&
    !cellsOf(box).some((cell) => taken.has(cell));
  obstacles.forEach(take);
  for (const { x, y } of specks) take({ x, y, width: SPECK, height: SPECK });

  const placed = [];
  for (const { x, y, id, isLeaf } of specks.slice(0, MOST_TRIED)) {
    const text = names.drawn(id, LONGEST_NAME);
    const width = textWidth(text, FONT_SIZE);
    const [across, down] = [width / 2 + GAP, HEIGHT / 2 + GAP];
    const [left, right] = [-across, across].map((offset) => ({ x: x + offset, y }));
    const [above, below] = [-down, down].map((offset) => ({ x, y: y + offset }));
    // Away from the side where the children are.
    const places = isLeaf ? [right, below] : [left, above, below, right];
    const place = places.find((it) => it && isFree({ ...it, width, height: HEIGHT }));
    if (!place) continue;
    take({ ...place, width: width + GAP, height: HEIGHT });
    placed.push({ id, text, place, width });
  }
  return placed;
}

/** @param {Box} box */
function cellsOf({ x, y, width, height }) {
  const cells = [];
  for (let row = Math.floor((y - height / 2) / CELL); row * CELL < y + height / 2; row++) {
    for (let column = Math.floor((x - width / 2) / CELL); column * CELL < x + width / 2; column++) {
      cells.push(row * 2 ** 16 + column);
    }
  }
  return cells;
}
