/** @file A stock Firefox, which Playwright cannot drive, through Puppeteer's WebDriver BiDi. */

import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { onPath, serve } from "./support.js";

/** The limit is there to end a hang, not to time anything. */
const PATIENCE = 120_000;

function launch() {
  return puppeteer.launch({
    browser: "firefox",
    executablePath: onPath("firefox-esr"),
    timeout: PATIENCE,
    defaultViewport: { width: 1280, height: 800 },
    extraPrefsFirefox: {
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      // The test needs no host names, so whatever else Firefox would fetch goes nowhere.
      "network.dns.disabled": true,
      "network.proxy.type": 0,
      "network.trr.mode": 5,
    },
  });
}

/** Waits until no answer is due and the elements, by id, have these texts. */
function until(page, texts) {
  const hasTexts = (texts) =>
    document.body.ariaBusy === "false" &&
    Object.entries(texts).every(([id, text]) => document.getElementById(id).textContent === text);
  return page.waitForFunction(hasTexts, { timeout: PATIENCE }, texts);
}

test("Firefox plays a whole game, walks its history and opens its link", async (t) => {
  const [server, browser] = await Promise.all([serve(), launch()]);
  t.after(() => Promise.all([browser.close(), server.stop()]));
  const faults = [];
  const open = async (url) => {
    const page = await browser.newPage();
    page.on("pageerror", (error) => faults.push(error.message));
    await page.goto(url, { timeout: PATIENCE });
    return page;
  };

  const page = await open(server.url);
  await until(page, { outlook: "Blue wins 8 to 3" });
  await page.hover("#node-4 .name");
  await until(page, { caption: "After this move, Blue wins 7 to 4." });
  await page.click("#side [value='2']");
  for (const [moves, id] of [2, 4, 5, 8, 9, 10, 11].entries()) {
    await until(page, { headline: "Blue to move", "score-2": String(moves) });
    await page.click(`#node-${id} .name`);
  }
  const ending = {
    headline: "Blue has won 7 to 4",
    badge: "Game over",
    tally: "11 moves, 1 blunder, 1 mistake",
  };
  await until(page, ending);
  const link = await page.evaluate(() => location.href);

  await page.select("#samples", "A draw");
  await until(page, { outlook: "it is a draw, 6 to 6" });
  await page.reload({ timeout: PATIENCE });
  await until(page, { outlook: "it is a draw, 6 to 6" });
  await page.evaluate(() => history.back());
  await until(page, ending);
  await page.click("#undo");
  await until(page, { badge: "", "score-2": "6" });

  const friend = await open(link);
  await until(friend, { ...ending, opponent: "against the engine" });
  await friend.click("#turns .mistake");
  await until(friend, { badge: "Before move 2", headline: "Blue to move" });
  assert.equal(await friend.$eval(".node:has(.played)", ({ id }) => id), "node-2");

  await friend.goto(
    `${server.url}#data=${encodeURIComponent(btoa("id,parent\n1,\n2,1\n3,1\n4,3,1"))}`,
  );
  await friend.waitForSelector("#text.marked", { timeout: PATIENCE });
  assert.equal(await friend.$eval("#text", (box) => box.value.slice(box.selectionStart)), "4,3,1");
  assert.deepEqual(faults, []);
});
