/** @file What a visitor does on the page, and sees. An action waits for its answers unless it says otherwise. */

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

export class Tab {
  faults = [];

  constructor(page, home, scratch) {
    Object.assign(this, { page, home, scratch });
  }

  /** Waits until no answer is due, unless calls are held back, and the drawing has caught up. */
  settle() {
    return this.page.evaluate(async () => {
      const frame = () => new Promise(requestAnimationFrame);
      do await frame();
      while (document.body.ariaBusy !== "false" && !window.release);
      await frame();
    });
  }

  /** Loads an address anew, or a fragment on the usual server. */
  async follow(link) {
    if (this.page.url() !== "about:blank") await this.leave();
    await this.enter(link);
  }

  /** Goes to an address as if it were typed: another fragment alone does not load the page anew. */
  async enter(link) {
    await this.page.goto(new URL(link, this.home).href);
    await this.settle();
  }

  leave() {
    return this.page.goto(`${this.home}playground/icon.svg`);
  }

  /** As the browser's "Back", "Forward" or "reload". */
  async go(where) {
    await this.page[where === "reload" ? where : `go${where}`]();
    await this.settle();
  }

  /**
   * Scrolls to a target and returns its middle, which nothing may cover. A target is a node's id as a
   * number, a selector that starts with "#", or a control's name.
   */
  aim(target) {
    const wanted = typeof target === "string" ? target : `#node-${target} .name`;
    return this.page.evaluate((wanted) => {
      const isNamed = (it) => (it.ariaLabel ?? it.textContent) === wanted && it.checkVisibility();
      const element = wanted.startsWith("#")
        ? document.querySelector(wanted)
        : [...document.querySelectorAll("button, label, summary")].find(isNamed);
      if (!element?.checkVisibility()) throw new Error(`${wanted} is not on the page`);
      (element.ownerSVGElement ?? element).scrollIntoView({ block: "nearest" });
      const { left, top, width, height } = element.getBoundingClientRect();
      const [x, y] = [left + width / 2, top + height / 2];
      const isHit = (element.ownerSVGElement ?? element).contains(document.elementFromPoint(x, y));
      if (!isHit) throw new Error(`${wanted} is covered`);
      return { x, y };
    }, wanted);
  }

  /** Uses a pointer on each target, or each point. */
  async #point(targets, use) {
    for (const target of targets) {
      const { x, y } = typeof target === "object" ? target : await this.aim(target);
      await use(x, y);
      await this.settle();
    }
  }

  click(...targets) {
    return this.#point(targets, (x, y) => this.page.mouse.click(x, y));
  }

  hover(...targets) {
    return this.#point(targets, (x, y) => this.page.mouse.move(x, y));
  }

  /** The click that a tap makes comes some time after the touch. */
  tap(...targets) {
    return this.#point(targets, (x, y) =>
      this.#causing("click", () => this.page.touchscreen.tap(Math.round(x), Math.round(y))),
    );
  }

  /** Runs an action, and waits for the page to get an event of this type. */
  async #causing(type, action) {
    await this.page.evaluate((type) => {
      window.caused = new Promise((done) => addEventListener(type, () => done()));
    }, type);
    await action();
    await this.page.evaluate(() => window.caused);
  }

  /** Clicks on a point, with these milliseconds between the clicks by the browser's clock. */
  async clickSeries({ x, y }, ...gaps) {
    const mouse = await this.page.createCDPSession();
    let timestamp = Date.now() / 1000;
    for (const [index, gap] of [0, ...gaps].entries()) {
      timestamp += gap / 1000;
      const click = { x, y, button: "left", timestamp, clickCount: index + 1 };
      for (const type of ["mousePressed", "mouseReleased"]) {
        await mouse.send("Input.dispatchMouseEvent", { type, ...click });
      }
      await this.settle();
    }
  }

  /** Presses keys, such as "Enter" or "Control+z". */
  async keys(...keys) {
    for (const chord of keys.map((it) => it.split("+"))) {
      for (const key of chord) await this.page.keyboard.down(key);
      for (const key of chord.reverse()) await this.page.keyboard.up(key);
      await this.settle();
    }
  }

  /** Types over what a field holds. */
  async fill(selector, text) {
    await this.#selectAll(selector);
    await (text ? this.page.keyboard.type(text) : this.keys("Delete"));
  }

  #selectAll(selector) {
    return this.read(selector, (field) => {
      field.focus();
      field.select();
    });
  }

  async select(selector, value) {
    assert.deepEqual(await this.page.select(selector, value), [value]);
    await this.settle();
  }

  sample(name) {
    return this.select("#samples", name);
  }

  async unfold(details) {
    if (!(await this.read(details, (it) => it.open))) await this.click(`${details} summary`);
  }

  /** Takes up "Claim", "Block" or "Set weight", and clicks on the targets with it. */
  async use(tool, ...targets) {
    await this.unfold("#more");
    await this.click(tool, ...targets);
  }

  /** Picks nodes by typing their names. */
  async name(...names) {
    await this.unfold("#more");
    for (const name of names) {
      await this.fill("#named", name);
      await this.keys("Enter");
    }
  }

  /** Sets a reading option, by its field in `ParseOptions`. */
  async option(name, value) {
    const field = `#options [name=${name}]`;
    await this.unfold("#options");
    if (await this.has(`${field}:is(select)`)) return this.select(field, value);
    await this.fill(field, value);
    await this.keys("Tab");
  }

  /** Takes the one reading on offer whose button has this text. */
  async choose(text) {
    const offers = await this.texts("#readings button");
    assert.equal(offers.filter((it) => it.includes(text)).length, 1, `${text} among ${offers}`);
    await this.click(`#readings > :nth-child(${offers.findIndex((it) => it.includes(text)) + 1})`);
  }

  async paste(text) {
    await this.#selectAll("#text");
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.keys("Control+v");
  }

  /** Gives the file picker a file. */
  async open(name, bytes) {
    writeFileSync(join(this.scratch, name), bytes);
    const picker = await this.page.$("#file");
    await this.#causing("change", () => picker.uploadFile(join(this.scratch, name)));
    await this.settle();
  }

  /** Copies the "link" or the "grpcurl" command, and returns it. */
  async copy(what) {
    if (what === "grpcurl") await this.unfold("#more");
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await this.click(`Copy ${what}`);
    await this.page.waitForFunction(() => navigator.clipboard.readText());
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** Holds back every call to the server, until the function that this returns is called. */
  async hold() {
    await this.page.evaluate(() => {
      const [real, { promise, resolve }] = [fetch, Promise.withResolvers()];
      window.release = resolve;
      window.fetch = (...call) => promise.then(() => real(...call));
    });
    return async () => {
      await this.page.evaluate(() => [window.release(), delete window.release]);
      await this.settle();
    };
  }

  /** Drops the next call whose path and body match, or answers it with an HTTP status. */
  fail(pattern, status) {
    const intercept = (source, status) => {
      const real = fetch;
      window.fetch = async (path, options) => {
        if (!new RegExp(source).test(path + options.body)) return real(path, options);
        window.fetch = real;
        if (!status) throw new TypeError("offline");
        return new Response("<h1>Bad Gateway</h1>", { status });
      };
    };
    return this.page.evaluate(intercept, pattern.source, status);
  }

  /** Stops the page's timers. Returns a function that runs those of under a second, once. */
  async stopClock() {
    await this.page.evaluate(() => {
      window.timers = [];
      window.setTimeout = (run, delay) => window.timers.push(delay < 1000 ? run : undefined);
      window.clearTimeout = (id) => delete window.timers[id - 1];
    });
    return async () => {
      await this.page.evaluate(() => {
        for (const index of [...window.timers.keys()]) {
          window.timers[index]?.();
          delete window.timers[index];
        }
      });
      await this.settle();
    };
  }

  /** Replays perfect play to the end, without its pauses. */
  async replay() {
    await this.page.evaluate(() => {
      const real = setTimeout;
      window.setTimeout = (run, delay, ...args) => {
        const isReplaying = document.querySelector("#replay").textContent.startsWith("Stop");
        return real(run, isReplaying ? 0 : delay, ...args);
      };
    });
    await this.click("#replay");
    await this.until({ badge: "Game over" });
  }

  /** Calls a function in the page, with the first element that matches. */
  read(selector, get) {
    return this.page.evaluate(`(${get})(document.querySelector(${JSON.stringify(selector)}))`);
  }

  /** The same for each element that matches. */
  readAll(selector, get) {
    const all = `[...document.querySelectorAll(${JSON.stringify(selector)})]`;
    return this.page.evaluate(`${all}.map(${get})`);
  }

  has(selector) {
    return this.read(selector, (it) => it !== null);
  }

  isShown(selector) {
    return this.read(selector, (it) => it.checkVisibility({ visibilityProperty: true }));
  }

  isDisabled(selector) {
    return this.read(selector, (it) => it.ariaDisabled === "true");
  }

  box(selector) {
    return this.read(selector, (it) => it.getBoundingClientRect().toJSON());
  }

  /** Whether an element lies within another, or within the window. */
  async isWithin(inner, outer) {
    const { width, height } = this.page.viewport();
    const a = await this.box(inner);
    const b = outer ? await this.box(outer) : { left: 0, top: 0, right: width, bottom: height };
    return a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
  }

  /** The places on screen of the dots or marks in the paths that match. */
  async dots(selector) {
    const paths = await this.readAll(selector, (path) =>
      [...path.getAttribute("d").matchAll(/M(\S+) ([-.\de]+)/g)].map(([, x, y]) =>
        new DOMPoint(x, y).matrixTransform(path.getScreenCTM()).toJSON(),
      ),
    );
    return paths.flat();
  }

  texts(selector) {
    return this.readAll(selector, (it) => (it.id === "text" ? it.value : it.textContent));
  }

  /** Asserts the text of elements by id. */
  async sees(texts) {
    for (const [id, expected] of Object.entries(texts)) {
      const [text] = await this.texts(`#${id}`);
      (expected instanceof RegExp ? assert.match : assert.equal)(text, expected);
    }
  }

  /** Waits for elements, by id, to have these texts in theirs. */
  async until(texts) {
    const has = (id, text) => document.getElementById(id).textContent.includes(text);
    for (const pair of Object.entries(texts)) await this.page.waitForFunction(has, {}, ...pair);
    await this.settle();
  }

  /** What a node's tooltip says, and a screen reader. */
  describe(id) {
    return this.read(`#node-${id} title`, (it) => it.textContent);
  }

  /** The ids of the drawn nodes that match, in numeric order. */
  async nodes(selector = "") {
    const ids = await this.readAll(`.node${selector}`, ({ id }) => id.slice("node-".length));
    return ids.sort((a, b) => a - b).join(" ");
  }

  /** Waits for the address to have these moves. The browser's history lags behind the page's. */
  async played(moves) {
    const has = (moves) => new URLSearchParams(location.hash.slice(1)).get("moves") === moves;
    await this.page.waitForFunction(has, {}, moves);
    await this.settle();
  }
}
