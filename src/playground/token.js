/** @file One node, drawn around (0, 0). Whatever a color says, a shape or a sign says too. */

/** @import { Board } from "./board.js" */
/** @import { Position } from "./position.js" */
/** @import { Id } from "./service.js" */
import { svg } from "./dom.js";
import { brief, count, OUTCOMES, PLAYERS, result } from "./words.js";

const HEIGHT = 38;
const GAP = 16;
const LONGEST_NAME = 18;

const ruler = document.createElement("canvas").getContext("2d");
if (ruler) ruler.font = `600 14px ${getComputedStyle(document.body).fontFamily}`;

/** @type {(board: Board, id: Id) => number} */
const bodyWidth = (board, id) =>
  Math.max(HEIGHT, (ruler?.measureText(board.name(id, LONGEST_NAME)).width ?? 0) + 20);

/** @param {string} text */
const tagWidth = (text) => 10 + 6.8 * text.length;

/**
 * The room that each node needs, whatever score is shown under it.
 * @param {Board} board
 */
export function widths(board) {
  const half = brief(board.total() / 2n);
  const least = Math.max(54, tagWidth(`▲ ${half}–${half}`));
  const gap = board.isWeighted ? 2 * GAP : GAP;
  return (/** @type {Id} */ id) => Math.max(least + GAP, bodyWidth(board, id) + gap);
}

/**
 * @param {Position} position
 * @param {boolean} hints
 * @param {Id} id
 */
export function token({ board, history, evaluation, moves, owners, heirs }, hints, id) {
  const [owner, move, weight] = [owners.get(id), moves.get(id), board.weight(id)];
  const player = hints ? heirs.get(id) : owner;
  const isBest = hints && evaluation.best?.node === id;
  const width = bodyWidth(board, id);
  /** @type {(name: string, margin: number) => Element} */
  const shape = (name, margin) =>
    box(name, width + 2 * margin, HEIGHT + 2 * margin, margin + (player === 2 ? 6 : HEIGHT / 2));

  const name = svg("text", { class: "name" }, board.name(id, LONGEST_NAME));
  const parts = [shape("cursor", 9), shape("body", 0), name];
  const classes = ["node", `player-${player ?? 0}`];
  const facts = [board.name(id, 200)];
  if (board.blocked.has(id)) {
    classes.push("blocked");
    facts.push("blocked");
  } else if (owner) {
    classes.push("held");
    facts.push(`held by ${PLAYERS[owner]}`);
  } else if (hints) {
    if (!player) classes.push("unreached");
    facts.push(`ends with ${player ? PLAYERS[player] : "nobody"}`);
  }
  if (isBest) parts.unshift(shape("halo", 5));
  if (move) {
    classes.push("legal");
    facts.push(hints ? `${isBest ? "best move, " : ""}${result(move)}` : "legal move");
  }
  if (move && hints) {
    const { name, sign } = OUTCOMES[move.outcome];
    const score = `${sign} ${brief(move.score)}–${brief(move.opponentScore)}`;
    parts.push(tag(`score ${name}`, score, 0, HEIGHT / 2 + 15));
  }
  if (isBest) parts.push(tag("best", "★ best", 0, -HEIGHT / 2 - 15));
  if (id === history.at(-1) && evaluation.toMove)
    parts.push(tag("last", "last move", 0, HEIGHT / 2 + 15));
  if (weight !== "1") {
    facts.push(count(BigInt(weight), "point"));
    parts.push(tag("weight", `×${brief(weight)}`, width / 2 + 2, -HEIGHT / 2 + 1));
  }
  const attributes = { id: `node-${id}`, class: classes.join(" "), role: "img" };
  return svg("g", attributes, svg("title", {}, facts.join(", ")), ...parts);
}

/** @type {(name: string, width: number, height: number, rx: number) => Element} */
const box = (name, width, height, rx) =>
  svg("rect", { class: name, x: -width / 2, y: -height / 2, width, height, rx });

/** @type {(name: string, text: string, x: number, y: number) => Element} */
const tag = (name, text, x, y) =>
  svg(
    "g",
    { class: `tag ${name}`, transform: `translate(${x} ${y})` },
    box("", tagWidth(text), 18, 9),
    svg("text", {}, text),
  );
