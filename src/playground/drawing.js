/**
 * @file The tree on screen. It stays smooth because only the nodes in view are elements: all
 * edges, and all nodes too small to read, share a handful of paths.
 */

/** @import { Spot } from "./layout.js" */
/** @import { Position } from "./position.js" */
/** @import { Id } from "./service.js" */
/** @import { Scene } from "./token.js" */
import { Camera } from "./camera.js";
import { find, onClick, svg } from "./dom.js";
import { layOut } from "./layout.js";
import { room, token } from "./token.js";
import { OUTCOMES } from "./words.js";

/** Below this scale, nodes are specks. */
const LEGIBLE = 0.55;
/** Below this one, scores keep their size and say less. */
const ROOMY = 0.9;
const COMFORTABLE = 1;
const ZOOM_STEP = 1.6;

export class Drawing {
  #element = find("drawing", SVGSVGElement);
  #camera = new Camera(this.#element, () => this.#draw());
  #follow = find("follow", HTMLInputElement);
  /** @type {Scene | undefined} */
  #scene;
  #isTight = false;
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
    onClick("zoom-in", () => this.#zoom(ZOOM_STEP));
    onClick("zoom-out", () => this.#zoom(1 / ZOOM_STEP));
    onClick("fit", () => this.#camera.fit());
    this.#follow.addEventListener("change", () => this.#followPlay());
  }

  /** @param {Scene} scene */
  show(scene) {
    const before = this.#scene;
    const { position, hints, played } = scene;
    if (position === before?.position && hints === before.hints && played === before.played) return;
    this.#scene = scene;
    const { board, history } = position;
    if (board !== before?.position.board) {
      this.#spots = [];
      if (board.isDrawn) {
        const { widthOf, levelHeight } = room(board);
        this.#spots = layOut(board.tree.nodes, widthOf, levelHeight);
        this.#camera.cover(this.#spots, levelHeight);
      }
    }
    if (board.reading !== before?.position.board.reading) {
      this.#cursor = 0;
      this.#camera.fit();
    } else if (history.at(-1) !== before.position.history.at(-1)) {
      this.#followPlay();
    }
    this.#clear();
    this.#draw();
  }

  /** @param {Id} id */
  reveal(id) {
    this.#moveCursor(this.#spots.findIndex(({ node }) => node.id === id));
  }

  /** Where the play is: the best move, or without hints the last one. */
  #focus() {
    if (!this.#scene) return undefined;
    const { position, hints } = this.#scene;
    const id = (hints && position.evaluation.best?.node) || position.history.at(-1);
    return this.#spots.find(({ node }) => node.id === id);
  }

  #followPlay() {
    const focus = this.#focus();
    if (focus && this.#follow.checked) this.#camera.reveal(focus);
  }

  /**
   * Zooms on the play, unless the user has gone to look elsewhere.
   * @param {number} factor
   */
  #zoom(factor) {
    const camera = this.#camera;
    const focus = this.#focus();
    if (!focus || !camera.sees(focus)) return camera.zoom(factor);
    camera.zoom(factor, camera.project(focus));
    if (camera.isZoomed) camera.reveal(focus);
    else camera.fit();
  }

  #isFar() {
    return this.#camera.nodeScale(ROOMY) < LEGIBLE;
  }

  #clear() {
    this.#tokens.clear();
    find("nodes", SVGGElement).replaceChildren();
  }

  #draw() {
    const [scene, camera] = [this.#scene, this.#camera];
    if (!scene) return;
    const { position, hints } = scene;
    const isFar = this.#isFar();
    const scale = isFar ? COMFORTABLE : camera.nodeScale(ROOMY);
    const isTight = scale < ROOMY;
    if (this.#isTight !== isTight) this.#clear();
    this.#isTight = isTight;
    const cursor = this.#element.matches(":focus-visible") && this.#spots[this.#cursor]?.node.id;
    const landmarks = [cursor, this.#focus()?.node.id, scene.played];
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
        const name = edgeClass(position, hints, id, spot.parent.node.id);
        trace(name, `M${from.x} ${from.y}L${at.x} ${at.y}`);
      }
      const isSeen = isInView(at, at, spot.width * camera.scale);
      if (isSeen && isFar) trace(speckClass(position, hints, id), `M${at.x} ${at.y}h.01`);
      if ((isSeen && !isFar) || landmarks.includes(id)) {
        const transform = `translate(${at.x} ${at.y}) scale(${scale})`;
        const element = this.#token(scene, id);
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
    this.#element.style.setProperty("--magnify", String(Math.max(1, ROOMY / scale)));
    this.#element.style.setProperty("--speck", `${Math.max(2.5, 16 * camera.scale)}px`);
    this.#element.classList.toggle("far", isFar);
    this.#element.classList.toggle("zoomed", camera.isZoomed);
    this.#element.setAttribute("aria-activedescendant", cursor ? `node-${cursor}` : "");
  }

  /**
   * @param {Scene} scene
   * @param {Id} id
   */
  #token(scene, id) {
    const element =
      this.#tokens.get(id) ??
      find("nodes", SVGGElement).appendChild(token(scene, id, this.#isTight));
    this.#tokens.set(id, element);
    return element;
  }

  /** @param {MouseEvent} event */
  #click(event) {
    // The first click of the two has changed what is under the pointer.
    if (event.detail > 1) return;
    const target = /** @type {Element} */ (event.target);
    const id = target.closest(".node")?.id.replace("node-", "");
    if (id) {
      this.#cursor = this.#spots.findIndex(({ node }) => node.id === id);
      this.#pick(id);
    } else if (target.id === "backdrop" && this.#isFar()) {
      this.#camera.zoom(COMFORTABLE / this.#camera.scale, this.#camera.pointOf(event));
    }
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const index = this.#cursor;
    const spot = this.#spots[index];
    if (!spot || event.ctrlKey || event.metaKey || event.altKey) return;
    const pick = () => event.repeat || this.#pick(spot.node.id);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => this.#moveCursor(this.#spots.indexOf(spot.parent ?? spot)),
      ArrowDown: () => this.#moveCursor(this.#spots.indexOf(spot.children[0] ?? spot)),
      ArrowLeft: () => this.#moveCursor(index - 1),
      ArrowRight: () => this.#moveCursor(index + 1),
      Enter: pick,
      " ": pick,
      "+": () => this.#zoom(ZOOM_STEP),
      "=": () => this.#zoom(ZOOM_STEP),
      "-": () => this.#zoom(1 / ZOOM_STEP),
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
    this.#camera.reveal(spot, this.#isFar() ? COMFORTABLE : 0);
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
