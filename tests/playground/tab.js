/** @file One test in Chromium and in a stock Firefox, which only Puppeteer can drive. */

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import puppeteer from "puppeteer-core";
import { onPath, PATIENCE, serve } from "./support.js";

const BROWSERS = {
  Chromium: {
    executablePath: onPath("chromium"),
    args: ["--no-sandbox", "--disable-gpu", "--disable-quic"],
  },
  Firefox: {
    browser: "firefox",
    executablePath: onPath("firefox-esr"),
    extraPrefsFirefox: {
      "dom.events.testing.asyncClipboard": true,
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      // The tests need no host names, so whatever else Firefox would fetch goes nowhere.
      "network.dns.disabled": true,
      "network.proxy.type": 0,
      "network.trr.mode": 5,
    },
  },
};

export const PHONE = { width: 360, height: 640, hasTouch: true };
export const scratch = mkdtempSync(join(tmpdir(), "treegame-"));
export let server;
const launched = {};
before(async () => {
  server = await serve();
});
after(async () => {
  await Promise.all([server.stop(), ...Object.values(launched).map((it) => it.close())]);
  rmSync(scratch, { recursive: true });
});

/** A test for each browser, which starts on the page's bare address. */
export function inBoth(name, body, viewport = { width: 1280, height: 800 }) {
  for (const [browser, options] of Object.entries(BROWSERS)) {
    test(`${browser}: ${name}`, async (t) => {
      const shared = { timeout: PATIENCE, acceptInsecureCerts: true };
      launched[browser] ??= await puppeteer.launch({ ...options, ...shared });
      const page = await launched[browser].newPage();
      t.after(() => page.close());
      page.setDefaultTimeout(PATIENCE);
      const faults = [];
      page.on("pageerror", (error) => faults.push(error.message));
      await page.setViewport(viewport);
      const tab = new Tab(page, browser);
      await tab.follow(server.url);
      await body(tab, page, t);
      assert.deepEqual(faults, []);
    });
  }
}

class Tab {
  constructor(page, browser) {
    this.page = page;
    this.browser = browser;
  }

  /** Waits until no answer is due and the drawing has caught up. */
  async settle() {
    await this.page.waitForSelector("body[aria-busy=false]");
    await this.page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
  }

  /** Loads an address anew, or a fragment on the usual server. */
  async follow(link) {
    const url = new URL(link, server.url);
    await this.page.goto("about:blank");
    await this.page.goto(url.href);
    if (this.browser === "Chromium") {
      const permissions = ["clipboard-read", "clipboard-sanitized-write"];
      await this.page.browserContext().overridePermissions(url.origin, permissions);
    }
    await this.settle();
  }

  /** Clicks on nodes by their ids, and on anything else by its selector. */
  async click(...targets) {
    for (const target of targets) {
      await this.page.click(typeof target === "number" ? `#node-${target} .name` : target);
      await this.settle();
    }
  }

  /** Taps the middle of an element, or a point. */
  async tap(target) {
    if (typeof target === "string") await this.page.tap(target);
    else await this.page.touchscreen.tap(target.x, target.y);
  }

  async select(selector, value) {
    await this.page.select(selector, value);
    await this.settle();
  }

  async keys(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
    await this.settle();
  }

  /** Types over what a field holds. */
  async fill(selector, text) {
    await this.page.$eval(selector, (field) => [field.focus(), field.select()].length);
    await this.page.keyboard.type(text);
  }

  /** Unfolds the rarer controls, and takes up "claim", "block" or "weigh". */
  async tool(name) {
    if (!(await this.page.$("#more[open]"))) await this.click("#more summary");
    await this.click(`#tool [value=${name}]`);
  }

  /** Picks a node by typing its name. */
  async name(text) {
    await this.fill("#named", text);
    await this.keys("Enter");
  }

  async paste(text) {
    await this.page.focus("#text");
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.page.keyboard.down("Control");
    await this.keys("a", "v");
    await this.page.keyboard.up("Control");
  }

  async open(name, bytes) {
    writeFileSync(join(scratch, name), bytes);
    await this.page.$eval("#file", (picker) => {
      window.picked = new Promise((done) => picker.addEventListener("change", () => done()));
    });
    await (await this.page.$("#file")).uploadFile(join(scratch, name));
    await this.page.evaluate(() => window.picked);
    await this.settle();
  }

  async copy(button) {
    await this.click(button);
    await this.until("notice", /^Copied/);
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** Waits for an element, by id, to have a text. */
  async until(id, pattern) {
    const has = (id, source) => new RegExp(source).test(document.getElementById(id).textContent);
    await this.page.waitForFunction(has, {}, id, pattern.source);
    await this.settle();
  }

  /** Asserts the text of elements by id. */
  async sees(texts) {
    for (const [id, expected] of Object.entries(texts)) {
      const [text] = await this.texts(`#${id}`);
      (expected instanceof RegExp ? assert.match : assert.equal)(text, expected);
    }
  }

  texts(selector) {
    return this.page.$$eval(selector, (all) => all.map((it) => it.value || it.textContent));
  }

  /** Takes the one reading on offer whose button has this text. */
  async choose(text) {
    const offers = await this.texts("#readings button");
    assert.equal(offers.filter((it) => it.includes(text)).length, 1, `${text} among ${offers}`);
    await this.click(`#readings :nth-child(${offers.findIndex((it) => it.includes(text)) + 1})`);
  }
}
