/** @file A position in the address's fragment, which browsers keep from servers and their logs. */

/** @import { Source } from "./board.js" */
/** @import { Position } from "./position.js" */
/** @import { Id, Terrain } from "./service.js" */

export const LONGEST_LINK = 200_000;

/**
 * @typedef {{side: string, hints: boolean}} Settings
 * @typedef {{source: Source, edits?: Terrain, history?: Id[] | undefined}} Setup
 */

/**
 * @param {Position} position
 * @param {Settings} settings
 * @returns {string | undefined} Nothing if it would be too long.
 */
export function encode({ board, history }, { side, hints }) {
  const { source, parsed, edits } = board;
  // A file that is not plain UTF-8 goes in as the service read it.
  const text = source.text ?? JSON.stringify({ tree: parsed.tree, labels: parsed.labels });
  const fields = new URLSearchParams(source.text === undefined ? {} : source.options);
  fields.set("moves", history.join());
  if (edits.blocked) fields.set("blocked", edits.blocked.join());
  if (edits.weights) fields.set("weights", Object.entries(edits.weights).map(pair).join());
  if (side !== "both") fields.set("side", side);
  if (!hints) fields.set("hints", "off");
  // Half of a table is a tree too, so the length comes first and shows when a link is cut short.
  fields.set("length", String(text.length));
  fields.set("tree", text);
  const fragment = `#${fields}`.replace(/%2C(?!$)/g, ",");
  return fragment.length <= LONGEST_LINK ? fragment : undefined;
}

/** @param {[Id, string]} entry */
const pair = (entry) => entry.join("*");

/**
 * @param {string} fragment
 * @returns {Setup & Settings}
 */
export function decode(fragment) {
  const { tree, length, moves, blocked, weights, side, hints, ...options } = Object.fromEntries(
    new URLSearchParams(fragment.slice(1)),
  );
  if (tree === undefined) throw damaged("it holds no tree");
  if (length && length !== String(tree.length)) throw damaged("its tree was cut short or changed");
  /** @type {Terrain} */
  const edits = {};
  if (blocked !== undefined) edits.blocked = list("blocked", blocked, ID);
  if (weights !== undefined) {
    edits.weights = Object.fromEntries(list("weights", weights, WEIGHT).map((it) => it.split("*")));
  }
  return {
    source: { text: tree, options },
    edits,
    history: moves === undefined ? undefined : list("moves", moves, ID),
    side: side === "1" || side === "2" ? side : "both",
    hints: hints !== "off",
  };
}

/** Numbers as the service writes them, since the page compares them as text. */
const ID = /^(0|-?[1-9]\d*)$/;
const WEIGHT = /^(0|-?[1-9]\d*)\*(0|[1-9]\d*)$/;

/**
 * @param {string} name
 * @param {string} text
 * @param {RegExp} pattern
 */
function list(name, text, pattern) {
  const items = text ? text.split(",") : [];
  if (items.every((item) => pattern.test(item))) return items;
  throw damaged(`“${name}” is not a list of numbers`);
}

/** @param {string} fault */
const damaged = (fault) => new Error(`This link is damaged: ${fault}.`);
