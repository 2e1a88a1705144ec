/** @file The tree on screen. It stays smooth because only readable nodes in view are elements. */

/** @import { Point } from "./camera.js" */
/** @import { Spot } from "./layout.js" */
/** @import { Id } from "./service.js" */
/** @import { Scene } from "./token.js" */
import { Camera, distance } from "./camera.js";
import { inHand } from "./controls.js";
import { find, onClick, svg, write } from "./dom.js";
import { AMONG_SPECKS, frame, frameBest, LEGIBLE, ROOMY } from "./framing.js";
import { labels } from "./labels.js";
import { paths } from "./paths.js";
import { onPress } from "./press.js";
import * as session from "./session.js";
import { token } from "./token.js";
import { ending } from "./words.js";

/** The scale at which the user is shown a node that was a speck. */
const COMFORTABLE = 1;
/** A click within this many pixels of a named speck is meant for it. */
const REACH = 12;
/** Pixels kept clear between a tag and the side of the view. */
const BORDER = 3;
const ZOOM_STEP = { near: 1.3, far: 1.8 };

const element = find("drawing", SVGSVGElement);
const layer = find("nodes", SVGGElement);
const follow = find("follow", HTMLInputElement);
const camera = new Camera(element, draw);
/** @type {Scene | undefined} */
let scene;
/** @type {Spot[]} */
let spots = [];
let isSideways = false;
/** Whether the nodes in `layer` show the mover's score alone. */
let isTight = false;
/** @type {ReturnType<typeof labels>} The names beside specks. */
let named = [];
/** The keyboard's place in `spots`. */
let cursor = 0;
/** Whether that place is shown. A click focuses the drawing too, and shows none. */
let hasCursor = false;

/** The board that is on screen. It stays there until the next has its answer. */
export const board = () => scene?.position.board;
const indexOf = (/** @type {Id | undefined} */ id) => spots.findIndex(({ node }) => node.id === id);
const focused = () => (hasCursor ? spots[cursor]?.node.id : undefined);
const isFar = () => camera.nodeScale(ROOMY) < LEGIBLE;
const nodeAt = (/** @type {Event} */ { target }) =>
  /** @type {Element} */ (target).closest(".node")?.id.replace("node-", "");

onPress(element, click);
element.addEventListener("keydown", press);
element.addEventListener("pointermove", (event) => {
  if (event.pointerType !== "touch") session.point(nodeAt(event));
});
element.addEventListener("pointerleave", () => session.point(focused()));
element.addEventListener("pointerdown", () => {
  hasCursor = false;
});
for (const type of ["focus", "blur"]) {
  element.addEventListener(type, () => {
    hasCursor = element.matches(":focus-visible");
    if (type === "blur" || focused()) session.point(focused());
    draw();
  });
}
onClick("zoom-in", () => zoom(1));
onClick("zoom-out", () => zoom(-1));
onClick("fit", () => camera.fit());
follow.addEventListener("change", followPlay);

/** @param {Scene} next */
export function show(next) {
  const before = scene;
  const parts = /** @type {const} */ (["position", "hints", "played", "canPreview", "preview"]);
  if (parts.every((part) => next[part] === before?.[part])) return;
  scene = next;
  const { board, history } = scene.position;
  if (board.names !== before?.position.board.names) {
    cursor = 0;
    ({ spots, isSideways } = frameBest(board, camera));
  } else {
    if (board !== before.position.board) spots = frame(board, camera, isSideways);
    const played = scene.played !== before.played && spots[indexOf(scene.played)];
    if (played) camera.reveal(played);
    else if (history.at(-1) !== before.position.history.at(-1)) followPlay();
  }
  layer.replaceChildren();
  draw();
}

/** @param {Id} id Gets the keyboard's place, and comes into view. */
export const reveal = (id) => moveCursor(spots[indexOf(id)]);

/** @param {Id} id Gets the tool that is in hand. */
export const pick = (id) =>
  session.pick({ ...inHand(), node: { id, name: board()?.names.of(id) ?? id } });

/** Where the play is: the best move, or without hints the last one. */
function play() {
  const best = scene?.hints ? scene.position.evaluation.best?.node : undefined;
  return spots[indexOf(best ?? scene?.position.history.at(-1))];
}

function followPlay() {
  const spot = play();
  if (spot && follow.checked) camera.reveal(spot);
}

/**
 * Zooms on the play, unless the user has gone to look elsewhere.
 * @param {-1 | 1} direction
 */
function zoom(direction) {
  const factor = ZOOM_STEP[isFar() ? "far" : "near"] ** direction;
  const spot = play();
  if (!spot || !camera.sees(spot)) return camera.zoom(factor);
  camera.zoom(factor, camera.project(spot));
  if (camera.isZoomed) camera.reveal(spot);
  else camera.fit();
}

function draw() {
  if (!scene) return;
  const far = isFar();
  const scale = far ? AMONG_SPECKS : camera.nodeScale(ROOMY);
  if (isTight !== scale < ROOMY) layer.replaceChildren();
  isTight = scale < ROOMY;
  const current = focused();
  element.style.setProperty("--magnify", String(Math.max(1, ROOMY / scale)));
  element.style.setProperty("--speck", `${Math.max(2.5, 16 * camera.scale)}px`);
  element.classList.toggle("far", far);
  element.classList.toggle("zoomed", camera.isZoomed);
  element.setAttribute("aria-activedescendant", current ? `node-${current}` : "");
  find("paths", SVGGElement).replaceChildren(...paths(scene, spots, camera, far ? 0 : scale));

  const landmarks = [current, play()?.node.id, scene.played];
  const specks = [];
  const whole = [];
  for (const spot of spots) {
    const { id } = spot.node;
    const at = camera.project(spot);
    const isSeen = camera.meets(at, at, far ? 0 : spot.width * camera.scale);
    const isLandmark = landmarks.includes(id);
    let node = /** @type {SVGGElement | null} */ (document.getElementById(`node-${id}`));
    if ((isSeen && !far) || isLandmark) {
      node ??= layer.appendChild(token(scene, id, isTight, isSideways));
      node.setAttribute("transform", `translate(${at.x} ${at.y}) scale(${scale})`);
      node.classList.toggle("current", id === current);
      if (camera.sees(spot) && (isLandmark || !camera.isZoomed)) whole.push({ node, at });
    } else {
      if (isSeen) specks.push({ ...at, id, isLeaf: spot.children.length === 0 });
      node?.remove();
    }
  }
  named = labels(specks, scene.position.board.names, keepInView(whole, scale), camera);
  const texts = named.map(({ place, text }) => svg("text", place, text));
  find("labels", SVGGElement).replaceChildren(...texts);
  write("caption", caption(scene));
}

/**
 * Moves nodes in from the edge as far as their tags need, and returns the room that they take.
 * @param {{node: SVGGElement, at: Point}[]} nodes
 * @param {number} scale
 */
function keepInView(nodes, scale) {
  // All are measured before any moves, or the browser would lay them out again for each.
  const measured = nodes.map((it) => ({ ...it, box: it.node.getBBox() }));
  return measured.map(({ node, at, box }) => {
    const [left, top] = [box.x * scale - BORDER, box.y * scale];
    const [width, height] = [box.width * scale + 2 * BORDER, box.height * scale];
    const x = Math.max(-left, Math.min(at.x, camera.width - width - left));
    const y = Math.max(-top, Math.min(at.y, camera.height - height - top));
    node.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    return { x: x + left + width / 2, y: y + top + height / 2, width, height };
  });
}

/** @param {Scene} scene */
function caption({ position, canPreview, preview }) {
  if (preview) return `After this move, ${ending(preview)}.`;
  if (focused()) return "Arrows move, Enter picks, + and − zoom, 0 fits.";
  if (isFar()) return "Pick a named dot, or zoom in.";
  const canPoint = canPreview && position.evaluation.toMove && matchMedia("(hover: hover)").matches;
  return canPoint ? "Point at a move to see who would own what after it." : "";
}

/** @param {MouseEvent} event */
function click(event) {
  // The click that ends a drag is on no part of the drawing.
  if (event.target === element) return;
  const point = camera.pointOf(event);
  const id = nodeAt(event) ?? namedSpeckAt(point);
  if (id) {
    cursor = indexOf(id);
    pick(id);
  } else if (isFar()) {
    camera.zoom(COMFORTABLE / camera.scale, point);
  }
}

/** @param {Point} point */
function namedSpeckAt(point) {
  const away = (/** @type {Spot} */ spot) => distance(point, camera.project(spot));
  const [near] = spots.filter((it) => away(it) < REACH).sort((a, b) => away(a) - away(b));
  const label = named.find(
    ({ place, width }) =>
      Math.abs(place.x - point.x) < width / 2 && Math.abs(place.y - point.y) < REACH / 2,
  );
  return (label ?? named.find(({ id }) => id === near?.node.id))?.id;
}

/** @param {KeyboardEvent} event */
function press(event) {
  const spot = spots[cursor];
  if (!spot || event.ctrlKey || event.metaKey || event.altKey) return;
  const choose = () => hasCursor && !event.repeat && pick(spot.node.id);
  const [up, down, left, right] = isSideways
    ? ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"]
    : ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"];
  /** @type {Record<string, () => void>} */
  const actions = {
    [up]: () => moveCursor(spot.parent ?? spot),
    [down]: () => moveCursor(spot.children[0] ?? spot),
    [left]: () => moveCursor(spots[cursor - 1]),
    [right]: () => moveCursor(spots[cursor + 1]),
    Enter: choose,
    " ": choose,
    "+": () => zoom(1),
    "=": () => zoom(1),
    "-": () => zoom(-1),
    0: () => camera.fit(),
  };
  const action = actions[event.key];
  if (action) event.preventDefault();
  action?.();
}

/** @param {Spot | undefined} spot */
function moveCursor(spot) {
  if (!spot) return;
  cursor = spots.indexOf(spot);
  hasCursor = element.matches(":focus");
  camera.reveal(spot, isFar() ? COMFORTABLE : 0);
  session.point(focused());
  draw();
}
