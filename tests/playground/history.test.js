/** @file Nothing that the user did is lost, and no answer stands beside another tree's text. */

import assert from "node:assert/strict";
import { path, table } from "./support.js";
import { visit } from "./visit.js";

const TREE = "[1,2,3,4,5,6,7]";

for (const [what, headline, enter] of [
  ["a table with a cycle", "No tree to show", (tab, text) => tab.paste(text)],
  ["text not yet analyzed", "Not analyzed yet", (tab, text) => tab.fill("#text", text)],
]) {
  visit(`${what} ends the old answer, and survives a reload`, async (tab) => {
    const text = "id,parent\n1,2\n2,3\n3,1";
    await enter(tab, text);
    await tab.sees({ headline, outlook: "", moves: "", turns: "", notes: "" });
    assert(!(await tab.isShown(".standings")) && (await tab.has("#view[inert]")));
    await tab.unfold("#more");
    for (const button of ["#copy-link", "#copy-command"]) {
      assert(await tab.isDisabled(button));
      await tab.click(button);
      await tab.sees({ notice: /^There is nothing to copy/ });
    }
    await tab.go("reload");
    await tab.sees({ text });
    await tab.click("#text");
    await tab.keys("Control+Enter");
    await tab.sees({ error: /./ });
    assert(await tab.has("#text[aria-invalid=true]"));
    await tab.click("Undo");
    await tab.sees({ outlook: "Blue wins 8 to 3", error: "" });
  });
}

/** Pastes a tree, then blocks, weighs and plays. Returns a check that all of it is there. */
async function work(tab) {
  await tab.paste(TREE);
  await tab.use("Block", 7);
  await tab.use("Set weight", 4);
  await tab.use("Claim", 2, 1);
  return async () => {
    assert.equal((await tab.texts("#text"))[0].trim(), TREE);
    assert.deepEqual([await tab.nodes(".held"), await tab.nodes(".blocked")], ["1 2", "7"]);
    await tab.sees({ outlook: "Orange wins 7 points to 3" });
  };
}

visit("work is kept by the same tree again, and is one step back from another", async (tab) => {
  const isKept = await work(tab);
  await tab.paste(TREE);
  await isKept();
  await tab.keys("8", "Backspace");
  await isKept();
  await tab.keys("Enter");
  await tab.click("Analyze");
  await isKept();
  await tab.paste("[1,2,3,4,5,6,null,7]");
  await tab.sees({ last: "", notice: /^This text starts a new game/ });
  await tab.click("Undo");
  await tab.played("2,1");
  await isKept();

  await tab.sample("Carnivores");
  await tab.go("Back");
  await isKept();
  await tab.go("Forward");
  await tab.go("reload");
  await tab.sees({ outlook: "Orange wins 9 to 6" });
  await tab.click("Undo");
  await tab.played("2,1");
  await isKept();
  await tab.go("Forward");
  await tab.sees({ outlook: "Orange wins 9 to 6" });
  assert(await tab.isDisabled("#redo"));
});

visit("the history outlasts a visit to another page", async (tab) => {
  const isKept = await work(tab);
  await tab.sample("A draw");
  await tab.leave();
  await tab.go("Back");
  await tab.go("Back");
  await isKept();

  // Now the other page is what lies ahead, and Redo must not lead there.
  await tab.leave();
  await tab.go("Back");
  await tab.click("Redo");
  await tab.played("");
  await tab.sees({ outlook: "it is a draw, 6 to 6" });
});

for (const [what, go] of [
  ["a sample", (tab) => tab.sample("A draw")],
  ["a link", (tab) => tab.enter("#tree=[1,2,3]")],
  ["a link that loads the page anew", (tab) => tab.enter("?from=mail#tree=[1,2,3]")],
]) {
  visit(`typed text is one step back from ${what}`, async (tab) => {
    await tab.fill("#text", "[1,2");
    await go(tab);
    await tab.click(2);
    await tab.go("Back");
    await tab.go("Back");
    await tab.sees({ text: "[1,2" });
    await tab.click("Undo");
    await tab.sees({ outlook: "Blue wins 8 to 3" });
  });
}

visit("what changes nothing is no step", async (tab) => {
  await tab.click(1);
  const release = await tab.hold();
  await tab.click(6, 8, 3);
  await release();
  await tab.use("Set weight", 4, 4);
  await tab.sees({ notice: "Node 4 is worth 5 already." });
  await tab.click("#text");
  await tab.keys("8", "Backspace");
  await tab.read("#replay", (replay) => [replay.click(), replay.click()]);
  await tab.click("Undo");
  await tab.sees({ goal: "Most nodes wins.", last: "Orange claimed node 6." });
  await tab.click("Undo");
  await tab.sees({ last: "Blue claimed node 1." });
});

visit("Undo takes back one move, or the engine's answer with it", async (tab) => {
  await tab.click(6);
  await tab.sees({ outlook: "Orange wins 10 to 1" });
  await tab.click("Undo");
  await tab.sees({ outlook: "Blue wins 8 to 3" });
  await tab.click("Blue", 2);
  await tab.played("3,2,1");
  await tab.click("Undo");
  await tab.played("3");
  await tab.click("Undo");
  await tab.sees({ opponent: "" });
  assert(await tab.isDisabled("#undo"));
});

visit("Undo reaches further back than the browser remembers", async (tab) => {
  const clickMany = async (button) => {
    await tab.read(button, (it) => Array.from({ length: 70 }, () => it.click()));
    await tab.settle();
  };
  await clickMany("#random");
  const [text] = await tab.texts("#text");
  await clickMany("#undo");
  await tab.played("3");
  await tab.sees({ outlook: "Blue wins 8 to 3" });
  await clickMany("#redo");
  await tab.played("");
  await tab.sees({ text });
});

visit("Undo takes back a block, and the moves that it cut off return", async (tab) => {
  await tab.click(1, 6, 2);
  await tab.use("Block", 1);
  await tab.sees({ detail: "Move 2, node 1, is not legal here, so the game stops before it." });
  assert.equal(await tab.nodes(".held"), "3");
  await tab.click("Undo");
  assert.deepEqual([await tab.nodes(".held"), await tab.nodes(".blocked")], ["1 2 3 6", ""]);
  await tab.click("Redo", 1);
  assert.equal(await tab.nodes(".held"), "1 2 3 6", "unblocking brings them back as well");
});

visit("against the engine too, unblocking brings the game back", async (tab) => {
  await tab.click("Blue", 2, 4);
  await tab.played("3,2,1,4,6");
  await tab.use("Block", 1);
  await tab.played("3,2,6");
  await tab.go("reload");
  await tab.use("Block", 1);
  await tab.played("3,2,1,4,6");
});

visit("Restart and Replay go from the position that was loaded", async (tab) => {
  await tab.click("Clear", "Restart", 6);
  await tab.replay();
  await tab.sees({ headline: "Orange has won 10 to 1" });
  await tab.click("Restart", "Restart");
  await tab.sees({ outlook: "Blue wins 8 to 3", last: "Orange claimed node 3.", "score-2": "0" });
  await tab.click("Undo");
  await tab.replay();
  await tab.sees({ headline: "Blue has won 8 to 3" });

  await tab.follow(await tab.copy("link"));
  await tab.click("Restart");
  await tab.played("3");
  await tab.enter(`#tree=${TREE}&moves=2,1`);
  await tab.click(4, "Restart");
  await tab.played("2,1");
});

visit("options in force are shown, and belong to their tree", async (tab) => {
  await tab.paste("[1,2,null,3,4,null,null,5]");
  await tab.option("format", "heap");
  await tab.click("Reading options", "#text");
  assert(await tab.isShown("#in-force button"));
  await tab.keys("End", "ArrowLeft", "Backspace", "6", "Control+Enter");
  await tab.sees({ read: /^5 nodes.*heap/ });

  await tab.paste("root = [1,2,3,null,null,4,5], x = 3");
  await tab.sees({ "in-force": "", read: /^5 nodes.*level.order/ });
  await tab.click("Undo");
  await tab.sees({ "in-force": "Format: heap" });
  await tab.click("Remove Format: heap");
  await tab.sees({ "in-force": "", read: /level.order/ });
});

/** The browser's own edit of a long text takes minutes, so here it is a fault. */
const forbidEdits = (tab) =>
  tab.read("#text", (box) => box.addEventListener("input", () => console.log("edited")));

/** Has the storage refuse any value that is longer than this. */
const limitStorage = (tab, length) =>
  tab.page.evaluate((length) => {
    const { setItem } = Storage.prototype;
    Storage.prototype.setItem = function (key, value) {
      if (value.length > length) throw new DOMException("full", "QuotaExceededError");
      setItem.call(this, key, value);
    };
  }, length);

visit("a text too long for the box and for a link outlasts a reload, step by step", async (tab) => {
  await forbidEdits(tab);
  // Room for the text, but not for all of the weights at each step.
  await limitStorage(tab, 400_000);
  await tab.paste(path(20_000).replace(/$/gm, ",2").replace(",2", ",cost"));
  await tab.sees({ text: "" });
  assert(await tab.has("#text[placeholder*='20,001 lines is open']"));
  await tab.select("#score-by", "cost");
  await tab.use("Set weight");
  await tab.name("0", "1", "2");
  await tab.click("Copy link");
  await tab.sees({ notice: /too many for a link/ });
  assert.equal(await tab.page.evaluate(() => location.hash), "");
  await tab.go("reload");
  await tab.sees({ reason: /of the 40,009 points/ });
  await tab.click("Undo", "Undo");
  await tab.sees({ reason: /of the 40,003 points/ });
});

visit("a long selection is replaced or deleted by the page, not the browser", async (tab) => {
  await forbidEdits(tab);
  const text = table(2000, (id) => id >> 1);
  await tab.paste(text);
  await tab.read("#text", (box) => box.setSelectionRange(12, box.value.length - 6));
  await tab.keys("Enter");
  await tab.sees({ text: "id,parent\n0,\n99,999" });
  assert.equal(await tab.read("#text", (box) => box.selectionStart), 13);
  await tab.click("Undo");
  await tab.sees({ text });
  await tab.paste("[1,2]");
  await tab.sees({ outlook: "it is a draw, 1 to 1" });
});

visit("a file that a reload cannot keep is asked for, and gets its moves back", async (tab) => {
  const file = ["notes.csv", `id,parent,note\n0,,\n1,0,${"x".repeat(4_500_000)}`];
  await tab.open(...file);
  await tab.click(1);
  await tab.go("reload");
  await tab.sees({ headline: "No tree to show", reason: /^notes.csv .* did not keep/, text: "" });
  await tab.open(...file);
  await tab.sees({ read: /^2 nodes/, last: "Orange claimed node 1." });
  await tab.click("Undo", "Undo", "Undo");
  await tab.sees({ outlook: "Blue wins 8 to 3" });
});

visit("where the steps' moves fill the storage, a reload keeps the current step", async (tab) => {
  await limitStorage(tab, 1000);
  const isKept = await work(tab);
  await tab.go("reload");
  await isKept();
  assert(await tab.isDisabled("#undo"));
});

visit("without storage, a reload goes by the address", async (tab) => {
  await tab.page.evaluateOnNewDocument(() => {
    const get = () => {
      throw new DOMException("turned off", "SecurityError");
    };
    Object.defineProperty(window, "sessionStorage", { get });
  });
  const isKept = await work(tab);
  await tab.go("reload");
  await isKept();
  await tab.go("Back");
  assert.equal(await tab.nodes(".held"), "2");
  await tab.fill("#text", "[1,2");
  await tab.go("reload");
  await tab.sees({ headline: "No tree to show", reason: /did not keep it/ });
});
