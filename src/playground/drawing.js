/**
 * @file The tree on screen. It stays smooth because only the nodes in view are elements: all
 * edges, and all nodes too small to read, share a handful of paths.
 */

/** @import { Board } from "./board.js" */
/** @import { Point } from "./camera.js" */
/** @import { Spot } from "./layout.js" */
/** @import { Id } from "./service.js" */
/** @import { Scene } from "./token.js" */
import { Camera } from "./camera.js";
import { find, onClick, svg, write } from "./dom.js";
import { labels } from "./labels.js";
import { layOut, layOutSideways } from "./layout.js";
import { onPress } from "./press.js";
import { room, roomSideways, token } from "./token.js";
import { ending, OUTCOMES } from "./words.js";

/** Below this scale, nodes are specks. */
const LEGIBLE = 0.55;
/** Below this one, scores keep their size and say less. */
const ROOMY = 0.9;
const COMFORTABLE = 1;
/** The size of the names, and of the few whole nodes, among specks. */
const NAME_SCALE = 0.8;
/** Small nodes take up some of the room between the levels of an upright tree. */
const CROWDING = 1.3;
/** A tree lies on its side where that makes its names this much larger. */
const WORTH_TURNING = 1.15;
const ZOOM_STEP = { near: 1.3, far: 1.8 };

export class Drawing {
  #element = find("drawing", SVGSVGElement);
  #camera = new Camera(this.#element, () => this.#draw());
  #follow = find("follow", HTMLInputElement);
  /** @type {Scene | undefined} */
  #scene;
  #isTight = false;
  #isSideways = false;
  /** @type {Spot[]} */
  #spots = [];
  /** @type {Map<Id, Element>} The nodes in view. */
  #tokens = new Map();
  /** The keyboard's place in `#spots`. */
  #cursor = 0;
  #actions;

  /**
   * @param {object} actions
   * @param {(id: Id) => void} actions.pick Called for a click or Enter on a node.
   * @param {(id: Id | undefined) => void} actions.point With the node that either would pick.
   */
  constructor(actions) {
    this.#actions = actions;
    const element = this.#element;
    onPress(element, (event) => this.#click(event));
    element.addEventListener("keydown", (event) => this.#press(event));
    element.addEventListener("pointermove", (event) => {
      if (event.pointerType !== "touch") actions.point(nodeAt(event));
    });
    element.addEventListener("pointerleave", () => actions.point(this.#focused()));
    for (const type of ["focus", "blur"]) {
      element.addEventListener(type, () => {
        if (type === "blur" || this.#focused()) actions.point(this.#focused());
        this.#draw();
      });
    }
    onClick("zoom-in", () => this.#zoom(1));
    onClick("zoom-out", () => this.#zoom(-1));
    onClick("fit", () => this.#camera.fit());
    this.#follow.addEventListener("change", () => this.#followPlay());
  }

  /** @param {Scene} scene */
  show(scene) {
    const before = this.#scene;
    const parts = /** @type {const} */ (["position", "hints", "played", "preview"]);
    if (parts.every((part) => scene[part] === before?.[part])) return;
    this.#scene = scene;
    const { board, history } = scene.position;
    if (board.names !== before?.position.board.names) {
      this.#cursor = 0;
      this.#chooseLayout(board);
    } else {
      if (board !== before.position.board) this.#layOut(board, this.#isSideways);
      const played = scene.played !== before.played && this.#spotOf(scene.played);
      if (played) this.#camera.reveal(played);
      else if (history.at(-1) !== before.position.history.at(-1)) this.#followPlay();
    }
    this.#clear();
    this.#draw();
  }

  /**
   * Fits a new tree into the view: upright, unless its names are easier to read on its side.
   * @param {Board} board
   */
  #chooseLayout(board) {
    /** @param {boolean} isSideways */
    const fitted = (isSideways) => {
      this.#layOut(board, isSideways);
      this.#camera.fit();
      return this.#camera.nodeScale(ROOMY);
    };
    const upright = fitted(false);
    if (board.names.areIds || upright * WORTH_TURNING > ROOMY) return;
    if (fitted(true) < upright * WORTH_TURNING) fitted(false);
  }

  /**
   * @param {Board} board
   * @param {boolean} isSideways
   */
  #layOut(board, isSideways) {
    this.#isSideways = isSideways;
    if (!board.isDrawn) {
      this.#spots = [];
    } else if (isSideways) {
      const { sizeOf, gap } = roomSideways(board);
      this.#spots = layOutSideways(board.tree.nodes, sizeOf, gap);
      const tallest = Math.max(...board.tree.nodes.map(({ id }) => sizeOf(id).height));
      this.#camera.cover(this.#spots, tallest, 1);
      // The last level's names stand beside their specks.
      const names = (NAME_SCALE * (this.#spots.at(-1)?.column ?? 0)) / 2;
      if (this.#camera.fitScale < LEGIBLE)
        this.#camera.reserve(Math.min(names, this.#camera.width / 5));
    } else {
      const { widthOf, levelHeight } = room(board);
      this.#spots = layOut(board.tree.nodes, widthOf, levelHeight);
      this.#camera.cover(this.#spots, levelHeight, CROWDING);
    }
  }

  /** @param {Id | undefined} id */
  #spotOf(id) {
    return this.#spots.find(({ node }) => node.id === id);
  }

  /** The node that has the keyboard's focus. */
  #focused() {
    return this.#element.matches(":focus-visible") ? this.#spots[this.#cursor]?.node.id : undefined;
  }

  /** @param {Id} id */
  reveal(id) {
    this.#moveCursor(this.#spots.findIndex(({ node }) => node.id === id));
  }

  /** Where the play is: the best move, or without hints the last one. */
  #focus() {
    if (!this.#scene) return undefined;
    const { position, hints } = this.#scene;
    return this.#spotOf((hints && position.evaluation.best?.node) || position.history.at(-1));
  }

  #followPlay() {
    const focus = this.#focus();
    if (focus && this.#follow.checked) this.#camera.reveal(focus);
  }

  /**
   * Zooms on the play, unless the user has gone to look elsewhere.
   * @param {-1 | 1} direction
   */
  #zoom(direction) {
    const factor = ZOOM_STEP[this.#isFar() ? "far" : "near"] ** direction;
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
    const isFar = this.#isFar();
    const scale = isFar ? NAME_SCALE : camera.nodeScale(ROOMY);
    const isTight = scale < ROOMY;
    if (this.#isTight !== isTight) this.#clear();
    this.#isTight = isTight;
    const cursor = this.#focused();
    this.#element.style.setProperty("--magnify", String(Math.max(1, ROOMY / scale)));
    this.#element.style.setProperty("--speck", `${Math.max(2.5, 16 * camera.scale)}px`);
    this.#element.classList.toggle("far", isFar);
    this.#element.classList.toggle("zoomed", camera.isZoomed);
    this.#element.setAttribute("aria-activedescendant", cursor ? `node-${cursor}` : "");

    const landmarks = [cursor, this.#focus()?.node.id, scene.played];
    /** @type {Map<string, string>} Path data by class. */
    const paths = new Map();
    /** @type {(name: string, data: string) => void} */
    const trace = (name, data) => void paths.set(name, (paths.get(name) ?? "") + data);
    const specks = [];
    const obstacles = [];
    for (const spot of this.#spots) {
      const { id } = spot.node;
      const at = camera.project(spot);
      const from = spot.parent && camera.project(spot.parent);
      if (spot.parent && from && camera.meets(at, from, 0)) {
        trace(edgeClass(scene, id, spot.parent.node.id), edge(spot, from, at, isFar ? 0 : scale));
      }
      const isSeen = camera.meets(at, at, spot.width * camera.scale);
      if (isSeen && isFar) trace(speckClass(scene, id), `M${at.x} ${at.y}h.01`);
      if ((isSeen && !isFar) || landmarks.includes(id)) {
        const element = this.#token(scene, id);
        const { x, y, box } =
          isFar && isSeen ? this.#keptInView(element, at) : { ...at, box: undefined };
        if (box) obstacles.push(box);
        element.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
        element.classList.toggle("current", id === cursor);
      } else {
        if (isSeen) specks.push({ ...at, id, isLeaf: spot.children.length === 0 });
        this.#tokens.get(id)?.remove();
        this.#tokens.delete(id);
      }
    }
    // By name, edges go under specks, and a winning move's speck over all others.
    const layers = [...paths].sort(([a], [b]) => (a < b ? -1 : 1));
    find("paths", SVGGElement).replaceChildren(
      ...layers.map(([name, d]) => svg("path", { class: name, d })),
    );
    const named = labels(specks, scene.position.board.names, obstacles, camera);
    find("labels", SVGGElement).replaceChildren(...named);
    write("caption", this.#caption(scene, named.length < specks.length));
  }

  /**
   * Among specks a node stays readable, for which the tree's edge leaves no room.
   * @param {Element} element
   * @param {Point} at
   */
  #keptInView(element, at) {
    const box = /** @type {SVGGElement} */ (element).getBBox();
    const [left, top] = [box.x * NAME_SCALE, box.y * NAME_SCALE];
    const [width, height] = [box.width * NAME_SCALE, box.height * NAME_SCALE];
    const x = Math.max(-left, Math.min(at.x, this.#camera.width - width - left));
    const y = Math.max(-top, Math.min(at.y, this.#camera.height - height - top));
    return { x, y, box: { x: x + left + width / 2, y: y + top + height / 2, width, height } };
  }

  /**
   * @param {Scene} scene
   * @param {boolean} lacksNames
   */
  #caption({ position, hints, preview }, lacksNames) {
    if (preview) return `After this move, ${ending(preview)}.`;
    if (this.#focused()) return "Arrows move, Enter picks, + and − zoom, 0 fits.";
    if (this.#isFar()) return lacksNames ? "Zoom in to see more names." : "Zoom in to pick a node.";
    const canPoint = hints && position.evaluation.toMove && matchMedia("(hover: hover)").matches;
    return canPoint ? "Point at a move to see who would own what after it." : "";
  }

  /**
   * @param {Scene} scene
   * @param {Id} id
   */
  #token(scene, id) {
    const element =
      this.#tokens.get(id) ??
      find("nodes", SVGGElement).appendChild(token(scene, id, this.#isTight, this.#isSideways));
    this.#tokens.set(id, element);
    return element;
  }

  /** @param {MouseEvent} event */
  #click(event) {
    const id = nodeAt(event);
    if (id) {
      this.#cursor = this.#spots.findIndex(({ node }) => node.id === id);
      this.#actions.pick(id);
    } else if (this.#isFar() && event.target === find("backdrop", SVGElement)) {
      this.#camera.zoom(COMFORTABLE / this.#camera.scale, this.#camera.pointOf(event));
    }
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const index = this.#cursor;
    const spot = this.#spots[index];
    if (!spot || event.ctrlKey || event.metaKey || event.altKey) return;
    const pick = () => event.repeat || this.#actions.pick(spot.node.id);
    const [up, down, left, right] = this.#isSideways
      ? ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"]
      : ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"];
    /** @type {Record<string, () => void>} */
    const actions = {
      [up]: () => this.#moveCursor(this.#spots.indexOf(spot.parent ?? spot)),
      [down]: () => this.#moveCursor(this.#spots.indexOf(spot.children[0] ?? spot)),
      [left]: () => this.#moveCursor(index - 1),
      [right]: () => this.#moveCursor(index + 1),
      Enter: pick,
      " ": pick,
      "+": () => this.#zoom(1),
      "=": () => this.#zoom(1),
      "-": () => this.#zoom(-1),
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
    this.#actions.point(this.#focused());
    this.#draw();
  }
}

/** @param {Event} event */
const nodeAt = ({ target }) =>
  /** @type {Element} */ (target).closest(".node")?.id.replace("node-", "");

/**
 * In a tree on its side, an edge bends between the columns, so as to pass under no other node.
 * @type {(child: Spot, from: Point, to: Point, scale: number) => string}
 */
function edge({ parent, column }, from, to, scale) {
  if (!parent?.column || !column) return `M${from.x} ${from.y}L${to.x} ${to.y}`;
  const [start, end] = [from.x + (parent.column * scale) / 2, to.x - (column * scale) / 2];
  const middle = (start + end) / 2;
  return `M${from.x} ${from.y}H${start}C${middle} ${from.y} ${middle} ${to.y} ${end} ${to.y}H${to.x}`;
}

/** @type {(scene: Scene, a: Id, b: Id) => string} */
function edgeClass({ position, hints, preview }, a, b) {
  const [{ owners }, { heirs }] = [position, preview ?? position];
  const [owner, heir] = [owners.get(a), heirs.get(a)];
  if (owner && owner === owners.get(b)) return `edge held player-${owner}`;
  return `edge player-${(hints && heir === heirs.get(b) && heir) || 0}`;
}

/** @type {(scene: Scene, id: Id) => string} */
function speckClass({ position, hints, preview }, id) {
  const { owners, heirs } = preview ?? position;
  const move = !preview && position.moves.get(id);
  if (move) return `speck ${hints ? OUTCOMES[move.outcome].name : "legal"}`;
  if (owners.has(id)) return `speck held player-${owners.get(id)}`;
  return `speck player-${(hints && heirs.get(id)) || 0}`;
}
