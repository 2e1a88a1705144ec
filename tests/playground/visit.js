/** @file A test in a tab of its own, which also fails on a script's error or a breach of the policy. */

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch, PATIENCE, serve } from "./support.js";
import { Tab } from "./tab.js";

export const PHONE = { width: 360, height: 640, hasTouch: true };
export const scratch = mkdtempSync(join(tmpdir(), "treegame-"));
export const server = await serve();
const browsers = {};
after(async () => {
  await Promise.all([server.stop(), ...Object.values(browsers).map((it) => it.close())]);
  rmSync(scratch, { recursive: true });
});

/**
 * A test in Chromium: `visit(name, [start], async (tab, t) => …)`. `start` has the `link` to open,
 * and the viewport's fields, such as `width`.
 */
export const visit = (...args) => run("Chromium", ...args);

/** The same test in Chromium and in Firefox. */
export function inBoth(name, ...args) {
  for (const browser of ["Chromium", "Firefox"]) run(browser, `${browser}: ${name}`, ...args);
}

function run(browser, name, ...args) {
  const [body, { link = "", ...viewport } = {}] = args.reverse();
  test(name, async (t) => {
    browsers[browser] ??= await launch(browser);
    const page = await browsers[browser].newPage();
    t.after(() => page.close());
    page.setDefaultTimeout(PATIENCE);
    const tab = new Tab(page, server.url, scratch);
    page.on("pageerror", (error) => tab.faults.push(error.message));
    page.on("dialog", (dialog) => tab.faults.push(dialog.message()) && dialog.dismiss());
    // Breaches of the content security policy come this way. So does a call that the service refuses.
    page.on("console", (message) => {
      const isRefusal = message.location().url?.includes("/treegame.v1.TreeGameService/");
      if (!isRefusal) tab.faults.push(message.text());
    });
    await page.setViewport({ width: 1280, height: 800, ...viewport });
    await tab.follow(link);
    await body(tab, t);
    assert.deepEqual(tab.faults, []);
  });
}
