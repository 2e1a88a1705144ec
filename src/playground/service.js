/** @file The service's Connect routes. Every int64 stays a string, since a number would round it. */

/**
 * @typedef {string} Id
 * @typedef {1 | 2} Player
 * @typedef {"OUTCOME_WIN" | "OUTCOME_DRAW" | "OUTCOME_LOSS"} Outcome
 * @typedef {{id: Id, parent?: Id, left?: Id, right?: Id}} Node
 * @typedef {{weights?: Record<Id, string>, blocked?: Id[]}} Terrain
 * @typedef {{nodes: Node[]} & Terrain} Tree
 * @typedef {{node: Id, outcome: Outcome, score: string, opponentScore: string}} Move
 * @typedef {{neighbor: Id, weight: string}} Branch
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
 *
 * @typedef {object} Answers
 * @property {Parsed} ParseTree
 * @property {Evaluation} Evaluate
 * @property {{branches?: Branch[], bestReply?: Id}} Open
 * @property {{branches?: Branch[]}} Respond
 */

export const SERVICE = "treegame.v1.TreeGameService";

/** The service's own account of why it gave no answer. */
export class Refusal extends Error {
  /** @param {{code: string, message: string, details?: {debug?: {fieldViolations?: {field: string}[]}}[]}} body */
  constructor({ code, message, details = [] }) {
    super(message);
    /** Whether asking again would be of no use. */
    this.isFinal = code === "invalid_argument";
    this.field = details.flatMap((it) => it.debug?.fieldViolations ?? [])[0]?.field ?? "";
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
  const response = await fetch(`${SERVICE}/${method}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(request),
    signal,
  }).catch(() => undefined);
  const body = await response?.json().catch(() => undefined);
  if (response?.ok && body) return body;
  if (body?.message) throw new Refusal(body);
  throw new Error(`The server did not answer${response ? ` (HTTP ${response.status})` : ""}.`);
}
