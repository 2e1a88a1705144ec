/** @file Lays a tree out upright or on its side, and shows the camera what there is to see. */

/** @import { Board } from "./board.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Spot } from "./layout.js" */
import { layOut, layOutSideways } from "./layout.js";
import { brief } from "./numbers.js";
import { measure, TAG_HEIGHT, tagWidth } from "./token.js";

/** Below this scale, nodes are specks. */
export const LEGIBLE = 0.55;
/** Below this one, scores keep their size and say less. */
export const ROOMY = 0.9;
/** The scale of the names, and of the few whole nodes, among specks. */
export const AMONG_SPECKS = 0.8;
/** Small nodes take up some of the room between the levels of an upright tree. */
const CROWDING = 1.3;
/** A tree lies on its side where that makes its names this much larger. */
const WORTH_TURNING = 1.15;
const GAP = 5;

/**
 * Fits a new tree into the view: upright, unless its names are easier to read on its side.
 * @param {Board} board
 * @param {Camera} camera
 */
export function frameBest(board, camera) {
  /** @param {boolean} isSideways */
  const fitted = (isSideways) => {
    const spots = frame(board, camera, isSideways);
    camera.fit();
    return { spots, isSideways, scale: camera.nodeScale(ROOMY) };
  };
  const upright = fitted(false);
  if (board.names.areIds || upright.scale * WORTH_TURNING > ROOMY) return upright;
  const sideways = fitted(true);
  return sideways.scale > upright.scale * WORTH_TURNING ? sideways : fitted(false);
}

/**
 * Gives each node room for its tags: above and below it, or beside it in a tree on its side.
 * @type {(board: Board, camera: Camera, isSideways: boolean) => Spot[]}
 */
export function frame(board, camera, isSideways) {
  if (!board.isDrawn) return [];
  const nodes = board.tree.nodes.map((it) => ({ ...it, ...measure(board, it.id, isSideways) }));
  const [tallest, score] = [Math.max(...nodes.map(({ height }) => height)), scoreWidth(board)];
  if (!isSideways) {
    const levelHeight = tallest + 2 * TAG_HEIGHT + 2 * GAP;
    const spots = layOut(nodes, ({ width }) => Math.max(score, width + 3 * GAP), levelHeight);
    camera.cover(spots, levelHeight, CROWDING);
    return spots;
  }
  const gap = score + tagWidth(board.isWeighted ? "★ best ×999" : "★ best");
  const spots = layOutSideways(nodes, GAP, gap);
  camera.cover(spots, tallest + GAP, 1);
  if (camera.fitScale < LEGIBLE) {
    // The last level's names stand beside their specks, and so reach further to the right.
    const overhang = (AMONG_SPECKS * (spots.at(-1)?.column ?? 0)) / 2;
    camera.reserve(Math.min(overhang, camera.width / 5));
  }
  return spots;
}

/**
 * The room for a score, whichever is shown.
 * @param {Board} board
 */
function scoreWidth({ total, decimals }) {
  const split = (/** @type {bigint} */ part) =>
    tagWidth(`▲ ${brief(part, decimals)}–${brief(total - part, decimals)}`);
  return Math.max(...[1n, total / 3n, total / 2n].map(split)) + GAP;
}
