/** @file One node, drawn around (0, 0). Whatever a color says, a shape or a sign says too. */

/** @import { Board } from "./board.js" */
/** @import { Position } from "./position.js" */
/** @import { Id } from "./service.js" */
import { svg } from "./dom.js";
import { brief, count } from "./numbers.js";
import { OUTCOMES, PLAYERS, result } from "./words.js";

const HEIGHT = 32;
const LINE_HEIGHT = 16;
const TAG_HEIGHT = 17;
const GAP = 5;
/** A name takes up to three lines of about this many characters. */
const LINE_LENGTH = 22;
const MOST_LINES = 3;

/**
 * What is drawn on the tree.
 * @typedef {object} Scene
 * @property {Position} position
 * @property {boolean} hints
 * @property {Id | undefined} played The move that was made from here, when looking back.
 */

const ruler = document.createElement("canvas").getContext("2d");
if (ruler) ruler.font = `600 14px ${getComputedStyle(document.body).fontFamily}`;

/** @type {(board: Board, id: Id) => {lines: string[], width: number, height: number}} */
function measure(board, id) {
  const lines = wrap(board.names.drawn(id, MOST_LINES * LINE_LENGTH));
  const widest = Math.max(...lines.map((line) => ruler?.measureText(line).width ?? 0));
  const padding = board.names.areIds ? 12 : 12 + 6 * lines.length;
  const height = HEIGHT + (lines.length - 1) * LINE_HEIGHT;
  return { lines, width: Math.max(HEIGHT, widest + padding), height };
}

/**
 * Breaks a name into lines of like length, between words where it has any.
 * @param {string} name
 */
function wrap(name) {
  const lines = [];
  let rest = [...name];
  for (let left = Math.min(MOST_LINES, Math.ceil(rest.length / LINE_LENGTH)); left > 1; left--) {
    const even = Math.round(rest.length / left);
    const nearby = [0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6].map((offset) => even + offset);
    const end = nearby.find((end) => /[\s/_-]/.test(rest[end - 1] ?? "")) ?? even;
    lines.push(rest.slice(0, end).join(""));
    rest = rest.slice(end);
  }
  return [...lines, rest.join("")];
}

/** @param {string} text */
const tagWidth = (text) => 10 + 6.6 * text.length;

/** @type {(board: Board, id: Id) => string} */
function weightTag(board, id) {
  return board.weight(id) === board.unit ? "" : `×${brief(board.weight(id), board.decimals)}`;
}

/**
 * The room that the nodes need, whatever scores are shown under them.
 * @param {Board} board
 */
export function room(board) {
  const score = (/** @type {bigint} */ points) => brief(points, board.decimals);
  const { total } = board;
  const splits = [1n, total / 3n, total / 2n].map(
    (part) => `▲ ${score(part)}–${score(total - part)}`,
  );
  const least = Math.max(...splits.map(tagWidth)) + GAP;
  const sizes = new Map(board.tree.nodes.map(({ id }) => [id, measure(board, id)]));
  const gap = (/** @type {Id} */ id) => tagWidth(weightTag(board, id)) + GAP;
  const tallest = Math.max(...[...sizes.values()].map(({ height }) => height));
  return {
    widthOf: (/** @type {Id} */ id) => Math.max(least, (sizes.get(id)?.width ?? 0) + gap(id)),
    levelHeight: tallest + 2 * TAG_HEIGHT + 2 * GAP,
  };
}

/**
 * @param {Scene} scene
 * @param {Id} id
 * @param {boolean} isTight Whether there is room for the mover's score alone.
 */
export function token({ position, hints, played }, id, isTight) {
  const { board, history, evaluation, moves, owners, heirs } = position;
  const [owner, move, weight] = [owners.get(id), moves.get(id), board.weight(id)];
  const player = hints ? heirs.get(id) : owner;
  const isBest = hints && evaluation.best?.node === id;
  const { lines, width, height } = measure(board, id);
  /** @type {(name: string, margin: number) => Element} */
  const shape = (name, margin) =>
    box(name, width + 2 * margin, height + 2 * margin, margin + (player === 2 ? 5 : HEIGHT / 2));

  const rows = lines.map((line, row) =>
    svg("tspan", { x: 0, y: (row - (lines.length - 1) / 2) * LINE_HEIGHT }, line),
  );
  const parts = [shape("cursor", 8), shape("body", 0), svg("text", { class: "name" }, ...rows)];
  const classes = ["node", `player-${player ?? 0}`];
  const facts = [board.names.inFull(id, 200)];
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
  if (isBest) parts.unshift(shape("halo", 4));
  if (move) {
    classes.push("legal");
    if (isBest) facts.push(history.length === 0 ? "best move, the balance point" : "best move");
    facts.push(hints ? result(board, move) : "legal move");
  }
  if (id === played) facts.push("played");

  const [above, below] = [
    { x: 0, y: -height / 2 - 3 },
    { x: 0, y: height / 2 + 2 },
  ];
  if (move && hints) {
    const { name, sign } = OUTCOMES[move.outcome];
    const [own, other] = [move.score, move.opponentScore].map((it) => brief(it, board.decimals));
    parts.push(tag(`score ${name}`, isTight ? sign + own : `${sign} ${own}–${other}`, below, 1));
  }
  if (isBest) parts.push(tag("best", id === played ? "★ played" : "★ best", above, -1));
  else if (id === played) parts.push(tag("played", "played", above, -1));
  if (id === history.at(-1) && evaluation.toMove) parts.push(tag("last", "last", below, 1));
  const worth = weightTag(board, id);
  if (worth) {
    facts.push(count(weight, "point", board.decimals));
    const corner = { x: (width + tagWidth(worth)) / 2 - 12, y: -height / 2 + 1 };
    parts.push(tag("weight", worth, corner, 0));
  }
  const attributes = { id: `node-${id}`, class: classes.join(" "), role: "img" };
  return svg("g", attributes, svg("title", {}, facts.join(", ")), ...parts);
}

/** @type {(name: string, width: number, height: number, rx: number, y?: number) => Element} */
const box = (name, width, height, rx, y = 0) =>
  svg("rect", { class: name, x: -width / 2, y: y - height / 2, width, height, rx });

/**
 * A label above (-1), on (0) or below (1) its anchor, from which it grows to stay readable.
 * @type {(name: string, text: string, anchor: {x: number, y: number}, side: number) => Element}
 */
function tag(name, text, { x, y }, side) {
  const middle = (side * TAG_HEIGHT) / 2;
  return svg(
    "g",
    { class: `tag ${name}`, transform: `translate(${x} ${y})` },
    box("", tagWidth(text), TAG_HEIGHT, TAG_HEIGHT / 2, middle),
    svg("text", { y: middle }, text),
  );
}
