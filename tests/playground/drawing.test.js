/** @file The drawing's layout, pan and zoom, on screens of each size. */

import assert from "node:assert/strict";
import { balanced, path, table } from "./support.js";
import { PHONE, visit } from "./visit.js";

async function drag(tab, { x, y }, right, down) {
  const { mouse } = tab.page;
  await mouse.move(x, y);
  await mouse.down();
  await mouse.move(x + right, y + down, { steps: 4 });
  await mouse.up();
  await tab.settle();
}

/** Puts fingers down at the first list of points, moves them through the others, and lifts them. */
async function touch(tab, start, ...moves) {
  const screen = await tab.page.createCDPSession();
  const send = (type, touchPoints) =>
    screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  await send("touchStart", start);
  for (const points of moves) await send("touchMove", points);
  await send("touchEnd", []);
  await tab.settle();
}

visit("the drawing is tidy, with left children to the left", async (tab) => {
  const rows = ["1,3,2", "2,,4", "3,5,", "4,7,6", "5,9,8", "7,10,", "8,,11"];
  await tab.paste(["id,left,right", ...rows].join("\n"));
  const box = (id) => tab.box(`#node-${id} .body`);
  for (const [parent, left, right] of rows.map((row) => row.split(","))) {
    const { x, y } = await box(parent);
    if (left) assert((await box(left)).x < x, `${left} is left of ${parent}`);
    if (right) assert((await box(right)).x > x, `${right} is right of ${parent}`);
    assert((await box(left || right)).y > y);
  }
  const [inner, facing] = [await box(11), await box(10)];
  assert.equal(inner.y, facing.y);
  assert(inner.right < facing.left);
});

visit("dragging pans without claiming, and the wheel zooms", async (tab) => {
  const box = () => tab.box("#node-2 .score");
  const start = await box();
  await drag(tab, await tab.aim(2), 80, 40);
  const moved = await box();
  assert.deepEqual([moved.x - start.x, moved.y - start.y].map(Math.round), [80, 40]);
  await tab.played("3");
  await tab.page.mouse.wheel({ deltaY: -100 });
  await tab.page.waitForSelector("#drawing.zoomed");
  assert((await box()).width > start.width + 5);
  await tab.click("Fit");
  assert.deepEqual(await box(), start);

  await tab.paste(balanced(200));
  await drag(tab, await tab.aim("#labels text"), 40, 20);
  await tab.sees({ last: "", caption: "Pick a named dot, or zoom in." });
});

visit("2,000 nodes are drawn with few elements, and replay to the end", async (tab) => {
  await tab.paste(balanced(2000));
  await tab.sees({ outlook: "Orange wins 1,023 to 977", undrawn: "" });
  assert.equal((await tab.dots(".speck")).length, 2000);
  assert.equal((await tab.dots(".edge")).length, 1999);
  assert.equal(await tab.nodes(), "1");
  const leaves = await tab.box(".speck.loss");
  await tab.click({ x: leaves.x + leaves.width / 3, y: leaves.bottom });
  const readable = (await tab.texts(".score")).length;
  assert(readable > 10 && readable < 200, `${readable} nodes are elements`);
  await tab.click("Fit");
  await tab.replay();
  await tab.sees({ headline: "Orange has won 1,023 to 977" });

  await tab.select("#size", "2000");
  await tab.click("Random tree");
  await tab.sees({ read: /^2,?000 nodes/, "score-1": "0" });
});

visit("the deepest and the widest trees that are drawn", async (tab) => {
  await tab.paste(path(5000));
  await tab.sees({ outlook: "it is a draw, 2,500 to 2,500" });
  await tab.click(2499);
  await tab.keys("ArrowDown", "ArrowDown", "Enter");
  await tab.sees({ outlook: "Orange wins 2,501 to 2,499", last: "Blue claimed node 2501." });
  await tab.paste(table(5000, () => 0));
  await tab.click(0);
  await tab.sees({ outlook: "Orange wins 4,999 to 1" });
});

visit("a tree past the limit gets its verdict and moves, undrawn", async (tab) => {
  await tab.paste(path(5001));
  await tab.sees({ outlook: "Orange wins 2,501 to 2,500", undrawn: /5,001 nodes.* up to 5,000/ });
  assert(!(await tab.isShown("#drawing")));
  await tab.click("#moves button");
  await tab.sees({ last: "Orange claimed node 2500." });
  await tab.name("7", "9");
  await tab.sees({ last: "Blue claimed node 7.", notice: /^Node 9 is not next to/ });
  await tab.paste("[1,2,3]");
  await tab.click(2);
  assert.equal(await tab.nodes(), "1 2 3");
});

visit("two fingers zoom, and claim nothing", { hasTouch: true }, async (tab) => {
  const { x, y, width } = await tab.box("#node-2 .score");
  const apart = (gap) => [0, gap].map((offset) => ({ x: x + 10 + offset, y: y + 5 }));
  await touch(tab, apart(100), apart(150));
  assert.equal(((await tab.box("#node-2 .score")).width / width).toFixed(1), "1.5");
  await tab.played("3");
});

visit("the page is light or dark as the system is", async (tab) => {
  for (const value of ["dark", "light"]) {
    await tab.page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
    const background = await tab.read("body", (it) => getComputedStyle(it).backgroundColor);
    assert.equal(Number(/\d+/.exec(background)) < 128, value === "dark");
  }
});

visit("a small phone never scrolls sideways", { ...PHONE, width: 320 }, async (tab) => {
  const fits = async () => {
    const overflow = (it) => it.getBoundingClientRect().right > innerWidth && (it.id || it.tagName);
    assert.deepEqual((await tab.readAll("body *:not(svg *)", overflow)).filter(Boolean), []);
  };
  await tab.tap(1);
  await tab.played("3,1");
  await fits();
  const long = "W".repeat(300);
  await tab.paste(`id,parent,w\n${long},,4000000000000000000\nb,${long},3000000000000000000`);
  await tab.option("weight_column", "w");
  await tab.use("Set weight");
  await tab.sees({ outlook: /^Orange wins 4,000,/ });
  await fits();
  await tab.replay();
  await fits();
  await tab.paste(`id,parent,w\n${long},b,1\nb,${long},1`);
  await tab.sees({ error: /WWW/ });
  await fits();
});

visit("zooming keeps the best move in view, and the view can follow play", async (tab) => {
  const seesBest = () => tab.isWithin(".node:has(.best) .body", "#drawing");
  const playBest = async () => tab.click(Number(await tab.nodes(":has(.best)")));
  await tab.paste(balanced(2000));
  await tab.name("1999", "1022");
  await tab.click("Fit");
  for (let times = 0; times < 12; times++) {
    await tab.click("Zoom in");
    assert(await seesBest(), `after ${times + 1} steps`);
  }
  // The players are at opposite ends of the tree, so each move is far from the last.
  for (let moves = 0; moves < 3; moves++) {
    await playBest();
    assert(await seesBest());
  }
  await tab.click("Follow the play");
  await playBest();
  assert(!(await seesBest()));
  await tab.click("Follow the play");
  assert(await seesBest());
});

for (const size of [
  { width: 360, height: 740 },
  { width: 900, height: 600 },
]) {
  visit(`at ${size.width} px, scores are legible and controls in view`, size, async (tab) => {
    for (const sample of ["Eleven nodes", "A company, weighted", "Behind a wall"]) {
      await tab.sample(sample);
      await tab.page.evaluate(() => scrollTo(0, 0));
      const scores = await tab.readAll(".score text", (text) => ({
        ...text.getBoundingClientRect().toJSON(),
        size: Number.parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a,
      }));
      assert(scores.length >= 10, sample);
      for (const a of scores) {
        assert(a.size >= 10, `${sample}: ${a.size} px`);
        const meets = (b) =>
          a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
        assert.equal(scores.filter(meets).length, 1, `${sample}: scores overlap`);
      }
      for (const part of ["#headline", "#drawing", "#undo", "#replay"]) {
        assert(await tab.isWithin(part), `${sample}: ${part}`);
      }
    }
  });
}

/** Counts the names in the drawing, of which none may be tiny, cut off or under another. */
async function legibleNames(tab) {
  const view = await tab.box("#drawing");
  const names = await tab.readAll(".name, #labels text", (it) => ({
    text: it.textContent,
    ...it.getBoundingClientRect().toJSON(),
  }));
  for (const a of names) {
    assert(a.height >= 10, `${a.text} is ${a.height} px high`);
    assert(a.left >= view.left && a.right <= view.right, `${a.text} is cut off`);
    // A line's box is a little taller than its letters.
    const meets = (b) => a.left < b.right && b.left < a.right && Math.abs(a.top - b.top) < 10;
    assert.equal(names.filter(meets).length, 1, `${a.text} is covered`);
  }
  return names.length;
}

visit("thirty named nodes show their names, or as many as there is room for", async (tab) => {
  const people = Array.from({ length: 30 }, (_, id) => `Employee ${"number ".repeat(id % 2)}${id}`);
  const rows = people.map((it, id) => `${it},${people[Math.floor((id - 1) / 3)] ?? ""}`);
  await tab.paste(["name,manager", ...rows].join("\n"));
  assert.equal(await legibleNames(tab), 30);
  assert.equal((await tab.texts(".score")).length, 30);
  await tab.read("#drawing", (it) => it.focus());
  await tab.keys("ArrowRight", "Enter");
  await tab.sees({ last: "Orange claimed “Employee number 1”." });

  await tab.click("#headline");
  await tab.page.setViewport({ width: 360, height: 640 });
  await tab.until({ caption: "Pick a named dot, or zoom in." });
  assert((await legibleNames(tab)) >= 10);
});

const MOBILE = { ...PHONE, isMobile: true };

visit("four taps on + are four steps, and no control moves", MOBILE, async (tab) => {
  const places = () => tab.readAll(".tools button", (it) => it.getBoundingClientRect().toJSON());
  const before = await places();
  const size = async () => (await tab.box("#node-1 .body")).width;
  for (let tap = 1; tap <= 4; tap++) {
    const last = await size();
    await tab.tap("Zoom in");
    assert((await size()) > 1.1 * last, `tap ${tap}`);
    assert.deepEqual(await places(), before);
  }
  await tab.click("Replay perfect play");
  assert.deepEqual(await places(), before);
});

visit("a swipe over the board scrolls the page, until the tree is zoomed", MOBILE, async (tab) => {
  const { x, bottom } = await tab.box("#drawing");
  const swipe = [0, 30, 60, 90, 120].map((up) => [{ x: x + 20, y: bottom - 20 - up }]);
  const top = async () => (await tab.box("#node-1 .body")).y;
  await tab.click("Zoom in");
  const before = await top();
  await touch(tab, ...swipe);
  assert.equal(Math.round(before - (await top())), 120);
  assert.equal(await tab.page.evaluate(() => scrollY), 0);
  await tab.click("Fit");
  await touch(tab, ...swipe);
  await tab.page.waitForFunction(() => scrollY > 50);
  await tab.played("3");
});
