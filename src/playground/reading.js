/** @file A tree as the service read it. */

/** @import { Id, Parsed, ParseOptions } from "./service.js" */
/** @import { Content, Options, Source } from "./source.js" */
import { quote } from "./command.js";
import { Names } from "./names.js";
import { exact } from "./numbers.js";
import { call, Refusal } from "./service.js";
import { textOf } from "./source.js";

/** A larger tree would freeze the tab for seconds at each move. */
const MOST_NODES = 400_000;

const FORMATS = "level-order heap parents table edges paths outline nested proto newick".split(" ");

/** @type {Map<string, {label: string, choices?: string[], placeholder?: string}>} */
export const OPTIONS = new Map([
  ["format", { label: "Format", choices: FORMATS }],
  ["encoding", { label: "A file's encoding", placeholder: "such as shift_jis" }],
  ["header", { label: "Header row", choices: ["yes", "no"] }],
  ["roots", { label: "Several roots", choices: ["join", "apart"] }],
  ["tree_number", { label: "Tree number" }],
  ["null", { label: "Word for no node", placeholder: "such as -1" }],
  ["id_column", { label: "Ids" }],
  ["parent_column", { label: "Parents" }],
  ["left_column", { label: "Left children" }],
  ["right_column", { label: "Right children" }],
  ["children_column", { label: "Children" }],
  ["weight_column", { label: "Weights" }],
  ["rolled_up", { label: "Weights include those below", choices: ["yes", "no"] }],
  ["name_column", { label: "Names" }],
  ["level_columns", { label: "Levels" }],
  ["path_separator", { label: "Path separator" }],
  ["decimal_mark", { label: "Decimal mark", choices: [".", ","] }],
]);

/**
 * @typedef {object} Reading
 * @property {Parsed} parsed
 * @property {Options} options Those that were given, and those that the service found.
 * @property {Map<Id, Id | undefined>} parents Of every node.
 * @property {number} shape The same for all readings with the same nodes, labels, links and x.
 * @property {Names} names
 * @property {Id[]} moves Those that the text comes with.
 * @property {{answer: boolean, output?: boolean}} [leetCode] A case's answer, and its text's own.
 * @property {string} [nameColumn] The column of names, where the user chose none.
 */

/** @type {(source: Source, defaults: Options | undefined, signal: AbortSignal) => Promise<Reading>} */
export async function read({ content, options: chosen }, defaults, signal) {
  const options = { ...defaults, ...chosen };
  if (content.damage) throw new Refusal(content.damage.message);
  if (!/^\s*\d{1,9}\s*$/.test(options.tree_number || "1")) {
    throw new Refusal(`--tree-number takes a whole number from 1, not “${options.tree_number}”.`);
  }
  const parsed = await parse(content, options, signal);
  const { tree, opponentMove } = parsed;
  if (tree.nodes.length > MOST_NODES) {
    const flags = Object.entries(options).map(([name, value]) => ` ${flag(name)} ${quote(value)}`);
    const run = `treegame open ${content.file ? quote(content.file) : "FILE"}${flags.join("")}`;
    const size = `${exact(tree.nodes.length)} nodes, and the page takes ${exact(MOST_NODES)}`;
    throw new Refusal(`This tree has ${size}. Run: ${run}`);
  }
  const found = { ...options, ...toOptions(parsed.options) };
  const nameColumn = options.name_column ? undefined : unusedNameColumn(parsed);
  try {
    // Without the weights, since one answer may have no room for both.
    const forNames = { ...found, name_column: nameColumn ?? "", weight_column: "", rolled_up: "" };
    if (nameColumn) parsed.names = (await parse(content, forNames, signal)).names;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const note = `The names in “${nameColumn}” are not shown. ${error.message}`;
    parsed.notes = [...(parsed.notes ?? []), note];
  }
  const parents = new Map(tree.nodes.map(({ id, parent }) => [id, parent]));
  const isCase = opponentMove && !tree.weights && !tree.blocked;
  const reply = isCase ? await call("Respond", { tree, opponentMove }, signal) : undefined;
  return {
    parsed,
    options: found,
    parents,
    shape: shapeOf(parsed),
    names: new Names(parsed, parents),
    moves: opponentMove ? [opponentMove] : [],
    leetCode: reply && {
      answer: reply.canWin,
      output: outputIn(textOf(content, options.encoding)),
    },
    nameColumn: parsed.names && nameColumn,
  };
}

/**
 * Reads a text as the release that made its link did: with nothing rolled up, with all of its roots,
 * and, if it is refused now, in the first way on offer.
 * @type {(source: Source, refusal: Error | undefined, signal: AbortSignal) => Promise<Reading>}
 */
export function readAsBefore(source, refusal, signal) {
  const [first] = refusal instanceof Refusal ? refusal.readings : [];
  const likely = { ...toOptions(first?.options), roots: "join", tree_number: "" };
  return read(source, { ...likely, rolled_up: source.options.weight_column ? "no" : "" }, signal);
}

export const flag = (/** @type {string} */ option) => `--${option.replace("_", "-")}`;

/** @type {(given?: ParseOptions) => Options} */
export function toOptions(given = {}) {
  const entries = Object.entries(given).map(([name, value]) => [
    name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
    typeof value === "boolean" ? (value ? "yes" : "no") : String(value),
  ]);
  return Object.fromEntries(entries);
}

/** @type {(content: Content, options: Options, signal: AbortSignal) => Promise<Parsed>} */
function parse({ text, data }, { header, rolled_up, tree_number, encoding, ...named }, signal) {
  const options = {
    ...named,
    header: { yes: true, no: false }[header ?? ""],
    rolled_up: { yes: true, no: false }[rolled_up ?? ""],
    tree_number: tree_number ? Number(tree_number) : undefined,
    // A file that has been edited is text.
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
function shapeOf({ tree, labels, opponentMove }) {
  let sum = 0;
  for (const { id, parent } of tree.nodes) {
    const node = `${labels?.[id]} ${parent} ${id} ${id === opponentMove}`;
    let hash = 0;
    for (let index = 0; index < node.length; index++) {
      hash = Math.imul(hash ^ node.charCodeAt(index), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    sum += hash;
  }
  return sum;
}

function outputIn(text = "") {
  const [only, ...others] = text.matchAll(/(?:output|输出)[\s*"`:：=]{0,20}(true|false)\b/gi);
  return only && others.length === 0 ? only[1]?.toLowerCase() === "true" : undefined;
}
