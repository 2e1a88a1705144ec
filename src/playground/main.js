/** @file Turns what the user does into the next setup, and shows the latest with its answers. */

/** @import { Position } from "./position.js" */
/** @import { Id } from "./service.js" */
/** @import { Setup, Source } from "./setup.js" */
import { Analysis } from "./analysis.js";
import { command } from "./command.js";
import { enable, find, onClick, onPress, rove, write } from "./dom.js";
import { Drawing } from "./drawing.js";
import * as input from "./input.js";
import * as link from "./link.js";
import { copy, notify } from "./notice.js";
import { exact } from "./numbers.js";
import { playOn, settle } from "./play.js";
import * as recap from "./recap.js";
import { withDraft, withMoves, withSource } from "./setup.js";
import * as summary from "./summary.js";
import { Timeline } from "./timeline.js";

const hints = find("hints", HTMLInputElement);
const [side, tool] = [radios("side"), radios("tool")];
const drawing = new Drawing(pick);
const analysis = new Analysis(update);
const timeline = new Timeline((isByUser) => {
  if (isByUser) {
    notify("");
    analysis.retry();
  }
  update();
});

/** @type {Position | undefined} The last one drawn, which stays, dimmed, until the next has come. */
let drawn;
/** @type {{after: Setup, timer: number} | undefined} The engine's next move. */
let planned;

function update() {
  const setup = timeline.current;
  const answers = analysis.of(setup);
  const settled = settle(setup, answers);
  if (settled) {
    if (settled.objection) notify(settled.objection);
    timeline.amend(settled.next);
    return;
  }

  const { board, game, position } = answers;
  // Without a drawing, the list of best moves is the way to play.
  const showsHints = setup.hints || setup.viewed !== undefined || board?.isDrawn === false;
  if (position) {
    drawn = position;
    // The drawing is measured, so it must be on the page first.
    find("stage", HTMLElement).classList.toggle("blank", !position.board.isDrawn);
    document.body.classList.toggle("hints", showsHints);
    drawing.show({ position, hints: showsHints, played: game?.history[position.history.length] });
  }
  document.body.classList.toggle("empty", !drawn);
  document.body.ariaBusy = String(answers.isWaiting);
  summary.show(setup, answers, drawn, showsHints);
  recap.show(setup, answers);
  input.show(setup, answers);

  side.value = setup.side;
  hints.checked = setup.hints || board?.isDrawn === false;
  hints.disabled = board?.isDrawn === false;
  write("opponent", setup.side === "both" ? "" : "against the engine");
  write("replay", setup.isReplaying ? "Stop the replay" : "Replay perfect play");
  enable("undo", timeline.canWalk(-1));
  enable("redo", timeline.canWalk(1));
  for (const id of ["restart", "clear", "replay"]) enable(id, isPlayable());
  for (const id of ["copy-link", "copy-command"]) enable(id, position !== undefined);

  if (planned?.after === setup) return;
  clearTimeout(planned?.timer);
  const move = playOn(setup, answers);
  planned = move && {
    after: setup,
    timer: setTimeout(() => timeline.amend(move.next), move.pause),
  };
}

/** Whether there is a tree to play on, or may soon be. */
function isPlayable() {
  const { board, isWaiting } = analysis.of(timeline.current);
  return board !== undefined || isWaiting;
}

/**
 * Whatever the user does ends a replay. Typing and the analysis that ends it are one step.
 * @param {Setup} next
 */
function act(next) {
  const setup = { ...next, isReplaying: false };
  if (timeline.current.draft) timeline.amend(setup, true);
  else timeline.push(setup);
}

/** @param {Source} source */
function load(source) {
  const setup = timeline.current;
  const next = withSource(setup, source);
  if (next.source === setup.source && !setup.draft) retry();
  // Another tree than the one being typed leaves that one a step back.
  else if (setup.draft && setup.draft.content !== source.content) timeline.push(next);
  else act(next);
}

function retry() {
  timeline.amend(timeline.current, true);
}

/**
 * @param {Id} id
 * @param {string} chosen The tool.
 */
function pick(id, chosen = tool.value) {
  if (!drawn || !isPlayable()) return;
  const setup = timeline.current;
  const weight = find("weight", HTMLInputElement).value;
  const picks = [...setup.picks, { tool: chosen, id, name: drawn.board.names.of(id), weight }];
  const next = { ...setup, picks };
  const objection = settle(next, analysis.of(setup))?.objection;
  if (objection) notify(objection);
  else act(next);
}

/** @param {SubmitEvent} event */
function pickByName(event) {
  event.preventDefault();
  const field = find("named", HTMLInputElement);
  const names = drawn?.board.names;
  if (!names || !field.value.trim()) return;
  const [id, ...others] = names.find(field.value);
  if (id === undefined) {
    notify(`No node is called “${field.value}”.`);
  } else if (others.length > 0) {
    const examples = [id, ...others].slice(0, 3).map((id) => names.of(id));
    notify(
      `${exact(others.length + 1)} nodes are called that: type one of ${examples.join(", ")}.`,
    );
  } else {
    field.value = "";
    drawing.reveal(id);
    pick(id);
  }
}

/** @param {number | undefined} viewed */
function view(viewed) {
  const setup = timeline.current;
  // A click that waits was meant for the position that it was made on.
  if (setup.picks.length === 0) timeline.amend({ ...setup, viewed, isReplaying: false }, true);
}

/** @param {Id[] | undefined} start */
function startOver(start) {
  if (!isPlayable()) return;
  const setup = timeline.current;
  const moves = start ?? analysis.of(setup).board?.reading.moves;
  const next = withMoves({ ...setup, start }, moves);
  // Undo would seem to do nothing.
  const isThere = String(moves) === String(setup.moves) && setup.picks.length === 0;
  if (isThere) timeline.amend(next, true);
  else act(next);
}

function toggleReplay() {
  const setup = timeline.current;
  const { position } = analysis.of(setup);
  if (setup.isReplaying) {
    timeline.amend({ ...setup, isReplaying: false }, true);
  } else if (isPlayable()) {
    const isOver = position && !position.evaluation.toMove;
    const from = position ? withMoves(setup, isOver ? setup.start : position.history) : setup;
    timeline.push({ ...from, viewed: undefined, isReplaying: true });
  }
}

/** @param {(position: Position) => void} share */
function whenCurrent(share) {
  const { position } = analysis.of(timeline.current);
  if (position) share(position);
  else notify("There is nothing to copy until this tree has its answer.");
}

/** @param {Position} position */
function copyLink({ history }) {
  const fragment = link.encode({ ...timeline.current, moves: history });
  if (fragment) copy("link", new URL(fragment, location.href).href);
  else notify(`This tree needs over ${exact(link.LONGEST_LINK)} characters, too many for a link.`);
}

/** @param {KeyboardEvent} event */
function undoByKey(event) {
  const isTyping = /** @type {Element} */ (event.target).matches("textarea, input:not([type])");
  const key = event.key.toLowerCase();
  if (isTyping || !(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
  event.preventDefault();
  timeline.walk(key === "y" || event.shiftKey ? 1 : -1);
}

/** @param {string} name */
function radios(name) {
  return /** @type {RadioNodeList} */ (find(name, HTMLFormElement).elements.namedItem(name));
}

input.listen({
  source: () => timeline.current.draft ?? timeline.current.source,
  type: (draft) => act(withDraft(timeline.current, draft)),
  load,
});
summary.listen({
  claim: (id) => pick(id, "claim"),
  analyze: input.analyze,
  dropEdits: () => act({ ...timeline.current, edits: {} }),
  retry,
  view,
});
recap.listen({ view, retry });

hints.addEventListener("change", () =>
  timeline.amendAll({ hints: hints.checked, viewed: undefined }),
);
const sides = find("side", HTMLFormElement);
rove(sides);
sides.addEventListener("change", () => act({ ...timeline.current, side: side.value }));
sides.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  /** @type {HTMLElement} */ (event.target).click();
});
find("tool", HTMLFormElement).addEventListener("submit", (event) => event.preventDefault());
find("by-name", HTMLFormElement).addEventListener("submit", pickByName);
addEventListener("keydown", undoByKey);
onClick("undo", () => timeline.walk(-1));
onClick("redo", () => timeline.walk(1));
onPress(find("restart", HTMLElement), () => startOver(timeline.current.start));
onPress(find("clear", HTMLElement), () => startOver([]));
onPress(find("replay", HTMLElement), toggleReplay);
onClick("copy-link", () => whenCurrent(copyLink));
onClick("copy-command", () => whenCurrent((it) => copy("command", command(it, location))));
update();
