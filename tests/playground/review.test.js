/** @file The list of moves with their grades, the chart, and looking back. */

import assert from "node:assert/strict";
import { path } from "./support.js";
import { PHONE, visit } from "./visit.js";

/** Five moves, of which three are bad. */
const GAME = { link: "#tree=[1,2,3,4,5,6,7,8,9,10,11]&moves=3,4,1,8,2" };

/** The moves as a screen reader has them. */
const listed = (tab) => tab.readAll("#turns button", (it) => it.ariaLabel ?? it.textContent);

visit("moves are listed with their grades, and the chart follows the margin", async (tab) => {
  await tab.click(4, 1, 8, 2);
  assert.deepEqual(await listed(tab), [
    "Move 1, Orange, 3, blunder",
    "Move 2, Blue, 4, mistake",
    "Move 3, Orange, 1, best",
    "Move 4, Blue, 8, blunder",
    "Move 5, Orange, 2, best",
  ]);
  assert.deepEqual(await tab.texts("#turns b"), ["?? blunder", "? mistake", "", "?? blunder", ""]);
  await tab.sees({ tally: "5 moves, 2 blunders, 1 mistake", margin: "Orange +3 → Orange +5" });
  const leads = await tab.read("#plot .margin", (line) => {
    const corners = line.getAttribute("d").slice(1).split("L");
    const heights = new Map(corners.map((corner) => corner.split(" ").map(Number)));
    return [...heights].map(([x, y]) => `${x / 20}: ${Math.round((50 - y) / 8.5)}`);
  });
  assert.deepEqual(leads, ["0: 3", "1: -5", "2: -3", "3: -3", "4: 5", "5: 5"]);
});

visit("picking a move shows what was best there, and loses nothing", GAME, async (tab) => {
  await tab.click("Move 4, Blue, 8, blunder");
  await tab.sees({
    badge: "Before move 4",
    detail:
      "Blue claimed node 8, a blunder: with perfect play it loses 3 to 8. Best was node 2, which wins 7 to 4.",
    tally: /^5 moves/,
    margin: "Orange +3 → Orange +5",
  });
  const marked = () =>
    Promise.all([".held", ":has(.played)", ":has(.best)"].map((it) => tab.nodes(it)));
  assert.deepEqual(await marked(), ["1 3 4", "8", "2"]);
  await tab.click("Back to the game");
  assert.equal(await tab.nodes(".held"), "1 2 3 4 8");

  const { x, y } = await tab.box("#chart");
  await tab.click({ x: x + 2, y: y + 10 });
  assert.deepEqual(await marked(), ["", "3", "2"]);
  await tab.click(2);
  await tab.sees({ badge: "", last: "Orange claimed node 2." });
  await tab.click("Undo");
  await tab.sees({ tally: /^5 moves/ });
});

visit("the end of a game is announced, with where it was decided", GAME, async (tab) => {
  await tab.click(9, 5, 6, 7, 10, 11);
  await tab.sees({
    headline: "Orange has won 8 to 3",
    outlook: "",
    badge: "Game over",
    detail: "It was decided at move 4, when Blue claimed node 8 and gave up a win.",
  });
  await tab.click("Show that move");
  await tab.sees({ badge: "Before move 4" });

  await tab.enter("#tree=[1,2,3]&moves=1,2,3");
  await tab.sees({ detail: /^No move changed the outcome/, tally: "3 moves, no mistakes" });
});

visit("a dot on the chart brings its move into view", { ...GAME, ...PHONE }, async (tab) => {
  await tab.aim("#chart");
  const { x, y } = (await tab.dots(".dots.blunder")).at(-1);
  await tab.click({ x: x + 2, y });
  await tab.sees({ badge: "Before move 4", detail: /^Blue claimed node 8, a blunder/ });
  assert((await tab.isWithin("#detail")) && (await tab.isWithin("#node-8")));
});

visit("with hints off, the review waits for the end", async (tab) => {
  await tab.paste("[1,2,3]");
  await tab.click("Hints", 2, 1);
  assert(!(await tab.isShown("#review")));
  await tab.click(3);
  await tab.sees({ tally: "3 moves, 1 blunder", detail: /decided at move 1/ });
  await tab.click("Show that move");
  assert.equal(await tab.nodes(":has(.best)"), "1");
  await tab.click("Undo");
  await tab.sees({ headline: "Blue to move", turns: "" });
});

visit("a game too long for one call is listed a page at a time", async (tab) => {
  // On a path, Orange opens in the middle and Blue gives ground.
  await tab.open("path.csv", path(40_001));
  await tab.name("20000", "20003");
  // The rest of the game at once, where a replay would send this tree forty times.
  await tab.page.evaluate(() => {
    const real = fetch;
    window.fetch = (path, { body, ...options }) =>
      real(path, { ...options, body: body.replace(/"maxLine":\d+/, '"maxLine":40001') });
  });
  await tab.name("20001");
  await tab.replay();
  await tab.sees({ tally: "40,001 moves, 1 mistake" });
  const [moves, mistake] = [await listed(tab), "Move 2, Blue, 20003, mistake"];
  assert.deepEqual(moves.slice(0, 3), ["move 1 …", mistake, "moves 3–39,901 …"]);
  assert.equal(moves.length, 103);
  await tab.click(mistake);
  await tab.sees({ detail: /Best was node 19999/ });
  assert.deepEqual((await listed(tab)).slice(100), ["moves 101–40,001 …"]);
});
