/** @file Lays a tree out upright or on its side, and shows the camera what there is to see. */

/** @import { Board } from "./board.js" */
/** @import { Camera } from "./camera.js" */
import { layOut, layOutSideways } from "./layout.js";
import { room, roomSideways } from "./token.js";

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
 * @param {Board} board
 * @param {Camera} camera
 * @param {boolean} isSideways
 */
export function frame(board, camera, isSideways) {
  const { nodes } = board.tree;
  if (!board.isDrawn) return [];
  if (!isSideways) {
    const { widthOf, levelHeight } = room(board);
    const spots = layOut(nodes, widthOf, levelHeight);
    camera.cover(spots, levelHeight, CROWDING);
    return spots;
  }
  const { sizeOf, gap } = roomSideways(board);
  const spots = layOutSideways(nodes, sizeOf, gap);
  camera.cover(spots, Math.max(...nodes.map(({ id }) => sizeOf(id).height)), 1);
  if (camera.fitScale < LEGIBLE) {
    // The last level's names stand beside their specks, and so reach further to the right.
    const overhang = (AMONG_SPECKS * (spots.at(-1)?.column ?? 0)) / 2;
    camera.reserve(Math.min(overhang, camera.width / 5));
  }
  return spots;
}
