/** @file The verdict, or why there is none; the standings; and the list of best moves. */

/** @import { Answers } from "./analysis.js" */
/** @import { Position } from "./position.js" */
/** @import { Id } from "./service.js" */
/** @import { Setup } from "./setup.js" */
import { MOST_DRAWN } from "./board.js";
import { find, html, onPress, refill, whenChanged, write } from "./dom.js";
import { count, exact } from "./numbers.js";
import { MOST_LISTED } from "./position.js";
import { decidingTurn } from "./review.js";
import { Refusal } from "./service.js";
import { isEngine, isLost } from "./setup.js";
import { decision, lesson, OUTCOMES, PLAYERS, result, verdict } from "./words.js";

/**
 * @typedef {object} Actions
 * @property {(id: Id) => void} claim
 * @property {() => void} analyze
 * @property {() => void} dropEdits
 * @property {() => void} retry
 * @property {(turn: number | undefined) => void} view
 *
 * What stands above the drawing.
 * @typedef {object} Message
 * @property {string} headline
 * @property {string} [caveat]
 * @property {string} [badge]
 * @property {string} [reason]
 * @property {string} [detail]
 * @property {{label: string, action: () => void}} [button]
 */

const button = find("next-step", HTMLButtonElement);
/** @type {Actions} */
let actions;
/** @type {Message | undefined} */
let shown;

/** @param {Actions} given */
export function listen(given) {
  actions = given;
  onPress(button, () => shown?.button?.action());
}

/**
 * @param {Setup} setup
 * @param {Answers} answers
 * @param {Position | undefined} drawn
 * @param {boolean} hints
 */
export function show(setup, answers, drawn, hints) {
  const { board, position, error, isWaiting } = answers;
  // The last answer stays, dimmed, while the next about the same tree is on its way.
  const lingers = !position && !error && board && board.reading === drawn?.board.reading;
  const { classList } = document.body;
  classList.toggle("stale", !position);
  classList.toggle("waiting", !position && isWaiting);
  classList.toggle("gone", !position && !lingers);
  find("view", HTMLElement).inert = error instanceof Refusal || (!board && !isWaiting);

  if (position) {
    say(judgment(setup, answers, position, hints));
    const mayPick = setup.viewed !== undefined || !isEngine(setup, position.evaluation.toMove);
    showPosition(position, hints, mayPick);
  } else if (!lingers || shown?.button?.action === actions.retry) {
    say(absence(setup, answers));
    showPosition(undefined, false, false);
  }
  write("goal", `Most ${board?.isWeighted ? "points" : "nodes"} wins.`);
}

/** @param {Message} message */
function say(message) {
  shown = message;
  for (const part of /** @type {const} */ (["headline", "caveat", "badge", "reason", "detail"])) {
    write(part, message[part] ?? "");
  }
  if (!message.button && document.activeElement === button) find("stage", HTMLElement).focus();
  button.hidden = !message.button;
  write("next-step", message.button?.label ?? "");
}

/** @type {(setup: Setup, answers: Answers, position: Position, hints: boolean) => Message} */
function judgment({ viewed }, { review }, position, hints) {
  const { board, history, evaluation, illegal } = position;
  const message = verdict(position, hints);
  if (viewed !== undefined) {
    const turn = review?.turns.find(({ index }) => index === viewed);
    return {
      ...message,
      badge: `Before move ${exact(viewed + 1)}`,
      reason: turn ? lesson(board, turn) : message.reason,
      button: { label: "Back to the game", action: () => actions.view(undefined) },
    };
  }
  const badge = evaluation.toMove ? "" : "Game over";
  if (illegal !== undefined) {
    const move = `Move ${exact(history.length + 1)}, ${board.names.mention(illegal)},`;
    return { ...message, badge, detail: `${move} is not legal here, so the game stops before it.` };
  }
  if (evaluation.toMove || !review) return { ...message, badge };
  const turn = decidingTurn(review);
  const button = turn && { label: "Show that move", action: () => actions.view(turn.index) };
  return { ...message, badge, detail: decision(review), button };
}

/** @type {(setup: Setup, answers: Answers) => Message} */
function absence({ source, draft, edits }, { board, error }) {
  if (draft) {
    const button = { label: "Analyze it", action: actions.analyze };
    return { headline: "Not analyzed yet", reason: "The tree's text has changed.", button };
  }
  if (isLost(source.content)) {
    const what = source.content.file ?? "Your text";
    const reason = `${what} was too large for a link, and the browser did not keep it. Open it again.`;
    return { headline: "No tree to show", reason };
  }
  if (!error) return { headline: "Analyzing…" };
  if (!(error instanceof Refusal)) {
    const button = { label: "Try again", action: actions.retry };
    return { headline: "No answer yet", reason: error.message, button };
  }
  if (board) {
    const isEdited = edits.blocked ?? edits.weights;
    const button = isEdited && { label: "Drop the blocks and weights", action: actions.dropEdits };
    return { headline: "This cannot be played", reason: error.message, button };
  }
  return {
    headline: "No tree to show",
    reason: "It could not be read. The reason is under its text.",
  };
}

const showPosition = whenChanged(
  /**
   * @param {Position | undefined} position
   * @param {boolean} hints
   * @param {boolean} mayPick
   */
  (position, hints, mayPick) => {
    const moves = position && hints ? bestMoves(position, mayPick) : [];
    refill(find("moves", HTMLElement), moves);
    if (!position) {
      for (const id of ["last", "mover", "undrawn"]) write(id, "");
      return;
    }
    const { board, history, evaluation, owners } = position;
    const last = history.at(-1);
    const owner = last && owners.get(last);
    write("last", last && owner ? `${PLAYERS[owner]} claimed ${board.names.mention(last)}.` : "");
    write("mover", evaluation.toMove ? `for ${PLAYERS[evaluation.toMove]}` : "");
    for (const { player, score } of evaluation.standings) {
      write(`score-${player}`, board.amount(score));
      write(`turn-${player}`, evaluation.toMove === player ? "to move" : "");
    }
    const limit = `This tree has ${count(board.size, "node")}, and the page draws up to ${exact(MOST_DRAWN)}.`;
    write(
      "undrawn",
      board.isDrawn ? "" : `${limit} The verdict and the best moves are still exact.`,
    );
  },
);

/** @type {(position: Position, mayPick: boolean) => Element[]} */
function bestMoves({ board, history, evaluation }, mayPick) {
  const star = history.length === 0 ? "★ balance point" : "★ best";
  return (evaluation.moves ?? []).slice(0, MOST_LISTED).map((move, rank) => {
    const { name, sign } = OUTCOMES[move.outcome];
    const called = board.names.areIds ? `node ${move.node}` : board.names.of(move.node);
    const button = html(
      "button",
      { type: "button", "aria-disabled": String(!mayPick) },
      html("span", {}, html("bdi", {}, called), " ", html("small", {}, rank === 0 ? star : "")),
      html("span", { class: `pill ${name}` }, `${sign} ${result(board, move)}`),
    );
    if (mayPick) onPress(button, () => actions.claim(move.node));
    return button;
  });
}
