/**
 * @file The history of setups that Undo and Redo walk. The browser's own history follows it with an
 * entry for each step, so that Back, Forward and a reload walk it too. The browser's is not the
 * record itself, because it moves only after a delay and forgets all but some fifty entries.
 */

/** @import { Setup } from "./setup.js" */
import * as link from "./link.js";
import { fresh, isSameStep } from "./setup.js";
import * as storage from "./storage.js";

/** A browser that is sent to an entry it has forgotten says nothing. Milliseconds to wait for it. */
const TRAVEL_TIME = 1000;

/**
 * What an entry of the browser's history holds.
 * @typedef {{timeline: number, step: number}} Entry
 */

export class Timeline {
  #id = 0;
  /** @type {Setup[]} */
  #steps = [];
  #cursor = 0;
  /** @type {(() => void) | undefined} Set while the browser is on its way to an entry. */
  #arrive;
  #onChange;
  #onWalk;

  /**
   * @param {() => void} onChange
   * @param {() => void} onWalk Called first, where the user has gone to another step.
   */
  constructor(onChange, onWalk) {
    this.#onChange = onChange;
    this.#onWalk = onWalk;
    this.#open();
    this.#mirror();

    addEventListener("popstate", () => (this.#arrive ? this.#arrive() : this.#followBrowser()));
    addEventListener("pagehide", this.#save);
    // A phone may drop a hidden page without a word.
    addEventListener("visibilitychange", () =>
      document.hidden ? this.#save() : storage.remove(this.#id),
    );
  }

  get current() {
    return /** @type {Setup} */ (this.#steps[this.#cursor]);
  }

  /** @param {-1 | 1} direction */
  canWalk(direction) {
    return this.#cursor + direction in this.#steps;
  }

  /** @param {-1 | 1} direction */
  walk(direction) {
    if (!this.canWalk(direction)) return;
    this.#cursor += direction;
    this.#walked();
  }

  /**
   * Takes a step that Undo takes back, unless it changes nothing.
   * @param {Setup} setup
   */
  push(setup) {
    if (isSameStep(this.current, setup)) this.#replace(setup);
    else this.#append(setup);
    this.#changed();
  }

  /**
   * Carries the current step on, as the engine's answer does for the user's move.
   * @param {Setup} setup
   */
  amend(setup) {
    this.#replace(setup);
    this.#changed();
  }

  /**
   * Changes what Undo must not bring back.
   * @param {Partial<Setup>} change
   */
  amendAll(change) {
    this.#steps = this.#steps.map((step) => ({ ...step, ...change }));
    this.#changed();
  }

  /**
   * A last step that has come back to the one before it is no step any more.
   * @param {Setup} setup
   */
  #replace(setup) {
    const before = this.#steps[this.#cursor - 1];
    if (before && !this.canWalk(1) && isSameStep(before, setup)) {
      this.#steps.pop();
      this.#cursor -= 1;
    }
    this.#steps[this.#cursor] = setup;
  }

  /** @param {Setup} setup */
  #append(setup) {
    // Or Undo would return to a step that plays on by itself.
    if (this.current.isReplaying) this.#replace({ ...this.current, isReplaying: false });
    this.#cursor += 1;
    this.#steps.splice(this.#cursor, Infinity, setup);
  }

  #changed() {
    this.#mirror();
    this.#onChange();
  }

  #save = () => storage.put(this.#id, this.#steps, this.#cursor);

  /** Takes up the timeline that the browser's entry belongs to, or starts one from the address. */
  #open() {
    const entry = currentEntry();
    const steps = entry && storage.take(entry.timeline);
    if (entry && steps) {
      this.#id = entry.timeline;
      this.#steps = steps;
      this.#cursor = Math.min(entry.step, steps.length - 1);
      return;
    }
    // This entry was the page's, and had no link to show for it.
    const isLost = entry && !location.hash;
    this.#id = Math.random();
    this.#steps = [isLost ? fresh({ content: {}, options: {} }) : link.decode(location.hash)];
    this.#cursor = 0;
    this.#mark(0);
  }

  /** After Back, Forward, or an address that was typed in. */
  #followBrowser() {
    const entry = currentEntry();
    if (entry && entry.timeline !== this.#id) {
      this.#save();
      this.#open();
    } else if (entry) {
      this.#cursor = Math.min(entry.step, this.#steps.length - 1);
    } else {
      // The same address again makes no new entry.
      if (location.href !== this.#address(this.#cursor)) this.#append(link.decode(location.hash));
      this.#mark(this.#cursor);
    }
    this.#walked();
  }

  /** Looking back at a move is not a step, so walking never returns to it. */
  #walked() {
    this.#steps[this.#cursor] = { ...this.current, viewed: undefined };
    this.#onWalk();
    this.#changed();
  }

  /** Brings the browser to the current step. It never goes forward, where another site may be. */
  async #mirror() {
    if (this.#arrive) return;
    let step = currentEntry()?.step ?? 0;
    while (step > this.#cursor) {
      const distance = step - this.#cursor;
      await this.#goBack(distance);
      step -= distance;
    }
    this.#mark(step);
    while (step < this.#cursor) {
      step += 1;
      history.pushState({ timeline: this.#id, step }, "", this.#address(step));
    }
  }

  /** @param {number} distance */
  async #goBack(distance) {
    let timer = 0;
    await new Promise((resolve) => {
      this.#arrive = () => resolve(undefined);
      timer = setTimeout(this.#arrive, TRAVEL_TIME);
      history.go(-distance);
    });
    clearTimeout(timer);
    this.#arrive = undefined;
  }

  /**
   * Makes the entry that the browser is at stand for a step. Browsers ration these changes.
   * @param {number} step
   */
  #mark(step) {
    const [entry, address] = [currentEntry(), this.#address(step)];
    if (entry?.timeline === this.#id && entry.step === step && address === location.href) return;
    history.replaceState({ timeline: this.#id, step }, "", address);
  }

  /** @param {number} step */
  #address(step) {
    const fragment = link.encode(/** @type {Setup} */ (this.#steps[step]));
    return new URL(fragment ?? "", location.href).href;
  }
}

/** @returns {Entry | null} */
const currentEntry = () => history.state;
