/** @file All that the user can do. Each action makes the next setup, whose answers are then shown. */

/** @import { Answers } from "./analysis.js" */
/** @import { Pick } from "./play.js" */
/** @import { Id } from "./service.js" */
/** @import { Setup } from "./setup.js" */
/** @import { Source } from "./source.js" */
import { Analysis } from "./analysis.js";
import { reveal } from "./dom.js";
import { notify } from "./notice.js";
import { judge, playOn, settle } from "./play.js";
import { fresh, withDraft, withMoves, withSource } from "./setup.js";
import { Timeline } from "./timeline.js";

export const analysis = new Analysis(update);
export const timeline = new Timeline(update, goOn);

/** @type {Id | undefined} The node under the pointer or the keyboard's focus. */
export let pointed;
/** @type {Pick[]} Clicks that wait for an answer, or for the user's turn. */
let picks = [];
/** @type {{after: Setup, timer: number} | undefined} The engine's next move. */
let planned;
/** @type {(setup: Setup, answers: Answers) => void} */
let show;

/** @param {typeof show} onChange */
export function start(onChange) {
  show = onChange;
  update();
}

export function update() {
  const setup = timeline.current;
  const answers = analysis.of(setup);
  const settled = settle(setup, answers);
  if (settled?.remark) notify(settled.remark);
  if (settled) return timeline.amend(settled.next);

  const ruling = picks[0] && judge(picks[0], setup, answers);
  if (ruling) {
    picks.shift();
    if (typeof ruling !== "string") return timeline.push(ruling);
    notify(ruling);
    return update();
  }
  if (planned?.after !== setup) {
    clearTimeout(planned?.timer);
    const move = playOn(setup, answers);
    planned = move && {
      after: setup,
      timer: setTimeout(() => timeline.amend(move.next), move.pause),
    };
  }
  show(setup, answers);
}

/**
 * Whatever the user does puts the last notice away, and has a failed question asked again.
 * @param {Pick[]} waiting The clicks that go on waiting.
 */
function goOn(waiting = []) {
  picks = waiting;
  notify("");
  analysis.retry();
}

/**
 * Takes a step, which ends a replay. Typing and the analysis that ends it are one step.
 * @param {Setup} next
 */
function act(next, isOwnStep = !timeline.current.draft) {
  goOn();
  timeline[isOwnStep ? "push" : "amend"]({ ...next, isReplaying: false });
}

/**
 * Changes the current step, which Undo will not take back.
 * @param {Partial<Setup>} change
 */
function adjust(change) {
  goOn(picks);
  timeline.amend({ ...timeline.current, ...change });
}

/** Whether there is a tree to play on, or may soon be. */
function isPlayable() {
  const { board, isWaiting } = analysis.of(timeline.current);
  return board !== undefined || isWaiting;
}

/** The source that the form shows. */
export const entered = () => timeline.current.draft ?? timeline.current.source;

/** @param {Source} draft */
export const type = (draft) => act(withDraft(timeline.current, draft));

export function load(source = entered()) {
  // Another tree than the one being typed leaves that one a step back.
  act(withSource(timeline.current, source), timeline.current.draft?.content !== source.content);
}

/** @type {(source: Source, isPuzzle: boolean) => void} */
export const begin = (source, isPuzzle) =>
  act({ ...fresh(source, timeline.current), isPuzzle }, true);

/** @param {Pick} click */
export function pick(click) {
  if (!isPlayable()) return;
  picks.push(click);
  adjust({ isReplaying: false });
}

/** @param {Id | undefined} id */
export function point(id) {
  if (id === pointed) return;
  pointed = id;
  // Showing the page may itself have moved the focus.
  queueMicrotask(update);
}

/** @param {number | undefined} viewed The move to look back at. */
export function view(viewed) {
  // A click that waits was meant for the position that it was made on.
  if (picks.length > 0) return;
  adjust({ viewed, isReplaying: false });
  reveal("stage");
}

export const canUndo = () => picks.length > 0 || timeline.canWalk(-1);
export const undo = () => (picks.pop() ? update() : timeline.walk(-1));
export const redo = () => timeline.walk(1);

export function toggleReplay() {
  const setup = timeline.current;
  if (setup.isReplaying) return adjust({ isReplaying: false });
  if (!isPlayable()) return;
  const { position } = analysis.of(setup);
  const isOver = position && !position.evaluation.toMove;
  const from = position ? withMoves(setup, isOver ? setup.start : position.history) : setup;
  goOn();
  timeline.push({ ...from, viewed: undefined, isReplaying: true });
}

export const restart = () =>
  isPlayable() && act(withMoves(timeline.current, timeline.current.start));
export const clear = () => isPlayable() && act(withMoves(timeline.current, []));
export const dropEdits = () => act({ ...timeline.current, edits: {} });
export const startPuzzle = () => act(withMoves({ ...timeline.current, isPuzzle: true }, []));
export const retry = () => adjust({});

/** @param {string} side */
export const chooseSide = (side) => act({ ...timeline.current, side });

/** @param {boolean} hints */
export const setHints = (hints) => timeline.amendAll({ hints, viewed: undefined });
