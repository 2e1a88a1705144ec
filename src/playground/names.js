/** @file Nodes by the names that the user's file gives them, in both directions. */

/** @import { Id, Parsed } from "./service.js" */

/** How many characters of a name a sentence or a list shows. */
const LONGEST_MENTION = 80;

export class Names {
  /** @type {Record<Id, string>} */
  #labels;
  /** @type {Record<Id, string>} */
  #names;
  /** @type {Map<string, number>} How many nodes are called the same. */
  #sharers = new Map();
  #parents;
  #hasLabels;
  #arePaths;

  /**
   * @param {Parsed} parsed
   * @param {Map<Id, Id | undefined>} parents Of every node.
   */
  constructor({ labels, names, format }, parents) {
    this.#labels = labels ?? {};
    this.#names = names ?? {};
    this.#parents = parents;
    this.#hasLabels = labels !== undefined;
    this.#arePaths = format === "paths";
    this.areIds = !labels && !names;
    for (const id of this.areIds ? [] : parents.keys()) {
      const called = this.#called(id);
      this.#sharers.set(called, (this.#sharers.get(called) ?? 0) + 1);
    }
  }

  /**
   * A node as it may be typed: `name@id` where the name is shared or missing.
   * @param {Id} id
   */
  of(id, length = LONGEST_MENTION) {
    if (this.areIds || !this.#parents.has(id)) return id;
    const called = this.#called(id);
    const isEnough = called && this.#sharers.get(called) === 1;
    return shorten(called, length) + (isEnough ? "" : `@${id}`);
  }

  /**
   * A node as it is drawn under its parent, which shows the rest of a path.
   * @param {Id} id
   * @param {number} length
   */
  drawn(id, length) {
    const [called, above] = [this.#called(id), this.#called(this.#parents.get(id) ?? "")];
    if (!this.#arePaths || !above || !called.startsWith(above)) return this.of(id, length);
    const rest = called.slice(above.length);
    const separator = /^\s*(::|->|[^\p{L}\p{N}\s])\s*/u;
    return shorten(/[/\\]$/.test(above) ? rest : rest.replace(separator, "") || rest, length);
  }

  /**
   * A node as a sentence mentions it.
   * @param {Id} id
   */
  mention(id) {
    const name = this.of(id);
    return name === id ? `node ${id}` : `“${name}”`;
  }

  /**
   * What the file links a node by, where that is not what it is called.
   * @param {Id} id
   */
  key(id) {
    const key = this.#labels[id] ?? id;
    return id in this.#names && this.#names[id] !== key ? shorten(key, LONGEST_MENTION) : undefined;
  }

  /**
   * The nodes that a user may mean. An id or a label wins over a name, and either over another case.
   * @param {string} typed
   */
  find(typed) {
    const text = typed.trim().normalize();
    const ids = [...this.#parents.keys()];

    /** @type {((id: Id) => boolean)[]} */
    const tests = [
      (id) => text === (this.#hasLabels ? this.#labels[id] : id),
      (id) => text === this.#names[id],
      (id) => text === `@${id}` || text === `${this.#called(id)}@${id}`,
      (id) => text.toLowerCase() === this.#called(id).toLowerCase(),
      (id) => this.#arePaths && text === this.drawn(id, Infinity),
    ];
    const test = tests.find((test) => ids.some(test));
    return test ? ids.filter(test) : [];
  }

  /** @param {Id} id */
  #called(id) {
    return this.#names[id] || (this.#labels[id] ?? (this.#hasLabels ? "" : id));
  }
}

/**
 * Cuts out the middle, since long names often differ only at one end.
 * @param {string} name
 * @param {number} length
 */
function shorten(name, length) {
  // These would break the line, or reverse the words that follow the name.
  const letters = [...name.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ")];
  if (letters.length <= length) return letters.join("");
  const half = Math.floor((length - 1) / 2);
  return [...letters.slice(0, half), "…", ...letters.slice(-half)].join("");
}
