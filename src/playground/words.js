/** @file Puts the service's numbers into words. */

/** @import { Board } from "./board.js" */
/** @import { Position } from "./position.js" */
/** @import { Review } from "./review.js" */
/** @import { Move, Turn } from "./service.js" */
import { exact } from "./numbers.js";
import { decidingTurn } from "./review.js";

export const PLAYERS = { 1: "Orange", 2: "Blue" };
export const OUTCOMES = {
  OUTCOME_WIN: { name: "win", verb: "wins", sign: "▲" },
  OUTCOME_DRAW: { name: "draw", verb: "draws", sign: "=" },
  OUTCOME_LOSS: { name: "loss", verb: "loses", sign: "▼" },
};
export const GRADES = {
  GRADE_BEST: { name: "best", sign: "" },
  GRADE_MISTAKE: { name: "mistake", sign: "?" },
  GRADE_BLUNDER: { name: "blunder", sign: "??" },
};

export const capital = (/** @type {string} */ text) =>
  text.replace(/^[a-z]/, (it) => it.toUpperCase());

/**
 * Such as "wins 8 to 3".
 * @param {Board} board
 * @param {Move} move
 */
export function result(board, { outcome, score, opponentScore }) {
  return `${OUTCOMES[outcome].verb} ${board.amount(score)} to ${board.amount(opponentScore)}`;
}

/**
 * Such as "8 to 3", or "24 points to 22".
 * @type {(board: Board, own: string, other: string) => string}
 */
function score(board, own, other) {
  return `${board.isWeighted ? board.count(own) : board.amount(own)} to ${board.amount(other)}`;
}

/**
 * The winner at the end of perfect play first, or Orange in a draw.
 * @param {Position} position
 */
function ranking({ evaluation: { standings } }) {
  const [first, second] = standings;
  const [leader, other] = second.outcome === "OUTCOME_WIN" ? [second, first] : [first, second];
  return { leader, other, isDraw: leader.outcome === "OUTCOME_DRAW" };
}

/**
 * How the game ends with perfect play, or has ended: "Blue wins 8 to 3".
 * @param {Position} position
 */
export function ending(position) {
  const { leader, other, isDraw } = ranking(position);
  const isOver = !position.evaluation.toMove;
  const final = score(position.board, leader.finalScore, other.finalScore);
  if (isDraw) return `${isOver ? "a" : "it is a"} draw, ${final}`;
  return `${PLAYERS[leader.player]} ${isOver ? "has won" : "wins"} ${final}`;
}

/**
 * Why it ends that way.
 * @param {Position} position
 */
export function reason(position) {
  const { board, history, evaluation } = position;
  const { toMove, standings } = evaluation;
  const [first, second] = standings;
  const { leader, isDraw } = ranking(position);
  const name = PLAYERS[leader.player];
  const part = share(board, leader.finalScore);
  const reasons = [];
  if (history.length === 0) {
    reasons.push(
      `The best opening, or balance point, is ${board.names.mention(opening(position))}.`,
    );
  }
  if (isWalledOff(position)) {
    reasons.push(apart(position));
  } else if (!toMove) {
    reasons.push(`Nobody can move, and ${isDraw ? "each" : name} holds ${part}.`);
  } else if (history.length < 2) {
    reasons.push(split(position));
  } else {
    const racer = isDraw ? "each player" : name;
    reasons.push(`From here, ${racer} gets to ${part} first.`);
  }
  const unreached = board.total - BigInt(first.finalScore) - BigInt(second.finalScore);
  if (unreached > 0n) reasons.push(`Blocked nodes keep ${board.count(unreached)} from both.`);
  return reasons.join(" ");
}

/**
 * The player who has had to pass. Whoever passes once does so to the end.
 * @param {Position} position
 */
export function passer({ history, owners, evaluation: { toMove } }) {
  if (!toMove || owners.get(history.at(-1) ?? "") !== toMove) return undefined;
  return toMove === 1 ? 2 : 1;
}

/**
 * What LeetCode asks for, about the case as it was read.
 * @param {Board} board
 */
export function leetCode({ names, reading: { moves, leetCode } }) {
  if (!leetCode) return "";
  const { answer, output } = leetCode;
  const objection = output === !answer ? `, but the text's Output says ${output}` : "";
  return `For x = ${names.of(moves[0] ?? "")}, LeetCode's answer is ${answer}${objection}.`;
}

/** The first move, played or best. */
const opening = (/** @type {Position} */ { history, evaluation }) =>
  history[0] ?? evaluation.best?.node ?? "";

/** @param {Position} position */
function isWalledOff(position) {
  const { board, history } = position;
  const reply = history[1] ?? position.reply;
  return reply !== undefined && board.region(reply) !== board.region(opening(position));
}

/** @param {Position} position */
function apart({ board, history, reply, evaluation }) {
  const [orange, blue] = evaluation.standings;
  const parts = `Orange's part has ${board.count(orange.finalScore)} and Blue's ${board.amount(blue.finalScore)}`;
  if (history.length >= 2) return `Blocked nodes keep the players apart: ${parts}.`;
  return `Blocked nodes wall off the best reply, ${board.names.mention(reply ?? "")}: ${parts}.`;
}

/**
 * How the opening divides the tree.
 * @param {Position} position
 */
function split({ board, history, evaluation, reply }) {
  const [played] = history;
  const subject = played === undefined ? "It" : capital(board.names.mention(played));
  if (reply === undefined) return `${subject} leaves nothing to claim.`;
  // The best reply takes the heaviest branch, whole.
  const part = share(board, evaluation.standings[1].finalScore);
  return evaluation.standings[1].outcome === "OUTCOME_WIN"
    ? `${subject} leaves a branch of ${part}, and ${board.names.mention(reply)} takes it.`
    : `${subject} leaves no branch of more than ${part}.`;
}

/**
 * Such as "8 of the 11 nodes".
 * @param {Board} board
 * @param {string} points
 */
function share(board, points) {
  const whole = board.count(board.total, board.blocked.size > 0 ? "unblocked " : "");
  return `${board.amount(points)} of the ${whole}`;
}

/**
 * How a move compares with the best one.
 * @param {Board} board
 * @param {Turn} turn
 */
export function lesson(board, { player, played, best, grade }) {
  /** @param {Move} move */
  const end = ({ outcome, score: own, opponentScore }) =>
    `${OUTCOMES[outcome].verb} ${score(board, own, opponentScore)}`;
  const claim = `${PLAYERS[player]} claimed ${board.names.mention(played.node)}`;
  if (grade === "GRADE_BEST") {
    const article = played.node === best.node ? "the" : "a";
    return `${claim}, ${article} best move: with perfect play it ${end(played)}.`;
  }
  const fault = `${claim}, a ${GRADES[grade].name}: with perfect play it ${end(played)}.`;
  return `${fault} Best was ${board.names.mention(best.node)}, which ${end(best)}.`;
}

/**
 * Where a finished game was decided.
 * @param {Review} review
 */
export function decision(review) {
  const turn = decidingTurn(review);
  if (!turn) return "No move changed the outcome: the tree decided it from the start.";
  const { index, player, played, best } = turn;
  const claim = `${PLAYERS[player]} claimed ${review.game.board.names.mention(played.node)}`;
  const loss = OUTCOMES[best.outcome].name;
  return `It was decided at move ${exact(index + 1)}, when ${claim} and gave up a ${loss}.`;
}
