/** @file The review: the game's moves with their grades, above the chart. */

/** @import { Answers } from "./analysis.js" */
/** @import { Review } from "./review.js" */
/** @import { Turn } from "./service.js" */
/** @import { Setup } from "./setup.js" */
import * as chart from "./chart.js";
import { find, html, refill, rove, whenChanged, write } from "./dom.js";
import { count, exact } from "./numbers.js";
import { onPress } from "./press.js";
import { decidingTurn } from "./review.js";
import { Refusal } from "./service.js";
import { retry, view } from "./session.js";
import { GRADES, lesson, PLAYERS } from "./words.js";

/** How many mistakes are listed besides the page of moves. The nearest are. */
const MOST_MISTAKES = 100;

const card = find("review");
const list = find("turns");
const retryButton = find("review-retry", HTMLButtonElement);
/** @type {Review | undefined} */
let shown;

onPress(retryButton, retry);
rove(list);

/** @type {(setup: Setup, answers: Answers) => void} */
export function show({ viewed }, { board, review, reviewError, isWaiting }) {
  // The last review stays, dimmed, while the next of the same tree is on its way.
  const lingers =
    !review && isWaiting && shown !== undefined && board?.reading === shown.game.board.reading;
  card.classList.toggle("stale", lingers);
  retryButton.hidden = !reviewError || reviewError instanceof Refusal;
  if (lingers) return;
  shown = review;
  card.classList.toggle("blank", !review);
  card.hidden = !review && !reviewError;
  showTurns(review, viewed);
  write("tally", review ? tally(review) : (reviewError?.message ?? ""));
}

/** @param {Review} review */
function tally({ game, mistakes }) {
  const blunders = mistakes.filter(({ grade }) => grade === "GRADE_BLUNDER").length;
  const faults = [];
  if (blunders > 0) faults.push(count(blunders, "blunder"));
  if (mistakes.length > blunders) faults.push(count(mistakes.length - blunders, "mistake"));
  return `${count(game.history.length, "move")}, ${faults.join(", ") || "no mistakes"}`;
}

/** @type {(review: Review | undefined, viewed: number | undefined) => void} */
const showTurns = whenChanged((review, viewed) => {
  const items = review ? entries(review, viewed) : [];
  const current =
    items.find((it) => it.ariaCurrent) ?? items.find((it) => it.id === "deciding") ?? items.at(-1);
  current?.removeAttribute("tabindex");
  refill(list, items);
  if (!review || !(current instanceof HTMLElement)) return;
  chart.show(review, viewed);
  // `scrollIntoView` would move the page as well.
  const top = current.offsetTop;
  const bottom = top + current.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, bottom));
});

/**
 * The page's moves and the mistakes around it, with a button for each stretch that is left out.
 * @param {Review} review
 * @param {number | undefined} viewed
 */
function entries(review, viewed) {
  const { game, turns, mistakes } = review;
  const first = turns[0]?.index ?? 0;
  const deciding = game.evaluation.toMove ? undefined : decidingTurn(review);
  const earlier = mistakes.filter(({ index }) => index < first);
  const listed = [
    ...earlier.filter((it, place) => it === deciding || place >= earlier.length - MOST_MISTAKES),
    ...turns,
    ...mistakes.filter(({ index }) => index >= first + turns.length).slice(0, MOST_MISTAKES),
  ];
  const items = [];
  let next = 0;
  for (const turn of listed) {
    if (turn.index > next) items.push(gap(next, turn.index - 1, next < first));
    const item = move(review, turn, turn.index === viewed);
    if (turn.index === deciding?.index) item.id = "deciding";
    items.push(item);
    next = turn.index + 1;
  }
  if (next < game.history.length) items.push(gap(next, game.history.length - 1, false));
  return items;
}

/** @type {(review: Review, turn: Turn, isViewed: boolean) => Element} */
function move({ game: { board } }, turn, isViewed) {
  const { index, player, played, grade } = turn;
  const [number, name] = [exact(index + 1), board.names.of(played.node, 30)];
  const mark = GRADES[grade];
  const button = html(
    "button",
    {
      type: "button",
      tabindex: -1,
      class: mark.name,
      title: lesson(board, turn),
      "aria-label": `Move ${number}, ${PLAYERS[player]}, ${name}, ${mark.name}`,
    },
    html("small", {}, `${number}.`),
    html("i", { class: `key held player-${player}` }),
    html("bdi", {}, name),
    html("b", {}, mark.sign && `${mark.sign} ${mark.name}`),
  );
  if (isViewed) button.ariaCurrent = "step";
  onPress(button, () => view(isViewed ? undefined : index));
  return button;
}

/** @type {(first: number, last: number, isEarlier: boolean) => Element} */
function gap(first, last, isEarlier) {
  const label =
    first < last ? `moves ${exact(first + 1)}–${exact(last + 1)}` : `move ${exact(last + 1)}`;
  const button = html("button", { type: "button", tabindex: -1, class: "gap" }, `${label} …`);
  onPress(button, () => view(isEarlier ? last : first));
  return button;
}
