/** @file A setup in the address's fragment, which browsers keep from servers and their logs. */

/** @import { Setup } from "./setup.js" */
import { fitsInt64 } from "./numbers.js";
import { OPTIONS } from "./reading.js";
import { EXAMPLE } from "./samples.js";
import { fresh } from "./setup.js";

export const LONGEST_LINK = 200_000;

/**
 * @param {Setup} setup
 * @returns {string | undefined} Nothing for text that is not analyzed, or too long.
 */
export function encode(setup) {
  const kept = setup.change ? fresh(setup.source, setup) : setup;
  const { source, work, edits, moves, side, hints } = kept;
  if (setup.draft) return undefined;
  const { text, data, damage } = source.content;
  if (damage) return damage.fragment;
  const tree = text ?? data;
  if (tree === undefined || tree.length > LONGEST_LINK) return undefined;
  const fields = new URLSearchParams((work ?? source).options);
  const found = [...fields.keys()].filter((name) => !(name in source.options));
  if (found.length > 0) fields.set("found", found.join());
  if (moves) fields.set("moves", moves.join());
  if (edits.blocked) fields.set("blocked", edits.blocked.join());
  for (const [name, pairs] of Object.entries({ weights: edits.points, amounts: edits.amounts })) {
    if (pairs) fields.set(name, String(Object.entries(pairs).map((pair) => pair.join("*"))));
  }
  if (side !== "both") fields.set("side", side);
  if (!hints) fields.set("hints", "off");
  // Half of a table is a tree too, so the length comes first and shows when a link is cut short.
  fields.set("length", String(tree.length));
  fields.set(text === undefined ? "data" : "tree", tree);
  // Chat programs leave a last comma out of a link.
  const fragment = `#${fields}`.replace(/%2C(?!$)/g, ",");
  return fragment.length <= LONGEST_LINK ? fragment : undefined;
}

/**
 * @param {string} fragment
 * @returns {Setup}
 */
export function decode(fragment) {
  if (fragment.length < 2) return fresh(EXAMPLE);
  try {
    return read(Object.fromEntries(new URLSearchParams(fragment.slice(1))));
  } catch (error) {
    const message = `This link is damaged: ${/** @type {Error} */ (error).message}.`;
    return fresh({ content: { text: "", damage: { fragment, message } }, options: {} });
  }
}

/**
 * @param {Record<string, string>} fields
 * @returns {Setup}
 */
function read({ tree, data, length, moves, blocked, weights, amounts, side, hints, ...rest }) {
  const body = tree ?? data;
  if (body === undefined) throw new Error("it holds no tree");
  if (length && length !== String(body.length))
    throw new Error("its tree was cut short or changed");
  const content = { [tree === undefined ? "data" : "text"]: body, isLinked: true };
  const set = Object.entries(rest).filter(([name, value]) => value && OPTIONS.has(name));
  const { found = [], chosen = [] } = Object.groupBy(set, ([name]) =>
    rest.found?.split(",").includes(name) ? "found" : "chosen",
  );
  const edits = {
    blocked: list("blocked", blocked, ID),
    points: pairs(list("weights", weights, POINTS)),
    amounts: pairs(list("amounts", amounts, AMOUNT)),
  };
  const start = list("moves", moves, ID);
  const settings = { side: side === "1" || side === "2" ? side : "both", hints: hints !== "off" };
  const source = { content, options: Object.fromEntries(chosen), found: Object.fromEntries(found) };
  return { ...fresh(source, settings), edits, start, moves: start };
}

/** Numbers as the service writes them, since the page compares them as text. */
const ID = /^(0|-?[1-9]\d*)$/;
const POINTS = /^(0|-?[1-9]\d*)\*\d+$/;
const AMOUNT = /^(0|-?[1-9]\d*)\*\d+(\.\d{1,400})?$/;

/** @param {string[] | undefined} items */
const pairs = (items) => items && Object.fromEntries(items.map((it) => it.split("*")));

/** @type {(name: string, text: string | undefined, pattern: RegExp) => string[] | undefined} */
function list(name, text, pattern) {
  if (text === undefined) return undefined;
  const items = text ? text.split(",") : [];
  if (!items.every((item) => pattern.test(item))) {
    throw new Error(`“${name}” is not a list of numbers`);
  }
  const numbers = items.flatMap((item) => item.split(/[*.]/));
  if (!numbers.map(BigInt).every(fitsInt64)) throw new Error(`a number in “${name}” is too large`);
  return items;
}
