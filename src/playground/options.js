/** @file The reading options: their fields, and which of them are in force. */

/** @import { Reading } from "./reading.js" */
/** @import { Choice } from "./service.js" */
/** @import { Content, Options } from "./setup.js" */
import { find, html, rove, whenChanged } from "./dom.js";
import { onPress } from "./press.js";
import { flag, toOptions } from "./reading.js";

const FORMATS = "level-order heap parents table edges paths outline nested proto newick".split(" ");

/** @type {Map<string, {label: string, choices?: string[], placeholder?: string}>} */
export const OPTIONS = new Map([
  ["format", { label: "Format", choices: FORMATS }],
  ["encoding", { label: "A file's encoding", placeholder: "such as shift_jis" }],
  ["header", { label: "Header row", choices: ["yes", "no"] }],
  ["roots", { label: "Several roots", choices: ["join", "apart"] }],
  ["tree_number", { label: "Tree number" }],
  ["null", { label: "Word for no node", placeholder: "such as -1" }],
  ["id_column", { label: "Ids" }],
  ["parent_column", { label: "Parents" }],
  ["left_column", { label: "Left children" }],
  ["right_column", { label: "Right children" }],
  ["children_column", { label: "Children" }],
  ["weight_column", { label: "Weights" }],
  ["rolled_up", { label: "Weights include those below", choices: ["yes", "no"] }],
  ["name_column", { label: "Names" }],
  ["level_columns", { label: "Levels" }],
  ["path_separator", { label: "Path separator" }],
  ["decimal_mark", { label: "Decimal mark", choices: [".", ","] }],
]);

const details = find("options", HTMLDetailsElement);
/** @type {(changes: Options) => void} */
let set;
/** @type {{content?: Content, columns: string[], nameColumn?: string}} The last table's header. */
let table = { columns: [] };

const fields = [...OPTIONS].map(([name, { label, choices, placeholder = "" }]) => {
  const field = html(choices ? "select" : "input", { name, placeholder });
  if (choices) field.append(...choicesOf("detect", choices));
  if (name.endsWith("_column")) field.setAttribute("list", "column-names");
  details.append(
    html("label", {}, html("span", {}, label, " ", html("code", {}, flag(name))), field),
  );
  return /** @type {HTMLInputElement | HTMLSelectElement} */ (field);
});

/** @param {(changes: Options) => void} onChange Gets an empty value for "not set". */
export function listen(onChange) {
  set = onChange;
  rove(find("in-force"));
  for (const id of ["options", "columns"]) {
    find(id).addEventListener("change", ({ target }) => {
      const field = /** @type {HTMLInputElement} */ (target);
      set({ [field.name]: field.value });
    });
  }
}

export const show = whenChanged(
  /**
   * @param {Content} content
   * @param {Options} options
   * @param {Reading | undefined} reading
   */
  (content, options, reading) => {
    showValues(options);
    // A column that cannot be read must leave the others on offer.
    if (reading) {
      table = { content, columns: reading.parsed.columns ?? [], nameColumn: reading.nameColumn };
    }
    const columns = table.content === content ? table.columns.filter(Boolean) : [];
    find("columns").hidden = columns.length === 0;
    find("column-names").replaceChildren(...columns.map((it) => new Option(it)));
    offer("score-by", "one point each", columns, options.weight_column);
    const others = columns.filter((column) => column !== table.nameColumn);
    offer("name-by", table.nameColumn ?? "their ids", others, options.name_column);
  },
);

const showValues = whenChanged((/** @type {Options} */ options) => {
  for (const field of fields) field.value = options[field.name] ?? "";
  const chips = Object.entries(options).map(([name, value]) => {
    const text = `${OPTIONS.get(name)?.label}: ${value}`;
    const chip = html("button", { type: "button", "aria-label": `Remove ${text}` }, text);
    onPress(chip, () => {
      details.querySelector("summary")?.focus({ preventScroll: true });
      set({ [name]: "" });
    });
    return chip;
  });
  find("in-force").replaceChildren(...chips);
});

/**
 * Makes a button of each way to read a refused text, named by the flags that it changes.
 * @type {(readings: Choice[], given: Options) => void}
 */
export function offerReadings(readings, given) {
  const buttons = readings.map(({ options, summary }) => {
    const chosen = toOptions(options);
    const changes = Object.entries(chosen).filter(([name, value]) => value !== given[name]);
    const flags = changes.map(([name, value]) => `${flag(name)} ${value}`).join(" ");
    const button = html("button", { type: "button" }, html("code", {}, flags), " ", summary);
    const cleared = Object.fromEntries(Object.keys(given).map((name) => [name, ""]));
    onPress(button, () => set({ ...cleared, ...chosen }));
    return button;
  });
  find("readings").replaceChildren(...buttons);
}

/** @type {(id: string, none: string, columns: string[], chosen?: string) => void} */
function offer(id, none, columns, chosen = "") {
  const select = find(id, HTMLSelectElement);
  const values = [...new Set([...columns, chosen])].filter(Boolean);
  select.replaceChildren(...choicesOf(none, values));
  select.value = chosen;
}

/** @type {(none: string, values: string[]) => Element[]} */
function choicesOf(none, values) {
  return [new Option(none, ""), ...values.map((it) => new Option(it, it))];
}
