/** @file A tree as the service read it, with its names and the user's changes. */

/** @import { Id, Parsed, Terrain } from "./service.js" */
import { call } from "./service.js";

/** Larger trees get a verdict and a list of moves, and no drawing. */
export const MOST_DRAWN = 5000;

/**
 * What `ParseTree` is given: text, or a file's bytes in base64.
 * @typedef {{text?: string, data?: string, options: Record<string, string>}} Source
 */

export class Board {
  /**
   * @param {Source} source
   * @param {AbortSignal} signal
   */
  static async read(source, signal) {
    const { header, ...named } = source.options;
    const options = header ? { ...named, header: header === "yes" } : named;
    return new Board(source, await call("ParseTree", { ...source, options }, signal), {});
  }

  /**
   * @param {Source} source
   * @param {Parsed} parsed
   * @param {Terrain} edits Takes the place of the source's weights or blocked nodes.
   */
  constructor(source, parsed, edits) {
    this.source = source;
    this.parsed = parsed;
    this.edits = edits;
    this.tree = { ...parsed.tree, ...edits };
    this.size = this.tree.nodes.length;
    this.isDrawn = this.size <= MOST_DRAWN;
    this.blocked = new Set(this.tree.blocked);
    this.isWeighted = Object.values(this.tree.weights ?? {}).some((weight) => weight !== "1");
    /** @type {Map<string, number>} How many nodes have each name. */
    this.sharers = new Map();
    for (const label of Object.values(parsed.labels ?? {})) {
      this.sharers.set(label, (this.sharers.get(label) ?? 0) + 1);
    }
  }

  /** The points of all nodes that are not blocked. */
  total() {
    const free = this.tree.nodes.filter(({ id }) => !this.blocked.has(id));
    return free.reduce((sum, { id }) => sum + BigInt(this.weight(id)), 0n);
  }

  /** @param {Id} id */
  weight(id) {
    return this.tree.weights?.[id] ?? "1";
  }

  /**
   * A node as the command line prints it, cut to `length` characters.
   * @param {Id} id
   */
  name(id, length = 40) {
    if (!this.parsed.labels) return id;
    const label = this.parsed.labels[id] ?? "";
    // These would break the line, or reverse the words that follow the name.
    const letters = [...label.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ")];
    const cut = letters.length > length ? [...letters.slice(0, length - 1), "…"] : letters;
    return cut.join("") + (this.sharers.get(label) === 1 ? "" : `@${id}`);
  }

  /**
   * A node as a sentence mentions it.
   * @param {Id} id
   */
  mention(id) {
    return this.parsed.labels ? `“${this.name(id)}”` : `node ${id}`;
  }

  /** @param {Terrain} edits */
  with(edits) {
    return new Board(this.source, this.parsed, { ...this.edits, ...edits });
  }

  /** @param {Id} id */
  withBlockToggled(id) {
    const others = [...this.blocked].filter((other) => other !== id);
    return this.with({ blocked: this.blocked.has(id) ? others : [...others, id] });
  }

  /**
   * @param {Id} id
   * @param {string} weight
   */
  withWeight(id, weight) {
    const weights = Object.entries({ ...this.tree.weights, [id]: weight });
    return this.with({ weights: Object.fromEntries(weights.filter(([, it]) => it !== "1")) });
  }
}
