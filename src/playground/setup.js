/** @file All that the user has done, as one value. Each action makes the next from the latest. */

/** @import { Board } from "./board.js" */
/** @import { Id } from "./service.js" */
/** @import { Source } from "./source.js" */
/** @import { Work } from "./work.js" */
import { isLost, isSameSource } from "./source.js";

/**
 * @typedef {Record<Id, string>} Amounts Weights in the file's unit, such as "2.5".
 *
 * @typedef {object} Edits
 * @property {Id[]} [blocked] In place of the source's.
 * @property {Amounts} [amounts] The weights that the user has set.
 * @property {Record<Id, string>} [points] A link's `weights`, until the source has been read.
 *
 * @typedef {object} Setup
 * @property {Source} source
 * @property {Source} [draft] What has been typed over the source and not analyzed.
 * @property {Edits} edits
 * @property {Work} [work] Absent until the source has been read.
 * @property {"text" | "options"} [change] What is new in the source since the moves and edits.
 * @property {Id[]} [moves] Absent for the source's own. Those that a block cuts off stay here.
 * @property {Id[]} [interrupted] The moves that a block cut off, while only the engine plays on.
 * @property {Id[]} [start] Where Restart goes. Absent for the source's own moves.
 * @property {boolean} [isPuzzle] Whether the engine opens on a node that can be beaten.
 * @property {Id} [puzzle] The node that the engine chose for that, and chooses again.
 * @property {number} [viewed] The move that the review looks back at, from 0.
 * @property {boolean} [isReplaying]
 * @property {string} side The player that the user plays, or "both".
 * @property {boolean} hints
 */

/**
 * A tree on which nothing has been done yet.
 * @param {Source} source
 * @param {{side: string, hints: boolean}} settings
 * @returns {Setup}
 */
export function fresh(source, { side, hints } = { side: "both", hints: true }) {
  return { source, edits: {}, side, hints };
}

/**
 * What was done goes along, until the reading shows whether this is the same tree.
 * @param {Setup} setup
 * @param {Source} source
 * @returns {Setup}
 */
export function withSource(setup, source) {
  if (source === setup.source) return { ...setup, draft: undefined };
  const change = source.content === setup.source.content ? (setup.change ?? "options") : "text";
  return { ...setup, source, draft: undefined, change };
}

/**
 * @param {Setup} setup
 * @param {Source} draft
 * @returns {Setup}
 */
export function withDraft(setup, draft) {
  return { ...setup, draft: isSameSource(setup.source, draft) ? undefined : draft };
}

/**
 * @param {Setup} setup
 * @param {Id[] | undefined} moves
 * @returns {Setup}
 */
export function withMoves(setup, moves) {
  return { ...setup, moves, interrupted: undefined, viewed: undefined, isReplaying: false };
}

/**
 * @param {Setup} setup
 * @param {number | undefined} player
 */
export function isEngine({ side }, player) {
  return player !== undefined && side !== "both" && side !== String(player);
}

/**
 * Without a drawing, the list of best moves is the way to play.
 * @type {(setup: Setup, board: Board | undefined) => boolean}
 */
export const showsHints = ({ hints, viewed }, board) =>
  hints || viewed !== undefined || board?.isDrawn === false;

/**
 * Whether Undo from one to the other would seem to do nothing.
 * @type {(a: Setup, b: Setup) => boolean}
 */
export const isSameStep = (a, b) =>
  a.side === b.side &&
  a.change === b.change &&
  !a.isReplaying === !b.isReplaying &&
  !isLost(a.source.content) &&
  isSameSource(a.source, b.source) &&
  isSameSource(a.draft, b.draft) &&
  isSameData(a.moves, b.moves) &&
  isSameData(a.edits.blocked, b.edits.blocked) &&
  isSameData(a.edits.amounts, b.edits.amounts);

/** @type {(a: unknown, b: unknown) => boolean} */
const isSameData = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);
