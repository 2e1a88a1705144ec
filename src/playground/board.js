/** @file A tree with the user's blocks and weights. */

/** @import { Reading } from "./reading.js" */
/** @import { Id, Terrain } from "./service.js" */
import { count, exact } from "./numbers.js";

/** Larger trees get a verdict and a list of moves, and no drawing. */
export const MOST_DRAWN = 5000;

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

  /** @param {Id} id */
  neighbors(id) {
    const parent = this.reading.parents.get(id);
    return this.tree.nodes.filter((it) => it.parent === id || it.id === parent).map((it) => it.id);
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
