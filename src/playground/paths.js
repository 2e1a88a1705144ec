/** @file All edges, and all nodes too small to read, as a handful of paths. */

/** @import { Camera, Point } from "./camera.js" */
/** @import { Spot } from "./layout.js" */
/** @import { Id } from "./service.js" */
/** @import { Scene } from "./token.js" */
import { svg } from "./dom.js";
import { OUTCOMES } from "./words.js";

/**
 * @param {Scene} scene
 * @param {Spot[]} spots
 * @param {Camera} camera
 * @param {number} scale That of the nodes, or 0 where they are specks.
 */
export function paths(scene, spots, camera, scale) {
  /** @type {Map<string, string>} Path data by class. */
  const traces = new Map();
  /** @type {(name: string, data: string) => void} */
  const trace = (name, data) => void traces.set(name, (traces.get(name) ?? "") + data);
  for (const spot of spots) {
    const { id } = spot.node;
    const at = camera.project(spot);
    const from = spot.parent && camera.project(spot.parent);
    if (spot.parent && from && camera.meets(at, from, 0)) {
      trace(edgeClass(scene, id, spot.parent.node.id), edge(spot, from, at, scale));
    }
    if (scale > 0 || !camera.sees(spot)) continue;
    const { blocked, edits } = scene.position.board;
    if (blocked.has(id)) trace("stamp blocked", `M${at.x - 4} ${at.y - 4}l8 8m0-8l-8 8`);
    else trace(speckClass(scene, id), `M${at.x} ${at.y}h.01`);
    if (edits.amounts?.[id]) trace("stamp weighed", `M${at.x} ${at.y - 8}l8 8l-8 8l-8-8z`);
  }
  // By name, edges go under specks, a winning move's speck over the others, and stamps over all.
  const layers = [...traces].sort(([a], [b]) => (a < b ? -1 : 1));
  return layers.map(([name, d]) => svg("path", { class: name, d }));
}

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
