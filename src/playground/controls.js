/** @file The buttons under the board, and the choices beside it. */

/** @import { Answers } from "./analysis.js" */
/** @import { Actions } from "./main.js" */
/** @import { Setup } from "./setup.js" */
import { enable, find, onClick, rove, whenChanged, write } from "./dom.js";
import { onPress } from "./press.js";

const hints = find("hints", HTMLInputElement);
const more = find("more", HTMLDetailsElement);
const [sides, tools] = [find("side", HTMLFormElement), find("tool", HTMLFormElement)];

const choiceIn = (/** @type {HTMLFormElement} */ form) =>
  /** @type {RadioNodeList} */ (form.elements.namedItem(form.id));

/** What a click on a node does: "claim", "block" or "weigh". */
export const tool = () => choiceIn(tools).value;
export const weight = () => find("weight", HTMLInputElement).value;

/** @param {Actions} actions */
export function listen(actions) {
  onClick("undo", () => actions.walk(-1));
  onClick("redo", () => actions.walk(1));
  addEventListener("keydown", (event) => {
    const isTyping = /** @type {Element} */ (event.target).matches("textarea, input:not([type])");
    const key = event.key?.toLowerCase();
    if (isTyping || !(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
    event.preventDefault();
    actions.walk(key === "y" || event.shiftKey ? 1 : -1);
  });
  onPress(find("restart"), actions.restart);
  onPress(find("clear"), actions.clear);
  onPress(find("replay"), actions.toggleReplay);

  hints.addEventListener("change", () => actions.setHints(hints.checked));
  rove(sides);
  sides.addEventListener("change", () => actions.chooseSide(choiceIn(sides).value));
  sides.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    /** @type {HTMLElement} */ (event.target).click();
  });

  tools.addEventListener("change", actions.chooseTool);
  tools.addEventListener("submit", (event) => event.preventDefault());
  // A tool that is out of sight must not stay in hand.
  more.addEventListener("toggle", () => {
    if (more.open) return;
    choiceIn(tools).value = "claim";
    actions.chooseTool();
  });
  find("by-name", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    const field = find("named", HTMLInputElement);
    if (field.value.trim() && actions.pickByName(field.value)) field.value = "";
  });
}

/** @type {(setup: Setup, answers: Answers) => void} */
export function show(setup, { board, position, isWaiting }) {
  const isUndrawn = board?.isDrawn === false;
  choiceIn(sides).value = setup.side;
  hints.checked = setup.hints || isUndrawn;
  hints.disabled = isUndrawn;
  offerTyping(isUndrawn);
  write("opponent", setup.side === "both" ? "" : "against the engine");
  write("replay", setup.isReplaying ? "Stop the replay" : "Replay perfect play");
  for (const id of ["restart", "clear", "replay"]) enable(id, board !== undefined || isWaiting);
  for (const id of ["copy-link", "copy-command"]) enable(id, position !== undefined);
}

const offerTyping = whenChanged((/** @type {boolean} */ isUndrawn) => {
  if (isUndrawn) more.open = true;
});
