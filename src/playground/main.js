/** @file Turns what the user does into the next setup, and shows the latest with its answers. */

/** @import { Answers } from "./analysis.js" */
/** @import { Pick } from "./play.js" */
/** @import { Position } from "./position.js" */
/** @import { Id } from "./service.js" */
/** @import { Setup, Source } from "./setup.js" */
import { Analysis } from "./analysis.js";
import * as best from "./best.js";
import { command } from "./command.js";
import * as controls from "./controls.js";
import { enable, find, onClick, reveal, whenChanged } from "./dom.js";
import { Drawing } from "./drawing.js";
import * as input from "./input.js";
import * as link from "./link.js";
import { copy, notify } from "./notice.js";
import { exact } from "./numbers.js";
import { judge, playOn, settle } from "./play.js";
import { whenReleased } from "./press.js";
import * as recap from "./recap.js";
import { fresh, showsHints, withDraft, withMoves, withSource } from "./setup.js";
import * as summary from "./summary.js";
import { Timeline } from "./timeline.js";

const analysis = new Analysis(update);
const timeline = new Timeline(update, () => {
  picks = [];
  goOn();
});

/** @type {Pick[]} Clicks that wait for an answer, or for the user's turn. */
let picks = [];
/** @type {Id | undefined} The node under the pointer or the keyboard's focus. */
let pointed;
/** @type {Position | undefined} The last one drawn, which stays, dimmed, until the next has come. */
let drawn;
/** @type {{after: Setup, timer: number} | undefined} The engine's next move. */
let planned;

function update() {
  const setup = timeline.current;
  const answers = analysis.of(setup);
  const settled = settle(setup, answers);
  if (settled) {
    if (settled.remark) notify(settled.remark);
    timeline.amend(settled.next);
    return;
  }
  const ruling = picks[0] && judge(picks[0], setup, answers);
  if (ruling) {
    picks.shift();
    if (typeof ruling === "string") {
      notify(ruling);
      update();
    } else {
      timeline.push(ruling);
    }
    return;
  }
  plan(setup, answers);
  whenReleased(() => show(setup, answers));
}

/** @type {(setup: Setup, answers: Answers) => void} */
function plan(setup, answers) {
  if (planned?.after === setup) return;
  clearTimeout(planned?.timer);
  const move = playOn(setup, answers);
  planned = move && {
    after: setup,
    timer: setTimeout(() => timeline.amend(move.next), move.pause),
  };
}

/** @type {(setup: Setup, answers: Answers) => void} */
function show(setup, answers) {
  const { game, position } = answers;
  const hints = showsHints(setup, answers.board);
  const tool = controls.tool();
  const canPreview = hints && tool === "claim" && !setup.isReplaying;
  const preview = analysis.after(position, canPreview ? pointed : undefined);
  drawn = position ?? drawn;
  document.body.classList.toggle("empty", !drawn);
  document.body.ariaBusy = String(answers.isWaiting || preview.isWaiting);
  summary.show(setup, answers, drawn, tool);
  best.show(setup, answers, drawn);
  recap.show(setup, answers);
  input.show(setup, answers);
  controls.show(setup, answers);
  enable("undo", picks.length > 0 || timeline.canWalk(-1));
  enable("redo", timeline.canWalk(1));
  if (!position) return;
  // The drawing is measured, so it comes last, and must be on the page first.
  find("stage").classList.toggle("blank", !position.board.isDrawn);
  document.body.classList.toggle("hints", hints);
  const played = game?.history[position.history.length];
  drawing.show({ position, hints, played, canPreview, preview: preview.answer });
  revealNew(setup.source.content);
}

/** On a phone, the board is a long way above the controls that load a tree. */
const revealNew = whenChanged((/** @type {unknown} */ _content) => reveal("stage"));

/** Whatever the user does puts the last notice away, and has a failed question asked again. */
function goOn() {
  notify("");
  analysis.retry();
}

/**
 * Takes a step, which ends a replay. Typing and the analysis that ends it are one step.
 * @param {Setup} next
 */
function act(next, isOwnStep = !timeline.current.draft) {
  picks = [];
  goOn();
  if (isOwnStep) timeline.push({ ...next, isReplaying: false });
  else timeline.amend({ ...next, isReplaying: false });
}

/**
 * Changes the current step, which Undo will not take back.
 * @param {Partial<Setup>} change
 */
function adjust(change) {
  goOn();
  timeline.amend({ ...timeline.current, ...change });
}

/** @param {Source} source */
function load(source) {
  const { draft } = timeline.current;
  // Another tree than the one being typed leaves that one a step back.
  act(withSource(timeline.current, source), draft?.content !== source.content);
}

/** Whether there is a tree to play on, or may soon be. */
function isPlayable() {
  const { board, isWaiting } = analysis.of(timeline.current);
  return board !== undefined || isWaiting;
}

/** @param {Id | undefined} id Nothing for whichever move is best, once it is the user's turn. */
function pick(id, tool = controls.tool()) {
  if (!drawn || !isPlayable()) return;
  const node = id === undefined ? undefined : { id, name: drawn.board.names.of(id) };
  picks.push({ tool, node, weight: controls.weight() });
  adjust({ isReplaying: false });
}

/** @param {Id | undefined} id */
function point(id) {
  if (id === pointed) return;
  pointed = id;
  // Showing the page may itself have moved the focus.
  queueMicrotask(update);
}

/**
 * @param {string} typed
 * @returns {boolean} Whether it is one node's name.
 */
function pickByName(typed) {
  const found = drawn?.board.names.find(typed);
  if (found?.id === undefined) {
    notify(found?.doubt ?? "");
    return false;
  }
  drawing.reveal(found.id);
  pick(found.id);
  return true;
}

/** @param {number | undefined} viewed */
function view(viewed) {
  // A click that waits was meant for the position that it was made on.
  if (picks.length > 0) return;
  adjust({ viewed, isReplaying: false });
  reveal("stage");
}

/** @param {-1 | 1} direction */
function walk(direction) {
  if (direction < 0 && picks.pop()) update();
  else timeline.walk(direction);
}

function toggleReplay() {
  const setup = timeline.current;
  const { position } = analysis.of(setup);
  if (setup.isReplaying) {
    adjust({ isReplaying: false });
  } else if (isPlayable()) {
    const isOver = position && !position.evaluation.toMove;
    const from = position ? withMoves(setup, isOver ? setup.start : position.history) : setup;
    picks = [];
    goOn();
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

/** @typedef {typeof actions} Actions All that the page's parts may ask for. */
const actions = {
  setup: () => timeline.current,
  type: (/** @type {Source} */ draft) => act(withDraft(timeline.current, draft)),
  load,
  /** @type {(source: Source, isPuzzle: boolean) => void} */
  begin: (source, isPuzzle) => act({ ...fresh(source, timeline.current), isPuzzle }, true),
  analyze: input.analyze,
  dropEdits: () => act({ ...timeline.current, edits: {} }),
  puzzle: () => act(withMoves({ ...timeline.current, isPuzzle: true }, [])),
  retry: () => adjust({}),
  view,
  pick,
  point,
  pickByName,
  walk,
  restart: () => isPlayable() && act(withMoves(timeline.current, timeline.current.start)),
  clear: () => isPlayable() && act(withMoves(timeline.current, [])),
  toggleReplay,
  chooseSide: (/** @type {string} */ side) => act({ ...timeline.current, side }),
  chooseTool: update,
  setHints: (/** @type {boolean} */ hints) => timeline.amendAll({ hints, viewed: undefined }),
};

const drawing = new Drawing(actions);
for (const part of [input, summary, best, recap, controls]) part.listen(actions);
onClick("copy-link", () => whenCurrent(copyLink));
onClick("copy-command", () => whenCurrent((it) => copy("command", command(it, location))));
update();
