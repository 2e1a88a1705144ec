/** @file What follows from a setup once it has its answers: clicks take effect, the engine moves. */

/** @import { Answers } from "./analysis.js" */
/** @import { Board } from "./board.js" */
/** @import { Position } from "./position.js" */
/** @import { Pick, Setup } from "./setup.js" */
import { count, fitsInt64, toPoints } from "./numbers.js";
import { isEngine } from "./setup.js";
import { rule } from "./words.js";

/** Milliseconds before the engine's move, and between the larger steps of a replay. */
const PAUSE = 450;
const SHORT_PAUSE = 120;

/**
 * The next setup, if one follows at once.
 * @param {Setup} setup
 * @param {Answers} answers
 * @returns {{next: Setup, objection?: string} | undefined}
 */
export function settle(setup, { board, game, position }) {
  if (!board) return undefined;
  if (!setup.moves) return { next: { ...setup, moves: board.reading.moves } };
  if (game && !game.evaluation.toMove) {
    if (setup.isReplaying) return { next: { ...setup, isReplaying: false } };
    // A link to a finished game is no place to start from.
    if (setup.start === setup.moves) return { next: { ...setup, start: undefined } };
  }
  // It was picked from the review of a longer game, while that was still on screen.
  if (game && setup.viewed !== undefined && setup.viewed >= game.history.length) {
    return { next: { ...setup, viewed: undefined } };
  }
  const [pick, ...picks] = setup.picks;
  const change = pick && judge(pick, setup, board, position);
  if (!change) return undefined;
  if (typeof change === "string") return { next: { ...setup, picks }, objection: change };
  return { next: { ...setup, ...change, picks, viewed: undefined } };
}

/**
 * @param {Pick} pick
 * @param {Setup} setup
 * @param {Board} board
 * @param {Position | undefined} position
 * @returns {Partial<Setup> | string | undefined} A change, an objection, or nothing just yet.
 */
function judge({ tool, id, name, weight }, setup, board, position) {
  // It was made on the last tree's drawing, while this one was loading.
  if (!board.reading.parents.has(id) || board.names.of(id) !== name) {
    return `Your click on “${name}” was on the last tree, so it changes nothing here.`;
  }
  if (tool === "block") {
    const isLastFree = !board.blocked.has(id) && board.blocked.size === board.size - 1;
    if (isLastFree) return "The last free node cannot be blocked.";
    return { edits: board.withBlockToggled(id) };
  }
  if (tool === "weigh") return weigh(board, id, weight);

  if (!position) return undefined;
  const { history, evaluation, moves } = position;
  if (setup.viewed === undefined && isEngine(setup, evaluation.toMove)) return undefined;
  // Of a tree that is not drawn only the best moves are listed, so the service judges the others.
  const mayBeLegal = board.isDrawn ? moves.has(id) : evaluation.toMove;
  return mayBeLegal ? { moves: [...history, id] } : rule(position);
}

/** @type {(board: Board, id: string, weight: string) => Partial<Setup> | string} */
function weigh(board, id, weight) {
  const points = toPoints(weight, board.decimals);
  if (points === undefined) {
    return board.decimals
      ? `A weight here is 0 or more, with up to ${count(board.decimals, "decimal")}.`
      : "A weight here is a whole number, 0 or more.";
  }
  const others = [...board.reading.parents.keys()].filter((other) => other !== id);
  if (!fitsInt64(board.sum(others) + points))
    return "That weight makes the tree's total too large.";
  return { edits: board.withWeight(id, points) };
}

/**
 * The engine's move or a replay's next step, if one is due: several where the user has no say.
 * @param {Setup} setup
 * @param {Answers} answers
 * @returns {{next: Setup, pause: number} | undefined}
 */
export function playOn(setup, { game }) {
  if (!game || setup.viewed !== undefined) return undefined;
  const { toMove, line = [], standings } = game.evaluation;
  if (!toMove || !(setup.isReplaying || isEngine(setup, toMove))) return undefined;
  const user = standings.find(({ player }) => !isEngine(setup, player));
  const hasSay = !setup.isReplaying && user?.nodes?.length !== user?.finalNodes?.length;
  const moves = hasSay || game.history.length < 2 ? line.slice(0, 1) : line;
  const next = { ...setup, moves: [...game.history, ...moves] };
  return { next, pause: moves.length > 1 ? SHORT_PAUSE : PAUSE };
}
