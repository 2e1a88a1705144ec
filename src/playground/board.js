/** @file A tree as the service read it, and that tree with the user's changes. */

/** @import { Id, Parsed, Terrain } from "./service.js" */
/** @import { Content, Options } from "./setup.js" */
import { Names } from "./names.js";
import { count, exact } from "./numbers.js";
import { call, Refusal } from "./service.js";

/** Larger trees get a verdict and a list of moves, and no drawing. */
export const MOST_DRAWN = 5000;

/**
 * @typedef {object} Reading
 * @property {Parsed} parsed
 * @property {Map<Id, Id | undefined>} parents Of every node.
 * @property {Names} names
 * @property {Id[]} moves Those that the text comes with.
 * @property {string} [nameColumn] The column of names, where the user chose none.
 */

/**
 * @param {Content} content
 * @param {Options} options
 * @param {AbortSignal} signal
 * @returns {Promise<Reading>}
 */
export async function read(content, options, signal) {
  if (content.damage) throw new Refusal(content.damage.message);
  let parsed = await parse(content, options, signal);
  let nameColumn = options.name_column ? undefined : unusedNameColumn(parsed);
  try {
    if (nameColumn) parsed = await parse(content, { ...options, name_column: nameColumn }, signal);
  } catch (error) {
    // The names may be what makes the answer too large.
    if (!(error instanceof Refusal)) throw error;
    nameColumn = undefined;
  }
  const parents = new Map(parsed.tree.nodes.map(({ id, parent }) => [id, parent]));
  const moves = parsed.opponentMove ? [parsed.opponentMove] : [];
  return { parsed, parents, names: new Names(parsed, parents), moves, nameColumn };
}

/** @type {(content: Content, options: Options, signal: AbortSignal) => Promise<Parsed>} */
function parse({ text, data }, { header, ...named }, signal) {
  const options = { ...named, header: { yes: true, no: false }[header ?? ""] };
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

export class Board {
  /**
   * @param {Reading} reading
   * @param {Terrain} edits
   */
  constructor(reading, edits) {
    const { nodes, weights, blocked } = reading.parsed.tree;
    this.reading = reading;
    this.names = reading.names;
    this.edits = edits;
    this.tree = { nodes, weights: edits.weights ?? weights, blocked: edits.blocked ?? blocked };
    this.size = nodes.length;
    this.isDrawn = this.size <= MOST_DRAWN;
    this.blocked = new Set(this.tree.blocked);
    this.decimals = reading.parsed.weightDecimals ?? 0;
    /** The points of a node that has no weight of its own. */
    this.unit = String(10n ** BigInt(this.decimals));
    const free = nodes.map(({ id }) => id).filter((id) => !this.blocked.has(id));
    this.isWeighted = this.decimals > 0 || free.some((id) => this.weight(id) !== "1");
    /** The points of all nodes that are not blocked. */
    this.total = this.sum(free);
  }

  /** @param {Id} id */
  weight(id) {
    return this.tree.weights?.[id] ?? "1";
  }

  /** @param {Id[]} ids */
  sum(ids) {
    return ids.reduce((sum, id) => sum + BigInt(this.weight(id)), 0n);
  }

  /**
   * Points in the file's unit.
   * @param {string | bigint} points
   */
  amount(points) {
    return exact(points, this.decimals);
  }

  /**
   * Such as "8 nodes" or "2.5 points".
   * @param {string | bigint} points
   */
  count(points, adjective = "") {
    return count(points, adjective + (this.isWeighted ? "point" : "node"), this.decimals);
  }

  /**
   * The highest node that can be reached from this one: the same for all that no block parts.
   * @param {Id} id
   */
  region(id) {
    let top = id;
    for (;;) {
      const parent = this.reading.parents.get(top);
      if (parent === undefined || this.blocked.has(parent)) return top;
      top = parent;
    }
  }

  /**
   * @param {Id} id
   * @returns {Terrain}
   */
  withBlockToggled(id) {
    const others = [...this.blocked].filter((other) => other !== id);
    return { ...this.edits, blocked: this.blocked.has(id) ? others : [...others, id] };
  }

  /**
   * @param {Id} id
   * @param {bigint} points
   * @returns {Terrain}
   */
  withWeight(id, points) {
    const weights = Object.entries({ ...this.tree.weights, [id]: String(points) });
    return { ...this.edits, weights: Object.fromEntries(weights.filter(([, it]) => it !== "1")) };
  }
}
