import assert from "node:assert/strict";
import { settle } from "./support.js";
import { server, visit } from "./visitor.js";

visit("opens on the eleven-node example, analyzed", async (user, page) => {
  await user.sees({
    headline: "Blue to move",
    prompt: "Click any free node to claim it.",
    outlook: "Blue wins 8 to 3",
    reason: "Node 3 leaves a branch of 8 of the 11 nodes, and node 1 takes it.",
    case: "For x = 3, LeetCode's answer is true.",
    read: /^11 nodes/,
  });
  for (const unused of ["#review", "#tool", "#named", "#copy-command"]) {
    assert(await page.isHidden(unused), unused);
  }
  assert(await page.isDisabled("#analyze"));
  const scores = await page.$$eval(".node:has(.score)", (nodes) =>
    nodes.map((node) => `${node.id.slice(5)} ${node.querySelector(".score").textContent}`),
  );
  assert.equal(
    scores.join(", "),
    "1 ▲ 8–3, 2 ▲ 7–4, 4 ▲ 7–4, 5 ▲ 7–4, 6 ▼ 1–10, 7 ▼ 1–10, 8 ▼ 3–8, 9 ▼ 3–8, 10 ▼ 3–8, 11 ▼ 3–8",
  );
  assert.equal(await user.nodes(":has(.best)"), "1");
  assert.equal(await user.nodes(":has(.win)"), "1 2 4 5");
  assert.equal(await user.nodes(".held"), "3");
  assert.equal(await user.nodes(".player-1"), "3 6 7");
  // Without color, Orange's nodes are still round and Blue's square.
  assert.equal(await user.nodes(':has(.body[rx="16"])'), "3 6 7");
});

for (const [side, player, score] of [
  ["Orange", 1, "7 to 4"],
  ["Blue", 2, "8 to 3"],
]) {
  visit(`${side} gets the promised score against the engine`, async (user) => {
    if (side === "Orange") await user.press("Clear");
    await user.choose(side);
    await user.sees({ outlook: `${side} wins ${score}` });
    await user.playOut(player);
    await user.sees({ headline: `${side} has won ${score}`, reason: /^Nobody can move/ });
    assert.equal(await user.nodes(":not(.held)"), "");
  });
}

visit("the engine opens, and plays on once the user is shut in", async (user) => {
  await user.press("Clear");
  await user.choose("Blue");
  await user.until("#last", "Orange claimed node 2.");
  await user.click(8);
  await user.until("#headline", "Orange has won 10 to 1");
  await user.press("Undo");
  await user.expectMoves("2");
});

visit("on a random tree the engine opens on a node that Blue can beat", async (user) => {
  await user.press("Random tree");
  await user.choose("Blue");
  await user.until("#detail", "This opening can be beaten.");
  const opening = await user.nodes(".held");
  await user.playOut(2);
  await user.sees({ headline: /^Blue has won/ });
  await user.press("Restart");
  await user.until("#detail", "This opening can be beaten.");
  assert.equal(await user.nodes(".held"), opening);

  await user.sample("Carnivores");
  await user.press("Try an opening that can be beaten");
  await user.until("#outlook", "Blue wins");
});

visit("a player who cannot move is said to pass", async (user) => {
  await user.click(6);
  await user.sees({ headline: "Orange to move", prompt: /^Click a free node next to an orange/ });
  await user.click(7);
  await user.sees({ headline: "Orange to move", prompt: /^Blue has no move, and passes. Click/ });
});

visit("a LeetCode case gets its answer, and a wrong Output is pointed out", async (user) => {
  await user.paste("Input: root = [1,2,3], n = 3, x = 1\nOutput: false");
  await user.sees({ case: "For x = 1, LeetCode's answer is false." });
  await user.drop("case.txt", "Input: root = [1,2,3], n = 3, x = 2\nOutput: false");
  await user.sees({ case: /answer is true, but the text's Output says false.$/ });
});

visit("pointing at a move, or focusing it, shows who would own what", async (user, page) => {
  const expectBlue = async (nodes, caption) => {
    await settle(page);
    assert.equal(await user.nodes(".player-2"), nodes);
    await user.sees({ caption });
  };
  await page.hover("#node-4 .name");
  await expectBlue("2 4 5 8 9 10 11", "After this move, Blue wins 7 to 4.");
  await page.hover("#moves [value='8']");
  await expectBlue("4 8 9", "After this move, Orange wins 8 to 3.");
  await page.hover("#node-3 .name");
  await expectBlue("1 2 4 5 8 9 10 11", /^Point at a move/);
  await user.keys("Tab", "Tab", "ArrowDown", "ArrowRight", "ArrowDown");
  await expectBlue("6", "After this move, Orange wins 10 to 1.");
  await page.focus("#moves [value='5']");
  await expectBlue("2 4 5 8 9 10 11", /7 to 4/);
  assert.equal(await user.history(), "3");

  await page.getByLabel("Hints").uncheck();
  await page.hover("#node-4 .name");
  await expectBlue("", "");
});

visit("an illegal move is explained and changes nothing", async (user) => {
  await user.click(1, 8);
  await user.sees({ notice: "Node 8 is not next to a node that Orange holds." });
  await user.name("Node 1");
  await user.sees({ notice: "Node 1 is taken: Blue holds it." });
  await user.name("node 6");
  assert.equal(await user.history(), "3,1,6");
});

visit("without hints nothing gives the answer away", async (user, page) => {
  await page.getByLabel("Hints").uncheck();
  await user.sees({ headline: "Blue to move", outlook: "", reason: "", case: "", moves: "" });
  assert.equal(await user.nodes(":is(.player-1, .player-2, :has(.score, .best))"), "3");
  assert.equal(await user.describe(1), "1, legal move");
  await user.click(2);
  assert.equal(await user.nodes(".legal"), "1 6 7");
});

visit("undo takes back one move, or the engine's answer with it", async (user, page) => {
  await user.click(6);
  await user.sees({ outlook: "Orange wins 10 to 1" });
  await user.press("Undo");
  await user.sees({ outlook: "Blue wins 8 to 3" });
  await user.choose("Blue");
  await user.click(2);
  await user.until("#last", "Orange claimed");
  await user.press("Undo");
  await user.expectMoves("3");
  await user.press("Undo");
  await user.sees({ opponent: "" });
  assert(await page.isDisabled("#undo"));
});

visit("a replay ends as promised, and can be undone or stopped", async (user, page) => {
  await user.click(4);
  await user.sees({ outlook: "Blue wins 7 to 4", reason: /Blue gets to 7 of the 11 nodes first/ });
  const promised = await user.nodes(".player-2");
  await user.press("Replay perfect play");
  await user.until("#headline", "Blue has won 7 to 4");
  assert.equal(await user.nodes(".held.player-2"), promised);
  await user.press("Undo");
  await user.expectMoves("3,4");

  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 3_600_000);
  await page.dispatchEvent("#replay", "click");
  await page.locator("body[aria-busy=false]").waitFor();
  await page.clock.runFor(500);
  await user.until("#score-1", "2");
  await page.dispatchEvent("#replay", "click");
  await page.locator("body[aria-busy=false]").waitFor();
  await page.clock.runFor(10_000);
  await page.locator("body[aria-busy=false]").waitFor();
  await user.sees({ "score-1": "2", "score-2": "1", replay: "Replay perfect play" });
});

visit("Undo returns to where an action ended a replay, and stays there", async (user, page) => {
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 3_600_000);
  for (const button of ["#replay", "#clear", "#undo"]) {
    await page.dispatchEvent(button, "click");
    await page.locator("body[aria-busy=false]").waitFor();
  }
  await page.clock.runFor(10_000);
  await page.locator("body[aria-busy=false]").waitFor();
  await user.sees({ "score-1": "1", "score-2": "0", replay: "Replay perfect play" });
});

visit("blocking and weighing nodes changes the answer", async (user, page) => {
  await user.choose("Block");
  await user.click(1);
  await user.sees({
    outlook: "Blue wins 7 to 3",
    reason:
      "Blocked nodes wall off the best reply, node 2: Orange's part has 3 nodes and Blue's 7.",
  });
  assert.equal(await user.describe(1), "1, blocked");
  await user.click(1);
  await user.sees({ outlook: "Blue wins 8 to 3" });

  await user.choose("Set weight");
  await page.fill("#weight", "20");
  await user.click(6);
  await user.sees({
    outlook: "Blue wins 20 points to 10",
    reason: /branch of 20 of the 30 points/,
  });
  await page.fill("#weight", "-1");
  await user.click(7);
  await user.sees({ notice: /^A weight is a number, 0 or more/ });
  for (const weight of ["9223372036854775807", "9".repeat(30)]) {
    await page.fill("#weight", weight);
    await user.click(7);
    await user.sees({ notice: "That weight makes the tree's total too large." });
  }
  await user.sees({ outlook: "Blue wins 20 points to 10", goal: "Most points wins." });
});

visit("a result that comes from blocked nodes says so", async (user) => {
  const friend = await user.follow(`${server.url}#tree=[1,2,3,4,5,6,7]&blocked=2&moves=1,3`);
  await friend.sees({
    outlook: "Blue wins 3 to 1",
    reason: /3 of the 6 unblocked nodes first. Blocked nodes keep 2 nodes from both.$/,
  });
  await user.choose("Block");
  await user.click(1);
  await user.choose("Claim");
  await user.click(8);
  await user.sees({
    reason: "Blocked nodes keep the players apart: Orange's part has 3 nodes and Blue's 7.",
  });
});

visit("draws and the smallest trees have their own words", async (user) => {
  await user.paste("[1,2]");
  await user.sees({
    outlook: "it is a draw, 1 to 1",
    reason:
      "The best opening, or balance point, is node 1. It leaves no branch of more than 1 of the 2 nodes.",
  });
  await user.paste("[0]");
  await user.sees({
    reason: /is node 0. It leaves nothing to claim.$/,
    moves: /^node 0 ★ best/,
  });
  await user.click(0);
  await user.sees({ headline: "Orange has won 1 to 0" });
  await user.choose("Block");
  await user.click(0);
  await user.sees({ headline: "Orange has won 1 to 0", notice: /blocked/ });
});

visit("a whole game can be played by keyboard", async (user, page) => {
  const focused = () => page.evaluate(() => document.activeElement.id);
  const cursor = () => page.getAttribute("#drawing", "aria-activedescendant");
  await user.keys("Tab", "Tab");
  assert.equal(await focused(), "drawing");
  assert.equal(await cursor(), "node-1");
  await user.keys("Enter", "ArrowDown", "ArrowRight", "ArrowDown", " ", "ArrowLeft", "ArrowUp");
  assert.equal(await user.history(), "3,1,6");
  assert.equal(await cursor(), "node-2");
  const tabTo = async (key, selector) => {
    const isThere = () => page.evaluate((it) => document.activeElement.matches(it), selector);
    for (let tabs = 0; tabs < 20 && !(await isThere()); tabs++) await user.keys(key);
  };
  await tabTo("Tab", "#moves button");
  await user.keys(...Array(8).fill("Enter"));
  await user.sees({ headline: "Blue has won 8 to 3" });
  await user.keys("ControlOrMeta+z");
  await user.sees({ outlook: "Blue wins 8 to 3", "score-2": "7" });
  await user.keys("ControlOrMeta+Shift+z");
  await tabTo("Tab", "#turns button");
  await user.keys("Home", "ArrowRight", "Enter", "ArrowRight", "Enter");
  await user.sees({ badge: "Before move 3" });
});

visit("arrowing through the sides makes no move, and Space chooses one", async (user, page) => {
  await page.getByRole("radio", { name: "Both sides" }).focus();
  await user.keys("ArrowRight", "ArrowRight", "ArrowLeft");
  await user.sees({ opponent: "" });
  assert(await page.isDisabled("#undo"));
  await user.keys(" ");
  await user.until("#last", "Blue claimed node 1.");
});

for (const method of ["ParseTree", "Evaluate", "Review"]) {
  visit(`a late answer to ${method} does not replace a newer one`, async (user, page) => {
    // Held back inside the page, where it is too late for the browser to cancel it.
    await page.evaluate((method) => {
      const realFetch = fetch;
      window.fetch = async (url, options) => {
        if (!url.endsWith(method) || window.release) return realFetch(url, options);
        const body = await (await realFetch(url, options)).json();
        await new Promise((resolve) => Object.assign(window, { release: resolve }));
        return { ok: true, json: async () => body };
      };
    }, method);
    await page.fill("#text", "root = [5], x = 5");
    await page.press("#text", "Control+Enter");
    await page.waitForFunction(() => Boolean(window.release));
    await page.fill("#text", "[1,2]");
    await user.press("Analyze");
    await page.evaluate(() => window.release());
    await settle(page);
    await user.sees({ outlook: "it is a draw, 1 to 1", read: /^2 nodes/, error: "", turns: "" });
    assert.equal(await user.nodes(), "1 2");
  });
}
