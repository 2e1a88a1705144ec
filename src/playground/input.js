/** @file The form that takes a tree: typed, pasted, dropped, picked or random. */

/** @import { Answers } from "./analysis.js" */
/** @import { Reading } from "./board.js" */
/** @import { Content, Options, Setup, Source } from "./setup.js" */
import { find, html, onClick, onPress, whenChanged, write } from "./dom.js";
import { notify } from "./notice.js";
import { count } from "./numbers.js";
import * as options from "./options.js";
import { randomTree, SAMPLES } from "./samples.js";
import { Refusal } from "./service.js";
import { isLost, isSameContent, isSameSource } from "./setup.js";

const LARGEST_FILE = 16 << 20;
/** A longer text stays out of the box, where just selecting it would take seconds. */
const MOST_SHOWN = { characters: 250_000, lines: 4000 };
/** Browsers insert and delete line by line, in quadratic time. The page makes longer edits itself. */
const LONGEST_EDIT = 5000;

const form = find("source", HTMLFormElement);
const box = find("text", HTMLTextAreaElement);
const samples = find("samples", HTMLSelectElement);
const picker = find("file", HTMLInputElement);
const invitation = box.placeholder;

/**
 * @typedef {object} Actions
 * @property {() => Source} source What the form stands for now.
 * @property {(draft: Source) => void} type
 * @property {(source: Source) => void} load
 */
/** @type {Actions} */
let actions;
/** Whether the edit under way takes the place of all the text. */
let replacesAll = false;

/** @param {Actions} given */
export function listen(given) {
  actions = given;
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    analyze();
  });
  box.addEventListener("beforeinput", beforeEdit);
  box.addEventListener("input", (event) => afterEdit(/** @type {InputEvent} */ (event), box.value));
  box.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) analyze();
  });
  options.listen(setOptions);

  samples.append(...[...SAMPLES.keys()].map((name) => html("option", {}, name)));
  samples.addEventListener("change", () => {
    const sample = SAMPLES.get(samples.value);
    if (sample) actions.load(sample);
  });
  onPress(find("random", HTMLElement), () =>
    actions.load(randomTree(Number(find("size", HTMLSelectElement).value))),
  );

  onClick("open", () => picker.click());
  picker.addEventListener("change", () => {
    open(picker.files?.[0]);
    picker.value = "";
  });
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") open(event.dataTransfer.files[0]);
    });
  }
}

export function analyze() {
  actions.load(actions.source());
}

/** @param {InputEvent} event */
function beforeEdit(event) {
  const { value, selectionStart: start, selectionEnd: end } = box;
  const [before, after] = [value.slice(0, start), value.slice(end)];
  replacesAll = !(before + after).trim();
  const inserted = event.inputType === "insertLineBreak" ? "\n" : plain(event.data ?? "");
  const isLong = Math.max(inserted.length, end - start) > LONGEST_EDIT;
  if (!isLong || !event.cancelable || event.inputType.startsWith("history")) return;
  event.preventDefault();
  afterEdit(event, before + inserted + after);
  box.setSelectionRange(start + inserted.length, start + inserted.length);
}

/**
 * What is pasted is analyzed at once, and what is typed when the user says so.
 * @param {InputEvent} event
 * @param {string} text
 */
function afterEdit({ inputType }, text) {
  const source = edited({ text }, replacesAll || !text.trim());
  if (/^insertFrom/.test(inputType)) actions.load(source);
  else actions.type(source);
}

/**
 * Options belong to their tree: they stay through an edit, and go when another tree takes its
 * place. Those that were set over an empty box are for the tree to come.
 * @param {Content} content
 * @param {boolean} isAnotherTree
 * @returns {Source}
 */
function edited(content, isAnotherTree) {
  const before = actions.source();
  const isSameFile = content.file !== undefined && content.file === before.content.file;
  const wasEmpty = before.content.text?.trim() === "";
  const keeps = !isAnotherTree || isSameFile || wasEmpty || isSameContent(before.content, content);
  return { content, options: keeps ? before.options : {} };
}

/** @param {Options} changes */
function setOptions(changes) {
  const { content, options } = actions.source();
  const set = Object.entries({ ...options, ...changes }).filter(([, value]) => value);
  const source = { content, options: Object.fromEntries(set) };
  if (content.text?.trim() === "") actions.type(source);
  else actions.load(source);
}

/** @param {File | undefined} file */
async function open(file) {
  if (!file) return;
  if (file.size > LARGEST_FILE) {
    notify(`${file.name} is over ${LARGEST_FILE >> 20} MiB: use the command line for it.`);
    return;
  }
  document.body.ariaBusy = "true";
  const buffer = await file.arrayBuffer().catch(() => undefined);
  if (buffer) {
    actions.load(edited({ ...decode(new Uint8Array(buffer)), file: file.name }, true));
  } else {
    document.body.ariaBusy = "false";
    notify(`${file.name} cannot be opened. Is it a folder?`);
  }
}

/**
 * UTF-8 becomes text to edit. Any other encoding is for the service to find.
 * @param {Uint8Array} bytes
 * @returns {Content}
 */
function decode(bytes) {
  const text = new TextDecoder().decode(bytes);
  if (!/[\0\ufffd]/.test(text)) return { text: plain(text) };
  let binary = "";
  for (let start = 0; start < bytes.length; start += 8192) {
    binary += String.fromCharCode(...bytes.subarray(start, start + 8192));
  }
  return { data: btoa(binary) };
}

/** With line ends as the box has them. */
const plain = (/** @type {string} */ text) => text.replace(/\r\n?/g, "\n");

/**
 * @param {Setup} setup
 * @param {Answers} answers
 */
export function show({ source, draft }, { board, error }) {
  const shown = draft ?? source;
  showContent(shown.content);
  options.show(shown.content, shown.options, board?.reading);
  samples.value = [...SAMPLES].find(([, sample]) => isSameSource(sample, shown))?.[0] ?? "";
  showNotes(board?.reading);
  showError(!board && error instanceof Refusal ? error.message : "");
}

const showContent = whenChanged((/** @type {Content} */ content) => {
  const { text, file } = content;
  // What is being typed is in the box already, however long.
  if (text === box.value && text) return;
  const lines = text?.split("\n").length ?? 0;
  const fits =
    text !== undefined && text.length <= MOST_SHOWN.characters && lines <= MOST_SHOWN.lines;
  box.value = fits ? text : "";
  const what = file ?? (text ? `A text of ${count(lines, "line")}` : "A file");
  box.placeholder = fits || isLost(content) ? invitation : `${what} is open. Type to replace it.`;
});

const showNotes = whenChanged((/** @type {Reading | undefined} */ reading) => {
  if (!reading) return write("notes", "");
  const { tree, format, notes = [] } = reading.parsed;
  const how = `${count(tree.nodes.length, "node")}, read as ${options.FORMATS.get(format) ?? format}`;
  find("notes", HTMLElement).replaceChildren(...options.withButtons([how, ...notes].join("\n")));
});

const showError = whenChanged((/** @type {string} */ message) => {
  box.setAttribute("aria-invalid", String(message !== ""));
  find("error", HTMLElement).replaceChildren(...options.withButtons(message).filter(Boolean));
  options.pointOut(message);
  if (message) find("error", HTMLElement).scrollIntoView({ block: "nearest" });
});
