/** @file The margin that perfect play would give, move by move. Only a mistake changes it. */

/** @import { Review } from "./review.js" */
/** @import { Move, Player, Turn } from "./service.js" */
import { find, svg, write } from "./dom.js";
import { brief } from "./numbers.js";
import { onPress } from "./press.js";
import { view } from "./session.js";
import { GRADES } from "./words.js";

/** The drawing's own units, which are stretched to the room that there is. */
const SIZE = 100;
/** A click within this many pixels of a mistake's dot is meant for it. */
const REACH = 8;

const chart = find("chart", SVGSVGElement);
let moves = 0;
/** @type {Turn[]} */
let dotted = [];

onPress(chart, ({ clientX }) => {
  const { left, width } = chart.getBoundingClientRect();
  // A move stands where the margin after it does.
  const place = ((clientX - left) / width) * moves - 1;
  const distance = (/** @type {Turn} */ { index }) => (Math.abs(index - place) / moves) * width;
  const [dot] = dotted
    .filter((it) => distance(it) < REACH)
    .sort((a, b) => distance(a) - distance(b));
  view(dot?.index ?? Math.max(0, Math.min(moves - 1, Math.round(place))));
});

/**
 * Orange's lead at the end of perfect play.
 * @type {(player: Player, move: Move) => bigint}
 */
function margin(player, { score, opponentScore }) {
  return (BigInt(score) - BigInt(opponentScore)) * (player === 1 ? 1n : -1n);
}

/**
 * @param {Review} review
 * @param {number | undefined} viewed
 */
export function show({ game, mistakes }, viewed) {
  const { board, history, evaluation } = game;
  const [orange, blue] = evaluation.standings;
  const end = BigInt(orange.finalScore) - BigInt(blue.finalScore);
  const start = mistakes[0] ? margin(mistakes[0].player, mistakes[0].best) : end;
  moves = history.length;
  dotted = mistakes;
  const corners = [
    { turn: 0, lead: start },
    ...mistakes.flatMap(({ index, player, best, played }) => [
      { turn: index, lead: margin(player, best) },
      { turn: index + 1, lead: margin(player, played) },
    ]),
    { turn: moves, lead: end },
  ];
  const reach = corners.reduce((most, { lead }) => Math.max(most, Math.abs(Number(lead))), 1);
  const x = (/** @type {number} */ turn) => (turn / moves) * SIZE;
  const y = (/** @type {bigint} */ lead) => (SIZE / 2) * (1 - (0.85 * Number(lead)) / reach);
  const line = corners.map(({ turn, lead }) => `${x(turn)} ${y(lead)}`).join("L");
  const area = `M0 ${y(0n)}L${line}V${y(0n)}Z`;
  const dots = Object.entries(GRADES).map(([grade, { name }]) => {
    const marked = mistakes.filter((turn) => turn.grade === grade);
    const d = marked.map((it) => `M${x(it.index + 1)} ${y(margin(it.player, it.played))}h.01`);
    return svg("path", { class: `dots ${name}`, d: d.join("") });
  });
  const cursor = viewed === undefined ? "" : `M${x(viewed + 1)} 0V${SIZE}`;
  find("plot", SVGGElement).replaceChildren(
    svg("path", { class: "area player-1", d: area, "clip-path": "url(#above)" }),
    svg("path", { class: "area player-2", d: area, "clip-path": "url(#below)" }),
    svg("path", { class: "viewed", d: cursor }),
    svg("path", { class: "level", d: `M0 ${y(0n)}H${SIZE}` }),
    svg("path", { class: "margin", d: `M${line}` }),
    ...dots,
  );

  /** @param {bigint} lead */
  const tell = (lead) => {
    if (lead === 0n) return "level";
    return `${lead > 0n ? "Orange" : "Blue"} +${brief(lead > 0n ? lead : -lead, board.decimals)}`;
  };
  write("margin", mistakes.length === 0 ? tell(end) : `${tell(start)} → ${tell(end)}`);
  chart.ariaLabel = `The margin with perfect play: ${tell(start)} at first, ${tell(end)} after the last move`;
}
