/** @file Carries the user's moves, blocks and weights over to another reading of the same tree. */

/** @import { Reading } from "./reading.js" */
/** @import { Id, Terrain } from "./service.js" */
/** @import { Setup } from "./setup.js" */
import { exact, toPoints } from "./numbers.js";
import { fresh, withMoves } from "./setup.js";

/**
 * The tree that a setup was made on, and how its edits differ from what was read.
 * @typedef {object} Work
 * @property {number} shape
 * @property {Id[]} opening The moves that the text came with.
 * @property {Id[]} blocked
 * @property {Id[]} unblocked
 * @property {Record<string, [Id, string][]>} weights For each scoring column, in its unit.
 */

const columnOf = (/** @type {Setup} */ { source }) => `by ${source.options.weight_column ?? ""}`;

/** @type {(ids: Id[], unwanted: Id[]) => Id[]} */
function without(ids, unwanted) {
  const set = new Set(unwanted);
  return ids.filter((id) => !set.has(id));
}

/** @type {(setup: Setup, reading: Reading, edits: Terrain) => Setup} */
export function withEdits(setup, { parsed, parents, shape, moves }, edits) {
  const { weights = {}, blocked = [] } = parsed.tree;
  const now = { weights, blocked, ...edits };
  /** @type {[Id, string][]} */
  const weighed = [];
  for (const id of parents.keys()) {
    const points = now.weights[id] ?? "1";
    if (points !== (weights[id] ?? "1")) weighed.push([id, exact(points, parsed.weightDecimals)]);
  }
  const work = {
    shape,
    opening: moves,
    blocked: without(now.blocked, blocked),
    unblocked: without(blocked, now.blocked),
    weights: { ...setup.work?.weights, [columnOf(setup)]: weighed },
  };
  return { ...setup, edits, work };
}

/**
 * Keeps what still applies now that the source has been read, and says what does not.
 * @type {(setup: Setup, reading: Reading) => {next: Setup, remark?: string}}
 */
export function carryOver(setup, reading) {
  const { work, edits, moves = [], start } = setup;
  const hasPlayed = moves.length > (start ?? work?.opening ?? []).length;
  if (work?.shape !== reading.shape) {
    const next = fresh(setup.source, setup);
    if (!hasPlayed && !edits.blocked && !edits.weights) return { next };
    return { next, remark: "This is another tree, so it starts afresh. Undo goes back." };
  }

  const weighed = work.weights[columnOf(setup)] ?? [];
  const carried = { ...blocksOn(reading, work), ...weightsOn(reading, weighed) };
  const next = withEdits({ ...setup, isCarried: false }, reading, carried);
  if (String(work.opening) !== String(reading.moves)) {
    const remark = hasPlayed ? "The text has another x, so the game starts afresh." : undefined;
    return { next: withMoves({ ...next, start: undefined }, undefined), remark };
  }
  if (edits.weights && !carried.weights) {
    return { next, remark: "The weights that you set belong to their column, and return with it." };
  }
  return { next };
}

/** @type {(reading: Reading, work: Work) => Terrain} */
function blocksOn({ parsed }, { blocked, unblocked }) {
  if (blocked.length + unblocked.length === 0) return {};
  return { blocked: [...new Set([...without(parsed.tree.blocked ?? [], unblocked), ...blocked])] };
}

/** @type {(reading: Reading, weighed: [Id, string][]) => Terrain} */
function weightsOn({ parsed }, weighed) {
  if (weighed.length === 0) return {};
  const weights = { ...parsed.tree.weights };
  for (const [id, amount] of weighed) {
    const points = toPoints(amount, parsed.weightDecimals ?? 0);
    if (points !== undefined) weights[id] = String(points);
  }
  return { weights };
}
