/** @file One node, drawn around (0, 0). Whatever a color says, a shape or a sign says too. */

/** @import { Board } from "./board.js" */
/** @import { Point } from "./camera.js" */
/** @import { Position } from "./position.js" */
/** @import { Id } from "./service.js" */
import { svg } from "./dom.js";
import { brief, count } from "./numbers.js";
import { OUTCOMES, PLAYERS, result } from "./words.js";

const HEIGHT = 32;
/** In a tree on its side, where the rows are what there is little room for. */
const LOW_HEIGHT = 24;
const FONT_SIZE = 14;
const LINE_HEIGHT = 16;
export const TAG_HEIGHT = 17;
/** A name takes up to three lines of about this many characters. */
const LINE_LENGTH = 22;
const MOST_LINES = 3;

/**
 * What is drawn on the tree.
 * @typedef {object} Scene
 * @property {Position} position
 * @property {boolean} hints
 * @property {Id | undefined} played The move that was made from here, when looking back.
 * @property {boolean} canPreview Whether pointing at a move shows what it leads to.
 * @property {Position | undefined} preview After the move that is pointed at.
 */

const ruler = document.createElement("canvas").getContext("2d");
if (ruler) ruler.font = `600 ${FONT_SIZE}px ${getComputedStyle(document.body).fontFamily}`;

/** @type {(text: string, fontSize?: number) => number} */
export const textWidth = (text, fontSize = FONT_SIZE) =>
  ((ruler?.measureText(text).width ?? 0) * fontSize) / FONT_SIZE;

/** @type {(board: Board, id: Id, isSideways: boolean) => {lines: string[], width: number, height: number}} */
export function measure(board, id, isSideways) {
  const lines = wrap(board.names.drawn(id, MOST_LINES * LINE_LENGTH));
  const widest = Math.max(...lines.map((line) => textWidth(line)));
  const padding = board.names.areIds ? 12 : 12 + 6 * lines.length;
  const height = (isSideways ? LOW_HEIGHT : HEIGHT) + (lines.length - 1) * LINE_HEIGHT;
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
export const tagWidth = (text) => 10 + 6.6 * text.length;

/**
 * @param {Scene} scene
 * @param {Id} id
 * @param {boolean} isTight Whether there is room for the mover's score alone.
 * @param {boolean} isSideways
 */
export function token({ position, hints, played, preview }, id, isTight, isSideways) {
  const { board, history, evaluation, moves, owners } = position;
  const { heirs } = preview ?? position;
  const [owner, move, weight] = [owners.get(id), moves.get(id), board.weight(id)];
  const player = hints ? heirs.get(id) : owner;
  const isBest = hints && evaluation.best?.node === id;
  const { lines, width, height } = measure(board, id, isSideways);
  /** @type {(name: string, margin: number) => Element} */
  const shape = (name, margin) =>
    box(
      name,
      width + 2 * margin,
      height + 2 * margin,
      margin + (player === 2 ? 5 : Math.min(height, HEIGHT) / 2),
    );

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
  if (id === preview?.history.at(-1)) classes.push("previewed");
  if (id === played) facts.push("played");

  const after = isSideways ? { x: width / 2 + 5, y: 0 } : { x: 0, y: height / 2 + 3 };
  const before = { x: -after.x, y: -after.y };
  if (move && hints) {
    const { name, sign } = OUTCOMES[move.outcome];
    const [own, other] = [move.score, move.opponentScore].map((it) => brief(it, board.decimals));
    parts.push(tag(`score ${name}`, isTight ? sign + own : `${sign} ${own}–${other}`, after));
  }
  if (id === history.at(-1) && evaluation.toMove) parts.push(tag("last", "last", after));
  // These share one tag, so that none covers another.
  const words = new Map();
  if (isBest) words.set("best", id === played ? "★" : "★ best");
  if (id === played) words.set("played", "played");
  if (weight !== board.unit) {
    words.set("weight", `×${brief(weight, board.decimals)}`);
    facts.push(count(weight, "point", board.decimals));
  }
  const text = [...words.values()].join(" ");
  if (text) parts.push(tag([...words.keys()].join(" "), text, before));
  const attributes = { id: `node-${id}`, class: classes.join(" "), role: "img" };
  const title = svg("title", {}, facts.join(", "));
  return /** @type {SVGGElement} */ (svg("g", attributes, title, ...parts));
}

/** @type {(name: string, width: number, height: number, rx: number, middle?: Point) => Element} */
const box = (name, width, height, rx, { x, y } = { x: 0, y: 0 }) =>
  svg("rect", { class: name, x: x - width / 2, y: y - height / 2, width, height, rx });

/**
 * A label that grows from its anchor, away from the node, to stay readable.
 * @type {(name: string, text: string, anchor: Point) => Element}
 */
function tag(name, text, { x, y }) {
  const middle = { x: (Math.sign(x) * tagWidth(text)) / 2, y: (Math.sign(y) * TAG_HEIGHT) / 2 };
  return svg(
    "g",
    { class: `tag ${name}`, transform: `translate(${x} ${y})` },
    box("", tagWidth(text), TAG_HEIGHT, TAG_HEIGHT / 2, middle),
    svg("text", middle, text),
  );
}
