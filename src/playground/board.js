/** @file A tree with the user's blocks and weights. */

/** @import { Reading } from "./reading.js" */
/** @import { Id } from "./service.js" */
/** @import { Edits } from "./setup.js" */
import { count, exact } from "./numbers.js";

/** Larger trees get a verdict and a list of moves, and no drawing. */
export const MOST_DRAWN = 5000;

export class Board {
  /**
   * @param {Reading} reading
   * @param {Edits} edits
   */
  constructor(reading, edits) {
    const { nodes, blocked } = reading.parsed.tree;
    const { weights, decimals } = weigh(reading, edits);
    this.reading = reading;
    this.names = reading.names;
    this.edits = edits;
    this.tree = { nodes, weights, blocked: edits.blocked ?? blocked };
    this.size = nodes.length;
    this.isDrawn = this.size <= MOST_DRAWN;
    this.blocked = new Set(this.tree.blocked);
    this.decimals = decimals;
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
   * The highest node that can be reached from this one. Two nodes get the same answer unless a
   * blocked node lies between them.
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
}

/**
 * The file's weights with the user's among them, in points as fine as either needs.
 * @type {(reading: Reading, edits: Edits) => {weights?: Record<Id, string>, decimals: number}}
 */
function weigh({ parsed: { tree, weightDecimals = 0 } }, { amounts = {} }) {
  const own = Object.entries(amounts).map(([id, amount]) => [id, ...amount.split(".")]);
  const decimals = own.reduce((most, it) => Math.max(most, it[2]?.length ?? 0), weightDecimals);
  if (own.length === 0) return { weights: tree.weights, decimals };
  const [weights, factor] = [{ ...tree.weights }, 10n ** BigInt(decimals - weightDecimals)];
  for (const { id } of factor > 1n ? tree.nodes : []) {
    weights[id] = String(BigInt(weights[id] ?? 1) * factor);
  }
  for (const [id = "", units, fraction = ""] of own) {
    weights[id] = String(BigInt(units + fraction.padEnd(decimals, "0")));
  }
  return { weights, decimals };
}
