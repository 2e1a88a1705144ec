/** @file Nothing that the user did is lost, and no answer stands beside another tree's text. */

import assert from "node:assert/strict";
import { settle, table } from "./support.js";
import { isPreview, server, visit } from "./visitor.js";

const TREE = "[1,2,3,4,5,6,7]";

for (const [what, headline, enter] of [
  ["a table with a cycle", "No tree to show", (user, text) => user.paste(text)],
  ["text not yet analyzed", "Not analyzed yet", (user, text) => user.page.fill("#text", text)],
]) {
  visit(`${what} ends the old answer, and survives a reload`, async (user, page) => {
    const cycle = "id,parent\n1,2\n2,3\n3,1";
    await enter(user, cycle);
    await user.sees({ headline, outlook: "", moves: "", turns: "", notes: "" });
    assert(await page.isHidden(".standings"));
    assert(await page.$eval("#view", (view) => view.inert));
    await user.more();
    for (const button of ["#copy-link", "#copy-command"]) {
      assert(await page.isDisabled(button));
      await page.click(button, { force: true });
      await user.sees({ notice: /^There is nothing to copy/ });
    }
    await user.go("reload");
    assert.equal(await page.inputValue("#text"), cycle);
    await page.press("#text", "Control+Enter");
    await user.until("#error", /./);
    assert.equal(await page.getAttribute("#text", "aria-invalid"), "true");
    await user.press("Undo");
    await user.sees({ outlook: "Blue wins 8 to 3", error: "" });
  });
}

/** Pastes a tree, then blocks, weighs and plays. Returns a check that all of it is there. */
async function work(user) {
  await user.paste(TREE);
  await user.choose("Block");
  await user.click(7);
  await user.choose("Set weight");
  await user.click(4);
  await user.choose("Claim");
  await user.click(2, 1);
  return async () => {
    assert.equal((await user.page.inputValue("#text")).trim(), TREE);
    assert.deepEqual([await user.nodes(".held"), await user.nodes(".blocked")], ["1 2", "7"]);
    await user.sees({ outlook: "Orange wins 7 points to 3" });
  };
}

visit(
  "work is kept by the same tree again, and is one step back from another tree",
  async (user, page) => {
    const isKept = await work(user);
    await user.paste(TREE);
    await isKept();
    await user.keys("8", "Backspace");
    await isKept();
    await user.keys("Enter");
    await user.press("Analyze");
    await isKept();
    await user.paste("[1,2,3,4,5,6,null,7]");
    await user.sees({ last: "", notice: /^This text starts a new game/ });
    await user.press("Undo");
    await isKept();

    await user.sample("Carnivores");
    await user.go("Back");
    await isKept();
    await user.go("Forward");
    await user.go("reload");
    await user.sees({ outlook: "Orange wins 9 to 6" });
    await user.press("Undo");
    await isKept();
    await user.expectMoves("2,1");
    await user.go("Forward");
    await user.sees({ outlook: "Orange wins 9 to 6" });
    assert(await page.isDisabled("#redo"));
  },
);

visit("text that was being typed is one step back from a sample", async (user, page) => {
  await page.fill("#text", "[1,2");
  await user.sample("A draw");
  await user.press("Undo");
  assert.equal(await page.inputValue("#text"), "[1,2");
});

visit("the history outlasts a visit to another page", async (user, page) => {
  const isKept = await work(user);
  await user.sample("A draw");
  await page.goto(`${server.url}playground/icon.svg`);
  await user.go("Back");
  await user.go("Back");
  await isKept();

  // Now the other page is what lies ahead, and Redo must not lead there.
  await page.goto(`${server.url}playground/icon.svg`);
  await user.go("Back");
  await user.press("Redo");
  await user.expectMoves("");
  await user.sees({ outlook: "it is a draw, 6 to 6" });
});

for (const [where, address] of [
  ["a link", "#tree=[1,2,3]"],
  ["a link that loads the page anew", "?from=mail#tree=[1,2,3]"],
]) {
  visit(`typed text outlasts ${where}, in the same tab`, async (user, page) => {
    await page.fill("#text", "[1,2");
    await page.goto(server.url + address);
    await user.until("#read", /^3 nodes/);
    await user.click(2);
    await user.go("Back");
    await user.go("Back");
    assert.equal(await page.inputValue("#text"), "[1,2");
    await user.press("Undo");
    await user.sees({ outlook: "Blue wins 8 to 3" });
  });
}

visit("what changes nothing is no step", async (user, page) => {
  await user.click(1);
  const release = await user.hold();
  for (const id of [6, 8, 3]) await user.poke(id);
  await release();
  await user.choose("Set weight");
  await user.click(4, 4);
  await user.sees({ notice: "Node 4 is worth 5 already." });
  await page.focus("#text");
  await user.keys("8", "Backspace");
  await page.$eval("#replay", (replay) => [replay.click(), replay.click()]);
  await user.press("Undo");
  await user.sees({ goal: "Most nodes wins.", last: "Orange claimed node 6." });
  await user.press("Undo");
  await user.sees({ last: "Blue claimed node 1." });
});

visit("against the engine too, unblocking brings the game back", async (user) => {
  await user.choose("Blue");
  await user.click(2, 4);
  await user.expectMoves("3,2,1,4,6");
  await user.choose("Block");
  await user.click(1);
  await user.expectMoves("3,2,6");
  await user.go("reload");
  await user.choose("Block");
  await user.click(1);
  await user.expectMoves("3,2,1,4,6");
});

visit("Undo reaches further back than the browser remembers", async (user, page) => {
  await page.evaluate(() => {
    for (let step = 0; step < 70; step++) document.querySelector("#random").click();
  });
  await settle(page);
  const last = await page.inputValue("#text");
  const pressMany = (button) =>
    page.$eval(button, (it) => Array.from({ length: 80 }, () => it.click()));
  await pressMany("#undo");
  await user.expectMoves("3");
  await user.until("#outlook", "Blue wins 8 to 3");
  await pressMany("#redo");
  await user.expectMoves("");
  assert.equal(await page.inputValue("#text"), last);
});

visit("Undo takes back a block, and the moves that it cut off return", async (user) => {
  await user.click(1, 6, 2);
  await user.choose("Block");
  await user.click(1);
  await user.sees({ detail: "Move 2, node 1, is not legal here, so the game stops before it." });
  assert.equal(await user.nodes(".held"), "3");
  await user.press("Undo");
  assert.deepEqual([await user.nodes(".held"), await user.nodes(".blocked")], ["1 2 3 6", ""]);
  await user.press("Redo");
  await user.click(1);
  assert.equal(await user.nodes(".held"), "1 2 3 6", "unblocking brings them back as well");
});

visit("Restart and Replay go from the position that was loaded", async (user) => {
  await user.press("Clear");
  await user.press("Restart");
  await user.choose("Blue");
  await user.playOut(2);
  await user.press("Restart");
  await user.press("Restart");
  await user.sees({ outlook: "Blue wins 8 to 3", last: "Orange claimed node 3.", "score-2": "0" });
  await user.press("Undo");
  await user.press("Replay perfect play");
  await user.sees({ badge: "" });
  await user.until("#headline", "Blue has won 8 to 3");

  const puzzle = await user.follow(`${server.url}#tree=${TREE}&moves=2,1`);
  await puzzle.click(4);
  await puzzle.press("Restart");
  assert.equal(await puzzle.history(), "2,1");
  const finished = await user.follow(await user.copy("link"));
  await finished.press("Restart");
  assert.equal(await finished.history(), "3");
});

visit("clicks that outrun the server all count, each as a step", async (user) => {
  await user.choose("Block");
  const release = await user.hold();
  await user.poke(8);
  await user.poke(9);
  await user.page.getByRole("radio", { name: "Claim" }).check();
  for (const id of [1, 6, 2]) await user.poke(id);
  await release();
  assert.deepEqual([await user.nodes(".held"), await user.nodes(".blocked")], ["1 2 3 6", "8 9"]);
  await user.press("Undo");
  assert.deepEqual([await user.nodes(".held"), await user.nodes(".blocked")], ["1 3 6", "8 9"]);
});

visit("a click on the engine's turn waits for the user's", async (user) => {
  await user.choose("Blue");
  const release = await user.hold();
  await user.poke(1);
  await user.poke(2);
  await release();
  await user.expectMoves("3,1,6,2,7");
});

visit("a press counts though the engine moves before it is released", async (user, page) => {
  await user.choose("Blue");
  const release = await user.hold();
  await user.poke(1);
  await page.hover("#node-2 .name");
  await page.mouse.down();
  release().catch(() => {});
  await user.expectMoves("3,1,6");
  await page.mouse.up();
  await user.expectMoves("3,1,6,2,7");
});

visit("steady clicks on the best move all count, even ahead of the answers", async (user, page) => {
  const best = await page.locator("#moves button").first().boundingBox();
  await user.clickSeries(best, 300);
  assert.equal(await user.history(), "3,1,6");
  await user.choose("Blue");
  const release = await user.hold();
  await user.clickSeries(best, 100, 100);
  await release();
  await user.expectMoves("3,1,6,2,7,4,5");
});

visit("a click during a load counts too, if the new tree has that node", async (user, page) => {
  let release = await user.hold();
  await page.selectOption("#samples", "A draw");
  await user.sees({ headline: "Analyzing…", moves: "", turns: "" });
  await user.poke(5);
  await release();
  await user.sees({ read: /^12 nodes/, last: "Orange claimed node 5." });

  release = await user.hold();
  await page.selectOption("#samples", "Carnivores");
  await user.poke(2);
  await release();
  await user.sees({ outlook: "Orange wins 9 to 6", last: "", notice: /“2” was on the last tree/ });
});

visit("options in force are shown, and belong to their tree", async (user, page) => {
  await user.paste("[1,2,null,3,4,null,null,5]");
  await page.click("#options summary");
  await page.getByLabel("--format").selectOption("heap");
  await page.click("#options summary");
  await settle(page);
  assert(await page.getByRole("button", { name: "Remove Format: heap" }).isVisible());
  await page.focus("#text");
  await user.keys("End", "ArrowLeft", "Backspace", "6", "ControlOrMeta+Enter");
  await user.sees({ read: /^5 nodes.*heap/ });

  await user.paste("root = [1,2,3,null,null,4,5], x = 3");
  await user.sees({ "in-force": "", read: /^5 nodes.*level.order/ });
  await user.press("Undo");
  await user.sees({ "in-force": "Format: heap" });
  await user.press("Remove Format: heap");
  await user.sees({ "in-force": "", read: /level.order/ });
});

visit("100,000 pasted rows skip the text box, and survive a reload", async (user, page) => {
  // It is the browser's own insertion that takes minutes.
  await page.$eval("#text", (box) => box.addEventListener("input", () => console.log("inserted")));
  await user.paste(table(100_000, (id) => id >> 1));
  assert.equal(await page.inputValue("#text"), "");
  assert.match(await page.getAttribute("#text", "placeholder"), /100,001 lines is open/);
  await user.name("1");
  await user.go("reload");
  await user.sees({ read: /^100,?000 nodes/, last: "Orange claimed node 1." });
  await user.press("Undo");
  await user.press("Undo");
  await user.sees({ outlook: "Blue wins 8 to 3" });
});

visit(
  "a long selection is replaced or deleted by the page, not the browser",
  async (user, page) => {
    await page.$eval("#text", (box) => box.addEventListener("input", () => console.log("edited")));
    const text = table(2000, (id) => id >> 1);
    await user.paste(text);
    await page.$eval("#text", (box) => box.setSelectionRange(12, box.value.length - 6));
    await user.keys("Enter");
    assert.equal(await page.inputValue("#text"), "id,parent\n0,\n99,999");
    assert.equal(await page.$eval("#text", (box) => box.selectionStart), 13);
    await user.press("Undo");
    assert.equal(await page.inputValue("#text"), text);
    await user.paste("[1,2]");
    await user.sees({ outlook: "it is a draw, 1 to 1" });
  },
);

visit("a tree that a reload cannot keep is said to be gone", async (user, page) => {
  await user.click(1);
  const rows = Array.from({ length: 1000 }, (_, id) => `${id + 1},0,${"x".repeat(6000)}`);
  await user.drop("notes.csv", ["id,parent,note", "0,,", ...rows].join("\n"));
  await user.sees({ read: /^1,?001 nodes/ });
  await user.go("reload");
  await user.sees({ headline: "No tree to show", reason: /^notes.csv .* did not keep it/ });
  assert.equal(await page.inputValue("#text"), "");
  await user.press("Undo");
  await user.sees({ last: "Blue claimed node 1." });
});

visit("weights that were set among 100,000 outlast a reload, step by step", async (user, page) => {
  const rows = Array.from({ length: 100_000 }, (_, id) => `${id},${id ? id - 1 : ""},2`);
  await user.drop("path.csv", ["id,parent,cost", ...rows].join("\n"));
  await user.option("Score nodes by", "cost");
  await user.choose("Set weight");
  for (const id of ["0", "1", "2", "3"]) await user.name(id);
  await user.go("reload");
  await user.sees({ reason: /of the 200,012 points/ });
  await page.$eval("#undo", (undo) => Array.from({ length: 3 }, () => undo.click()));
  await user.until("#reason", "of the 200,003 points");
});

visit(
  "where the steps' moves fill the storage, a reload keeps the current step",
  async (user, page) => {
    await page.evaluate(() => {
      const { setItem } = Storage.prototype;
      Storage.prototype.setItem = function (key, value) {
        if (value.length > 1000) throw new DOMException("full", "QuotaExceededError");
        setItem.call(this, key, value);
      };
    });
    const isKept = await work(user);
    await user.go("reload");
    await isKept();
    assert(await page.isDisabled("#undo"));
  },
);

visit("without storage, a reload goes by the address", async (user, page) => {
  await page.addInitScript(() => {
    const get = () => {
      throw new DOMException("turned off", "SecurityError");
    };
    Object.defineProperty(window, "sessionStorage", { get });
  });
  const isKept = await work(user);
  await user.go("reload");
  await isKept();
  await user.go("Back");
  assert.equal(await user.nodes(".held"), "2");
  await page.fill("#text", "[1,2");
  await user.go("reload");
  await user.sees({ headline: "No tree to show", reason: /did not keep it/ });
});

visit("a double click is one action", async (user, page) => {
  // The answer to the first click comes before the second, as it does from a quick server.
  const doubleClick = (box) => user.clickSeries(box, 150);
  await doubleClick(await page.locator("#moves button").first().boundingBox());
  assert.equal(await user.history(), "3,1");
  await user.choose("Block");
  await doubleClick(await page.locator("#node-8 .name").boundingBox());
  assert.equal(await user.nodes(".blocked"), "8");

  await user.choose("Claim");
  await user.paste(table(2000, (id) => (id - 1) >> 1));
  const leaf = await page.$eval(".speck.loss", (path) => {
    const [x, y] = path.getAttribute("d").split("M").at(-500).split(/[ h]/).map(Number);
    const { left, top } = path.ownerSVGElement.getBoundingClientRect();
    return { x: left + x, y: top + y, width: 0, height: 0 };
  });
  await doubleClick(leaf);
  assert.equal(await user.history(), "");
  await page.mouse.click(leaf.x, leaf.y);
  await settle(page);
  assert.match(await user.history(), /^\d+$/, "a click of its own claims what is there now");
});

visit("a server that hangs gets progress, a timeout and a retry", async (user, page) => {
  await page.clock.install();
  let hangs = 1;
  await page.route("**/Evaluate", (call) => (isPreview(call) || hangs-- <= 0) && call.fallback());
  await user.poke(2);
  await page.locator("#progress").waitFor();
  assert(await page.isDisabled("#copy-command"));
  await page.clock.fastForward(16_000);
  await user.until("#reason", "The server did not answer in 15 seconds.");
  await user.sees({ headline: "No answer yet", moves: "" });
  await user.press("Try again");
  await user.sees({ outlook: "Blue wins 7 to 4", last: "Blue claimed node 2." });
  assert(await page.isHidden("#progress"));
});

for (const [how, fail, reason] of [
  ["drops the call", (call) => call.abort(), "The server did not answer."],
  [
    "is behind a proxy that fails",
    (call) => call.fulfill({ status: 502, body: "<h1>Bad Gateway</h1>" }),
    "The server did not answer (HTTP 502).",
  ],
]) {
  visit(`if the server ${how} on the engine's turn, the game goes on`, async (user, page) => {
    const failing = new Set(["3,1,6", "3,1,6,2,7"]);
    await page.route("**/Evaluate", (call) =>
      !isPreview(call) && failing.delete(call.request().postDataJSON().history.join())
        ? fail(call)
        : call.fallback(),
    );
    await user.choose("Blue");
    await user.click(1);
    await user.until("#reason", reason);
    await user.press("Try again");
    await user.sees({ last: "Orange claimed node 6." });

    // Any other action asks again too, and leaves no retry behind.
    await user.click(2);
    await user.until("#reason", reason);
    await user.click(4);
    await user.expectMoves("3,1,6,2,7,4");
    assert(await page.isHidden("#next-step"));
  });
}
