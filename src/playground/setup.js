/** @file All that the user has done, as one value. Each action makes the next from the latest. */

/** @import { Id, Terrain } from "./service.js" */

/**
 * What was typed, pasted or opened. It has neither text nor data if a reload could not keep it.
 * @typedef {object} Content
 * @property {string} [text]
 * @property {string} [data] In base64, the bytes of a file that is not UTF-8.
 * @property {string} [file] The name of the file that it came from.
 * @property {{fragment: string, message: string}} [damage] The link that should have held it.
 *
 * @typedef {Record<string, string>} Options Those that are set, by their fields in `ParseOptions`.
 * @typedef {{content: Content, options: Options}} Source
 *
 * A click on a node, until there is an answer to judge it by.
 * @typedef {object} Pick
 * @property {string} tool
 * @property {Id} id
 * @property {string} name As it was shown.
 * @property {string} weight As it was typed.
 *
 * @typedef {object} Setup
 * @property {Source} source
 * @property {Source} [draft] What has been typed over the source and not analyzed.
 * @property {Terrain} edits Take the place of the source's weights or blocked nodes.
 * @property {Id[]} [moves] Absent for the source's own. Those that a block cuts off stay here.
 * @property {Id[]} [start] Where Restart goes, if not to the source's own moves.
 * @property {Pick[]} picks
 * @property {number} [viewed] The move that the review looks back at, from 0.
 * @property {boolean} [isReplaying]
 * @property {string} side The player that the user plays, or "both".
 * @property {boolean} hints
 */

/**
 * A tree on which nothing has been done yet.
 * @param {Source} source
 * @param {{side: string, hints: boolean}} settings
 * @returns {Setup}
 */
export function fresh(source, { side, hints } = { side: "both", hints: true }) {
  return { source, edits: {}, picks: [], side, hints };
}

/**
 * The same source again keeps all that was done on it.
 * @param {Setup} setup
 * @param {Source} source
 * @returns {Setup}
 */
export function withSource(setup, source) {
  if (isSameSource(setup.source, source)) return { ...setup, draft: undefined };
  if (!isSameContent(setup.source.content, source.content)) return fresh(source, setup);
  const changed = differences(setup.source.options, source.options);
  if (!changed.every((name) => KEEP_THE_NODES.includes(name))) return fresh(source, setup);
  const keepsWeights = changed.every((name) => name === "name_column");
  const edits = keepsWeights ? setup.edits : { blocked: setup.edits.blocked };
  return { ...setup, source, edits, draft: undefined };
}

/** The options that change no node's id and no link. */
const KEEP_THE_NODES = ["name_column", "weight_column", "decimal_mark"];

/**
 * @param {Setup} setup
 * @param {Source} draft
 * @returns {Setup}
 */
export function withDraft(setup, draft) {
  return { ...setup, draft: isSameSource(setup.source, draft) ? undefined : draft };
}

/**
 * @param {Setup} setup
 * @param {Id[] | undefined} moves
 * @returns {Setup}
 */
export function withMoves(setup, moves) {
  return { ...setup, moves, picks: [], viewed: undefined, isReplaying: false };
}

/**
 * @param {Setup} setup
 * @param {number | undefined} player
 */
export function isEngine({ side }, player) {
  return player !== undefined && side !== "both" && side !== String(player);
}

/** @param {Content} content */
export function isLost({ text, data }) {
  return text === undefined && data === undefined;
}

/** @type {(a: Content, b: Content) => boolean} */
export const isSameContent = (a, b) => a.text === b.text && a.data === b.data;

/** @type {(a: Source, b: Source) => boolean} */
export const isSameSource = (a, b) =>
  isSameContent(a.content, b.content) && differences(a.options, b.options).length === 0;

/** @type {(a: Options, b: Options) => string[]} */
const differences = (a, b) => Object.keys({ ...a, ...b }).filter((name) => a[name] !== b[name]);
