/** @file Keeps the timeline through a reload, in the tab's own storage of some five megabytes. */

/** @import { Content, Setup } from "./setup.js" */

const PREFIX = "treegame:";

/** @typedef {{id: number, steps: Setup[]}} Saved */

/**
 * Each content is stored once and apart, so that one that is too large takes nothing else with it.
 * @param {Saved} timeline
 * @param {number} cursor The step whose content has the first claim to the room.
 */
export function put({ id, steps }, cursor) {
  clear();
  const byWorth = [...steps.slice(cursor, cursor + 1), ...steps.toReversed()];
  const sources = byWorth.flatMap(({ source, draft }) => (draft ? [draft, source] : [source]));
  const contents = [...new Set(sources.map(({ content }) => content))];
  /** @type {(key: string, value: unknown) => unknown} */
  const toIndex = (key, value) =>
    key === "content" ? contents.indexOf(/** @type {Content} */ (value)) : value;
  write("steps", JSON.stringify({ id, steps }, toIndex));
  for (const [index, content] of contents.entries()) {
    if (!write(index, JSON.stringify(content)))
      write(index, JSON.stringify({ file: content.file }));
  }
}

/**
 * Leaves nothing behind, which after a crash would be older than the address.
 * @returns {Saved | undefined}
 */
export function take() {
  /** @type {Content[]} */
  const contents = [];
  /** @type {(key: string, value: number) => unknown} */
  const toContent = (key, value) => {
    if (key !== "content") return value;
    contents[value] ??= JSON.parse(read(value) ?? "{}");
    return contents[value];
  };
  const saved = JSON.parse(read("steps") ?? "null", toContent);
  clear();
  return saved ?? undefined;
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
