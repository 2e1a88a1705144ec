/** @file What follows from a setup once it has its answers: clicks take effect, the engine moves. */

/** @import { Answers } from "./analysis.js" */
/** @import { Board } from "./board.js" */
/** @import { Position } from "./position.js" */
/** @import { Id } from "./service.js" */
/** @import { Setup } from "./setup.js" */
import { count, fitsInt64, toPoints } from "./numbers.js";
import { isEngine, withMoves } from "./setup.js";
import { capital, PLAYERS } from "./words.js";
import { carryOver, withEdits } from "./work.js";

/** Milliseconds before the engine's move, and between the larger steps of a replay. */
const PAUSE = 450;
const SHORT_PAUSE = 120;
/** A puzzle opens on one of this many losing nodes, those that lose by the least. */
const PUZZLE_OPENINGS = 3;

/**
 * A click, until there is an answer to judge it by.
 * @typedef {object} Pick
 * @property {string} tool
 * @property {{id: Id, name: string}} [node] As it was shown. Absent for whichever move is best.
 * @property {string} weight As it was typed.
 */

/**
 * The same step carried on, if that follows at once.
 * @param {Setup} setup
 * @param {Answers} answers
 * @returns {{next: Setup, remark?: string} | undefined}
 */
export function settle(setup, { board, game }) {
  if (!board) return undefined;
  if (setup.isCarried) return carryOver(setup, board.reading);
  if (!setup.work) return { next: withEdits(setup, board.reading, setup.edits) };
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
  return undefined;
}

/**
 * @param {Pick} pick
 * @param {Setup} setup
 * @param {Answers} answers
 * @returns {Setup | string | undefined} The next step, an objection, or nothing just yet.
 */
export function judge({ tool, node, weight }, setup, { board, position }) {
  if (!board) return undefined;
  // It was made on the last tree's drawing, while this one was loading.
  if (node && (!board.reading.parents.has(node.id) || board.names.of(node.id) !== node.name)) {
    return `Your click on “${node.name}” was on the last tree, so it changes nothing here.`;
  }
  const latest = { ...setup, viewed: undefined };
  if (node && tool === "block") return block(latest, board, node.id);
  if (node && tool === "weigh") return weigh(latest, board, node.id, weight);

  if (!position) return undefined;
  const { history, evaluation } = position;
  if (setup.viewed === undefined && isEngine(setup, evaluation.toMove)) return undefined;
  if (!evaluation.best) return "The game is over. Restart plays it again.";
  const id = node?.id ?? evaluation.best.node;
  return objection(position, id) ?? withMoves(setup, [...history, id]);
}

/** @type {(position: Position, id: Id) => string | undefined} */
function objection({ board, history, owners, evaluation: { toMove = 1 } }, id) {
  const [node, owner] = [capital(board.names.mention(id)), owners.get(id)];
  if (owner) return `${node} is taken: ${PLAYERS[owner]} holds it.`;
  if (board.blocked.has(id)) return `${node} is blocked.`;
  if (history.length < 2 || board.neighbors(id).some((it) => owners.get(it) === toMove)) {
    return undefined;
  }
  return `${node} is not next to a node that ${PLAYERS[toMove]} holds.`;
}

/** @type {(setup: Setup, board: Board, id: Id) => Setup | string} */
function block(setup, board, id) {
  const isLastFree = !board.blocked.has(id) && board.blocked.size === board.size - 1;
  if (isLastFree) return "The last free node cannot be blocked.";
  const whole = withMoves(setup, setup.interrupted ?? setup.moves);
  return withEdits(whole, board.reading, board.withBlockToggled(id));
}

/** @type {(setup: Setup, board: Board, id: Id, weight: string) => Setup | string} */
function weigh(setup, board, id, weight) {
  const points = toPoints(weight, board.decimals);
  if (points === undefined) {
    return board.decimals
      ? `A weight here is 0 or more, with up to ${count(board.decimals, "decimal")}.`
      : "A weight here is a whole number, 0 or more.";
  }
  if (String(points) === board.weight(id)) {
    return `${capital(board.names.mention(id))} is worth ${board.amount(points)} already.`;
  }
  const others = [...board.reading.parents.keys()].filter((other) => other !== id);
  if (!fitsInt64(board.sum(others) + points)) {
    return "That weight makes the tree's total too large.";
  }
  return withEdits(setup, board.reading, board.withWeight(id, points));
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
  const interrupted = setup.interrupted ?? (game.illegal === undefined ? undefined : setup.moves);

  const opening = setup.isPuzzle && !setup.isReplaying && beatableOpening(game);
  if (opening) {
    // Restart poses the same puzzle, unless the tree came with a position.
    const start = setup.start ?? (game.board.reading.moves.length > 0 ? undefined : [opening]);
    return { next: { ...setup, moves: [opening], start, interrupted }, pause: 0 };
  }
  const user = standings.find(({ player }) => !isEngine(setup, player));
  const hasSay = !setup.isReplaying && user?.nodes?.length !== user?.finalNodes?.length;
  const moves = hasSay || game.history.length < 2 ? line.slice(0, 1) : line;
  const next = { ...setup, moves: [...game.history, ...moves], interrupted };
  return { next, pause: moves.length > 1 ? SHORT_PAUSE : PAUSE };
}

/** @param {Position} game */
function beatableOpening({ history, evaluation: { moves = [] } }) {
  if (history.length > 0) return undefined;
  const close = moves.filter(({ outcome }) => outcome === "OUTCOME_LOSS").slice(0, PUZZLE_OPENINGS);
  return close[Math.floor(Math.random() * close.length)]?.node;
}
