/** @file Shows the latest setup and its answers in each part of the page. */

/** @import { Answers } from "./analysis.js" */
/** @import { Setup } from "./setup.js" */
import * as best from "./best.js";
import * as controls from "./controls.js";
import { find, reveal, whenChanged } from "./dom.js";
import * as drawing from "./drawing.js";
import * as input from "./input.js";
import { notify } from "./notice.js";
import { whenReleased } from "./press.js";
import * as recap from "./recap.js";
import { analysis, pointed, start } from "./session.js";
import { showsHints } from "./setup.js";
import * as summary from "./summary.js";

/** @type {(setup: Setup, answers: Answers) => void} */
function show(setup, answers) {
  const { board, game, position, error, isWaiting } = answers;
  const hints = showsHints(setup, board);
  const { tool } = controls.inHand();
  const canPreview = hints && tool === "claim" && !setup.isReplaying;
  const preview = analysis.after(position, canPreview ? pointed : undefined);
  const drawn = drawing.board();
  // The last position stays, dimmed, while the next of the same tree is on its way.
  const lingers = !position && !error && board !== undefined && board.reading === drawn?.reading;
  const { classList } = document.body;
  classList.toggle("empty", !position && !drawn);
  classList.toggle("stale", !position);
  classList.toggle("waiting", !position && isWaiting);
  classList.toggle("gone", !position && !lingers);
  document.body.ariaBusy = String(isWaiting || preview.isWaiting);

  summary.show(setup, answers, lingers, tool);
  if (!lingers) best.show(hints ? position : undefined, setup);
  recap.show(setup, answers);
  input.show(answers);
  controls.show(setup, answers);
  if (!position) return;
  // The drawing is measured, so it comes last, and must be on the page first.
  find("stage").classList.toggle("blank", !position.board.isDrawn);
  classList.toggle("hints", hints);
  const played = game?.history[position.history.length];
  drawing.show({ position, hints, played, canPreview, preview: preview.answer });
  revealNew(setup.source.content);
}

/** On a phone, the board is a long way above the controls that load a tree. */
const revealNew = whenChanged((/** @type {unknown} */ _content) => reveal("stage"));

find("by-name").addEventListener("submit", (event) => {
  event.preventDefault();
  const field = find("named", HTMLInputElement);
  if (!field.value.trim()) return;
  const { id, doubt = "" } = drawing.board()?.names.find(field.value) ?? {};
  if (id === undefined) return notify(doubt);
  drawing.reveal(id);
  drawing.pick(id);
  field.value = "";
});

start((setup, answers) => whenReleased(() => show(setup, answers)));
