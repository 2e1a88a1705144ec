/** @file The box with the tree's text. */

/** @import { Content } from "./source.js" */
import { find, whenChanged, write } from "./dom.js";
import { count, exact } from "./numbers.js";
import { entered, load, timeline, type } from "./session.js";
import { isLost, plain, replacement, textOf } from "./source.js";

/** A longer text stays out of the box, where just selecting it would take seconds. */
const MOST_SHOWN = { characters: 250_000, lines: 4000 };
/** Browsers insert and delete line by line, in quadratic time. The page makes longer edits itself. */
const LONGEST_EDIT = 5000;
const ROWS = { least: 3, most: 8 };
const LONGEST_EXCERPT = 200;

const box = find("text", HTMLTextAreaElement);
const invitation = box.placeholder;
/** Whether the edit under way leaves nothing of the text. */
let replacesAll = false;

box.addEventListener("beforeinput", (event) => {
  const { value, selectionStart: start, selectionEnd: end } = box;
  const [before, after] = [value.slice(0, start), value.slice(end)];
  replacesAll = !(before + after).trim();
  const inserted = event.inputType === "insertLineBreak" ? "\n" : plain(event.data ?? "");
  const isLong = Math.max(inserted.length, end - start) > LONGEST_EDIT;
  if (!isLong || !event.cancelable || event.inputType.startsWith("history")) return;
  event.preventDefault();
  edit(event, before + inserted + after);
  box.setSelectionRange(start + inserted.length, start + inserted.length);
});
box.addEventListener("input", (event) => edit(/** @type {InputEvent} */ (event), box.value));
box.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) load();
});

/**
 * What is pasted or dropped is analyzed at once, and what is typed when the user says so.
 * @type {(event: InputEvent, text: string) => void}
 */
function edit({ inputType }, text) {
  const { content, options } = entered();
  const edited = { content: { ...content, text, data: undefined, damage: undefined }, options };
  const source = replacesAll || !text.trim() ? replacement(timeline.current, { text }) : edited;
  if (/^insertFrom/.test(inputType)) load(source);
  else type(source);
}

/** @type {(content: Content, encoding: string | undefined) => void} */
export const show = whenChanged((content, encoding) => {
  const text = textOf(content, encoding);
  const lines = text?.split("\n") ?? [];
  // What is being typed is in the box already, however long.
  if (!text || text !== box.value) {
    const fits =
      text !== undefined &&
      text.length <= MOST_SHOWN.characters &&
      lines.length <= MOST_SHOWN.lines;
    box.value = fits ? text : "";
    const what = content.file ?? (text ? `A text of ${count(lines.length, "line")}` : "A file");
    const advice = text ? "Type to replace it." : "Choose its encoding to see its text.";
    box.placeholder = fits || isLost(content) ? invitation : `${what} is open. ${advice}`;
  }
  box.rows = box.value ? Math.min(Math.max(lines.length, ROWS.least), ROWS.most) : ROWS.least;
  // A file's lines stay whole, so that they can be counted. A long list is wrapped.
  box.wrap = box.rows > ROWS.least ? "off" : "soft";
});

/**
 * Goes to the first place that an error names, or quotes its line if the box does not have it.
 * @param {string} message Empty where there is none.
 */
export function pointOut(message) {
  const unquoted = message.replace(/"(?:[^"\\]|\\.)*"/g, "");
  const [, number, column = 1] = /\blines? (\d+)(?:, column (\d+))?/i.exec(unquoted) ?? [];
  const index = Number(number) - 1;
  const { content, options } = entered();
  const line = number && textOf(content, options.encoding, false)?.split("\n", index + 1)[index];
  box.ariaInvalid = String(message !== "");
  box.classList.toggle("marked", line !== undefined);
  const start = [...(line ?? "")].slice(0, Number(column) - 1).join("");
  const from = Math.max(0, start.length - LONGEST_EXCERPT / 2);
  const excerpt = line?.slice(from, from + LONGEST_EXCERPT).replace(/\0/g, "");
  write(
    "excerpt",
    excerpt && !box.value ? `Line ${exact(index + 1)}: ${from ? "…" : ""}${excerpt}` : "",
  );
  if (line === undefined || !box.value) return;

  const before = [...box.value.split("\n", index), start].join("\n");
  box.setSelectionRange(before.length, before.length);
  // Those who are choosing an option, or walking the history, keep their place.
  if (!document.activeElement?.matches("input, select, main *")) box.focus({ preventScroll: true });
  // With the word at the place, which may have gone to the next row.
  const bottom = extent(before + /^\S{0,20}/.exec(line.slice(start.length))).height;
  box.style.setProperty("--marked", `${bottom}px`);
  box.scrollTo(extent(start).width - box.clientWidth / 2, bottom - box.clientHeight / 2);
}

/**
 * The room that a text takes in the box, which does not tell where its caret is.
 * @param {string} text
 */
function extent(text) {
  const copy = /** @type {HTMLTextAreaElement} */ (box.cloneNode());
  const width = box.wrap === "off" ? 0 : box.clientWidth;
  copy.style.cssText = `position: fixed; width: ${width}px; height: 0; border: 0; overflow: hidden`;
  box.after(Object.assign(copy, { value: text }));
  const size = { width: copy.scrollWidth, height: copy.scrollHeight };
  copy.remove();
  return size;
}
