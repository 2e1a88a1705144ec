import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { isWithin, settle, table } from "./support.js";
import { visit } from "./visitor.js";

const PLACES = "name,parent\r\nZürich,\r\nKöln,Zürich\r\nMálaga,Zürich\r\n";

visit("text that reads two ways gets a button for each", async (user, page) => {
  await user.paste("[1,-1,2,-1,-1]");
  await user.sees({ headline: "Choose a reading", readings: /--null -1.* 2 nodes/ });
  await user.read("--null -1");
  assert.equal(await user.nodes(), "1 2");
  await user.sees({ error: "", readings: "" });
  await page.fill("#text", "");
  await page.click("#options summary");
  await page.getByLabel("--null").fill("-1");
  await user.paste("[1,-1,2,-1,3,-1,-1]");
  assert.equal(await user.nodes(), "1 2 3", "an option set over an empty box awaits its tree");

  await user.paste("3 2\n0 1\n0 2");
  await user.read("--header no");
  assert.equal(await user.nodes(), "0 1 2 3");
  await user.paste("0 1\n0 2");
  await user.sees({ "in-force": "" });
  await user.paste("1 2 3\n2 4 5");
  await user.read("--left-column 2");
  assert.equal(await user.nodes(), "1 2 3 4 5");
});

visit(
  "a flag in the user's own text makes no button, and a bad number is explained",
  async (user, page) => {
    await user.paste("id,parent\n--null 5,--format heap\n--format heap,--null 5");
    await user.sees({ error: /--null 5|--format heap/, readings: "" });
    await user.press("Undo");
    await page.click("#options summary");
    await page.getByLabel("--tree-number").fill("two");
    await page.click("#options summary");
    await user.until("#error", "--tree-number takes a whole number from 1, not “two”.");
  },
);

visit(
  "an error goes to its line, or quotes it from a text too long to show",
  async (user, page) => {
    const broken = (size) => table(size, (id) => (id === 28 ? "0,1" : 0));
    await user.drop("tree.csv", broken(60));
    const { rest, top, bottom } = await page.$eval("#text", (box) => ({
      rest: box.value.slice(box.selectionStart),
      top: box.scrollTop / 18,
      bottom: (box.scrollTop + box.clientHeight) / 18,
    }));
    assert.match(rest, /^28,0,1\n/);
    assert(top < 28 && bottom > 31, `lines ${top} to ${bottom} are in view`);
    assert((await isWithin(page, "#text.marked:focus")) && (await isWithin(page, "#error")));
    await user.drop("tree.csv", broken(5000));
    await user.sees({ excerpt: "Line 30: 28,0,1" });
  },
);

visit("a file's encoding can be chosen, and goes into its link", async (user, page) => {
  // The second byte of 表 is a backslash.
  await user.drop(
    "tree.csv",
    Buffer.from("id,parent\n\x95\x5c,\n\x93\xfa,\x95\x5c\n\x96\x7b,\x95\x5c", "latin1"),
  );
  assert.match(await page.getAttribute("#text", "placeholder"), /Choose its encoding/);
  await page.click("#options summary");
  await page.getByRole("textbox", { name: "--encoding" }).fill("shift_jis");
  await user.keys("Enter");
  assert.equal(await page.inputValue("#text"), "id,parent\n表,\n日,表\n本,表");
  const friend = await user.follow(await user.copy("link"));
  await friend.sees({ reason: /balance point, is “表”/ });
});

visit("every sample loads, and its options leave with it", async (user, page) => {
  const samples = await page.locator("#samples option:not([hidden])").allTextContents();
  const headlines = [];
  for (const sample of samples) {
    await user.sample(sample);
    headlines.push(`${sample}: ${await page.textContent("#outlook")}`);
    await user.paste("[1,2]");
    await user.sees({ error: "", outlook: "it is a draw, 1 to 1" });
  }
  assert.deepEqual(headlines, [
    "Eleven nodes: Blue wins 8 to 3",
    "A draw: it is a draw, 6 to 6",
    "A company, weighted: Orange wins 24 points to 22",
    "Carnivores: Orange wins 9 to 6",
    "Behind a wall: Orange wins 8 points to 6",
  ]);
});

visit("a dropped file reads the same in UTF-8 and UTF-16", async (user, page) => {
  const utf16 = Buffer.from(`\ufeff${PLACES}`, "utf16le");
  const encodings = [PLACES, `\ufeff${PLACES}`, utf16, Buffer.from(utf16).swap16()];
  for (const bytes of encodings) {
    await user.paste("[1,2]");
    await user.drop("places.csv", bytes);
    await user.sees({ error: "", reason: /balance point, is “Zürich”/ });
    assert.deepEqual(await page.locator(".name").allTextContents(), ["Zürich", "Köln", "Málaga"]);
  }
  await user.click(1);
  const friend = await user.follow(await user.copy("link"));
  await friend.sees({ last: "Orange claimed “Köln”.", outlook: "Blue wins 2 to 1" });
});

visit("a picked file loads, and an empty or a huge one is refused", async (user, page) => {
  const pick = async (name, buffer) => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.click("#open")]);
    await chooser.setFiles({ name, mimeType: "text/plain", buffer });
    await settle(page);
  };
  await pick("apes", readFileSync(new URL("../../examples/trees/apes.newick", import.meta.url)));
  await user.sees({ read: /^7 nodes/ });
  await pick("empty", Buffer.alloc(0));
  await user.sees({ error: /no tree|empty/ });
  await pick("huge.csv", Buffer.alloc((16 << 20) + 1));
  await user.sees({ notice: /^huge.csv is over 16 MiB/ });
});

visit("names that look like markup stay text", async (user, page) => {
  const names = ["<img src=x onerror=alert(1)>", "</svg><script>", "&amp; $& %41 #x", "__proto__"];
  const [name, ...others] = names;
  const children = [...others, "a\u202eb", "twin", "twin"].map((name) => ({ name }));
  const elements = () => page.locator("img, script").count();
  const before = await elements();
  await user.paste(JSON.stringify({ name, children }));
  await user.sees({
    reason: `The best opening, or balance point, is “${name}”. It leaves no branch of more than 1 of the 7 nodes.`,
  });
  const shown = [name, ...others, "a b", "twin", "twin"];
  const friend = await user.follow(await user.copy("link"));
  for (const tab of [page, friend.page]) {
    assert.deepEqual((await tab.locator(".name").allTextContents()).sort(), shown.sort());
  }
  assert.equal(await page.textContent("#moves bdi"), name);
  await user.paste(`id,parent\n${name},${others[0]}\n${others[0]},${name}`);
  await user.sees({ error: /<img src=x/ });
  assert.equal(await elements(), before);
});

visit("ids and weights beyond 2^53 stay exact", async (user) => {
  const [least, low, high] = ["-9223372036854775808", "9007199254740992", "9007199254740993"];
  await user.paste(
    `{"levelOrder": "[${low},${high},${least}]", "weights": {"${high}": "${high}"}}`,
  );
  await user.sees({
    outlook: "Orange wins 9,007,199,254,740,993 points to 2",
    reason: /is node 9007199254740993. .* of the 9,007,199,254,740,995 points/,
  });
  await user.click(high, least);
  assert.equal(await user.history(), `${high},${least}`);
  const friend = await user.follow(await user.copy("link"));
  assert.equal(await friend.nodes(":not(.held)"), low);
});
