/** @file The reading options: their fields, and which of them are in force. */

/** @import { Reading } from "./reading.js" */
/** @import { Content, Options } from "./setup.js" */
import { find, html, rove, whenChanged } from "./dom.js";
import { onPress } from "./press.js";

const FORMATS = "level-order heap parents table edges paths outline nested proto newick".split(" ");
const ENCODINGS = "utf-8 utf-16le windows-1250 windows-1251 windows-1252 shift_jis gbk big5 euc-kr";

/** @type {Map<string, {label: string, choices?: string[], examples?: string[]}>} */
export const OPTIONS = new Map([
  ["format", { label: "Format", choices: FORMATS }],
  ["encoding", { label: "A file's encoding", examples: ENCODINGS.split(" ") }],
  ["header", { label: "Header row", choices: ["yes", "no"] }],
  ["roots", { label: "Several roots", choices: ["join", "apart"] }],
  ["tree_number", { label: "Tree number" }],
  ["null", { label: "Word for no node", examples: ["-1", "0", "null", "nil", "none"] }],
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

const fields = [...OPTIONS].map(([name, { label, choices, examples }]) => {
  const field = html(choices ? "select" : "input", { name });
  if (choices) field.append(choice("", "detect"), ...choices.map((it) => choice(it, it)));
  if (name.endsWith("_column")) field.setAttribute("list", "column-names");
  if (examples) {
    field.setAttribute("list", `${name}-examples`);
    details.append(
      html("datalist", { id: `${name}-examples` }, ...examples.map((it) => choice(it, it))),
    );
  }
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
