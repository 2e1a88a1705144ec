/** @file Ways to give the page a tree, and texts that it has to refuse or take care with. */

import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { serve, table } from "./support.js";
import { visit } from "./visit.js";

visit("text that reads two ways gets a button for each", async (tab) => {
  await tab.paste("[1,-1,2,-1,-1]");
  await tab.sees({ headline: "Choose a reading", readings: /--null -1.* 2 nodes/ });
  await tab.choose("--null -1");
  assert.equal(await tab.nodes(), "1 2");
  await tab.sees({ error: "", readings: "" });
  await tab.fill("#text", "");
  await tab.option("null", "-1");
  await tab.paste("[1,-1,2,-1,3,-1,-1]");
  assert.equal(await tab.nodes(), "1 2 3", "an option set over an empty box awaits its tree");

  await tab.paste("3 2\n0 1\n0 2");
  await tab.choose("--header no");
  assert.equal(await tab.nodes(), "0 1 2 3");
  await tab.paste("0 1\n0 2");
  await tab.sees({ "in-force": "" });
  await tab.paste("1 2 3\n2 4 5");
  await tab.choose("--left-column 2");
  assert.equal(await tab.nodes(), "1 2 3 4 5");
});

visit("a flag in the user's own text makes no button", async (tab) => {
  await tab.paste("id,parent\n--null 5,--format heap\n--format heap,--null 5");
  await tab.sees({ error: /--null 5|--format heap/, readings: "" });
});

visit("an error goes to its line, or quotes it from a text too long to show", async (tab) => {
  const broken = (size) => table(size, (id) => (id === 28 ? "0,1" : 0));
  await tab.open("tree.csv", broken(60));
  const { rest, top, bottom } = await tab.read("#text", (box) => ({
    rest: box.value.slice(box.selectionStart),
    top: box.scrollTop / 18,
    bottom: (box.scrollTop + box.clientHeight) / 18,
  }));
  assert.match(rest, /^28,0,1\n/);
  assert(top < 28 && bottom > 31, `lines ${top} to ${bottom} are in view`);
  assert((await tab.isWithin("#text.marked:focus")) && (await tab.isWithin("#error")));
  await tab.open("tree.csv", broken(5000));
  await tab.sees({ excerpt: "Line 30: 28,0,1" });
});

visit("a file's encoding can be chosen, and goes into its link", async (tab) => {
  // The second byte of 表 is a backslash.
  await tab.open(
    "tree.csv",
    Buffer.from("id,parent\n\x95\x5c,\n\x93\xfa,\x95\x5c\n\x96\x7b,\x95\x5c", "latin1"),
  );
  assert(await tab.has("#text[placeholder*='Choose its encoding']"));
  await tab.option("encoding", "shift_jis");
  await tab.sees({ text: "id,parent\n表,\n日,表\n本,表" });
  await tab.follow(await tab.copy("link"));
  await tab.sees({ reason: /balance point, is “表”/ });
});

visit("every sample loads, and its options leave with it", async (tab) => {
  const outlooks = {
    "Eleven nodes": "Blue wins 8 to 3",
    "A draw": "it is a draw, 6 to 6",
    "A company, weighted": "Orange wins 24 points to 22",
    Carnivores: "Orange wins 9 to 6",
    "Behind a wall": "Orange wins 8 points to 6",
  };
  assert.deepEqual(await tab.texts("#samples option:not([hidden])"), Object.keys(outlooks));
  for (const [sample, outlook] of Object.entries(outlooks)) {
    await tab.sample(sample);
    await tab.sees({ outlook });
    await tab.paste("[1,2]");
    await tab.sees({ error: "", outlook: "it is a draw, 1 to 1" });
  }
});

visit("a file is picked or dropped, and an empty or a huge one is refused", async (tab) => {
  const [chooser] = await Promise.all([tab.page.waitForFileChooser(), tab.click("Open a file")]);
  await chooser.accept([
    fileURLToPath(new URL("../../examples/trees/apes.newick", import.meta.url)),
  ]);
  await tab.until({ read: "7 nodes" });
  await tab.read("#stage", (stage) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["[1,2,3]"], "tree.txt"));
    stage.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  });
  await tab.until({ read: "3 nodes" });
  await tab.open("empty", "");
  await tab.sees({ error: /no tree|empty/ });
  await tab.open("huge.csv", Buffer.alloc((16 << 20) + 1));
  await tab.sees({ notice: /^huge.csv is over 16 MiB/ });
});

visit("a tree too large for a tab names the command to run", async (tab, t) => {
  const roomy = await serve(["--max-answer-size", String(64 << 20)]);
  t.after(roomy.stop);
  await tab.follow(roomy.url);
  await tab.open(
    "all staff.csv",
    table(400_001, () => 0),
  );
  await tab.sees({ error: /400,001 nodes.* treegame open 'all staff.csv'$/ });
});

visit("names that look like markup stay text", async (tab) => {
  const names = ["<img src=x onerror=alert(1)>", "</svg><script>", "&amp; $& %41 #x", "__proto__"];
  const [name, ...others] = names;
  const children = [...others, "a\u202eb", "twin", "twin"].map((name) => ({ name }));
  await tab.paste(JSON.stringify({ name, children }));
  await tab.follow(await tab.copy("link"));
  await tab.sees({
    reason: `The best opening, or balance point, is “${name}”. It leaves no branch of more than 1 of the 7 nodes.`,
  });
  assert.deepEqual((await tab.texts(".name")).sort(), [...names, "a b", "twin", "twin"].sort());
  assert.equal((await tab.texts("#moves bdi"))[0], name);
  await tab.paste(`id,parent\n${name},${others[0]}\n${others[0]},${name}`);
  await tab.sees({ error: /<img src=x/ });
  assert(!(await tab.has("body :is(img:not(h1 *), script)")));
});

visit("ids and weights beyond 2^53 stay exact", async (tab) => {
  const [least, low, high] = ["-9223372036854775808", "9007199254740992", "9007199254740993"];
  await tab.paste(`{"levelOrder": "[${low},${high},${least}]", "weights": {"${high}": "${high}"}}`);
  await tab.sees({
    outlook: "Orange wins 9,007,199,254,740,993 points to 2",
    reason: /is node 9007199254740993. .* of the 9,007,199,254,740,995 points/,
  });
  await tab.click(BigInt(high), BigInt(least));
  await tab.played(`${high},${least}`);
  await tab.follow(await tab.copy("link"));
  assert.equal(await tab.nodes(":not(.held)"), low);
});
