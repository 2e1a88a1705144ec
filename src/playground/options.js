/** @file The reading options: their fields, and which of them are in force. */

/** @import { Reading } from "./board.js" */
/** @import { Content, Options } from "./setup.js" */
import { find, html, onPress, rove, whenChanged } from "./dom.js";

/** Each format, as a sentence calls it. */
export const FORMATS = new Map([
  ["level-order", "a level order"],
  ["heap", "a heap array"],
  ["parents", "an array of parents"],
  ["table", "a table"],
  ["edges", "an edge list"],
  ["paths", "paths"],
  ["outline", "an outline"],
  ["nested", "nested JSON"],
  ["proto", "the service's JSON"],
  ["newick", "Newick"],
]);

/** @type {Map<string, {label: string, choices?: string[], pattern?: string}>} */
export const OPTIONS = new Map([
  ["format", { label: "Format", choices: [...FORMATS.keys()] }],
  ["header", { label: "Header row", choices: ["yes", "no"] }],
  ["roots", { label: "Several roots", choices: ["join", "apart"] }],
  ["tree_number", { label: "Tree number", pattern: "[1-9]\\d{0,8}" }],
  ["null", { label: "Word for no node" }],
  ["id_column", { label: "Ids" }],
  ["parent_column", { label: "Parents" }],
  ["left_column", { label: "Left children" }],
  ["right_column", { label: "Right children" }],
  ["children_column", { label: "Children" }],
  ["weight_column", { label: "Weights" }],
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

/** The service's advice names the options by their flags. */
const flag = (/** @type {string} */ name) => `--${name.replace("_", "-")}`;

const fields = [...OPTIONS].map(([name, { label, choices, pattern }]) => {
  const field = html(choices ? "select" : "input", { name });
  if (choices) field.append(choice("", "detect"), ...choices.map((it) => choice(it, it)));
  if (name.endsWith("_column")) field.setAttribute("list", "column-names");
  if (pattern) Object.assign(field, { pattern, title: "A number from 1" });
  details.append(
    html("label", {}, html("span", {}, label, " ", html("code", {}, flag(name))), field),
  );
  return /** @type {HTMLInputElement | HTMLSelectElement} */ (field);
});

/** @param {(changes: Options) => void} onChange Gets an empty value for "not set". */
export function listen(onChange) {
  set = onChange;
  rove(find("in-force", HTMLElement));
  for (const id of ["options", "columns"]) {
    find(id, HTMLElement).addEventListener("change", ({ target }) => {
      const field = /** @type {HTMLInputElement} */ (target);
      if (field.reportValidity()) set({ [field.name]: field.value });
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
    find("columns", HTMLElement).hidden = columns.length === 0;
    find("column-names", HTMLElement).replaceChildren(...columns.map((it) => choice(it, it)));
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
  find("in-force", HTMLElement).replaceChildren(...chips);
});

/**
 * Opens the options if an error advises any, and marks those.
 * @param {string} message
 */
export function pointOut(message) {
  for (const field of fields) {
    const isAdvised = message.includes(flag(field.name));
    field.classList.toggle("advised", isAdvised);
    if (isAdvised) details.open = true;
  }
}

/** Flags with their values, such as `--left-column 2 --right-column 3`. */
const ADVICE = /((?:--[a-z-]+ (?:[.,]|\S*[^\s.,:;)]) ?)+)(?<! )/;

/**
 * A message of the service's, in which advice that needs no further choice is a button.
 * @param {string} message
 */
export function withButtons(message) {
  return message.split(ADVICE).map((part, index) => {
    const changes = index % 2 === 1 && follow(part);
    if (!changes) return part;
    const button = html("button", { type: "button", title: "Read the tree this way" }, part);
    onPress(button, () => set(changes));
    return button;
  });
}

/**
 * @param {string} advice
 * @returns {Options | undefined} Nothing where the word after a flag is not surely its value.
 */
function follow(advice) {
  /** @type {Options} */
  const changes = {};
  for (const [, word = "", value = ""] of advice.matchAll(/--(\S+) (\S+)/g)) {
    const name = word.replace("-", "_");
    const option = OPTIONS.get(name);
    const isValue = option?.choices?.includes(value) ?? /^(-?[\d,]+|null)$/.test(value);
    if (!option || !isValue) return undefined;
    changes[name] = value;
  }
  return changes;
}

/** @type {(id: string, none: string, columns: string[], chosen?: string) => void} */
function offer(id, none, columns, chosen = "") {
  const select = find(id, HTMLSelectElement);
  const values = [...new Set([...columns, chosen])].filter(Boolean);
  select.replaceChildren(choice("", none), ...values.map((it) => choice(it, it)));
  select.value = chosen;
}

/** @type {(value: string, text: string) => Element} */
function choice(value, text) {
  return html("option", { value }, text);
}
