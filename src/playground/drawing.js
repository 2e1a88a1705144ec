/**
 * @file The tree on screen. It stays smooth because only the nodes in view are elements: all
 * edges, and all nodes too small to read, share a handful of paths.
 */

/** @import { Spot } from "./layout.js" */
/** @import { Position } from "./position.js" */
/** @import { Id } from "./service.js" */
import { Camera } from "./camera.js";
import { find, onClick, svg } from "./dom.js";
import { layOut } from "./layout.js";
import { token, widths } from "./token.js";
import { OUTCOMES } from "./words.js";

/** Below this scale, nodes are specks. */
const LEGIBLE = 0.42;
const COMFORTABLE = 0.8;
const ZOOM_STEP = 1.6;

export class Drawing {
  #element = find("drawing", SVGSVGElement);
  #camera = new Camera(this.#element, () => this.#draw());
  /** @type {Position | undefined} */
  #position;
  #hints = true;
  /** @type {Spot[]} */
  #spots = [];
  /** @type {Map<Id, Element>} The nodes in view. */
  #tokens = new Map();
  /** The keyboard's place in `#spots`. */
  #cursor = 0;
  #pick;

  /** @param {(id: Id) => void} pick Called for a click or Enter on a node. */
  constructor(pick) {
    this.#pick = pick;
    this.#element.addEventListener("click", (event) => this.#click(event));
    this.#element.addEventListener("keydown", (event) => this.#press(event));
    for (const type of ["focus", "blur"]) this.#element.addEventListener(type, () => this.#draw());
    onClick("zoom-in", () => this.#camera.zoom(ZOOM_STEP));
    onClick("zoom-out", () => this.#camera.zoom(1 / ZOOM_STEP));
    onClick("fit", () => this.#camera.fit());
  }

  /**
   * @param {Position} position
   * @param {boolean} hints
   */
  show(position, hints) {
    const [board, before] = [position.board, this.#position?.board];
    this.#position = position;
    this.#hints = hints;
    if (board !== before) {
      this.#spots = board.isDrawn ? layOut(board.tree.nodes, widths(board)) : [];
      if (board.isDrawn) this.#camera.cover(this.#spots);
    }
    if (board.parsed !== before?.parsed) {
      this.#cursor = 0;
      this.#camera.fit();
    }
    this.#tokens.clear();
    find("nodes", SVGGElement).replaceChildren();
    this.#draw();
  }

  #draw() {
    const [position, camera] = [this.#position, this.#camera];
    if (!position) return;
    const isFar = camera.scale < LEGIBLE;
    const cursor = this.#element.matches(":focus-visible") && this.#spots[this.#cursor]?.node.id;
    const landmarks = [
      cursor,
      this.#hints ? position.evaluation.best?.node : position.history.at(-1),
    ];
    /** @type {Map<string, string>} Path data by class. */
    const paths = new Map();
    /** @type {(name: string, data: string) => void} */
    const trace = (name, data) => void paths.set(name, (paths.get(name) ?? "") + data);
    /** @type {(a: {x: number, y: number}, b: {x: number, y: number}, margin: number) => boolean} */
    const isInView = (a, b, margin) =>
      Math.min(a.x, b.x) < camera.width + margin &&
      Math.min(a.y, b.y) < camera.height + margin &&
      Math.min(Math.max(a.x, b.x), Math.max(a.y, b.y)) > -margin;

    for (const spot of this.#spots) {
      const { id } = spot.node;
      const at = camera.project(spot);
      const from = spot.parent && camera.project(spot.parent);
      if (spot.parent && from && isInView(at, from, 0)) {
        const name = edgeClass(position, this.#hints, id, spot.parent.node.id);
        trace(name, `M${from.x} ${from.y}L${at.x} ${at.y}`);
      }
      const isSeen = isInView(at, at, spot.width * camera.scale);
      if (isSeen && isFar) trace(speckClass(position, this.#hints, id), `M${at.x} ${at.y}h.01`);
      if ((isSeen && !isFar) || landmarks.includes(id)) {
        const transform = `translate(${at.x} ${at.y}) scale(${isFar ? COMFORTABLE : camera.scale})`;
        const element = this.#token(position, id);
        element.setAttribute("transform", transform);
        element.classList.toggle("current", id === cursor);
      } else {
        this.#tokens.get(id)?.remove();
        this.#tokens.delete(id);
      }
    }
    // By name, edges go under specks, and a winning move's speck over all others.
    const layers = [...paths].sort(([a], [b]) => (a < b ? -1 : 1));
    find("paths", SVGGElement).replaceChildren(
      ...layers.map(([name, d]) => svg("path", { class: name, d })),
    );
    this.#element.classList.toggle("far", isFar);
    this.#element.setAttribute("aria-activedescendant", cursor ? `node-${cursor}` : "");
  }

  /**
   * @param {Position} position
   * @param {Id} id
   */
  #token(position, id) {
    const element =
      this.#tokens.get(id) ??
      find("nodes", SVGGElement).appendChild(token(position, this.#hints, id));
    this.#tokens.set(id, element);
    return element;
  }

  /** @param {MouseEvent} event */
  #click(event) {
    const target = /** @type {Element} */ (event.target);
    const id = target.closest(".node")?.id.replace("node-", "");
    if (id) {
      this.#cursor = this.#spots.findIndex(({ node }) => node.id === id);
      this.#pick(id);
    } else if (target.id === "backdrop" && this.#camera.scale < LEGIBLE) {
      this.#camera.zoom(COMFORTABLE / this.#camera.scale, this.#camera.pointOf(event));
    }
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const index = this.#cursor;
    const spot = this.#spots[index];
    if (!spot || event.ctrlKey || event.metaKey || event.altKey) return;
    const pick = () => this.#pick(spot.node.id);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => this.#moveCursor(this.#spots.indexOf(spot.parent ?? spot)),
      ArrowDown: () => this.#moveCursor(this.#spots.indexOf(spot.children[0] ?? spot)),
      ArrowLeft: () => this.#moveCursor(index - 1),
      ArrowRight: () => this.#moveCursor(index + 1),
      Enter: pick,
      " ": pick,
      "+": () => this.#camera.zoom(ZOOM_STEP),
      "=": () => this.#camera.zoom(ZOOM_STEP),
      "-": () => this.#camera.zoom(1 / ZOOM_STEP),
      0: () => this.#camera.fit(),
    };
    const action = actions[event.key];
    if (action) event.preventDefault();
    action?.();
  }

  /** @param {number} index */
  #moveCursor(index) {
    const spot = this.#spots[index];
    if (!spot) return;
    this.#cursor = index;
    this.#camera.reveal(spot, this.#camera.scale < LEGIBLE ? COMFORTABLE : 0);
    this.#draw();
  }
}

/** @type {(position: Position, hints: boolean, a: Id, b: Id) => string} */
function edgeClass({ owners, heirs }, hints, a, b) {
  const [owner, heir] = [owners.get(a), heirs.get(a)];
  if (owner && owner === owners.get(b)) return `edge held player-${owner}`;
  return `edge player-${(hints && heir === heirs.get(b) && heir) || 0}`;
}

/** @type {(position: Position, hints: boolean, id: Id) => string} */
function speckClass({ owners, heirs, moves }, hints, id) {
  const move = moves.get(id);
  if (move) return `speck ${hints ? OUTCOMES[move.outcome].name : "legal"}`;
  if (owners.has(id)) return `speck held player-${owners.get(id)}`;
  return `speck player-${(hints && heirs.get(id)) || 0}`;
}
