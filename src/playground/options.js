/** @file The reading options: their fields, and which of them are in force. */

/** @import { Reading } from "./reading.js" */
/** @import { Choice } from "./service.js" */
/** @import { Content, Options } from "./source.js" */
import { find, html, rove, whenChanged } from "./dom.js";
import { onPress } from "./press.js";
import { flag, OPTIONS, toOptions } from "./reading.js";
import { entered, load, type } from "./session.js";

const details = find("options", HTMLDetailsElement);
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

rove(find("in-force"));
for (const id of ["options", "columns"]) {
  find(id).addEventListener("change", ({ target }) => {
    const field = /** @type {HTMLInputElement} */ (target);
    set({ [field.name]: field.value });
  });
}

/** @param {Options} changes An empty value unsets its option. */
function set(changes, kept = entered().options) {
  const { content } = entered();
  // Whether one column is rolled up says nothing of another.
  const stale = "weight_column" in changes && { rolled_up: "" };
  const entries = Object.entries({ ...kept, ...stale, ...changes }).filter(([, value]) => value);
  const source = { content, options: Object.fromEntries(entries) };
  if (content.text?.trim() === "") type(source);
  else load(source);
}

/** @type {(content: Content, options: Options, reading: Reading | undefined) => void} */
export const show = whenChanged((content, options, reading) => {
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
});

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
 * @param {Choice[]} readings
 */
export function offerReadings(readings) {
  const given = entered().options;
  const buttons = readings.map(({ options, summary }) => {
    const chosen = toOptions(options);
    const changes = Object.entries(chosen).filter(([name, value]) => value !== given[name]);
    const flags = changes.map(([name, value]) => `${flag(name)} ${value}`).join(" ");
    const button = html("button", { type: "button" }, html("code", {}, flags), " ", summary);
    onPress(button, () => set(chosen, {}));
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
