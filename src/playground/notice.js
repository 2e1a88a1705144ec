/** @file The message that floats over the head of the page. */

import { find, html, onClick, write } from "./dom.js";

const extra = find("notice-extra");
let timer = 0;

/** @param {string} message Empty to take the notice away. */
export function notify(message) {
  clearTimeout(timer);
  write("notice", message);
  extra.replaceChildren();
}

/**
 * @param {string} what
 * @param {string} text
 */
export async function copy(what, text) {
  try {
    await navigator.clipboard.writeText(text);
    notify(`Copied the ${what}.`);
    timer = setTimeout(notify, 4000, "");
  } catch {
    // Over plain HTTP, browsers have a clipboard only for localhost.
    notify(`Copy the ${what} from here:`);
    const box = html("input", { readonly: "", "aria-label": what, value: text });
    /** @type {HTMLInputElement} */ (extra.appendChild(box)).select();
  }
}

onClick("dismiss", () => notify(""));
