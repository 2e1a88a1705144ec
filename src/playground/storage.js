/** @file Keeps timelines through a reload or a visit elsewhere, in the tab's own storage. */

/** @import { Setup } from "./setup.js" */
import { fresh } from "./setup.js";

const PREFIX = "treegame:";
/** About as many characters as browsers store for a tab. */
const ROOM = 5 << 20;

/** The fields that grow with the tree, which `partsOf` lists the values of. */
const PARTS = ["content", "weights", "blocked", "work", "moves", "interrupted", "start"];

/** @param {Setup} setup */
function partsOf({ draft, source, edits, work, moves, interrupted, start }) {
  const contents = [draft?.content, source.content];
  const parts = [...contents, edits.weights, edits.blocked, work, moves, interrupted, start];
  return parts.filter((part) => part !== undefined);
}

/**
 * Each part is stored once and apart, so that one that is too large takes no other step with it.
 * @param {number} id
 * @param {Setup[]} steps
 * @param {number} cursor The step whose parts have the first claim to the room.
 */
export function put(id, steps, cursor) {
  remove(id);
  const byWorth = [...steps.slice(cursor, cursor + 1), ...steps.toReversed()];
  const parts = [...new Set(byWorth.flatMap(partsOf))];
  /** @type {(key: string, value: (typeof parts)[number]) => unknown} */
  const toIndex = (key, value) => (value && PARTS.includes(key) ? parts.indexOf(value) : value);
  write(id, "steps", JSON.stringify(steps, toIndex));
  for (const [index, part] of parts.entries()) {
    if (!write(id, index, JSON.stringify(part)) && "file" in part) {
      write(id, index, JSON.stringify({ file: part.file }));
    }
  }
}

/**
 * Leaves nothing behind, which after a crash would be older than the address.
 * @param {number} id
 */
export function take(id) {
  /** @type {unknown[]} */
  const parts = [];
  /** @type {(key: string, value: unknown) => unknown} */
  const toPart = (key, value) => {
    if (!PARTS.includes(key) || typeof value !== "number") return value;
    parts[value] ??= JSON.parse(read(id, value) ?? (key === "content" ? "{}" : "null"));
    return parts[value];
  };
  /** @type {Setup[] | null} */
  const steps = JSON.parse(read(id, "steps") ?? "null", toPart);
  remove(id);
  return steps?.map(wholeOrLost);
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

const prefixOf = (/** @type {number} */ id) => `${PREFIX}${id}:`;

/** @param {number} id */
export function remove(id) {
  removeWhere((key) => key.startsWith(prefixOf(id)));
}

/** @param {(key: string) => boolean} isUnwanted */
function removeWhere(isUnwanted) {
  attempt(() => {
    for (const key of Object.keys(sessionStorage).filter(isUnwanted))
      sessionStorage.removeItem(key);
  });
}

/** @type {(id: number, key: string | number) => string | null | undefined} */
function read(id, key) {
  return attempt(() => sessionStorage.getItem(prefixOf(id) + key));
}

/**
 * The tab's earlier timelines give way where there is no room for both.
 * @type {(id: number, key: string | number, value: string) => boolean}
 */
function write(id, key, value) {
  const store = () => {
    sessionStorage.setItem(prefixOf(id) + key, value);
    return true;
  };
  if (attempt(store)) return true;
  if (value.length > ROOM) return false;
  removeWhere((other) => other.startsWith(PREFIX) && !other.startsWith(prefixOf(id)));
  return attempt(store) ?? false;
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
