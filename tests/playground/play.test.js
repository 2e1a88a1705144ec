/** @file Playing, by mouse and by keyboard, and what the page says about it. */

import assert from "node:assert/strict";
import { visit } from "./visit.js";

visit("opens on the eleven-node example, analyzed", async (tab) => {
  await tab.sees({
    headline: "Blue to move",
    prompt: "Click any free node to claim it.",
    outlook: "Blue wins 8 to 3",
    reason: "Node 3 leaves a branch of 8 of the 11 nodes, and node 1 takes it.",
    case: "For x = 3, LeetCode's answer is true.",
    read: /^11 nodes/,
  });
  for (const unused of ["#review", "#tool", "#named", "#copy-command", "#columns"]) {
    assert(!(await tab.isShown(unused)), unused);
  }
  assert(await tab.isDisabled("#analyze"));
  const score = (tag) => `${tag.parentNode.id.slice(5)} ${tag.textContent}`;
  assert.equal(
    (await tab.readAll(".score", score)).join(", "),
    "1 ▲ 8–3, 2 ▲ 7–4, 4 ▲ 7–4, 5 ▲ 7–4, 6 ▼ 1–10, 7 ▼ 1–10, 8 ▼ 3–8, 9 ▼ 3–8, 10 ▼ 3–8, 11 ▼ 3–8",
  );
  assert.equal(await tab.nodes(":has(.best)"), "1");
  assert.equal(await tab.nodes(":has(.win)"), "1 2 4 5");
  assert.equal(await tab.nodes(".held"), "3");
  assert.equal(await tab.nodes(".player-1"), "3 6 7");
  // Without color, Orange's nodes are still round and Blue's square.
  assert.equal(await tab.nodes(':has(.body[rx="16"])'), "3 6 7");
});

for (const [side, score, setUp] of [
  ["Orange", "7 to 4", ["Clear"]],
  ["Blue", "8 to 3", []],
]) {
  visit(`${side} gets the promised score against the engine`, async (tab) => {
    const tick = await tab.stopClock();
    await tab.click(...setUp, side);
    await tab.sees({ outlook: `${side} wins ${score}` });
    while (await tab.has(".best.tag")) {
      await tab.click(Number(await tab.nodes(":has(.best)")));
      await tick();
    }
    await tab.sees({ headline: `${side} has won ${score}`, reason: /^Nobody can move/ });
    assert.equal(await tab.nodes(":not(.held)"), "");
  });
}

visit("the engine opens, and plays on once the user is shut in", async (tab) => {
  const tick = await tab.stopClock();
  await tab.click("Clear", "Blue");
  await tick();
  await tab.click(8);
  for (let moves = 0; moves < 9; moves++) await tick();
  await tab.sees({ headline: "Orange has won 10 to 1" });
  await tab.click("Undo");
  await tab.played("2");
});

visit("a player who cannot move is said to pass", async (tab) => {
  await tab.click(6);
  await tab.sees({ headline: "Orange to move", prompt: /^Click a free node next to an orange/ });
  await tab.click(7);
  await tab.sees({ headline: "Orange to move", prompt: /^Blue has no move, and passes. Click/ });
});

visit("pointing at a move, or focusing it, shows who would own what", async (tab) => {
  const expectBlue = async (nodes, caption) => {
    assert.equal(await tab.nodes(".player-2"), nodes);
    await tab.sees({ caption });
  };
  await tab.hover(4);
  await expectBlue("2 4 5 8 9 10 11", "After this move, Blue wins 7 to 4.");
  await tab.hover("#moves [value='8']");
  await expectBlue("4 8 9", "After this move, Orange wins 8 to 3.");
  await tab.hover(3);
  await expectBlue("1 2 4 5 8 9 10 11", /^(Point at a move|$)/);
  await tab.keys("Tab", "Tab", "ArrowDown", "ArrowRight", "ArrowDown");
  await expectBlue("6", "After this move, Orange wins 10 to 1.");
  await tab.read("#moves [value='5']", (it) => it.focus());
  await tab.settle();
  await expectBlue("2 4 5 8 9 10 11", /7 to 4/);
  await tab.played("3");

  await tab.click("Hints");
  await tab.hover(4);
  await expectBlue("", "");
});

visit("an illegal move is explained and changes nothing", async (tab) => {
  await tab.click(1, 8);
  await tab.sees({ notice: "Node 8 is not next to a node that Orange holds." });
  await tab.name("Node 1");
  await tab.sees({ notice: "Node 1 is taken: Blue holds it." });
  await tab.name("node 6");
  await tab.played("3,1,6");
});

visit("without hints nothing gives the answer away", async (tab) => {
  await tab.click("Hints");
  await tab.sees({ headline: "Blue to move", outlook: "", reason: "", case: "", moves: "" });
  assert.equal(await tab.nodes(":is(.player-1, .player-2, :has(.score, .best))"), "3");
  assert.equal(await tab.describe(1), "1, legal move");
  await tab.click(2);
  assert.equal(await tab.nodes(".legal"), "1 6 7");
});

visit("a replay ends as promised, and can be undone or stopped", async (tab) => {
  await tab.click(4);
  await tab.sees({ outlook: "Blue wins 7 to 4", reason: /Blue gets to 7 of the 11 nodes first/ });
  const promised = await tab.nodes(".player-2");
  await tab.replay();
  await tab.sees({ headline: "Blue has won 7 to 4" });
  assert.equal(await tab.nodes(".held.player-2"), promised);
  await tab.click("Undo");
  await tab.played("3,4");

  const tick = await tab.stopClock();
  await tab.click("Replay perfect play");
  await tick();
  await tab.click("Stop the replay");
  await tick();
  const stopped = { "score-1": "2", "score-2": "1", replay: "Replay perfect play" };
  await tab.sees(stopped);

  // Undo returns to where an action ended a replay, and stays there.
  await tab.click("Replay perfect play", "Clear", "Undo");
  await tick();
  await tab.sees(stopped);
});

visit("blocking and weighing nodes changes the answer", async (tab) => {
  await tab.use("Block", 1);
  await tab.sees({
    outlook: "Blue wins 7 to 3",
    reason:
      "Blocked nodes wall off the best reply, node 2: Orange's part has 3 nodes and Blue's 7.",
  });
  assert.equal(await tab.describe(1), "1, blocked");
  await tab.click(1);
  await tab.sees({ outlook: "Blue wins 8 to 3" });

  await tab.use("Set weight");
  await tab.fill("#weight", "20");
  await tab.click(6);
  const weighed = { outlook: "Blue wins 20 points to 10", goal: "Most points wins." };
  await tab.sees({ ...weighed, reason: /branch of 20 of the 30 points/ });
  for (const [weight, notice] of [
    ["-1", /^A weight is a number, 0 or more/],
    ["9223372036854775807", "That weight makes the tree's total too large."],
    ["9".repeat(30), "That weight makes the tree's total too large."],
  ]) {
    await tab.fill("#weight", weight);
    await tab.click(7);
    await tab.sees({ ...weighed, notice });
  }
});

visit("a result that comes from blocked nodes says so", async (tab) => {
  await tab.use("Block", 1);
  await tab.use("Claim", 8);
  await tab.sees({
    reason: "Blocked nodes keep the players apart: Orange's part has 3 nodes and Blue's 7.",
  });
  await tab.enter("#tree=[1,2,3,4,5,6,7]&blocked=2&moves=1,3");
  await tab.sees({
    outlook: "Blue wins 3 to 1",
    reason: /3 of the 6 unblocked nodes first. Blocked nodes keep 2 nodes from both.$/,
  });
});

visit("draws and the smallest trees have their own words", async (tab) => {
  await tab.paste("[1,2]");
  await tab.sees({
    outlook: "it is a draw, 1 to 1",
    reason:
      "The best opening, or balance point, is node 1. It leaves no branch of more than 1 of the 2 nodes.",
  });
  await tab.paste("[0]");
  await tab.sees({ reason: /is node 0. It leaves nothing to claim.$/, moves: /^node 0 ★ best/ });
  await tab.click(0);
  await tab.sees({ headline: "Orange has won 1 to 0" });
  await tab.use("Block", 0);
  await tab.sees({ headline: "Orange has won 1 to 0", notice: /blocked/ });
});

visit("a whole game can be played by keyboard", async (tab) => {
  await tab.keys("Tab", "Tab");
  assert(await tab.has("#drawing:focus[aria-activedescendant=node-1]"));
  await tab.keys("Enter", "ArrowDown", "ArrowRight", "ArrowDown", " ", "ArrowLeft", "ArrowUp");
  await tab.played("3,1,6");
  assert(await tab.has("#drawing[aria-activedescendant=node-2]"));
  const tabTo = async (selector) => {
    for (let tabs = 0; tabs < 20 && !(await tab.has(selector)); tabs++) await tab.keys("Tab");
  };
  await tabTo("#moves button:focus");
  await tab.keys(...Array(8).fill("Enter"));
  await tab.sees({ headline: "Blue has won 8 to 3" });
  await tab.keys("Control+z");
  await tab.sees({ outlook: "Blue wins 8 to 3", "score-2": "7" });
  await tab.keys("Control+Shift+z");
  await tabTo("#turns button:focus");
  await tab.keys("Home", "ArrowRight", "Enter", "ArrowRight", "Enter");
  await tab.sees({ badge: "Before move 3" });
});

visit("arrowing through the sides makes no move, and Space chooses one", async (tab) => {
  await tab.read("#side :checked", (it) => it.focus());
  await tab.keys("ArrowRight", "ArrowRight", "ArrowLeft");
  await tab.sees({ opponent: "" });
  assert(await tab.isDisabled("#undo"));
  await tab.keys(" ");
  await tab.played("3,1");
});
