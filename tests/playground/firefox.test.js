import assert from "node:assert/strict";
import { test } from "node:test";
import { launchFirefox } from "./support.js";
import { server, Visitor } from "./visitor.js";

test("Firefox plays a whole game, walks its history and opens its link", async (t) => {
  const browser = await launchFirefox();
  t.after(() => browser.close());
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
  context.setDefaultTimeout(120_000);
  const faults = [];
  context.on("weberror", (event) => faults.push(event.error().stack));
  const user = await new Visitor(context, faults).follow(server.url);

  await user.sample("A company, weighted");
  await user.choose("Block");
  await user.click(1);
  await user.choose("Claim");
  await user.choose("Orange");
  await user.playOut(1);
  const ending = { headline: "Orange has won 22 points to 21", tally: "9 moves, no mistakes" };
  await user.sees({ ...ending, badge: "Game over" });
  const link = await user.page.evaluate(() => location.href);

  await user.sample("A draw");
  await user.go("reload");
  await user.page.evaluate(() => history.back());
  await user.until("#tally", ending.tally);
  await user.press("Redo");
  await user.sees({ headline: "A draw, 6 to 6" });

  const friend = await user.follow(link);
  await friend.sees({ ...ending, opponent: "against the engine", "in-force": "Weights: people" });
  assert.equal(await friend.nodes(".blocked"), "1");
  await friend.press("Move 1, Orange, Platform, best");
  await friend.sees({ badge: "Before move 1" });
  assert.deepEqual(faults, []);
});
