/** @file The buttons around the board, and the choices beside it. */

/** @import { Answers } from "./analysis.js" */
/** @import { Position } from "./position.js" */
/** @import { Setup } from "./setup.js" */
import { command } from "./command.js";
import { enable, find, onClick, rove, whenChanged, write } from "./dom.js";
import { encode, LONGEST_LINK } from "./link.js";
import { copy, notify } from "./notice.js";
import { exact } from "./numbers.js";
import { onPress } from "./press.js";
import * as session from "./session.js";

const hints = find("hints", HTMLInputElement);
const more = find("more", HTMLDetailsElement);
const [sides, tools] = [find("side", HTMLFormElement), find("tool", HTMLFormElement)];

/** What a click on a node does, "claim", "block" or "weigh", and the weight as it was typed. */
export const inHand = () => ({ tool: tools.tool.value, weight: tools.weight.value });

onClick("undo", session.undo);
onClick("redo", session.redo);
addEventListener("keydown", (event) => {
  const isTyping = /** @type {Element} */ (event.target).matches("textarea, input:not([type])");
  const key = event.key?.toLowerCase();
  if (isTyping || !(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
  event.preventDefault();
  if (key === "y" || event.shiftKey) session.redo();
  else session.undo();
});
onPress(find("restart"), session.restart);
onPress(find("clear"), session.clear);
onPress(find("replay"), session.toggleReplay);

hints.addEventListener("change", () => session.setHints(hints.checked));
rove(sides);
sides.addEventListener("change", () => session.chooseSide(sides.side.value));
sides.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  /** @type {HTMLElement} */ (event.target).click();
});

tools.addEventListener("change", session.update);
tools.addEventListener("submit", (event) => event.preventDefault());
// A tool that is out of sight must not stay in hand.
more.addEventListener("toggle", () => {
  if (!more.open) tools.tool.value = "claim";
  session.update();
});

/** @type {(id: string, share: (position: Position) => void) => void} */
function onCopy(id, share) {
  onClick(id, () => {
    const { position } = session.analysis.of(session.timeline.current);
    if (position) share(position);
    else notify("There is nothing to copy until this tree has its answer.");
  });
}

onCopy("copy-command", (position) => copy("command", command(position, location)));
onCopy("copy-link", ({ history }) => {
  const fragment = encode({ ...session.timeline.current, moves: history });
  if (fragment) copy("link", new URL(fragment, location.href).href);
  else notify(`This tree needs over ${exact(LONGEST_LINK)} characters, too many for a link.`);
});

/** @type {(setup: Setup, answers: Answers) => void} */
export function show(setup, { board, position, isWaiting }) {
  const isUndrawn = board?.isDrawn === false;
  sides.side.value = setup.side;
  hints.checked = setup.hints || isUndrawn;
  hints.disabled = isUndrawn;
  offerTyping(isUndrawn);
  write("opponent", setup.side === "both" ? "" : "against the engine");
  write("replay", setup.isReplaying ? "Stop the replay" : "Replay perfect play");
  enable("undo", session.canUndo());
  enable("redo", session.timeline.canWalk(1));
  for (const id of ["restart", "clear", "replay"]) enable(id, board !== undefined || isWaiting);
  for (const id of ["copy-link", "copy-command"]) enable(id, position !== undefined);
}

const offerTyping = whenChanged((/** @type {boolean} */ isUndrawn) => {
  if (isUndrawn) more.open = true;
});
