/** @file Asks the service how well a game was played. */

/** @import { Position } from "./position.js" */
/** @import { Turn } from "./service.js" */
/** @import { Setup } from "./setup.js" */
import { call } from "./service.js";

/** A longer game is listed this many moves at a time, with the mistakes among the others. */
const PAGE = 100;
/** So many turns fit the server's default answer size, were every one of them a mistake. */
const TURNS_PER_CALL = 40_000;

/**
 * @typedef {object} Review
 * @property {Position} game
 * @property {Turn[]} turns One page of them.
 * @property {Turn[]} mistakes All of the game's, blunders included.
 */

/**
 * With hints off, the review waits for the end. An opening alone is graded by the verdict.
 * @type {(setup: Setup, game: Position) => boolean}
 */
export const isReviewed = ({ hints }, { board, history, evaluation }) =>
  !evaluation.toMove || (history.length > 1 && (hints || !board.isDrawn));

/**
 * The first turn of the page that has the viewed move, or else of the last moves.
 * @param {Position} game
 * @param {number | undefined} viewed
 */
export function pageOf({ history }, viewed) {
  const last = Math.max(0, history.length - PAGE);
  return viewed === undefined || viewed >= last ? last : viewed - (viewed % PAGE);
}

/**
 * @param {Position} game
 * @param {number} firstTurn
 * @param {AbortSignal} signal
 * @returns {Promise<Review>}
 */
export async function review(game, firstTurn, signal) {
  const { board, history } = game;
  /** @param {object} which */
  const ask = async (which) =>
    (await call("Review", { tree: board.tree, history, ...which }, signal)).turns ?? [];

  const turns = await ask({ firstTurn, maxTurns: PAGE });
  if (history.length <= PAGE) {
    return { game, turns, mistakes: turns.filter(({ grade }) => grade !== "GRADE_BEST") };
  }
  const parts = [];
  for (let first = 0; first < history.length; first += TURNS_PER_CALL) {
    parts.push(await ask({ firstTurn: first, maxTurns: TURNS_PER_CALL, onlyMistakes: true }));
  }
  return { game, turns, mistakes: parts.flat() };
}

/**
 * The last move that changed who wins.
 * @param {Review} review
 */
export function decidingTurn({ mistakes }) {
  return mistakes.findLast(({ grade }) => grade === "GRADE_BLUNDER");
}
