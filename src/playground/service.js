/** @file The service's Connect routes. Every int64 stays a string, since a number would round it. */

/**
 * @typedef {string} Id
 * @typedef {1 | 2} Player
 * @typedef {"OUTCOME_WIN" | "OUTCOME_DRAW" | "OUTCOME_LOSS"} Outcome
 * @typedef {{id: Id, parent?: Id, left?: Id, right?: Id}} Node
 * @typedef {{nodes: Node[], weights?: Record<Id, string>, blocked?: Id[]}} Tree
 * @typedef {Record<string, string | number | boolean>} ParseOptions
 * @typedef {{options?: ParseOptions, summary: string}} Choice A way to read a refused text.
 * @typedef {{node: Id, outcome: Outcome, score: string, opponentScore: string}} Move
 *
 * @typedef {object} Standing
 * @property {Player} player
 * @property {string} score
 * @property {string} finalScore
 * @property {Outcome} outcome
 * @property {Id[]} [nodes]
 * @property {Id[]} [finalNodes]
 *
 * @typedef {object} Evaluation
 * @property {Player} [toMove]
 * @property {Move} [best]
 * @property {Move[]} [moves]
 * @property {[Standing, Standing]} standings
 * @property {Id[]} [line]
 *
 * @typedef {object} Parsed
 * @property {Tree} tree
 * @property {Record<Id, string>} [labels]
 * @property {string} format
 * @property {Id} [opponentMove]
 * @property {string[]} [notes]
 * @property {Record<Id, string>} [names]
 * @property {number} [weightDecimals]
 * @property {string[]} [columns]
 * @property {string} summary
 * @property {ParseOptions} [options]
 * @property {Id} [addedRoot]
 *
 * @typedef {object} Turn
 * @property {number} index
 * @property {Player} player
 * @property {Move} played
 * @property {Move} best
 * @property {"GRADE_BEST" | "GRADE_MISTAKE" | "GRADE_BLUNDER"} grade
 *
 * @typedef {object} Answers
 * @property {Parsed} ParseTree
 * @property {{canWin: boolean}} Respond
 * @property {Evaluation} Evaluate
 * @property {{turns?: Turn[]}} Review
 */

export const SERVICE = "treegame.v1.TreeGameService";

/** Milliseconds that a call may take: more than the server's default wait for memory. */
const PATIENCE = 15_000;
/** A large request gets longer, as if it were sent at this many bytes a millisecond. */
const SLOWEST_LINE = 100;

/** An error that the same call would get again, such as a cycle in the tree. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {string} field
   * @param {Choice[]} readings
   */
  constructor(message, field = "", readings = []) {
    super(message);
    this.field = field;
    this.readings = readings;
  }
}

/**
 * @template {keyof Answers} Method
 * @param {Method} method
 * @param {object} request
 * @param {AbortSignal} signal
 * @returns {Promise<Answers[Method]>}
 */
export async function call(method, request, signal) {
  const body = JSON.stringify(request);
  const patience = PATIENCE + Math.floor(body.length / SLOWEST_LINE);
  const timeout = AbortSignal.timeout(patience);
  const response = await fetch(`${SERVICE}/${method}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body,
    signal: AbortSignal.any([signal, timeout]),
  }).catch(() => undefined);
  const answer = await response?.json().catch(() => undefined);
  if (response?.ok && answer) return answer;
  if (answer?.code && answer.message) throw explain(answer);
  if (timeout.aborted) {
    throw new Error(`The server did not answer in ${Math.round(patience / 1000)} seconds.`);
  }
  throw new Error(`The server did not answer${response ? ` (HTTP ${response.status})` : ""}.`);
}

/**
 * @typedef {{reason?: string, fieldViolations?: {field: string}[], readings?: Choice[]}} Detail
 * @param {{code: string, message: string, details?: {debug?: Detail}[]}} failure
 */
function explain({ code, message, details = [] }) {
  /** @type {Detail} */
  const { reason, fieldViolations, readings } = Object.assign(
    {},
    ...details.map(({ debug }) => debug),
  );
  // Its message is about JSON that the user never saw.
  if (reason === "MALFORMED_MESSAGE") {
    return new Refusal("The tree or one of its options holds a value that the server cannot take.");
  }
  const sentence = message.replace(/^[a-z]/, (it) => it.toUpperCase()).replace(/[^.?]$/, "$&.");
  const isBusy = reason === "OVERLOADED" || reason === "SLOW_SENDER";
  const isFinal = code === "invalid_argument" || (code === "resource_exhausted" && !isBusy);
  return isFinal
    ? new Refusal(sentence, fieldViolations?.[0]?.field, readings)
    : new Error(sentence);
}
