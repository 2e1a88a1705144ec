/** @file Asks the service about a position, and indexes its answer by node. */

/** @import { Board } from "./board.js" */
/** @import { Branch, Evaluation, Id, Move, Player } from "./service.js" */
import { call, Refusal } from "./service.js";

/** How many of the best moves are listed beside the drawing. */
export const MOST_LISTED = 5;
/** A replay of any tree takes about this many steps at most. */
const REPLAY_STEPS = 40;

/**
 * @typedef {object} Position
 * @property {Board} board
 * @property {Id[]} history
 * @property {Evaluation} evaluation Its `line` is one step of a replay.
 * @property {Map<Id, Move>} moves Every legal move, if the tree is drawn.
 * @property {Map<Id, Player>} owners Who holds each node now.
 * @property {Map<Id, Player>} heirs Who holds each node after perfect play.
 * @property {Branch[]} branches Around the opening, played or best, until there is a reply.
 * @property {Id | undefined} reply The best reply to that opening.
 * @property {string} [fault] Why the history is shorter than the one asked about.
 */

/**
 * A history that the service refuses is cut off before its first illegal move.
 * @param {Board} board
 * @param {Id[]} history
 * @param {AbortSignal} signal
 * @returns {Promise<Position>}
 */
export async function analyze(board, history, signal) {
  const request = {
    tree: board.tree,
    history,
    maxMoves: board.isDrawn ? board.size : MOST_LISTED,
    maxLine: history.length < 2 ? 1 : Math.ceil(board.size / REPLAY_STEPS),
    includeNodes: true,
  };
  try {
    const evaluation = await call("Evaluate", request, signal);
    /** @param {"nodes" | "finalNodes"} list */
    const holders = (list) =>
      new Map(evaluation.standings.flatMap((it) => (it[list] ?? []).map((id) => [id, it.player])));
    const [method, fields] = question(board, history);
    /** @type {{branches?: Branch[], bestReply?: Id}} */
    const split = method === "Evaluate" ? {} : await call(method, fields, signal);
    return {
      board,
      history,
      evaluation,
      moves: new Map(evaluation.moves?.map((move) => [move.node, move])),
      owners: holders("nodes"),
      heirs: holders("finalNodes"),
      branches: split.branches ?? [],
      reply: method === "Open" ? split.bestReply : evaluation.best?.node,
    };
  } catch (error) {
    const turn = error instanceof Refusal && Number(/^history\[(\d+)]$/.exec(error.field)?.[1]);
    if (turn === false || !(turn < history.length)) throw error;
    const fault = `Move ${turn + 1} is not legal here, so the game stops before it.`;
    return { ...(await analyze(board, history.slice(0, turn), signal)), fault };
  }
}

/**
 * The method that is meant for this point of a game, and its request.
 * @param {Board} board
 * @param {Id[]} history
 * @returns {["Open" | "Respond" | "Evaluate", object]}
 */
export function question({ tree }, history) {
  if (history.length === 0) return ["Open", { tree }];
  if (history.length === 1) return ["Respond", { tree, opponent_move: history[0] }];
  return ["Evaluate", { tree, history }];
}
