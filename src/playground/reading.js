/** @file A tree as the service read it. */

/** @import { Id, Parsed } from "./service.js" */
/** @import { Content, Options } from "./setup.js" */
import { textOf } from "./content.js";
import { Names } from "./names.js";
import { call, Refusal } from "./service.js";

/**
 * @typedef {object} Reading
 * @property {Parsed} parsed
 * @property {Map<Id, Id | undefined>} parents Of every node.
 * @property {number} shape The same for all readings with the same nodes, labels and links.
 * @property {Names} names
 * @property {Id[]} moves Those that the text comes with.
 * @property {boolean} [output] The answer that a LeetCode case comes with.
 * @property {string} [nameColumn] The column of names, where the user chose none.
 */

/** @type {(content: Content, options: Options, signal: AbortSignal) => Promise<Reading>} */
export async function read(content, options, signal) {
  if (content.damage) throw new Refusal(content.damage.message);
  if (!/^\s*\d{1,9}\s*$/.test(options.tree_number ?? "1")) {
    throw new Refusal(`--tree-number takes a whole number from 1, not “${options.tree_number}”.`);
  }
  const parsed = await parse(content, options, signal);
  const nameColumn = options.name_column ? undefined : unusedNameColumn(parsed);
  try {
    // Without the weights, since one answer may have no room for both.
    const forNames = nameColumn && { ...options, name_column: nameColumn, weight_column: "" };
    if (forNames) parsed.names = (await parse(content, forNames, signal)).names;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const note = `The names in “${nameColumn}” are not shown. ${error.message}`;
    parsed.notes = [...(parsed.notes ?? []), note];
  }
  const parents = new Map(parsed.tree.nodes.map(({ id, parent }) => [id, parent]));
  return {
    parsed,
    parents,
    shape: shapeOf(parsed),
    names: new Names(parsed, parents),
    moves: parsed.opponentMove ? [parsed.opponentMove] : [],
    output: parsed.opponentMove ? outputIn(textOf({ content, options }) ?? "") : undefined,
    nameColumn: parsed.names && nameColumn,
  };
}

/** @type {(content: Content, options: Options, signal: AbortSignal) => Promise<Parsed>} */
function parse({ text, data }, { header, tree_number, encoding, ...named }, signal) {
  const options = {
    ...named,
    header: { yes: true, no: false }[header ?? ""],
    tree_number: tree_number && Number(tree_number),
    // A file that has been edited is text, and keeps its encoding for when it is opened again.
    encoding: data && encoding,
  };
  return call("ParseTree", { text: text?.toWellFormed(), data, options }, signal);
}

/**
 * The column that the command line would show. The service returns names only on request.
 * @param {Parsed} parsed
 */
function unusedNameColumn({ columns, names }) {
  const isForPeople = (/** @type {string} */ column) =>
    /^(names?|(full|display|employee)name)$/i.test(column.replace(/[^\p{L}\p{N}]/gu, ""));
  return names ? undefined : columns?.find(isForPeople);
}

/**
 * A sum of the nodes' hashes, so that their order does not matter.
 * @param {Parsed} parsed
 */
function shapeOf({ tree, labels }) {
  let sum = 0;
  for (const { id, parent } of tree.nodes) {
    const node = `${labels?.[id]} ${parent} ${id}`;
    let hash = 0;
    for (let index = 0; index < node.length; index++) {
      hash = Math.imul(hash ^ node.charCodeAt(index), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    sum += hash;
  }
  return sum;
}

/** @param {string} text */
function outputIn(text) {
  const [only, ...others] = text.matchAll(/(?:output|输出)[\s*"`:：=]{0,20}(true|false)\b/gi);
  return only && others.length === 0 ? only[1]?.toLowerCase() === "true" : undefined;
}
