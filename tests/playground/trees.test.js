import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { settle } from "./support.js";
import { table, visit } from "./visitor.js";

const PLACES = "name,parent\r\nZürich,\r\nKöln,Zürich\r\nMálaga,Zürich\r\n";

visit("a bad tree gets an error beside its text, and loses nothing", async (user, page) => {
  const cycle = "id,parent\n1,2\n2,3\n3,1";
  await user.paste(cycle);
  await user.sees({ error: /own ancestor/, headline: "Blue wins 8 to 3" });
  assert.equal(await page.inputValue("#text"), cycle);
  assert.equal(await page.getAttribute("#text", "aria-invalid"), "true");
  await user.click(1);
  await user.sees({ error: /own ancestor/, "score-2": "1" });
  await user.paste("1 2\n2 3");
  await user.sees({ error: "", notes: /^3 nodes, read as edges/, headline: "Orange wins 2 to 1" });
});

visit("text that reads two ways opens the option that settles it", async (user, page) => {
  await user.paste("[1,-1,2,-1,-1]");
  await user.sees({ error: /--null -1/ });
  await page.getByLabel("--null").fill("-1");
  await user.keys("Enter");
  assert.equal(await user.nodes(), "1 2");
  await user.paste("[1,-1,2,-1,3,-1,-1]");
  assert.equal(await user.nodes(), "1 2 3");

  await page.getByLabel("--null").clear();
  await user.paste("3 2\n0 1\n0 2");
  await user.sees({ error: /--header/ });
  await page.getByLabel("--header").selectOption("no");
  await settle(page);
  assert.equal(await user.nodes(), "0 1 2 3");
});

visit("every sample loads, and its options leave with it", async (user, page) => {
  const samples = await page.locator("#samples option:not([hidden])").allTextContents();
  const headlines = [];
  for (const sample of samples) {
    await page.selectOption("#samples", sample);
    await settle(page);
    headlines.push(`${sample}: ${await page.textContent("#headline")}`);
    await user.paste("[1,2]");
    await user.sees({ error: "", headline: "A draw, 1 to 1" });
  }
  assert.deepEqual(headlines, [
    "Eleven nodes: Blue wins 8 to 3",
    "A draw: A draw, 6 to 6",
    "A company, weighted: Orange wins 24 to 22",
    "Carnivores: Orange wins 9 to 6",
    "Behind a wall: Orange wins 8 to 6",
  ]);
});

visit("a dropped file reads the same in any encoding", async (user, page) => {
  const utf16 = Buffer.from(`\ufeff${PLACES}`, "utf16le");
  const encodings = [
    PLACES,
    `\ufeff${PLACES}`,
    utf16,
    utf16.subarray(2),
    Buffer.from(utf16).swap16(),
    Buffer.from(PLACES, "latin1"),
  ];
  for (const bytes of encodings) {
    await user.paste("[1,2]");
    await user.drop("places.csv", bytes);
    await user.sees({ error: "", reason: /^Opening on “Zürich”/ });
    assert.deepEqual(await page.locator(".name").allTextContents(), ["Zürich", "Köln", "Málaga"]);
  }
  await user.click(1);
  const friend = await user.follow(await user.copy("link"));
  await friend.sees({ last: "Orange claimed “Köln”.", headline: "Blue wins 2 to 1" });
});

visit("a picked file loads, and an empty or a huge one is refused", async (user, page) => {
  const pick = async (name, buffer) => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.click("#open")]);
    await chooser.setFiles({ name, mimeType: "text/plain", buffer });
    await settle(page);
  };
  await pick("apes", readFileSync(new URL("../../examples/trees/apes.newick", import.meta.url)));
  await user.sees({ notes: /^7 nodes, read as newick/ });
  await pick("empty", Buffer.alloc(0));
  await user.sees({ error: /no tree|empty/ });
  await pick("huge.csv", Buffer.alloc((16 << 20) + 1));
  await user.sees({ error: /^huge.csv is over 16 MiB/ });
});

visit("names that look like markup stay text", async (user, page) => {
  const names = ["<img src=x onerror=alert(1)>", "</svg><script>", "&amp; $& %41 #x", "__proto__"];
  const [name, ...others] = names;
  const children = [...others, "a\u202eb", "twin", "twin"].map((name) => ({ name }));
  const elements = () => page.locator("img, script").count();
  const before = await elements();
  await user.paste(JSON.stringify({ name, children }));
  await user.sees({
    reason: `Opening on “${name}” leaves no branch of more than 1 of the 7 nodes.`,
  });
  const shown = ["<img src=x onerro…", ...others, "a b", "twin@6", "twin@7"];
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
    headline: "Orange wins 9,007,199,254,740,993 to 2",
    reason: /^Opening on node 9007199254740993 .* of the 9,007,199,254,740,995 points/,
  });
  await user.click(high, least);
  assert.equal(await user.history(), `${high},${least}`);
  const friend = await user.follow(await user.copy("link"));
  assert.equal(await friend.nodes(":not(.held)"), low);
});

visit("the drawing is tidy, with left children to the left", async (user, page) => {
  const rows = ["1,3,2", "2,,4", "3,5,", "4,7,6", "5,9,8", "7,10,", "8,,11"];
  await user.paste(["id,left,right", ...rows].join("\n"));
  const box = (id) => page.locator(`#node-${id} .body`).boundingBox();
  for (const [parent, left, right] of rows.map((row) => row.split(","))) {
    const { x, y } = await box(parent);
    if (left) assert((await box(left)).x < x, `${left} is left of ${parent}`);
    if (right) assert((await box(right)).x > x, `${right} is right of ${parent}`);
    assert((await box(left || right)).y > y);
  }
  const [inner, facing] = [await box(11), await box(10)];
  assert.equal(inner.y, facing.y);
  assert(inner.x + inner.width < facing.x);
});

visit("dragging pans without claiming, and the wheel zooms", async (user, page) => {
  const box = () => page.locator("#node-2 .score").boundingBox();
  const start = await box();
  await page.mouse.move(start.x + 10, start.y + 10);
  await page.mouse.down();
  await page.mouse.move(start.x + 90, start.y + 50, { steps: 4 });
  await page.mouse.up();
  await settle(page);
  const moved = await box();
  assert.deepEqual([moved.x - start.x, moved.y - start.y].map(Math.round), [80, 40]);
  assert.equal(await user.history(), "3");
  await page.mouse.wheel(0, -100);
  await page.waitForFunction(
    (width) => document.querySelector("#node-2 .score").getBoundingClientRect().width > width + 5,
    start.width,
  );
  await user.press("Fit");
  assert.deepEqual(await box(), start);
});

visit("2,000 nodes are drawn with few elements, and replay to the end", async (user, page) => {
  await user.paste(table(2000, (id) => (id - 1) >> 1));
  await user.sees({ headline: "Orange wins 1,023 to 977", undrawn: "" });
  const traced = (kind) =>
    page.$$eval(
      kind,
      (paths) =>
        paths
          .map((path) => path.getAttribute("d"))
          .join("")
          .split("M").length - 1,
    );
  assert.deepEqual([await traced(".speck"), await traced(".edge")], [2000, 1999]);
  assert.equal(await user.nodes(), "1");
  const leaves = await page.locator(".speck.loss").boundingBox();
  await page.mouse.click(leaves.x + leaves.width / 3, leaves.y + leaves.height - 4);
  await settle(page);
  const readable = await page.locator(".node:has(.score)").count();
  assert(readable > 10 && readable < 200, `${readable} nodes are elements`);
  await user.press("Fit");
  await user.press("Replay perfect play");
  await user.until("#headline", "Orange has won 1,023 to 977");

  await page.selectOption("#size", "2000");
  await user.press("Random tree");
  await user.sees({ notes: /^2,000 nodes/, "score-1": "0" });
});

visit("the deepest and the widest trees that are drawn", async (user, page) => {
  await user.paste(table(5000, (id) => id - 1));
  await user.sees({ headline: "A draw, 2,500 to 2,500" });
  await user.click(2499);
  await page.focus("#drawing");
  await user.keys("ArrowDown", "ArrowDown", "Enter");
  await user.sees({ headline: "Orange wins 2,501 to 2,499", last: "Blue claimed node 2501." });
  await user.paste(table(5000, () => 0));
  await user.click(0);
  await user.sees({ headline: "Orange wins 4,999 to 1" });
});

visit("a tree past the limit gets its verdict and moves, undrawn", async (user, page) => {
  await user.paste(table(5001, (id) => id - 1));
  await user.sees({ headline: "Orange wins 2,501 to 2,500", undrawn: /5,001 nodes.* up to 5,000/ });
  assert(await page.isHidden("#drawing"));
  await user.drop(
    "path.csv",
    table(50_001, (id) => id - 1),
  );
  await page.click("#moves button");
  await settle(page);
  await user.sees({ last: "Orange claimed node 25000.", headline: "Orange wins 25,001 to 25,000" });
  await user.press("Copy link");
  await user.sees({ notice: /too many for a link/ });
  assert.equal(new URL(page.url()).hash, "");
  await user.paste("[1,2,3]");
  await user.click(2);
  assert.equal(await user.nodes(), "1 2 3");
});

visit(
  "two fingers zoom, and claim nothing",
  async (user, page) => {
    const box = () => page.locator("#node-2 .score").boundingBox();
    const { x, y, width } = await box();
    const screen = await user.context.newCDPSession(page);
    const touch = (type, ...offsets) =>
      screen.send("Input.dispatchTouchEvent", {
        type,
        touchPoints: offsets.map((offset) => ({ x: x + 10 + offset, y: y + 5 })),
      });
    await touch("touchStart", 0, 100);
    await touch("touchMove", 0, 150);
    await touch("touchEnd");
    await settle(page);
    assert.equal(((await box()).width / width).toFixed(1), "1.5");
    assert.equal(await user.history(), "3");
  },
  { hasTouch: true },
);

for (const colorScheme of ["light", "dark"]) {
  const phone = { viewport: { width: 320, height: 640 }, hasTouch: true, colorScheme };
  visit(
    `a phone in ${colorScheme} never scrolls sideways`,
    async (user, page) => {
      const overflows = () =>
        page.$$eval("body *:not(svg *)", (all) =>
          all
            .filter((it) => it.getBoundingClientRect().right > innerWidth)
            .map((it) => it.id || it.tagName),
        );
      await page.tap("#node-1 .name");
      await user.until("#last", "Blue claimed node 1.");
      assert.deepEqual(await overflows(), []);
      const long = "W".repeat(300);
      await page.click("summary");
      await page.getByLabel("--weight-column").fill("w");
      await user.paste(`id,parent,w\n${long},,4000000000000000000\nb,${long},3000000000000000000`);
      await user.choose("Set weight");
      await user.sees({ headline: /^Orange wins 4,000,/ });
      assert.deepEqual(await overflows(), []);
      await user.press("Replay perfect play");
      await user.until("#headline", "has won");
      await user.paste(`id,parent,w\n${long},b,1\nb,${long},1`);
      await user.sees({ error: /WWW/ });
      assert.deepEqual(await overflows(), []);
      const background = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      assert.equal(Number(/\d+/.exec(background)) < 128, colorScheme === "dark");
    },
    phone,
  );
}
