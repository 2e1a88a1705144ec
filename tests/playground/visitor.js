/** @file A visitor to the page, whose every test also checks what must never happen. */

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launch, PATIENCE, serve, settle } from "./support.js";

export let server;
let browser;
before(async () => {
  [server, browser] = await Promise.all([serve(), launch()]);
});
after(() => Promise.all([browser.close(), server.stop()]));

/** A test that starts on the page's bare address. `options` are the browser context's. */
export function visit(name, body, options = {}) {
  test(name, async (t) => {
    const context = await browser.newContext({
      viewport: { width: 1280, height: 800 },
      permissions: ["clipboard-read", "clipboard-write"],
      ...options,
    });
    t.after(() => context.close());
    context.setDefaultTimeout(PATIENCE);
    const faults = [];
    context.on("weberror", (event) => faults.push(event.error().stack));
    context.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    context.on("request", (request) => {
      if (!request.url().startsWith(server.url)) faults.push(request.url());
    });
    // Violations of the content security policy come this way. So does a call that the service refuses.
    context.on("console", (message) => {
      const { url } = message.location();
      const isRefusal = url.includes("/treegame.v1.TreeGameService/");
      // Chromium may ask for this while a test is on some other page, which names no icon.
      const isGuess = url.endsWith("/favicon.ico");
      if (!isRefusal && !isGuess) faults.push(message.text());
    });
    const visitor = await new Visitor(context, faults).follow(server.url);
    await body(visitor, visitor.page);
    assert.deepEqual(faults, []);
  });
}

class Visitor {
  constructor(context, faults) {
    this.context = context;
    this.faults = faults;
  }

  /** Opens an address in a tab of its own. */
  async follow(url) {
    const other = new Visitor(this.context, this.faults);
    other.page = await this.context.newPage();
    await other.page.goto(url);
    await settle(other.page);
    return other;
  }

  async press(name) {
    await this.page.getByRole("button", { name, exact: true }).click();
    await settle(this.page);
  }

  /** Unfolds the rarer controls. */
  async more() {
    if (await this.page.isHidden("#named")) await this.page.click("#more summary");
  }

  async choose(name) {
    if (["Block", "Set weight"].includes(name)) await this.more();
    await this.page.getByRole("radio", { name, exact: true }).check();
    await settle(this.page);
  }

  async click(...ids) {
    for (const id of ids) {
      await this.page.click(`[id="node-${id}"] .name`);
      await settle(this.page);
    }
  }

  /** Clicks without waiting for what follows. */
  async poke(id) {
    await this.page.click(`[id="node-${id}"] .name`);
  }

  /** Clicks in one place, with these milliseconds between the clicks by the browser's clock. */
  async clickSeries({ x, y, width = 0, height = 0 }, ...gaps) {
    const mouse = await this.context.newCDPSession(this.page);
    const place = { x: x + width / 2, y: y + height / 2, button: "left" };
    let timestamp = Date.now() / 1000;
    for (const [index, gap] of [0, ...gaps].entries()) {
      timestamp += gap / 1000;
      for (const type of ["mousePressed", "mouseReleased"]) {
        await mouse.send("Input.dispatchMouseEvent", {
          type,
          ...place,
          timestamp,
          clickCount: index + 1,
        });
      }
      if (!this.isHolding) await settle(this.page);
    }
  }

  async option(label, value) {
    await this.page.getByLabel(label).selectOption(value);
    await settle(this.page);
  }

  /** Takes the reading on offer whose button has this text. */
  async read(hasText) {
    await this.page.locator("#readings button", { hasText }).click();
    await settle(this.page);
  }

  async sample(name) {
    await this.page.selectOption("#samples", name);
    await settle(this.page);
  }

  /** Picks a node by typing its name. */
  async name(text) {
    await this.more();
    await this.page.fill("#named", text);
    await this.keys("Enter");
  }

  /** As the browser's "Back", "Forward" or "reload". */
  async go(where) {
    await this.page[where === "reload" ? where : `go${where}`]();
    await settle(this.page);
  }

  /** Holds back every call to a method, until the function that this returns is called. */
  async hold(method = "*") {
    let release;
    const released = new Promise((resolve) => {
      release = resolve;
    });
    const route = `**/treegame.v1.TreeGameService/${method}`;
    await this.page.route(route, (call) => released.then(() => call.fallback()));
    this.isHolding = true;
    return async () => {
      this.isHolding = false;
      release();
      await settle(this.page);
    };
  }

  /** Plays the best moves for one side, 1 or 2, until the game is over. */
  async playOut(player) {
    for (;;) {
      await this.page.locator(`#standing-${player}.moving, #badge:not(:empty)`).waitFor();
      const best = await this.nodes(":has(.best)");
      if (!best) return settle(this.page);
      await this.click(best);
    }
  }

  async keys(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await settle(this.page);
    }
  }

  async paste(text) {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.page.focus("#text");
    await this.keys("ControlOrMeta+a", "ControlOrMeta+v");
  }

  async drop(name, bytes) {
    const dataTransfer = await this.page.evaluateHandle(
      async ([name, base64]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([Uint8Array.fromBase64(base64)], name));
        return transfer;
      },
      [name, Buffer.from(bytes).toString("base64")],
    );
    await this.page.dispatchEvent("#stage", "drop", { dataTransfer });
    await settle(this.page);
  }

  async copy(what) {
    if (what === "grpcurl") await this.more();
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await this.press(`Copy ${what}`);
    await this.until("#notice", /^Copied/);
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  async until(selector, hasText) {
    await this.page.locator(selector, { hasText }).waitFor();
  }

  /** Asserts the text of elements by id. */
  async sees(texts) {
    for (const [id, expected] of Object.entries(texts)) {
      const check = expected instanceof RegExp ? assert.match : assert.equal;
      check(await this.page.textContent(`#${id}`), expected);
    }
  }

  /** What a node's tooltip says, and a screen reader. */
  describe(id) {
    return this.page.textContent(`[id="node-${id}"] title`);
  }

  /** The ids of the drawn nodes that match, in numeric order. */
  async nodes(selector = "") {
    const ids = await this.page.$$eval(`.node${selector}`, (all) =>
      all.map(({ id }) => id.slice(5)),
    );
    return ids.sort((a, b) => a - b).join(" ");
  }

  texts(selector) {
    return this.page.locator(selector).allTextContents();
  }

  /** The moves in the address, once the browser's history has caught up with the page's. */
  async expectMoves(moves) {
    await this.page.waitForURL(
      ({ hash }) => new URLSearchParams(hash.slice(1)).get("moves") === moves,
    );
  }

  async history() {
    const fragment = await this.page.evaluate(() => location.hash.slice(1));
    return new URLSearchParams(fragment).get("moves");
  }
}

/** Whether a call to Evaluate only looks ahead, for a move that the pointer is on. */
export const isPreview = (call) => call.request().postDataJSON().maxMoves === 0;
