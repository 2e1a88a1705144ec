/** @file Makes buttons of the flags that the service's messages advise, whatever their wording. */

/** @import { Options } from "./setup.js" */
import { html } from "./dom.js";
import { OPTIONS } from "./options.js";
import { onPress } from "./press.js";

/** A flag and what follows it: a text in quotes that was not cut short, a word, or a mark. */
const FLAG = /--([a-z-]+) ("(?:[^"\\]|\\.)*"(?!\.\.\.)|'[^']*'|(?!--|")\S*[^\s.,:;)]|[.,])/g;

/**
 * @param {string} message
 * @param {(changes: Options) => void} follow
 * @returns {(string | Element)[]} Flags that stand together share a button.
 */
export function withButtons(message, follow) {
  /** @type {{start: number, end: number, changes: Options}[]} */
  const advice = [];
  for (const { 0: whole, 1: flag = "", 2: word = "", index } of message.matchAll(FLAG)) {
    const name = flag.replaceAll("-", "_");
    const value = valueIn(word, name);
    if (!value) continue;
    const first = advice.at(-1)?.end === index - 1 ? advice.pop() : undefined;
    const changes = { ...first?.changes, [name]: value };
    advice.push({ start: first?.start ?? index, end: index + whole.length, changes });
  }

  const parts = [];
  let done = 0;
  for (const { start, end, changes } of advice) {
    const label = message.slice(start, end);
    const button = html("button", { type: "button", title: "Read the tree this way" }, label);
    onPress(button, () => follow(changes));
    parts.push(message.slice(done, start), button);
    done = end;
  }
  return [...parts, message.slice(done)].filter(Boolean);
}

/**
 * @param {string} word
 * @param {string} name The option's.
 * @returns {string | undefined} Nothing where the word may just be the sentence going on.
 */
function valueIn(word, name) {
  const option = OPTIONS.get(name);
  if (!option) return undefined;
  const quoted = /^(["'])(.*)\1$/.exec(word)?.[2];
  const value = quoted === undefined ? word : unescaped(quoted);
  const { choices, examples } = option;
  if (choices) return choices.includes(value) ? value : undefined;
  const isProse = /^([a-z]+|["'].*)$/.test(word) && quoted === undefined;
  return !isProse || examples?.includes(value) ? value : undefined;
}

/** Undoes the escapes of a Rust string. */
const unescaped = (/** @type {string} */ text) =>
  text.replace(/\\(?:u\{([\da-f]+)\}|([t"'\\]))/g, (_, code, letter) =>
    code ? String.fromCodePoint(Number.parseInt(code, 16)) : letter.replace("t", "\t"),
  );
