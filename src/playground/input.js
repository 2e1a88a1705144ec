/** @file The form that takes a tree: typed, pasted, dropped, picked or random. */

/** @import { Board, Source } from "./board.js" */
import { find, html, onClick, write } from "./dom.js";
import { randomTree, SAMPLES } from "./samples.js";
import { count } from "./words.js";

const LARGEST_FILE = 16 << 20;
const LARGEST_SHOWN = 256 << 10;

const form = find("source", HTMLFormElement);
const text = find("text", HTMLTextAreaElement);
const samples = find("samples", HTMLSelectElement);
const picker = find("file", HTMLInputElement);
const options = /** @type {(HTMLInputElement | HTMLSelectElement)[]} */ ([
  ...find("options", HTMLDetailsElement).querySelectorAll("[name]"),
]);
const invitation = text.placeholder;
/** @type {string | undefined} The bytes of a file that the text box cannot show. */
let data;
/** Options that came with a sample or a link go when its text does. The user's own stay. */
let areOptionsOwn = false;

/** @param {(read: (signal: AbortSignal) => Promise<Source>) => void} load */
export function listen(load) {
  const submit = () => load(async () => current());
  /** @param {Source | undefined} source */
  const choose = (source) => source && load(async () => fill(source));
  /** @param {File | undefined} file */
  const open = (file) => file && load((signal) => readFile(file, signal));

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  text.addEventListener("beforeinput", () => {
    if (text.selectionEnd - text.selectionStart === text.value.length) setOptions(ownOptions());
  });
  text.addEventListener("input", (event) => {
    samples.value = "";
    if (/^insertFrom/.test(/** @type {InputEvent} */ (event).inputType)) submit();
  });
  text.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) submit();
  });
  find("options", HTMLDetailsElement).addEventListener("change", () => {
    areOptionsOwn = true;
    submit();
  });

  samples.append(...[...SAMPLES.keys()].map((name) => html("option", {}, name)));
  samples.addEventListener("change", () => choose(SAMPLES.get(samples.value)));
  onClick("random", () => choose(randomTree(Number(find("size", HTMLSelectElement).value))));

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

/**
 * Puts a source into the form, and returns as much of it as the form has fields for.
 * @param {Source} source
 */
export function fill(source, placeholder = invitation) {
  data = source.data;
  text.value = source.text ?? "";
  text.placeholder = placeholder;
  samples.value = [...SAMPLES].find(([, sample]) => sample.text === source.text)?.[0] ?? "";
  setOptions(source.options);
  return current();
}

/** @param {Source["options"]} values */
function setOptions(values) {
  areOptionsOwn &&= options.every(({ name, value }) => value === (values[name] ?? ""));
  for (const option of options) option.value = values[option.name] ?? "";
}

function ownOptions() {
  return areOptionsOwn ? current().options : {};
}

/** @returns {Source} */
function current() {
  const set = options.filter(({ value }) => value).map(({ name, value }) => [name, value]);
  const content = data !== undefined && !text.value ? { data } : { text: text.value };
  return { ...content, options: Object.fromEntries(set) };
}

/**
 * Small UTF-8 files become text to edit. The encoding of any other is for the service to find.
 * @param {File} file
 * @param {AbortSignal} signal
 */
async function readFile(file, signal) {
  if (file.size > LARGEST_FILE) {
    throw new Error(`${file.name} is over ${LARGEST_FILE >> 20} MiB: use the command line for it.`);
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  signal.throwIfAborted();
  const decoded = new TextDecoder().decode(bytes);
  if (file.size <= LARGEST_SHOWN && !/[\0\ufffd]/.test(decoded)) {
    return fill({ text: decoded, options: ownOptions() });
  }
  let binary = "";
  for (let start = 0; start < bytes.length; start += 8192) {
    binary += String.fromCharCode(...bytes.subarray(start, start + 8192));
  }
  return fill(
    { data: btoa(binary), options: ownOptions() },
    `${file.name} is open. Type to replace it.`,
  );
}

/**
 * Says beside the text how it was read, or why it was not.
 * @param {Board | Error} reading
 */
export function report(reading) {
  const isError = reading instanceof Error;
  text.setAttribute("aria-invalid", String(isError));
  write("error", isError ? reading.message : "");
  const notes = isError
    ? []
    : [
        `${count(reading.size, "node")}, read as ${reading.parsed.format}`,
        ...(reading.parsed.notes ?? []),
      ];
  write("notes", notes.join("\n"));
  if (!isError) return;
  // The service's advice names the options by their flags.
  if (options.some(({ name }) => reading.message.includes(`--${name.replace("_", "-")}`))) {
    find("options", HTMLDetailsElement).open = true;
  }
  find("error", HTMLElement).scrollIntoView({ block: "nearest" });
}
