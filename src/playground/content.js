/** @file A file's bytes, which the service reads, and its text, which the page only shows. */

/** @import { Source } from "./setup.js" */

/** @param {Uint8Array} bytes */
export function toBase64(bytes) {
  let binary = "";
  for (let start = 0; start < bytes.length; start += 8192) {
    binary += String.fromCharCode(...bytes.subarray(start, start + 8192));
  }
  return btoa(binary);
}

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
    const binary = atob(data);
    const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
    return new TextDecoder(encoding, { fatal }).decode(bytes);
  } catch {
    return undefined;
  }
}
