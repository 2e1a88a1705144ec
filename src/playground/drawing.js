/** @file The tree on screen. It stays smooth because only readable nodes in view are elements. */

/** @import { Point } from "./camera.js" */
/** @import { Spot } from "./layout.js" */
/** @import { Actions } from "./main.js" */
/** @import { Id } from "./service.js" */
/** @import { Scene } from "./token.js" */
import { Camera, distance } from "./camera.js";
import { find, onClick, svg, write } from "./dom.js";
import { AMONG_SPECKS, frame, frameBest, LEGIBLE, ROOMY } from "./framing.js";
import { labels } from "./labels.js";
import { paths } from "./paths.js";
import { onPress } from "./press.js";
import { token } from "./token.js";
import { ending } from "./words.js";

/** The scale at which the user is shown a node that was a speck. */
const COMFORTABLE = 1;
/** A click within this many pixels of a named speck is meant for it. */
const REACH = 12;
/** Pixels kept clear between a tag and the side of the view. */
const BORDER = 3;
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
  /** @type {Map<Id, SVGGElement>} The nodes in view. */
  #tokens = new Map();
  /** @type {ReturnType<typeof labels>} The names beside specks. */
  #labels = [];
  /** The keyboard's place in `#spots`. */
  #cursor = 0;
  /** Whether that place is shown. A click focuses the drawing too, and shows none. */
  #hasCursor = false;
  #actions;

  /** @param {Actions} actions */
  constructor(actions) {
    this.#actions = actions;
    const element = this.#element;
    onPress(element, (event) => this.#click(event));
    element.addEventListener("keydown", (event) => this.#press(event));
    element.addEventListener("pointermove", (event) => {
      if (event.pointerType !== "touch") actions.point(nodeAt(event));
    });
    element.addEventListener("pointerleave", () => actions.point(this.#focused()));
    element.addEventListener("pointerdown", () => {
      this.#hasCursor = false;
    });
    for (const type of ["focus", "blur"]) {
      element.addEventListener(type, () => {
        this.#hasCursor = element.matches(":focus-visible");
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
    const parts = /** @type {const} */ (["position", "hints", "played", "canPreview", "preview"]);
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
    return this.#hasCursor ? this.#spots[this.#cursor]?.node.id : undefined;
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
    const whole = [];
    for (const spot of this.#spots) {
      const { id } = spot.node;
      const at = camera.project(spot);
      const isSeen = camera.meets(at, at, isFar ? 0 : spot.width * camera.scale);
      const isLandmark = landmarks.includes(id);
      if ((isSeen && !isFar) || isLandmark) {
        const element = this.#token(scene, id);
        element.setAttribute("transform", `translate(${at.x} ${at.y}) scale(${scale})`);
        element.classList.toggle("current", id === cursor);
        if (camera.sees(spot) && (isLandmark || !camera.isZoomed)) whole.push({ element, at });
      } else {
        if (isSeen) specks.push({ ...at, id, isLeaf: spot.children.length === 0 });
        this.#tokens.get(id)?.remove();
        this.#tokens.delete(id);
      }
    }
    const obstacles = this.#keepInView(whole, scale);
    this.#labels = labels(specks, scene.position.board.names, obstacles, camera);
    const names = this.#labels.map(({ place, text }) => svg("text", place, text));
    find("labels", SVGGElement).replaceChildren(...names);
    write("caption", this.#caption(scene));
  }

  /**
   * Moves nodes in from the edge as far as their tags need, and returns the room that they take.
   * @param {{element: SVGGElement, at: Point}[]} nodes
   * @param {number} scale
   */
  #keepInView(nodes, scale) {
    // All are measured before any moves, or the browser would lay them out again for each.
    const measured = nodes.map((it) => ({ ...it, box: it.element.getBBox() }));
    return measured.map(({ element, at, box }) => {
      const [left, top] = [box.x * scale - BORDER, box.y * scale];
      const [width, height] = [box.width * scale + 2 * BORDER, box.height * scale];
      const x = Math.max(-left, Math.min(at.x, this.#camera.width - width - left));
      const y = Math.max(-top, Math.min(at.y, this.#camera.height - height - top));
      element.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
      return { x: x + left + width / 2, y: y + top + height / 2, width, height };
    });
  }

  /** @param {Scene} scene */
  #caption({ position, canPreview, preview }) {
    if (preview) return `After this move, ${ending(preview)}.`;
    if (this.#focused()) return "Arrows move, Enter picks, + and − zoom, 0 fits.";
    if (this.#isFar()) return "Pick a named dot, or zoom in.";
    const canPoint =
      canPreview && position.evaluation.toMove && matchMedia("(hover: hover)").matches;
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
    // The click that ends a drag is on no part of the drawing.
    if (event.target === this.#element) return;
    const point = this.#camera.pointOf(event);
    const id = nodeAt(event) ?? this.#namedSpeckAt(point);
    if (id) {
      this.#cursor = this.#spots.findIndex(({ node }) => node.id === id);
      this.#actions.pick(id);
    } else if (this.#isFar()) {
      this.#camera.zoom(COMFORTABLE / this.#camera.scale, point);
    }
  }

  /** @param {Point} point */
  #namedSpeckAt(point) {
    const away = (/** @type {Spot} */ spot) => distance(point, this.#camera.project(spot));
    const [near] = this.#spots.filter((it) => away(it) < REACH).sort((a, b) => away(a) - away(b));
    const label = this.#labels.find(
      ({ place, width }) =>
        Math.abs(place.x - point.x) < width / 2 && Math.abs(place.y - point.y) < REACH / 2,
    );
    return (label ?? this.#labels.find(({ id }) => id === near?.node.id))?.id;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const index = this.#cursor;
    const spot = this.#spots[index];
    if (!spot || event.ctrlKey || event.metaKey || event.altKey) return;
    const pick = () => this.#hasCursor && !event.repeat && this.#actions.pick(spot.node.id);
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
    this.#hasCursor = this.#element.matches(":focus");
    this.#camera.reveal(spot, this.#isFar() ? COMFORTABLE : 0);
    this.#actions.point(this.#focused());
    this.#draw();
  }
}

/** @param {Event} event */
const nodeAt = ({ target }) =>
  /** @type {Element} */ (target).closest(".node")?.id.replace("node-", "");
