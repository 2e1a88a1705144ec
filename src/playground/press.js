/** @file What makes a press count: its target stays put, and a double click is one action. */

/** A second click within this many milliseconds is half of a double click. */
const DOUBLE_CLICK = 250;
/** Milliseconds that the page keeps still for a press, and then for the click that should follow. */
const LONGEST_PRESS = 3000;
const LONGEST_RELEASE = 350;

let lastClick = 0;
/** How many actions the click under way stands for. */
let actions = 1;
let isPressed = false;
let timer = 0;
/** @type {(() => void) | undefined} */
let postponed;

/**
 * @param {Element} element
 * @param {(event: MouseEvent) => void} action
 */
export function onPress(element, action) {
  element.addEventListener("click", (event) => {
    for (let left = actions; left > 0; left--) action(/** @type {MouseEvent} */ (event));
  });
}

/**
 * A browser drops the click on an element that was replaced or moved while it was pressed.
 * @param {() => void} redraw Takes the place of any that is waiting.
 */
export function whenReleased(redraw) {
  if (isPressed) postponed = redraw;
  else redraw();
}

/** @param {MouseEvent} click */
function countClick({ detail, timeStamp }) {
  if (detail === 2 && timeStamp - lastClick < DOUBLE_CLICK) actions = 0;
  // A third click shows that the second was no double click, but one of a series.
  else if (detail > 2 && actions === 0) actions = 2;
  else actions = 1;
  lastClick = timeStamp;
}

/** @param {number} milliseconds */
function releaseIn(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(release, milliseconds);
}

function release() {
  const redraw = postponed;
  clearTimeout(timer);
  isPressed = false;
  postponed = undefined;
  redraw?.();
}

addEventListener("pointerdown", ({ button, target }) => {
  if (button !== 0 || !(target instanceof Element && target.closest("button, svg"))) return;
  isPressed = true;
  releaseIn(LONGEST_PRESS);
});
addEventListener("pointerup", () => releaseIn(LONGEST_RELEASE));
addEventListener("pointercancel", release);
addEventListener("click", countClick, { capture: true });
addEventListener("click", release);
