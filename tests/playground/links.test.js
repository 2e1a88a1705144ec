/** @file Links that released pages made: released-links.json the first, outdated-links.json fca933d's. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { visit } from "./visit.js";

const load = (name) => JSON.parse(readFileSync(new URL(name, import.meta.url)));

visit("links that the first release made open as they did there", async (tab) => {
  for (const { what, fragment, scores, headline, last } of load("released-links.json")) {
    await tab.enter(fragment);
    const seen = await tab.texts("#last, #headline, .standings b, #outlook");
    const [said, title, orange, blue, outlook] = seen;
    // The verdict was the headline then.
    const verdict = (outlook || title).replace(" points", "").replace("it is a", "A");
    assert.deepEqual([said, verdict, `${orange} ${blue}`], [last, headline, scores], what);
  }
});

/** Their texts are read differently now. */
const OUTDATED = load("outdated-links.json");
const start = (what) => ({ link: OUTDATED.find((link) => link.what === what).fragment });

/** What the user does, where the page has to ask, to get the tree that the link was made on. */
const WAYS_ON = {
  "a Windows-1252 file": (tab) => tab.choose("--encoding windows-1252"),
  "a Shift-JIS file, read as Windows-1252": (tab) => tab.choose("--encoding windows-1252"),
  "UTF-16 without a byte-order mark": (tab) => tab.option("encoding", "utf-16le"),
  "a column of sums": (tab) => tab.choose("--rolled-up no"),
  "a Total row": (tab) => tab.option("roots", "join"),
  "a weight column that is not there": (tab) => tab.click("#in-force button"),
  "edges with a third column of words": (tab) => tab.choose("--format edges"),
  "a level order that is also an array of parents": (tab) => tab.choose("--format level-order"),
};

/** The nodes that are held, blocked or weighed by hand, which in each link is 9. */
async function marked(tab) {
  const all = await tab.texts(".node title");
  return all.filter((it) => /held|blocked|, 9(\.0)? points$/.test(it)).sort();
}

for (const { what, outlook, nodes } of OUTDATED) {
  visit(`an old link to ${what} opens whole, and then asks nothing`, start(what), async (tab) => {
    if (WAYS_ON[what]) {
      await tab.sees({ error: /./, outlook: "" });
      await tab.go("reload");
      await WAYS_ON[what](tab);
    }
    await tab.sees({ error: "", outlook });
    assert.deepEqual(await marked(tab), nodes);

    const link = await tab.copy("link");
    assert.match(link, /[#&]format=/);
    await tab.follow(link);
    await tab.sees({ error: "", outlook });
    assert.deepEqual(await marked(tab), nodes);
  });
}

visit("an old link's sums are taken out on request, even after a failed call", async (tab) => {
  // The call that finds out which weights were set by hand.
  await tab.fail(/ParseTree.*"rolled_up":false/);
  await tab.enter(start("a column of sums").link);
  await tab.sees({ headline: "No answer yet", readings: "" });
  await tab.click("Try again");
  await tab.choose("--rolled-up yes");
  await tab.sees({ outlook: "Orange wins 16 points to 6" });
});

visit("a link that says how to read its sums has all of the weights that it lists", async (tab) => {
  await tab.enter(start("du's output").link.replace("#", "#rolled_up=yes&"));
  await tab.sees({ outlook: "Orange wins 60 points to 25" });
});

visit("an old link to a finished game restarts from its text", async (tab) => {
  await tab.enter("#moves=1,2,3,4,6,5&tree=[1,1,2,2,3,3]");
  await tab.choose("--format level-order");
  await tab.sees({ badge: "Game over" });
  await tab.click("Restart");
  await tab.sees({ headline: "Orange to move", last: "" });
});

visit("an old link's work stays on its nodes when a deleted row renumbers them", async (tab) => {
  const { fragment, nodes } = OUTDATED.find(({ what }) => what === "a Total row");
  await tab.enter(fragment);
  const [text] = await tab.texts("#text");
  await tab.paste(text.replace("Total,,15\n", ""));
  await tab.sees({ outlook: "Orange wins 15 points to 8" });
  const roles = (titles) => titles.map((it) => it.split(", ", 2).join());
  assert.deepEqual(roles(await marked(tab)), roles(nodes));

  await tab.enter(fragment);
  await tab.paste("[1,2,3,4,5,6,7,8,9]");
  assert.deepEqual(await marked(tab), [], "another tree gets none of it");
});

const MISREAD = start("a Shift-JIS file, read as Windows-1252");

visit("an old link's work stays on its nodes in the right encoding", MISREAD, async (tab) => {
  await tab.option("encoding", "shift_jis");
  const roles = (await marked(tab)).map((it) => it.replace(/, ends with.*,/, ","));
  assert.deepEqual(roles, [
    "営業, held by Blue",
    "大阪, 9 points",
    "本社, held by Orange",
    "東京, blocked",
  ]);
});
