/** @file Keeps the timeline through a reload, in the tab's own storage of some five megabytes. */

/** @import { Setup } from "./setup.js" */
import { fresh } from "./setup.js";

const PREFIX = "treegame:";

/** @typedef {{id: number, steps: Setup[]}} Saved */

/** The fields that grow with the tree, which `partsOf` lists the values of. */
const PARTS = ["content", "weights", "blocked", "moves", "start"];

/** @param {Setup} setup */
function partsOf({ draft, source, edits, moves, start }) {
  const parts = [draft?.content, source.content, edits.weights, edits.blocked, moves, start];
  return parts.filter((part) => part !== undefined);
}

/**
 * Each part is stored once and apart, so that one that is too large takes no other step with it.
 * @param {Saved} timeline
 * @param {number} cursor The step whose parts have the first claim to the room.
 */
export function put({ id, steps }, cursor) {
  clear();
  const byWorth = [...steps.slice(cursor, cursor + 1), ...steps.toReversed()];
  const parts = [...new Set(byWorth.flatMap(partsOf))];
  /** @type {(key: string, value: (typeof parts)[number]) => unknown} */
  const toIndex = (key, value) => (value && PARTS.includes(key) ? parts.indexOf(value) : value);
  write("steps", JSON.stringify({ id, steps }, toIndex));
  for (const [index, part] of parts.entries()) {
    if (!write(index, JSON.stringify(part)) && "file" in part)
      write(index, JSON.stringify({ file: part.file }));
  }
}

/**
 * Leaves nothing behind, which after a crash would be older than the address.
 * @returns {Saved | undefined}
 */
export function take() {
  /** @type {unknown[]} */
  const parts = [];
  /** @type {(key: string, value: unknown) => unknown} */
  const toPart = (key, value) => {
    if (!PARTS.includes(key) || typeof value !== "number") return value;
    parts[value] ??= JSON.parse(read(value) ?? (key === "content" ? "{}" : "null"));
    return parts[value];
  };
  /** @type {Saved | null} */
  const saved = JSON.parse(read("steps") ?? "null", toPart);
  clear();
  return saved ? { id: saved.id, steps: saved.steps.map(wholeOrLost) } : undefined;
}

/**
 * Without its edits or moves a step would pass for another position, so it loses its tree too.
 * @param {Setup} step
 */
function wholeOrLost(step) {
  if (!partsOf(step).some((part) => part === null)) return step;
  const lost = fresh({ content: { file: step.source.content.file }, options: {} }, step);
  return { ...lost, draft: step.draft };
}

export function clear() {
  attempt(() => {
    const keys = Object.keys(sessionStorage).filter((key) => key.startsWith(PREFIX));
    for (const key of keys) sessionStorage.removeItem(key);
  });
}

/** @param {string | number} key */
function read(key) {
  return attempt(() => sessionStorage.getItem(PREFIX + key));
}

/**
 * @param {string | number} key
 * @param {string} value
 */
function write(key, value) {
  return attempt(() => {
    sessionStorage.setItem(PREFIX + key, value);
    return true;
  });
}

/**
 * The storage may be full, or turned off.
 * @template Result
 * @param {() => Result} use
 */
function attempt(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}
