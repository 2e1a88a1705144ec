/** @file Holds the position on screen, and turns what the user does into the next one. */

/** @import { Setup } from "./link.js" */
/** @import { Position } from "./position.js" */
/** @import { Id } from "./service.js" */
import { Board } from "./board.js";
import { command } from "./command.js";
import { find, onClick, write } from "./dom.js";
import { Drawing } from "./drawing.js";
import * as input from "./input.js";
import * as link from "./link.js";
import { copy, notify } from "./notice.js";
import { analyze } from "./position.js";
import { EXAMPLE } from "./samples.js";
import { Refusal } from "./service.js";
import { summarize } from "./summary.js";
import { exact, rule } from "./words.js";

const hints = find("hints", HTMLInputElement);
const [side, tool] = [radios("side"), radios("tool")];
const drawing = new Drawing(pick);

/** @type {Position | undefined} */
let position;
/** @type {AbortController | undefined} The one question whose answer is still wanted. */
let pending;
let timer = 0;
let isReplaying = false;
/** @type {Id[] | undefined} Where the last replay began, until the next move. */
let beforeReplay;

/**
 * Shows the position that `ask` comes to, unless something newer is asked first.
 * @param {(signal: AbortSignal) => Promise<Position>} ask
 * @param {(error: Error) => void} fail
 */
async function go(ask, fail) {
  pending?.abort();
  clearTimeout(timer);
  pending = new AbortController();
  const { signal } = pending;
  document.body.ariaBusy = "true";
  const outcome = await ask(signal).catch((/** @type {Error} */ error) => error);
  if (signal.aborted) return;
  pending = undefined;
  if (outcome instanceof Error) {
    isReplaying = false;
    fail(outcome);
  } else {
    if (outcome.board.parsed !== position?.board.parsed) input.report(outcome.board);
    position = outcome;
    if (position.fault) notify(position.fault);
    render();
  }
  if (!pending) document.body.ariaBusy = "false";
}

/** @param {(signal: AbortSignal) => Promise<Setup>} prepare */
function load(prepare) {
  takeOver();
  /** @param {AbortSignal} signal */
  const ask = async (signal) => {
    const { source, edits = {}, history } = await prepare(signal);
    const board = (await Board.read(source, signal)).with(edits);
    const { opponentMove } = board.parsed;
    return analyze(board, history ?? (opponentMove ? [opponentMove] : []), signal);
  };
  go(ask, (error) => {
    input.report(error);
    if (position) return render();
    write("headline", "No tree to show");
    write("reason", "Paste a tree, open a file or pick a sample.");
  });
}

function followLink() {
  load(async () => {
    if (location.hash.length < 2) return { source: input.fill(EXAMPLE) };
    const setup = link.decode(location.hash);
    side.value = setup.side;
    hints.checked = setup.hints;
    return { ...setup, source: input.fill(setup.source) };
  });
}

/**
 * @param {Board} board
 * @param {Id[]} history
 */
function play(board, history) {
  go(
    (signal) => analyze(board, history, signal),
    (error) => {
      const isFinal = error instanceof Refusal && error.isFinal;
      // Otherwise the engine waits for the user, rather than ask a server in trouble over and over.
      if (isFinal) render();
      else renderControls();
      notify(error.message, isFinal ? undefined : () => change(history, board));
    },
  );
}

/**
 * Plays on the user's own account.
 * @param {Id[]} history
 */
function change(history, board = position?.board) {
  takeOver();
  if (board) play(board, history);
}

/** Whatever the user does ends a replay, and answers the notice. */
function takeOver() {
  notify("");
  isReplaying = false;
  beforeReplay = undefined;
}

/** @param {Id} id */
function pick(id) {
  if (!position) return;
  const { board, history } = position;
  const weight = find("weight", HTMLInputElement);
  if (tool.value === "claim") claim(id);
  else if (tool.value === "block") change(history, board.withBlockToggled(id));
  else if (weight.reportValidity())
    change(history, board.withWeight(id, `${BigInt(weight.value)}`));
}

/** @param {Id} id */
function claim(id) {
  if (!position || isEnginesTurn(position)) return;
  if (position.moves.has(id)) change([...position.history, id]);
  else notify(rule(position));
}

/** @param {Position} position */
function isEnginesTurn({ evaluation: { toMove } }) {
  return toMove !== undefined && !isUser(toMove);
}

/** @param {number | undefined} player */
function isUser(player) {
  return side.value === "both" || side.value === String(player);
}

/** The history before the last replay, or before the user's last move. */
function undone() {
  if (!position) return undefined;
  const { history, owners } = position;
  const turn = history.findLastIndex((id) => isUser(owners.get(id)));
  return beforeReplay ?? (turn < 0 ? undefined : history.slice(0, turn));
}

function toggleReplay() {
  if (!position) return;
  const { board, history, evaluation } = position;
  isReplaying = !isReplaying;
  if (isReplaying) beforeReplay ??= history;
  // Asking again also drops a step that is on its way. A finished game replays from the start.
  play(board, isReplaying && !evaluation.toMove ? [] : history);
}

function render() {
  if (!position) return;
  if (!position.evaluation.toMove) isReplaying = false;
  // Without a drawing, the list of best moves is the only way to play.
  hints.disabled = !position.board.isDrawn;
  const showsHints = hints.checked || hints.disabled;
  summarize(position, showsHints, claim);
  drawing.show(position, showsHints);
  renderControls();
  // Safari limits how often the address may change.
  if (!isReplaying) window.history.replaceState(null, "", fragment() ?? location.pathname);
  clearTimeout(timer);
  if (!pending && (isReplaying || isEnginesTurn(position))) playOn(position);
}

function renderControls() {
  write("opponent", side.value === "both" ? "" : "against the engine");
  write("replay", isReplaying ? "Stop the replay" : "Replay perfect play");
  // Unlike `disabled`, this leaves the keyboard's focus where it is.
  find("undo", HTMLElement).ariaDisabled = String(!undone());
}

/**
 * Plays the engine's move after a pause, or several where the user has no say between them.
 * @param {Position} position
 */
function playOn({ board, history, evaluation: { line = [], standings } }) {
  const user = standings.find(({ player }) => isUser(player));
  const hasSay = !isReplaying && user?.nodes?.length !== user?.finalNodes?.length;
  const moves = hasSay ? line.slice(0, 1) : line;
  timer = setTimeout(() => play(board, [...history, ...moves]), moves.length > 1 ? 120 : 450);
}

function fragment() {
  return position && link.encode(position, { side: side.value, hints: hints.checked });
}

/** @param {string} name */
function radios(name) {
  return /** @type {RadioNodeList} */ (find(name, HTMLFormElement).elements.namedItem(name));
}

input.listen((read) => load(async (signal) => ({ source: await read(signal) })));
hints.addEventListener("change", render);
find("side", HTMLFormElement).addEventListener("change", render);
find("tool", HTMLFormElement).addEventListener("submit", (event) => event.preventDefault());
onClick("restart", () => change([]));
onClick("replay", toggleReplay);
onClick("undo", () => {
  const history = undone();
  if (history) change(history);
});
onClick("copy-command", () => position && copy("command", command(position, location)));
onClick("copy-link", () => {
  const hash = fragment();
  if (hash) copy("link", new URL(hash, location.href).href);
  else if (position)
    notify(`This tree needs over ${exact(link.LONGEST_LINK)} characters, too many for a link.`);
});
addEventListener("hashchange", followLink);
followLink();
