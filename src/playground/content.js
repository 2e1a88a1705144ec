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
export function textOf({ content: { text, data }, options: { encoding } }) {
  if (data === undefined) return text;
  try {
    const binary = atob(data);
    const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
    return plain(new TextDecoder(encoding, { fatal: true }).decode(bytes));
  } catch {
    return undefined;
  }
}
