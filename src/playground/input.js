/** @file The form that takes a tree: typed, pasted, dropped, picked or random. */

/** @import { Answers } from "./analysis.js" */
import { enable, find, onClick, reveal, whenChanged, write } from "./dom.js";
import * as editor from "./editor.js";
import { notify } from "./notice.js";
import * as options from "./options.js";
import { onPress } from "./press.js";
import { randomTree, SAMPLES } from "./samples.js";
import { Refusal } from "./service.js";
import { begin, entered, load, timeline } from "./session.js";
import { isSameSource, replacement } from "./source.js";

const LARGEST_FILE = 16 << 20;

const samples = find("samples", HTMLSelectElement);
const picker = find("file", HTMLInputElement);

find("source").addEventListener("submit", (event) => {
  event.preventDefault();
  load();
});

samples.append(...[...SAMPLES.keys()].map((name) => new Option(name)));
samples.addEventListener("change", () => {
  const sample = SAMPLES.get(samples.value);
  if (sample) begin(sample, false);
});
onPress(find("random"), () =>
  begin(randomTree(Number(find("size", HTMLSelectElement).value)), true),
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

/** @param {File | undefined} file */
async function open(file) {
  if (!file) return;
  if (file.size > LARGEST_FILE) {
    return notify(`${file.name} is over ${LARGEST_FILE >> 20} MiB: use the command line for it.`);
  }
  document.body.ariaBusy = "true";
  const buffer = await file.arrayBuffer().catch(() => undefined);
  const data = buffer && new Uint8Array(buffer).toBase64();
  if (data !== undefined) return load(replacement(timeline.current, { data, file: file.name }));
  document.body.ariaBusy = "false";
  notify(`${file.name} cannot be opened. Is it a folder?`);
}

/** @param {Answers} answers */
export function show({ board, error }) {
  const source = entered();
  editor.show(source.content, source.options.encoding);
  options.show(source.content, source.options, board?.reading);
  samples.value = [...SAMPLES].find(([, sample]) => isSameSource(sample, source))?.[0] ?? "";
  enable("analyze", timeline.current.draft !== undefined);
  write("notes", board?.reading.parsed.notes?.join("\n") ?? "");
  showRefusal(!board && error instanceof Refusal ? error : undefined);
}

const showRefusal = whenChanged((/** @type {Refusal | undefined} */ refusal) => {
  write("error", refusal?.message ?? "");
  options.offerReadings(refusal?.readings ?? []);
  editor.pointOut(refusal?.message ?? "");
  if (refusal) for (const id of ["text", "error", "readings"]) reveal(id);
});
