/** @file The verdict, the standings and the list of best moves. */

/** @import { Position } from "./position.js" */
/** @import { Id } from "./service.js" */
import { MOST_DRAWN } from "./board.js";
import { find, html, write } from "./dom.js";
import { MOST_LISTED } from "./position.js";
import { count, exact, OUTCOMES, PLAYERS, result, verdict } from "./words.js";

/**
 * @param {Position} position
 * @param {boolean} hints
 * @param {(id: Id) => void} claim
 */
export function summarize(position, hints, claim) {
  const { board, evaluation } = position;
  const [headline, reason] = verdict(position, hints);
  const last = position.history.at(-1);
  const owner = last && position.owners.get(last);
  write("last", last && owner ? `${PLAYERS[owner]} claimed ${board.mention(last)}.` : "");
  write("mover", evaluation.toMove ? `for ${PLAYERS[evaluation.toMove]}` : "");
  write("headline", headline);
  write("reason", reason);
  for (const { player, score } of evaluation.standings) {
    write(`score-${player}`, exact(score));
    write(`turn-${player}`, evaluation.toMove === player ? "to move" : "");
  }
  const limit = `This tree has ${count(board.size, "node")}, and the page draws up to ${exact(MOST_DRAWN)}.`;
  write("undrawn", board.isDrawn ? "" : `${limit} The verdict and the best moves are still exact.`);
  find("stage", HTMLElement).classList.toggle("blank", !board.isDrawn);
  document.body.classList.toggle("hints", hints);
  document.body.classList.remove("empty");

  const moves = hints ? (evaluation.moves ?? []).slice(0, MOST_LISTED) : [];
  const buttons = moves.map((move) => {
    const { name, sign } = OUTCOMES[move.outcome];
    const button = html(
      "button",
      { type: "button" },
      html("bdi", {}, board.parsed.labels ? board.name(move.node) : board.mention(move.node)),
      html("span", { class: "star" }, move === moves[0] ? "★ best" : ""),
      html("span", { class: `pill ${name}` }, `${sign} ${result(move)}`),
    );
    button.addEventListener("click", () => claim(move.node));
    return button;
  });
  const list = find("moves", HTMLElement);
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(...buttons);
  if (hadFocus) (list.querySelector("button") ?? list).focus({ preventScroll: true });
}
