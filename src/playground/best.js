/** @file The list of the best moves. */

/** @import { Answers } from "./analysis.js" */
/** @import { Actions } from "./main.js" */
/** @import { Position } from "./position.js" */
/** @import { Id } from "./service.js" */
/** @import { Setup } from "./setup.js" */
import { lingers } from "./analysis.js";
import { find, html, refill, whenChanged, write } from "./dom.js";
import { MOST_LISTED } from "./position.js";
import { onPress } from "./press.js";
import { isEngine, showsHints } from "./setup.js";
import { OUTCOMES, PLAYERS, result } from "./words.js";

const list = find("moves");
/** @type {(id: Id | undefined) => void} */
let claim;

/** @param {Actions} actions */
export function listen(actions) {
  claim = (id) => actions.pick(id, "claim");
  /** @param {Event} event */
  const point = ({ target }) =>
    actions.point(/** @type {Element} */ (target).closest("button")?.value);
  list.addEventListener("pointerover", (event) => event.pointerType !== "touch" && point(event));
  list.addEventListener("focusin", (event) => list.matches(":has(:focus-visible)") && point(event));
  for (const type of ["pointerleave", "focusout"]) {
    list.addEventListener(type, () => actions.point(undefined));
  }
}

/** @type {(setup: Setup, answers: Answers, drawn: Position | undefined) => void} */
export function show(setup, answers, drawn) {
  if (lingers(answers, drawn)) return;
  const position = showsHints(setup, answers.board) ? answers.position : undefined;
  showMoves(position, setup.viewed !== undefined || !isEngine(setup, position?.evaluation.toMove));
}

const showMoves = whenChanged(
  /**
   * @param {Position | undefined} position
   * @param {boolean} isUsersTurn
   */
  (position, isUsersTurn) => {
    const toMove = position?.evaluation.toMove;
    write("mover", toMove ? `for ${PLAYERS[toMove]}` : "");
    refill(list, position ? rows(position, isUsersTurn) : []);
  },
);

/** @type {(position: Position, isUsersTurn: boolean) => Element[]} */
function rows({ board, evaluation }, isUsersTurn) {
  return (evaluation.moves ?? []).slice(0, MOST_LISTED).map((move, rank) => {
    const { name, sign } = OUTCOMES[move.outcome];
    const called = board.names.mention(move.node).replace(/^“(.*)”$/, "$1");
    const button = html(
      "button",
      { type: "button", value: move.node, "aria-disabled": String(rank > 0 && !isUsersTurn) },
      html("span", {}, html("bdi", {}, called), " ", html("small", {}, rank === 0 ? "★ best" : "")),
      html("span", { class: `pill ${name}` }, `${sign} ${result(board, move)}`),
    );
    // The first row names no node, so that clicks on it may run ahead of the answers.
    if (rank === 0) onPress(button, () => claim(undefined));
    else if (isUsersTurn) onPress(button, () => claim(move.node));
    return button;
  });
}
