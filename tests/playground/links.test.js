/** @file Links that the page of commit fca933d made, from texts that are read differently now. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { inBoth } from "./tab.js";

const LINKS = JSON.parse(readFileSync(new URL("outdated-links.json", import.meta.url)));
const linkOf = (what) => LINKS.find((link) => link.what === what);

/** What the user does, where the page has to ask, to get the tree that the link was made on. */
const WAYS_ON = {
  "a Windows-1252 file": (tab) => tab.choose("--encoding windows-1252"),
  "a Shift-JIS file, read as Windows-1252": (tab) => tab.choose("--encoding windows-1252"),
  "UTF-16 without a byte-order mark": async (tab) => {
    await tab.click("#options summary");
    await tab.fill("[name=encoding]", "utf-16le");
    await tab.keys("Enter");
  },
  "a column of sums": (tab) => tab.choose("--rolled-up no"),
  "a Total row": (tab) => tab.select("[name=roots]", "join"),
  "a weight column that is not there": (tab) => tab.click("#in-force button"),
  "edges with a third column of words": (tab) => tab.choose("--format edges"),
  "a level order that is also an array of parents": (tab) => tab.choose("--format level-order"),
};

/** The nodes that are held, blocked or weighed by hand, which in each link is 9. */
async function marked(tab) {
  const all = await tab.texts(".node title");
  return all.filter((it) => /held|blocked|, 9(\.0)? points$/.test(it)).sort();
}

for (const { what, fragment, outlook, nodes } of LINKS) {
  inBoth(`an old link to ${what} opens whole, and its new link asks nothing`, async (tab, page) => {
    await tab.follow(fragment);
    if (WAYS_ON[what]) {
      await tab.sees({ error: /./, outlook: "" });
      await page.reload();
      await tab.settle();
      await WAYS_ON[what](tab);
    }
    await tab.sees({ error: "", outlook });
    assert.deepEqual(await marked(tab), nodes);

    const link = await tab.copy("#copy-link");
    assert.match(link, /[#&]format=/);
    await tab.follow(link);
    await tab.sees({ error: "", outlook });
    assert.deepEqual(await marked(tab), nodes);
  });
}

inBoth(
  "once an old link's sums are taken out, only the weight set by hand is kept",
  async (tab) => {
    await tab.follow(linkOf("a column of sums").fragment);
    await tab.choose("--rolled-up yes");
    await tab.sees({ outlook: "Orange wins 16 points to 6" });
  },
);

inBoth("an old link's work stays on its nodes when a deleted row renumbers them", async (tab) => {
  const { fragment, nodes } = linkOf("a Total row");
  await tab.follow(fragment);
  const [text] = await tab.texts("#text");
  await tab.paste(text.replace("Total,,15\n", ""));
  await tab.sees({ outlook: "Orange wins 15 points to 8" });
  const roles = (titles) => titles.map((it) => it.split(", ", 2).join());
  assert.deepEqual(roles(await marked(tab)), roles(nodes));

  await tab.follow(fragment);
  await tab.paste("[1,2,3,4,5,6,7,8,9]");
  assert.deepEqual(await marked(tab), [], "another tree gets none of it");
});

inBoth(
  "an old link's work stays on its nodes in the encoding that it should have had",
  async (tab) => {
    const { fragment } = linkOf("a Shift-JIS file, read as Windows-1252");
    await tab.follow(fragment);
    await tab.click("#options summary");
    await tab.fill("[name=encoding]", "shift_jis");
    await tab.keys("Enter");
    const roles = (await marked(tab)).map((it) => it.replace(/, ends with.*,/, ","));
    assert.deepEqual(roles, [
      "営業, held by Blue",
      "大阪, 9 points",
      "本社, held by Orange",
      "東京, blocked",
    ]);
  },
);
