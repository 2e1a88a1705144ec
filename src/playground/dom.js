/** @file Finds and makes elements. Strings only ever become text, never markup. */

/**
 * @template {Element} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [kind]
 * @returns {Kind}
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (element instanceof (kind ?? HTMLElement)) return /** @type {any} */ (element);
  throw new TypeError(`#${id} is no ${kind?.name ?? "element"}`);
}

/** @param {string} namespace */
function maker(namespace) {
  /**
   * @param {string} tag
   * @param {Record<string, string | number>} attributes
   * @param {(Node | string)[]} children
   */
  return (tag, attributes, ...children) => {
    const element = document.createElementNS(namespace, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
    element.append(...children);
    return element;
  };
}

export const html = maker("http://www.w3.org/1999/xhtml");
export const svg = maker("http://www.w3.org/2000/svg");

/**
 * Leaves equal text alone, which a screen reader would otherwise read out again.
 * @param {string} id
 * @param {string} text
 */
export function write(id, text) {
  const element = find(id);
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {string} id
 * @param {() => void} action
 */
export function onClick(id, action) {
  find(id, HTMLButtonElement).addEventListener("click", action);
}

/** Scrolls no further than it takes to bring an element into view. */
export const reveal = (/** @type {string} */ id) => find(id).scrollIntoView({ block: "nearest" });

/**
 * Unlike `disabled`, this leaves the keyboard's focus where it is.
 * @param {string} id
 * @param {boolean} isEnabled
 */
export function enable(id, isEnabled) {
  find(id).ariaDisabled = String(!isEnabled);
}

/**
 * Lets the arrow keys move the focus among a group's controls, and choose none of them.
 * @param {HTMLElement} group
 */
export function rove(group) {
  group.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const controls = [...group.querySelectorAll("button, input")];
    const index = controls.indexOf(/** @type {Element} */ (event.target));
    /** @type {Record<string, number>} */
    const targets = {
      ArrowLeft: index - 1,
      ArrowUp: index - 1,
      ArrowRight: index + 1,
      ArrowDown: index + 1,
      Home: 0,
      End: -1,
    };
    const target = targets[event.key];
    if (target === undefined) return;
    event.preventDefault();
    /** @type {HTMLElement} */ (controls.at(target % controls.length)).focus();
  });
}

/**
 * Replaces a list's children. If the keyboard was among them, it goes to the first that Tab reaches.
 * @param {HTMLElement} list
 * @param {Element[]} children
 */
export function refill(list, children) {
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(...children);
  const first = /** @type {HTMLElement | null} */ (
    list.querySelector('button:not([tabindex="-1"])')
  );
  if (hadFocus) (first ?? list).focus({ preventScroll: true });
}

/**
 * Skips drawing what is on screen already.
 * @template {unknown[]} Inputs
 * @param {(...inputs: Inputs) => void} draw
 * @returns {(...inputs: Inputs) => void}
 */
export function whenChanged(draw) {
  /** @type {Inputs | undefined} */
  let last;
  return (...inputs) => {
    if (last?.every((input, index) => input === inputs[index])) return;
    last = inputs;
    draw(...inputs);
  };
}
