/** @file Puts the service's numbers into words. */

/** @import { Position } from "./position.js" */
/** @import { Move } from "./service.js" */

export const PLAYERS = { 1: "Orange", 2: "Blue" };
export const OUTCOMES = {
  OUTCOME_WIN: { name: "win", verb: "wins", sign: "▲" },
  OUTCOME_DRAW: { name: "draw", verb: "draws", sign: "=" },
  OUTCOME_LOSS: { name: "loss", verb: "loses", sign: "▼" },
};

/** @param {string | number | bigint} value */
export function exact(value) {
  return BigInt(value).toLocaleString("en");
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/**
 * A number that fits under a node.
 * @param {string | bigint} value
 */
export function brief(value) {
  const number = BigInt(value);
  if (number < 100_000n) return String(number);
  return number < 10n ** 15n ? compact.format(number) : Number(number).toExponential(1);
}

/**
 * Such as "wins 8 to 3".
 * @param {Move} move
 */
export function result({ outcome, score, opponentScore }) {
  return `${OUTCOMES[outcome].verb} ${exact(score)} to ${exact(opponentScore)}`;
}

/**
 * Who wins and why. Without hints it gives nothing away before the end.
 * @param {Position} position
 * @param {boolean} hints
 * @returns {[string, string]}
 */
export function verdict(position, hints) {
  const { toMove, standings } = position.evaluation;
  if (toMove && !hints) return [`${PLAYERS[toMove]} to move`, rule(position)];
  const [first, second] = standings;
  const [leader, other] = second.outcome === "OUTCOME_WIN" ? [second, first] : [first, second];
  const name = PLAYERS[leader.player];
  const isDraw = leader.outcome === "OUTCOME_DRAW";
  const score = `${exact(leader.finalScore)} to ${exact(other.finalScore)}`;
  const headline = isDraw ? `A draw, ${score}` : `${name} ${toMove ? "wins" : "has won"} ${score}`;

  const part = share(position, leader.finalScore);
  if (!toMove) return [headline, `Nobody can move, and ${isDraw ? "each" : name} holds ${part}.`];
  if (position.history.length < 2) return [headline, split(position)];
  const racer = isDraw ? "each player" : name;
  return [headline, `With perfect play from here, ${racer} gets to ${part} first.`];
}

/**
 * What the player to move may do.
 * @param {Position} position
 */
export function rule({ history, evaluation: { toMove } }) {
  if (!toMove) return "The game is over.";
  const place = history.length < 2 ? "any free node" : "a free node next to one of their own";
  return `${PLAYERS[toMove]} may claim ${place}.`;
}

/**
 * How the opening divides the tree.
 * @param {Position} position
 */
function split(position) {
  const { board, history, evaluation, branches, reply } = position;
  const node = board.mention(history[0] ?? evaluation.best?.node ?? "");
  const opening = history.length > 0 ? node.replace(/^n/, "N") : `Opening on ${node}`;
  if (reply === undefined) return `${opening} leaves nothing to claim.`;
  const branch = branches.find(({ neighbor }) => neighbor === reply);
  if (!branch) return `${opening} is walled off from ${board.mention(reply)}, the best reply.`;
  const part = share(position, branch.weight);
  return evaluation.standings[1].outcome === "OUTCOME_WIN"
    ? `${opening} leaves a branch of ${part}, and ${board.mention(reply)} takes it.`
    : `${opening} leaves no branch of more than ${part}.`;
}

/**
 * Such as "8 of the 11 nodes".
 * @param {Position} position
 * @param {string} points
 */
function share({ board }, points) {
  const unit = `${board.blocked.size > 0 ? "unblocked " : ""}${board.isWeighted ? "point" : "node"}`;
  return `${exact(points)} of the ${count(board.total(), unit)}`;
}

/**
 * @param {number | bigint} amount
 * @param {string} unit
 */
export function count(amount, unit) {
  return `${exact(amount)} ${unit}${Number(amount) === 1 ? "" : "s"}`;
}
