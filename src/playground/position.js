/** @file Asks the service about a position, and indexes its answer by node. */

/** @import { Board } from "./board.js" */
/** @import { Evaluation, Id, Move, Player } from "./service.js" */
import { call, Refusal } from "./service.js";

/** How many of the best moves are listed beside the drawing. */
export const MOST_LISTED = 5;
/** A replay of any tree takes about this many steps at most. */
const REPLAY_STEPS = 40;

/**
 * @typedef {object} Position
 * @property {Board} board
 * @property {Id[]} history
 * @property {Evaluation} evaluation After the first two moves, its `line` is one step of a replay.
 * @property {Map<Id, Move>} moves Every legal move, if the tree is drawn.
 * @property {Map<Id, Player>} owners Who holds each node now.
 * @property {Map<Id, Player>} heirs Who holds each node after perfect play.
 * @property {Id | undefined} reply The best reply to the opening, played or best, until there is one.
 * @property {Id} [illegal] The move before which the history was cut off.
 */

/**
 * A history that the service refuses is cut off before its first illegal move.
 * @param {Board} board
 * @param {Id[]} history
 * @param {AbortSignal} signal
 * @param {number} maxMoves
 * @returns {Promise<Position>}
 */
export async function analyze(
  board,
  history,
  signal,
  maxMoves = board.isDrawn ? board.size : MOST_LISTED,
) {
  const request = {
    tree: board.tree,
    history,
    maxMoves,
    maxLine: history.length < 2 ? 2 : Math.ceil(board.size / REPLAY_STEPS),
    includeNodes: true,
  };
  try {
    const evaluation = await call("Evaluate", request, signal);
    /** @param {"nodes" | "finalNodes"} list */
    const holders = (list) =>
      new Map(evaluation.standings.flatMap((it) => (it[list] ?? []).map((id) => [id, it.player])));
    return {
      board,
      history,
      evaluation,
      moves: new Map(evaluation.moves?.map((move) => [move.node, move])),
      owners: holders("nodes"),
      heirs: holders("finalNodes"),
      reply: evaluation.line?.[1 - history.length],
    };
  } catch (error) {
    const turn = error instanceof Refusal && Number(/^history\[(\d+)]$/.exec(error.field)?.[1]);
    if (turn === false || !(turn < history.length)) throw error;
    return { illegal: history[turn], ...(await analyze(board, history.slice(0, turn), signal)) };
  }
}
