/** @file Nodes by the names that the user's file gives them, in both directions. */

/** @import { Id, Parsed } from "./service.js" */
import { exact } from "./numbers.js";

/** How many characters of a name a sentence or a list shows. */
const LONGEST_MENTION = 80;
/** The node under which the service joins several roots, as the command line calls it. */
const ADDED_ROOT = "the added root";

export class Names {
  #labels;
  #names;
  #parents;
  #arePaths;
  #addedRoot;
  /** @type {Map<string, Id[]>} The nodes that each word means. */
  #bearers = new Map();

  /**
   * @param {Parsed} parsed
   * @param {Map<Id, Id | undefined>} parents Of every node.
   */
  constructor({ labels, names, format, addedRoot }, parents) {
    this.#labels = labels;
    this.#names = names ?? {};
    this.#parents = parents;
    this.#arePaths = format === "paths";
    this.#addedRoot = addedRoot;
    this.areIds = !labels && !names && !addedRoot;
    if (this.areIds) return;
    this.#bearers = Map.groupBy(parents.keys(), (id) => this.#label(id));
    // An id or a label wins over a name.
    for (const [name, ids] of Map.groupBy(
      Object.keys(this.#names),
      (id) => this.#names[id] ?? "",
    )) {
      if (!this.#bearers.has(name)) this.#bearers.set(name, ids);
    }
  }

  /**
   * A node as the command line prints it: `name@label` or `label@id` where less would not do.
   * @param {Id} id
   */
  of(id, length = LONGEST_MENTION) {
    if (this.areIds || !this.#parents.has(id)) return id;
    const [name, label] = [this.#names[id], this.#label(id)];
    /** @param {string} word */
    const isEnough = (word) => {
      const bearers = this.#bearers.get(word);
      return word !== "" && bearers?.length === 1 && bearers[0] === id;
    };
    const key = shorten(label, length) + (isEnough(label) ? "" : `@${id}`);
    return name ? shorten(name, length) + (isEnough(name) ? "" : `@${key}`) : key;
  }

  /**
   * A node as it is drawn, where its place tells it from a namesake and shows the rest of a path.
   * @param {Id} id
   * @param {number} length
   */
  drawn(id, length) {
    const [name, label] = [this.#names[id], this.#label(id)];
    if (name || !label) return name ? shorten(name, length) : this.of(id, length);
    const above = this.#arePaths && this.#label(this.#parents.get(id) ?? "");
    if (!above || !label.startsWith(above)) return shorten(label, length);
    const rest = label.slice(above.length);
    const separator = /^\s*(::|->|[^\p{L}\p{N}\s])\s*/u;
    return shorten(/[/\\]$/.test(above) ? rest : rest.replace(separator, "") || rest, length);
  }

  /**
   * A node as a sentence mentions it.
   * @param {Id} id
   */
  mention(id) {
    const name = this.of(id);
    if (id === this.#addedRoot) return name;
    return name === id ? `node ${id}` : `“${name}”`;
  }

  /**
   * A node with all that the file calls it.
   * @param {Id} id
   * @param {number} length
   */
  inFull(id, length) {
    const [name, label] = [this.#names[id], this.#label(id)];
    if (!name || name === label) return this.of(id, length);
    return `${shorten(name, length)} (${shorten(label, length)})`;
  }

  /**
   * The node that a user means, as it is called anywhere on the page, or why that is not clear.
   * @param {string} typed
   * @returns {{id?: Id, doubt?: string}}
   */
  find(typed) {
    const whole = typed.trim().normalize();
    const bare = whole.replace(/^(node\s*|#)/i, "").replace(/^["“'](.*)["”']$/, "$1");
    const [id, ...others] = this.#called(whole) ?? this.#called(bare) ?? [];
    const some = (/** @type {Id[]} */ ids) => ids.slice(0, 3).map((it) => this.of(it));
    if (id !== undefined) {
      if (others.length === 0) return { id };
      const examples = some([id, ...others]).join(", ");
      return {
        doubt: `${exact(others.length + 1)} nodes are called that: type one of ${examples}.`,
      };
    }
    const like = this.areIds ? [] : this.#where((name) => fold(name).includes(fold(bare)));
    const guess = like.length > 0 ? ` Did you mean ${some(like).join(" or ")}?` : "";
    return { doubt: `No node is called “${shorten(whole, LONGEST_MENTION)}”.${guess}` };
  }

  /**
   * The nodes with just this name, or else with one like it.
   * @param {string} word
   */
  #called(word) {
    if (this.areIds) return this.#parents.has(word) ? [word] : undefined;
    if (word === "") return undefined;
    if (this.#bearers.has(word)) return this.#bearers.get(word);
    const same = this.#where((name) => name === word);
    const alike = same.length > 0 ? same : this.#where((name) => fold(name) === fold(word));
    return alike.length > 0 ? alike : undefined;
  }

  /** @param {(name: string) => boolean} isWanted Is asked about all that a node is called. */
  #where(isWanted) {
    return [...this.#parents.keys()].filter((id) =>
      [this.#label(id), this.of(id, Infinity), this.drawn(id, Infinity)].some(isWanted),
    );
  }

  /**
   * What the file links a node by.
   * @param {Id} id
   */
  #label(id) {
    if (id === this.#addedRoot) return ADDED_ROOT;
    return this.#labels ? (this.#labels[id] ?? "") : id;
  }
}

/** Without case, accents and runs of spaces. */
const fold = (/** @type {string} */ name) =>
  name
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/\s+/g, " ");

/**
 * Cuts out the middle, since long names often differ only at one end.
 * @param {string} name
 * @param {number} length
 */
function shorten(name, length) {
  // These would break the line, or reverse the words that follow the name.
  const line = name.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ");
  const letters = line.length > length ? [...line] : [];
  if (letters.length <= length) return line;
  const half = Math.floor((length - 1) / 2);
  return [...letters.slice(0, half), "…", ...letters.slice(-half)].join("");
}
