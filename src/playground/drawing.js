/** @file The tree on screen. It stays smooth because only readable nodes in view are elements. */

/** @import { Point } from "./camera.js" */
/** @import { Spot } from "./layout.js" */
/** @import { Id } from "./service.js" */
/** @import { Scene } from "./token.js" */
import { Camera } from "./camera.js";
import { find, onClick, write } from "./dom.js";
import { AMONG_SPECKS, frame, frameBest, LEGIBLE, ROOMY } from "./framing.js";
import { labels } from "./labels.js";
import { paths } from "./paths.js";
import { onPress } from "./press.js";
import { token } from "./token.js";
import { ending } from "./words.js";

/** The scale at which the user is shown a node that was a speck. */
const COMFORTABLE = 1;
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
      ({ spots: this.#spots, isSideways: this.#isSideways } = frameBest(board, this.#camera));
    } else {
      if (board !== before.position.board) {
        this.#spots = frame(board, this.#camera, this.#isSideways);
      }
      const played = scene.played !== before.played && this.#spotOf(scene.played);
      if (played) this.#camera.reveal(played);
      else if (history.at(-1) !== before.position.history.at(-1)) this.#followPlay();
    }
    this.#clear();
    this.#draw();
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
    const scale = isFar ? AMONG_SPECKS : camera.nodeScale(ROOMY);
    const isTight = scale < ROOMY;
    if (this.#isTight !== isTight) this.#clear();
    this.#isTight = isTight;
    const cursor = this.#focused();
    this.#element.style.setProperty("--magnify", String(Math.max(1, ROOMY / scale)));
    this.#element.style.setProperty("--speck", `${Math.max(2.5, 16 * camera.scale)}px`);
    this.#element.classList.toggle("far", isFar);
    this.#element.classList.toggle("zoomed", camera.isZoomed);
    this.#element.setAttribute("aria-activedescendant", cursor ? `node-${cursor}` : "");

    const traced = paths(scene, this.#spots, camera, isFar ? 0 : scale);
    find("paths", SVGGElement).replaceChildren(...traced);

    const landmarks = [cursor, this.#focus()?.node.id, scene.played];
    const specks = [];
    const obstacles = [];
    for (const spot of this.#spots) {
      const { id } = spot.node;
      const at = camera.project(spot);
      const isSeen = camera.meets(at, at, isFar ? 0 : spot.width * camera.scale);
      if ((isSeen && !isFar) || landmarks.includes(id)) {
        const element = this.#token(scene, id);
        const kept = isFar && isSeen ? this.#keptInView(element, at) : undefined;
        if (kept) obstacles.push(kept.box);
        const { x, y } = kept ?? at;
        element.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
        element.classList.toggle("current", id === cursor);
      } else {
        if (isSeen) specks.push({ ...at, id, isLeaf: spot.children.length === 0 });
        this.#tokens.get(id)?.remove();
        this.#tokens.delete(id);
      }
    }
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
    const [left, top] = [box.x * AMONG_SPECKS, box.y * AMONG_SPECKS];
    const [width, height] = [box.width * AMONG_SPECKS, box.height * AMONG_SPECKS];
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
