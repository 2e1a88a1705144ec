/** @file Pan and zoom, by drag, wheel and pinch. */

/** @typedef {{x: number, y: number}} Point */

const LARGEST_FIT = 1.35;
const LARGEST = 2.5;
/** Pixels kept clear around a fitted tree. */
const MARGIN = { x: 12, y: 36 };
/** How far the nodes of the first and last level reach beyond them together, in the layout. */
const OVERHANG = 70;
/** A pointer that moves fewer pixels than this is clicking. */
const SLIP = 5;

export class Camera {
  scale = 1;
  /** The point of the layout that is in the middle of the view. */
  #center = { x: 0, y: 0 };
  #bounds = { left: 0, right: 1, bottom: 0 };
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
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      addEventListener(type, (event) => this.#pointers.delete(event.pointerId));
    }
  }

  /** @param {(Point & {width: number})[]} spots What there is to see. */
  cover(spots) {
    this.#bounds = {
      left: Math.min(...spots.map(({ x, width }) => x - width / 2)),
      right: Math.max(...spots.map(({ x, width }) => x + width / 2)),
      bottom: Math.max(...spots.map(({ y }) => y)),
    };
    this.#resize();
  }

  fit() {
    const { left, right, bottom } = this.#bounds;
    this.#look({ x: (left + right) / 2, y: bottom / 2 }, 0);
    this.#isFitted = true;
  }

  /**
   * @param {number} factor
   * @param {Point} pivot The pixel that stays in place.
   */
  zoom(factor, pivot = { x: this.width / 2, y: this.height / 2 }) {
    const x = this.#center.x + (pivot.x - this.width / 2) / this.scale;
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
  reveal(point, scale) {
    const { x, y } = this.project(point);
    const isInside = Math.min(x, y, this.width - x, this.height - y) > 30;
    if (!isInside || this.scale < scale) this.#look(point, Math.max(this.scale, scale));
  }

  /**
   * From the layout to pixels.
   * @param {Point} point
   */
  project({ x, y }) {
    return {
      x: this.width / 2 + (x - this.#center.x) * this.scale,
      y: this.height / 2 + (y - this.#center.y) * this.#scaleY(),
    };
  }

  /** @param {MouseEvent} event */
  pointOf({ clientX, clientY }) {
    const { left, top } = this.#element.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  /** Large trees are far wider than deep, so zooming out stops short of flattening them. */
  #scaleY() {
    return Math.max(this.scale, this.#fitY());
  }

  #fitY() {
    const room = Math.max(1, this.height - 2 * MARGIN.y);
    return Math.min(LARGEST_FIT, room / (this.#bounds.bottom + OVERHANG));
  }

  /**
   * @param {Point} center
   * @param {number} scale
   */
  #look({ x, y }, scale) {
    const { left, right, bottom } = this.#bounds;
    const fitX = Math.max(1, this.width - 2 * MARGIN.x) / (right - left);
    this.scale = clamp(scale, Math.min(fitX, this.#fitY()), LARGEST);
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
    this.#look({ x: x - right / this.scale, y: y - down / this.#scaleY() }, this.scale);
  }

  #resize() {
    ({ width: this.width, height: this.height } = this.#element.getBoundingClientRect());
    if (this.#isFitted) this.fit();
    else this.#pan(0, 0);
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    // A touchpad's pinch comes as a wheel with Ctrl, in small steps.
    const speed = event.ctrlKey || event.deltaMode !== event.DOM_DELTA_PIXEL ? 0.02 : 0.003;
    this.zoom(2 ** clamp(-event.deltaY * speed, -0.5, 0.5), this.pointOf(event));
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const from = this.#pointers.get(event.pointerId);
    if (!from) return;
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
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
