/** @file What stands above the drawing: whose turn it is, what to do, the verdict and the standings. */

/** @import { Answers } from "./analysis.js" */
/** @import { Position } from "./position.js" */
/** @import { Setup } from "./setup.js" */
import { MOST_DRAWN } from "./board.js";
import { find, whenChanged, write } from "./dom.js";
import { count, exact } from "./numbers.js";
import { onPress } from "./press.js";
import { decidingTurn } from "./review.js";
import { Refusal } from "./service.js";
import { dropEdits, load, retry, startPuzzle, view } from "./session.js";
import { isEngine, showsHints } from "./setup.js";
import { isLost } from "./source.js";
import { capital, decision, ending, leetCode, lesson, PLAYERS, passer, reason } from "./words.js";

/**
 * @typedef {object} Message
 * @property {string} headline
 * @property {string} [badge]
 * @property {string} [prompt]
 * @property {string} [outlook] With perfect play.
 * @property {string} [reason]
 * @property {string} [detail]
 * @property {{label: string, action: () => void}} [button]
 */

const PARTS = /** @type {const} */ (["headline", "badge", "prompt", "outlook", "reason", "detail"]);

const button = find("next-step", HTMLButtonElement);
/** @type {Message | undefined} */
let shown;

onPress(button, () => shown?.button?.action());

/** @type {(setup: Setup, answers: Answers, lingers: boolean, tool: string) => void} */
export function show(setup, answers, lingers, tool) {
  const { board, position, error, isWaiting } = answers;
  find("view").inert = error instanceof Refusal || (!board && !isWaiting);

  if (position) {
    say({ ...turn(setup, position, tool), ...judgment(setup, answers, position) });
    showPosition(position);
  } else if (!lingers || shown?.button?.action === retry) {
    say(absence(setup, answers));
    showPosition(undefined);
  }
  const mayTell = showsHints(setup, board) || (position && !position.evaluation.toMove);
  write("case", board && mayTell ? leetCode(board) : "");
  write("goal", `Most ${board?.isWeighted ? "points" : "nodes"} wins.`);
}

/** @param {Message} message */
function say(message) {
  shown = message;
  for (const part of PARTS) write(part, message[part] ?? "");
  if (!message.button && document.activeElement === button) find("stage").focus();
  button.hidden = !message.button;
  write("next-step", message.button?.label ?? "");
}

/** @type {(setup: Setup, position: Position, tool: string) => Message} */
function turn(setup, position, tool) {
  const { toMove } = position.evaluation;
  const passing = passer(position);
  const pass = passing ? `${PLAYERS[passing]} has no move, and passes. ` : "";
  return {
    headline: toMove ? `${PLAYERS[toMove]} to move` : capital(ending(position)),
    badge: toMove ? "" : "Game over",
    prompt: pass + instruction(setup, position, tool),
  };
}

/** @type {(setup: Setup, position: Position, tool: string) => string} */
function instruction(setup, { board, history, evaluation: { toMove } }, tool) {
  const verb = board.isDrawn ? "Click" : "Type";
  if (tool === "block") return `${verb} a node to block or unblock it.`;
  if (tool === "weigh") return `${verb} a node to set its weight.`;
  if (!toMove) return "";
  if (setup.viewed !== undefined) return `${verb} a node to try another line.`;
  if (setup.isReplaying) return "Replaying perfect play…";
  if (isEngine(setup, toMove)) return "The engine is playing…";
  if (!board.isDrawn) return "Pick one of the best moves, or type a node.";
  if (history.length < 2) return "Click any free node to claim it.";
  return `Click a free node next to ${toMove === 1 ? "an orange" : "a blue"} one.`;
}

/**
 * Who wins and why. Without hints it gives nothing away before the end.
 * @type {(setup: Setup, answers: Answers, position: Position) => Partial<Message>}
 */
function judgment(setup, { review, unopened }, position) {
  const { board, history, evaluation, illegal } = position;
  const { viewed } = setup;
  if (viewed !== undefined) {
    const turn = review?.turns.find(({ index }) => index === viewed);
    return {
      badge: `Before move ${exact(viewed + 1)}`,
      detail: turn && lesson(board, turn),
      button: { label: "Back to the game", action: () => view(undefined) },
    };
  }
  /** @type {Partial<Message>} */
  const message = {};
  const hints = showsHints(setup, board);
  if (hints && evaluation.toMove) message.outlook = ending(position);
  if (hints || !evaluation.toMove) message.reason = reason(position);
  if (illegal !== undefined) {
    const move = `Move ${exact(history.length + 1)}, ${board.names.mention(illegal)},`;
    return { ...message, detail: `${move} is not legal here, so the game stops before it.` };
  }
  if (!evaluation.toMove && review && history.length > 1) {
    const turn = decidingTurn(review);
    const button = turn && { label: "Show that move", action: () => view(turn.index) };
    return { ...message, detail: decision(review), button };
  }
  return { ...message, ...puzzle(setup, position, unopened) };
}

/**
 * The best opening cannot be beaten, so Blue against the engine needs another.
 * @type {(setup: Setup, position: Position, unopened?: Position) => Partial<Message>}
 */
function puzzle({ hints, puzzle }, { history, evaluation }, unopened) {
  if (!unopened?.evaluation.moves?.some(({ outcome }) => outcome === "OUTCOME_LOSS")) return {};
  const isBeatable = evaluation.best?.outcome === "OUTCOME_WIN";
  if (isBeatable && history[0] === puzzle) {
    const dare = hints ? "Turn off Hints to find the reply yourself." : "Find the reply.";
    return { detail: `This opening can be beaten. ${dare}` };
  }
  // Without hints the offer is made either way, or it would tell who wins.
  if (isBeatable && hints) return {};
  return { button: { label: "Try an opening that can be beaten", action: startPuzzle } };
}

/** @type {(setup: Setup, answers: Answers) => Message} */
function absence({ source, draft, edits }, { board, error }) {
  if (draft) {
    const button = { label: "Analyze it", action: load };
    return { headline: "Not analyzed yet", reason: "The tree's text has changed.", button };
  }
  if (isLost(source.content)) {
    const what = source.content.file ?? "Your text";
    const reason = `${what} is in no link, and the browser did not keep it. Open it again.`;
    return { headline: "No tree to show", reason };
  }
  if (!error) return { headline: "Analyzing…" };
  if (!(error instanceof Refusal)) {
    const button = { label: "Try again", action: retry };
    return { headline: "No answer yet", reason: error.message, button };
  }
  if (board) {
    const isEdited = edits.blocked ?? edits.amounts;
    const button = isEdited && { label: "Drop the blocks and weights", action: dropEdits };
    return { headline: "This cannot be played", reason: error.message, button };
  }
  if (error.readings.length > 0) {
    return { headline: "Choose a reading", reason: "The ways to read it are under its text." };
  }
  return { headline: "No tree to show", reason: "The reason is under its text." };
}

const showPosition = whenChanged((/** @type {Position | undefined} */ position) => {
  if (!position) {
    for (const id of ["last", "read", "undrawn"]) write(id, "");
    return;
  }
  const { board, history, evaluation, owners } = position;
  const last = history.at(-1);
  const owner = last && owners.get(last);
  write("last", last && owner ? `${PLAYERS[owner]} claimed ${board.names.mention(last)}.` : "");
  for (const { player, score } of evaluation.standings) {
    write(`score-${player}`, board.amount(score));
    find(`standing-${player}`).classList.toggle("moving", evaluation.toMove === player);
  }
  const { summary, notes = [] } = board.reading.parsed;
  write(
    "read",
    summary + (notes.length > 0 ? ` · ${count(notes.length, "note")} under the text` : ""),
  );
  const limit = `This tree has ${count(board.size, "node")}, and the page draws up to ${exact(MOST_DRAWN)}.`;
  write("undrawn", board.isDrawn ? "" : `${limit} The verdict and the best moves are still exact.`);
});
