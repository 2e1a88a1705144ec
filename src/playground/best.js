/** @file The list of the best moves. */

/** @import { Position } from "./position.js" */
/** @import { Setup } from "./setup.js" */
import { find, html, refill, whenChanged, write } from "./dom.js";
import { MOST_LISTED } from "./position.js";
import { onPress } from "./press.js";
import { pick, point } from "./session.js";
import { isEngine } from "./setup.js";
import { OUTCOMES, PLAYERS, result } from "./words.js";

const list = find("moves");
const pointAt = (/** @type {Event} */ { target }) =>
  point(/** @type {Element} */ (target).closest("button")?.value);
list.addEventListener("pointerover", (event) => event.pointerType !== "touch" && pointAt(event));
list.addEventListener("focusin", (event) => list.matches(":has(:focus-visible)") && pointAt(event));
list.addEventListener("pointerleave", () => point(undefined));
list.addEventListener("focusout", () => point(undefined));

/** @type {(position: Position | undefined, setup: Setup) => void} */
export function show(position, setup) {
  showMoves(position, setup.viewed !== undefined || !isEngine(setup, position?.evaluation.toMove));
}

/** @type {(position: Position | undefined, isUsersTurn: boolean) => void} */
const showMoves = whenChanged((position, isUsersTurn) => {
  const toMove = position?.evaluation.toMove;
  write("mover", toMove ? `for ${PLAYERS[toMove]}` : "");
  refill(list, position ? rows(position, isUsersTurn) : []);
});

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
    const node = rank > 0 ? { id: move.node, name: board.names.of(move.node) } : undefined;
    if (!node || isUsersTurn) onPress(button, () => pick({ tool: "claim", node }));
    return button;
  });
}
