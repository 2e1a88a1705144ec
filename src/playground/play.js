/** @file What follows from a setup once it has its answers: clicks take effect, the engine moves. */

/** @import { Answers } from "./analysis.js" */
/** @import { Position } from "./position.js" */
/** @import { Id } from "./service.js" */
/** @import { Setup } from "./setup.js" */
import { Board } from "./board.js";
import { fitsInt64, toAmount } from "./numbers.js";
import { isReviewed } from "./review.js";
import { isEngine, withMoves } from "./setup.js";
import { capital, PLAYERS } from "./words.js";
import { carryOver, withFormer } from "./work.js";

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
 * @property {string} [weight] As it was typed.
 */

/**
 * The same step carried on, if that follows at once.
 * @param {Setup} setup
 * @param {Answers} answers
 * @returns {{next: Setup, remark?: string} | undefined}
 */
export function settle(setup, { former, reading, board, game }) {
  if (former) return { next: withFormer(setup, former) };
  if (reading) return carryOver(setup, reading);
  if (!board) return undefined;
  const { moves } = board.reading;
  if (!setup.moves) return { next: { ...setup, moves, start: setup.start ?? moves } };
  if (game && !game.evaluation.toMove) {
    if (setup.isReplaying) return { next: { ...setup, isReplaying: false } };
    // A link to a finished game is no place to start from.
    const startsAtEnd = String(setup.start) === String(setup.moves);
    if (startsAtEnd && setup.start !== moves) return { next: { ...setup, start: moves } };
  }
  // It was picked from the review of another game, while that was still on screen.
  if (game && setup.viewed !== undefined) {
    const isGone = setup.viewed >= game.history.length || !isReviewed(setup, game);
    if (isGone) return { next: { ...setup, viewed: undefined } };
  }
  return undefined;
}

/**
 * @param {Pick} pick
 * @param {Setup} setup
 * @param {Answers} answers
 * @returns {Setup | string | undefined} The next step, an objection, or nothing just yet.
 */
export function judge({ tool, node, weight = "" }, setup, { board, position }) {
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
function objection({ board, history, owners, evaluation: { toMove = 1, standings } }, id) {
  const [node, owner] = [capital(board.names.mention(id)), owners.get(id)];
  if (owner) return `${node} is taken: ${PLAYERS[owner]} holds it.`;
  if (board.blocked.has(id)) return `${node} is blocked.`;
  const { parents } = board.reading;
  const touches = (/** @type {Id} */ it) => parents.get(it) === id || parents.get(id) === it;
  if (history.length < 2 || standings[toMove - 1]?.nodes?.some(touches)) return undefined;
  return `${node} is not next to a node that ${PLAYERS[toMove]} holds.`;
}

/** @type {(setup: Setup, board: Board, id: Id) => Setup | string} */
function block(setup, board, id) {
  const blocked = new Set(board.blocked);
  if (!blocked.delete(id)) blocked.add(id);
  if (blocked.size === board.size) return "The last free node cannot be blocked.";
  const edits = { ...setup.edits, blocked: [...blocked] };
  return withMoves({ ...setup, edits }, setup.interrupted ?? setup.moves);
}

/** @type {(setup: Setup, board: Board, id: Id, weight: string) => Setup | string} */
function weigh(setup, board, id, weight) {
  const amount = toAmount(weight);
  if (!amount) return "A weight is a number, 0 or more, such as 5 or 1,250.5.";
  if (amount === toAmount(board.amount(board.weight(id)))) {
    return `${capital(board.names.mention(id))} is worth ${amount} already.`;
  }
  const edits = { ...setup.edits, amounts: { ...setup.edits.amounts, [id]: amount } };
  const total = new Board(board.reading, edits).sum([...board.reading.parents.keys()]);
  return fitsInt64(total) ? { ...setup, edits } : "That weight makes the tree's total too large.";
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

  const puzzle = setup.isPuzzle && isEngine(setup, toMove) && beatableOpening(game, setup.puzzle);
  if (puzzle) return { next: { ...setup, moves: [puzzle], puzzle, interrupted }, pause: 0 };
  const user = standings.find(({ player }) => !isEngine(setup, player));
  const hasSay = !setup.isReplaying && user?.nodes?.length !== user?.finalNodes?.length;
  const moves = hasSay || game.history.length < 2 ? line.slice(0, 1) : line;
  const next = { ...setup, moves: [...game.history, ...moves], interrupted };
  return { next, pause: moves.length > 1 ? SHORT_PAUSE : PAUSE };
}

/** @type {(game: Position, earlier: Id | undefined) => Id | undefined} */
function beatableOpening({ history, evaluation: { moves = [] } }, earlier) {
  if (history.length > 0) return undefined;
  const close = moves.filter(({ outcome }) => outcome === "OUTCOME_LOSS").slice(0, PUZZLE_OPENINGS);
  const again = close.find(({ node }) => node === earlier);
  return (again ?? close[Math.floor(Math.random() * close.length)])?.node;
}
