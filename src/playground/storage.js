/** @file Keeps timelines through a reload or a visit elsewhere, in the tab's own storage. */

/** @import { Setup } from "./setup.js" */
/** @import { Content } from "./source.js" */

const PREFIX = "treegame2:";
/** About as many characters as browsers store for a tab. */
const ROOM = 5 << 20;

/**
 * Each text is stored once and apart, so that one that is too large takes no other step with it.
 * @param {number} id
 * @param {Setup[]} steps
 * @param {number} cursor The step that has the first claim to the room.
 */
export function put(id, steps, cursor) {
  remove(id);
  const current = steps.slice(cursor, cursor + 1);
  const sources = [...current, ...steps.toReversed()].flatMap((it) => [it.draft, it.source]);
  const contents = [...new Set(sources.flatMap((source) => source?.content ?? []))];
  /** @type {(key: string, value: Content) => unknown} */
  const toIndex = (key, value) => (key === "content" ? contents.indexOf(value) : value);
  [steps, current].some((kept) => write(id, "steps", JSON.stringify(kept, toIndex)));
  for (const [index, content] of contents.entries()) {
    [content, { file: content.file }].some((kept) => write(id, index, JSON.stringify(kept)));
  }
}

/**
 * Leaves nothing behind, which after a crash would be older than the address.
 * @type {(id: number) => Setup[] | null}
 */
export function take(id) {
  /** @type {Content[]} */
  const contents = [];
  const steps = JSON.parse(read(id, "steps") ?? "null", (key, value) => {
    if (key !== "content") return value;
    contents[value] ??= JSON.parse(read(id, value) ?? "{}");
    return contents[value];
  });
  remove(id);
  return steps;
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
