/** @file Pan and zoom, by drag, wheel and pinch. */

/** @typedef {{x: number, y: number}} Point */

const LARGEST_FIT = 1.35;
const LARGEST = 4;
/** How far a tree is spread out to fill the view, beyond the size of its nodes. */
const WIDEST_SPREAD = { x: 2.1, y: 1.5 };
/** Pixels kept clear around a fitted tree. */
const MARGIN = { x: 6, y: 12 };
/** Pixels from the edge of the view within which a point is as good as out of it. */
const EDGE = 44;
/** A pointer that moves fewer pixels than this is clicking. */
const SLIP = 5;

export class Camera {
  scale = 1;
  /** The point of the layout that is in the middle of the view. */
  #center = { x: 0, y: 0 };
  #bounds = { left: 0, right: 1, bottom: 0, levelHeight: 1, crowding: 1, reserve: 0 };
  #isFitted = true;
  /** @type {Map<number, Point>} */
  #pointers = new Map();
  #frame = 0;
  #element;
  #draw;
  width = 0;
  height = 0;

  /**
   * @param {SVGSVGElement} element
   * @param {() => void} draw Called once a frame while the view changes.
   */
  constructor(element, draw) {
    this.#element = element;
    this.#draw = draw;
    new ResizeObserver(() => this.#resize()).observe(element);
    element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    element.addEventListener("pointerdown", (event) => {
      if (event.isPrimary) this.#pointers.clear();
      if (event.button === 0) this.#pointers.set(event.pointerId, this.pointOf(event));
    });
    element.addEventListener("pointermove", (event) => this.#drag(event));
    // One finger may scroll the page, but two are a pinch.
    const keepPinch = (/** @type {TouchEvent} */ event) => {
      if (event.touches.length > 1 && event.cancelable) event.preventDefault();
    };
    element.addEventListener("touchmove", keepPinch, { passive: false });
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      addEventListener(type, (event) => this.#pointers.delete(event.pointerId));
    }
  }

  /**
   * The scale of the nodes. Small ones take up some of the room between the levels.
   * @param {number} enough The scale from which on they need not.
   */
  nodeScale(enough) {
    return Math.max(
      this.scale,
      Math.min(enough, this.#scaleX(), this.#bounds.crowding * this.scale),
    );
  }

  /** The scale at which the whole tree is in view. */
  get fitScale() {
    return Math.min(this.#fitX(), this.#fitY(), LARGEST_FIT);
  }

  /** Whether the whole tree would no longer fit. Until then, a swipe scrolls the page. */
  get isZoomed() {
    return this.scale > 1.01 * this.fitScale;
  }

  /**
   * @param {(Point & {width: number})[]} spots What there is to see.
   * @param {number} levelHeight
   * @param {number} crowding How much taller than its share a small node may be.
   */
  cover(spots, levelHeight, crowding) {
    this.#bounds = {
      levelHeight,
      crowding,
      reserve: 0,
      left: Math.min(...spots.map(({ x, width }) => x - width / 2)),
      right: Math.max(...spots.map(({ x, width }) => x + width / 2)),
      bottom: Math.max(...spots.map(({ y }) => y)),
    };
    this.#resize();
  }

  /** @param {number} pixels Are kept clear to the right of the fitted tree. */
  reserve(pixels) {
    this.#bounds.reserve = pixels;
    this.#resize();
  }

  fit() {
    const { left, right, bottom, reserve } = this.#bounds;
    const shift = reserve / Math.min(this.#fitX(), WIDEST_SPREAD.x);
    this.#look({ x: (left + right + shift) / 2, y: bottom / 2 }, 0);
    this.#isFitted = true;
  }

  /**
   * @param {number} factor
   * @param {Point} pivot The pixel that stays in place.
   */
  zoom(factor, pivot = { x: this.width / 2, y: this.height / 2 }) {
    const x = this.#center.x + (pivot.x - this.width / 2) / this.#scaleX();
    const y = this.#center.y + (pivot.y - this.height / 2) / this.#scaleY();
    this.#look(this.#center, this.scale * factor);
    const drifted = this.project({ x, y });
    this.#pan(pivot.x - drifted.x, pivot.y - drifted.y);
  }

  /**
   * Brings a point of the layout into view, at `scale` or more.
   * @param {Point} point
   * @param {number} scale
   */
  reveal(point, scale = 0) {
    const isShown = (this.#isFitted || this.sees(point, EDGE)) && this.scale >= scale;
    if (!isShown) this.#look(point, Math.max(this.scale, scale));
  }

  /** @param {Point} point */
  sees(point, margin = 0) {
    const { x, y } = this.project(point);
    return Math.min(x, y, this.width - x, this.height - y) >= margin;
  }

  /**
   * Whether the box between two pixels comes within a margin of the view.
   * @param {Point} a
   * @param {Point} b
   * @param {number} margin
   */
  meets(a, b, margin) {
    return (
      Math.min(a.x, b.x) < this.width + margin &&
      Math.min(a.y, b.y) < this.height + margin &&
      Math.min(Math.max(a.x, b.x), Math.max(a.y, b.y)) > -margin
    );
  }

  /**
   * From the layout to pixels.
   * @param {Point} point
   */
  project({ x, y }) {
    return {
      x: this.width / 2 + (x - this.#center.x) * this.#scaleX(),
      y: this.height / 2 + (y - this.#center.y) * this.#scaleY(),
    };
  }

  /** @param {MouseEvent} event */
  pointOf({ clientX, clientY }) {
    const { left, top } = this.#element.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  /** Zooming out stops on each axis once the tree fits on it, so a wide tree is not flattened. */
  #scaleX() {
    return Math.max(this.scale, Math.min(this.#fitX(), WIDEST_SPREAD.x));
  }

  #scaleY() {
    return Math.max(this.scale, Math.min(this.#fitY(), WIDEST_SPREAD.y));
  }

  #fitX() {
    const { left, right, reserve } = this.#bounds;
    return Math.max(1, this.width - 2 * MARGIN.x - reserve) / (right - left);
  }

  #fitY() {
    const { bottom, levelHeight } = this.#bounds;
    // A large tree's first and last nodes are dots, but the best move keeps its size.
    const room = this.height - 2 * MARGIN.y;
    return Math.max(1e-9, Math.min(room / (bottom + levelHeight), (room - EDGE) / (bottom || 1)));
  }

  /**
   * @param {Point} center
   * @param {number} scale
   */
  #look({ x, y }, scale) {
    const { left, right, bottom } = this.#bounds;
    this.scale = clamp(scale, this.fitScale, LARGEST);
    this.#center = { x: clamp(x, left, right), y: clamp(y, 0, bottom) };
    this.#isFitted = false;
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(this.#draw);
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  #pan(right, down) {
    const { x, y } = this.#center;
    this.#look({ x: x - right / this.#scaleX(), y: y - down / this.#scaleY() }, this.scale);
  }

  #resize() {
    ({ width: this.width, height: this.height } = this.#element.getBoundingClientRect());
    if (this.#isFitted) this.fit();
    else this.#pan(0, 0);
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    const pageScrolls = document.documentElement.scrollHeight > innerHeight + 1;
    if (pageScrolls && !event.ctrlKey) return;
    event.preventDefault();
    // A touchpad's pinch comes as a wheel with Ctrl, in small steps.
    const speed = event.ctrlKey || event.deltaMode !== event.DOM_DELTA_PIXEL ? 0.02 : 0.003;
    this.zoom(2 ** clamp(-event.deltaY * speed, -0.5, 0.5), this.pointOf(event));
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const from = this.#pointers.get(event.pointerId);
    if (!from) return;
    if (event.pointerType === "touch" && this.#pointers.size === 1 && !this.isZoomed) return;
    const to = this.pointOf(event);
    if (!this.#element.hasPointerCapture(event.pointerId) && distance(from, to) < SLIP) return;
    // From here on, the click that ends the drag misses the node under the pointer.
    this.#element.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, to);
    const other = [...this.#pointers.values()].find((point) => point !== to);
    if (other) this.zoom(distance(to, other) / (distance(from, other) || 1), other);
    else this.#pan(to.x - from.x, to.y - from.y);
  }
}

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.min(most, Math.max(least, value));

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
