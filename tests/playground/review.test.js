import assert from "node:assert/strict";
import { isWithin, settle, table } from "./support.js";
import { server, visit } from "./visitor.js";

/** The moves as a screen reader has them. */
const listed = (page) =>
  page.$$eval("#turns button", (all) => all.map((it) => it.ariaLabel ?? it.textContent));

visit(
  "moves are listed with their grades, and the chart follows the margin",
  async (user, page) => {
    await user.click(4, 1, 8, 2);
    assert.deepEqual(await listed(page), [
      "Move 1, Orange, 3, blunder",
      "Move 2, Blue, 4, mistake",
      "Move 3, Orange, 1, best",
      "Move 4, Blue, 8, blunder",
      "Move 5, Orange, 2, best",
    ]);
    assert.deepEqual(await user.texts("#turns .mistake b, #turns .blunder b"), [
      "?? blunder",
      "? mistake",
      "?? blunder",
    ]);
    await user.sees({ tally: "5 moves, 2 blunders, 1 mistake", margin: "Orange +3 → Orange +5" });
    const leads = await page.$eval("#plot .margin", (line) => {
      const corners = line.getAttribute("d").slice(1).split("L");
      const heights = new Map(corners.map((corner) => corner.split(" ").map(Number)));
      return [...heights].map(([x, y]) => `${x / 20}: ${Math.round((50 - y) / 8.5)}`);
    });
    assert.deepEqual(leads, ["0: 3", "1: -5", "2: -3", "3: -3", "4: 5", "5: 5"]);
  },
);

visit("picking a move shows its position and what was best, and loses nothing", async (user) => {
  await user.click(4, 1, 8, 2);
  await user.press("Move 4, Blue, 8, blunder");
  await user.sees({
    badge: "Before move 4",
    detail:
      "Blue claimed node 8, a blunder: with perfect play it loses 3 to 8. Best was node 2, which wins 7 to 4.",
    tally: /^5 moves/,
  });
  const marked = () =>
    Promise.all([".held", ":has(.played)", ":has(.best)"].map((it) => user.nodes(it)));
  assert.deepEqual(await marked(), ["1 3 4", "8", "2"]);
  assert.deepEqual(await user.texts(".caption"), ["Margin, start to end Orange +3 → Orange +5"]);
  await user.press("Back to the game");
  assert.equal(await user.nodes(".held"), "1 2 3 4 8");

  await user.page.click("#chart", { position: { x: 2, y: 10 } });
  await settle(user.page);
  assert.deepEqual(await marked(), ["", "3", "2"]);
  await user.click(2);
  await user.sees({ badge: "", last: "Orange claimed node 2." });
  await user.press("Undo");
  await user.sees({ tally: /^5 moves/ });
});

visit("the end of a game is announced, with where it was decided", async (user) => {
  await user.click(4, 1, 8, 2, 9, 5, 6, 7, 10, 11);
  await user.sees({
    headline: "Orange has won 8 to 3",
    outlook: "",
    badge: "Game over",
    detail: "It was decided at move 4, when Blue claimed node 8 and gave up a win.",
  });
  await user.press("Show that move");
  await user.sees({ badge: "Before move 4" });

  const friend = await user.follow(`${server.url}#tree=[1,2,3]&moves=1,2,3`);
  await friend.sees({ detail: /^No move changed the outcome/, tally: "3 moves, no mistakes" });
});

visit(
  "a dot on the chart opens its move, which a phone brings into view",
  async (user, page) => {
    await user.click(4, 1, 8, 2);
    await page.locator("#chart").scrollIntoViewIfNeeded();
    const { x, y } = await page.$eval(".dots.blunder", (dots) => {
      const last = dots.getAttribute("d").split("M").at(-1).split(/[ h]/).map(Number);
      return new DOMPoint(last[0], last[1]).matrixTransform(dots.getScreenCTM()).toJSON();
    });
    await page.mouse.click(x + 2, y);
    await settle(page);
    await user.sees({ badge: "Before move 4", detail: /^Blue claimed node 8, a blunder/ });
    assert((await isWithin(page, "#detail")) && (await isWithin(page, "#node-8")));
  },
  { viewport: { width: 360, height: 640 } },
);

visit("with hints off, the review waits for the end", async (user, page) => {
  await user.paste("[1,2,3]");
  await page.getByLabel("Hints").uncheck();
  await user.click(2, 1);
  assert(await page.isHidden("#review"));
  await user.click(3);
  await user.sees({ tally: "3 moves, 1 blunder", detail: /decided at move 1/ });
  await user.press("Show that move");
  assert.equal(await user.nodes(":has(.best)"), "1");
  await user.press("Undo");
  await user.sees({ headline: "Blue to move", turns: "" });
});

visit("a review that fails does not hold up the game", async (user, page) => {
  await page.route("**/Review", (call) => call.abort(), { times: 1 });
  await user.click(1);
  await user.sees({ last: "Blue claimed node 1.", tally: "The server did not answer.", turns: "" });
  await user.press("Review again");
  await user.sees({ tally: "2 moves, 1 blunder" });
});

visit("a game too long for one answer is listed a page at a time", async (user, page) => {
  // On a path, Orange opens in the middle and Blue gives ground.
  const size = 150_001;
  await user.drop(
    "path.csv",
    table(size, (id) => id - 1),
  );
  await user.name("75000");
  await user.name("75003");
  // The rest of the game at once, where a replay would send this tree forty times.
  await page.route("**/Evaluate", (call) => {
    const request = call.request().postDataJSON();
    return call.fallback({ postData: { ...request, maxLine: size } });
  });
  await user.name("75001");
  await user.press("Replay perfect play");
  await user.until("#tally", "150,001 moves, 1 mistake");
  const moves = await listed(page);
  assert.deepEqual(moves.slice(0, 3), [
    "move 1 …",
    "Move 2, Blue, 75003, mistake",
    "moves 3–149,901 …",
  ]);
  assert.equal(moves.length, 103);
  await user.press("Move 2, Blue, 75003, mistake");
  await user.sees({ detail: /Best was node 74999/ });
  assert.deepEqual((await listed(page)).slice(100), ["moves 101–150,001 …"]);
});
