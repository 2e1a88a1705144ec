/** @file The form that takes a tree: typed, pasted, dropped, picked or random. */

/** @import { Answers } from "./analysis.js" */
/** @import { Edit } from "./editor.js" */
/** @import { Actions } from "./main.js" */
/** @import { Content, Options, Setup, Source } from "./setup.js" */
import { textOf } from "./content.js";
import { enable, find, html, onClick, reveal, whenChanged, write } from "./dom.js";
import * as editor from "./editor.js";
import { notify } from "./notice.js";
import * as options from "./options.js";
import { onPress } from "./press.js";
import { randomTree, SAMPLES } from "./samples.js";
import { Refusal } from "./service.js";
import { isSameSource } from "./setup.js";

const LARGEST_FILE = 16 << 20;

const samples = find("samples", HTMLSelectElement);
const picker = find("file", HTMLInputElement);

/** @type {Actions} */
let actions;

/** @param {Actions} given */
export function listen(given) {
  actions = given;
  find("source", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    analyze();
  });
  editor.listen({ edit, analyze });
  options.listen(setOptions);

  samples.append(...[...SAMPLES.keys()].map((name) => html("option", {}, name)));
  samples.addEventListener("change", () => {
    const sample = SAMPLES.get(samples.value);
    if (sample) actions.begin(sample, false);
  });
  onPress(find("random"), () =>
    actions.begin(randomTree(Number(find("size", HTMLSelectElement).value)), true),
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

/** What the form stands for now. */
function shown() {
  const { draft, source } = actions.setup();
  return draft ?? source;
}

export function analyze() {
  actions.load(shown());
}

/**
 * What is pasted is analyzed at once, and what is typed when the user says so.
 * @param {Edit} edit
 */
function edit({ text, isPasted, replacesAll }) {
  const { content, options } = shown();
  const isNew = replacesAll || !text.trim();
  const edited = { ...content, text, data: undefined, damage: undefined };
  const source = isNew ? replacement({ text }) : { content: edited, options };
  if (isPasted) actions.load(source);
  else actions.type(source);
}

/**
 * Options belong to their tree, and go when another takes its place. An encoding belongs to its
 * bytes alone. Options that were set over an empty box are for the tree to come.
 * @param {Content} content
 * @returns {Source}
 */
function replacement(content) {
  const before = shown();
  const isAwaited = before.content.text?.trim() === "" && Object.keys(before.options).length > 0;
  const earlier = [before, actions.setup().source].find((it) => isVersionOf(it, content));
  const options = { ...(isAwaited ? before : earlier)?.options };
  if (!isAwaited && (!content.data || content.data !== earlier?.content.data))
    delete options.encoding;
  return { content: { ...content, isLinked: earlier?.content.isLinked }, options };
}

/**
 * Whether it has the same file name, the same header, or the same text but for spaces or later lines deleted.
 * @type {(source: Source, content: Content) => boolean}
 */
function isVersionOf(source, content) {
  if (content.file !== undefined && content.file === source.content.file) return true;
  const [old, text] = [textOf(source), textOf({ ...source, content })];
  if (!old || !text) return false;
  const header = (/** @type {string} */ text) => /^\s*("?\p{L}.*)/u.exec(text)?.[1]?.trim();
  if (header(text) !== undefined && header(text) === header(old)) return true;
  const [known, lines] = [new Set(old.split("\n")), text.trimEnd().split("\n")];
  const isPart = old.startsWith(`${lines[0]}\n`) && lines.every((line) => known.has(line));
  return isPart || text.replace(/\s+/g, "") === old.replace(/\s+/g, "");
}

/** @param {Options} changes */
function setOptions(changes) {
  const { content, options } = shown();
  // Whether one column is rolled up says nothing of another.
  const stale = "weight_column" in changes && { rolled_up: "" };
  const set = Object.entries({ ...options, ...stale, ...changes }).filter(([, value]) => value);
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
    actions.load(replacement({ data: new Uint8Array(buffer).toBase64(), file: file.name }));
  } else {
    document.body.ariaBusy = "false";
    notify(`${file.name} cannot be opened. Is it a folder?`);
  }
}

/** @type {(setup: Setup, answers: Answers) => void} */
export function show({ source, draft }, { board, error }) {
  const shown = draft ?? source;
  editor.show(shown.content, shown.options.encoding ?? "");
  options.show(shown.content, shown.options, board?.reading);
  samples.value = [...SAMPLES].find(([, sample]) => isSameSource(sample, shown))?.[0] ?? "";
  enable("analyze", draft !== undefined);
  write("notes", board?.reading.parsed.notes?.join("\n") ?? "");
  showRefusal(!board && error instanceof Refusal ? error : undefined);
}

const showRefusal = whenChanged((/** @type {Refusal | undefined} */ refusal) => {
  write("error", refusal?.message ?? "");
  options.offerReadings(refusal?.readings ?? [], shown().options);
  editor.pointOut(refusal?.message ?? "");
  if (refusal) for (const id of ["text", "error", "readings"]) reveal(id);
});
