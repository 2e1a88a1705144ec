/** @file A file's bytes, which the service reads, and its text, which the page only shows. */

/** @import { Source } from "./setup.js" */

/** @type {Record<string, string>} A byte-order mark wins over the chosen encoding. */
const MARKS = { "255,254": "utf-16le", "254,255": "utf-16be", "239,187": "utf-8" };

/** With line ends as a text box has them. */
export const plain = (/** @type {string} */ text) => text.replace(/\r\n?/g, "\n");

/**
 * @param {Source} source
 * @returns {string | undefined} Nothing for a file that is not in the chosen encoding, or in UTF-8.
 */
export function textOf(source) {
  const { text, data } = source.content;
  if (data === undefined) return text;
  const decoded = decode(data, source.options.encoding, true);
  return decoded && plain(decoded);
}

/**
 * Enough of a line to find it by, even in a file that cannot be shown.
 * @param {Source} source
 * @param {number} index
 */
export function lineOf(source, index) {
  const text = textOf(source) ?? decode(source.content.data ?? "", source.options.encoding, false);
  return text?.split("\n", index + 1)[index];
}

/** @type {(data: string, encoding: string | undefined, fatal: boolean) => string | undefined} */
function decode(data, encoding, fatal) {
  try {
    const bytes = Uint8Array.fromBase64(data);
    return new TextDecoder(MARKS[String(bytes.slice(0, 2))] ?? encoding, { fatal }).decode(bytes);
  } catch {
    return undefined;
  }
}
