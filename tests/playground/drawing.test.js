import assert from "node:assert/strict";
import { isWithin, settle, table } from "./support.js";
import { visit } from "./visitor.js";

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

visit("a drag among dots neither claims nor zooms", async (user, page) => {
  await user.paste(table(200, (id) => (id - 1) >> 1));
  const { x, y } = await page.locator("#labels text").first().boundingBox();
  await page.mouse.move(x + 3, y + 5);
  await page.mouse.down();
  await page.mouse.move(x + 43, y + 25, { steps: 4 });
  await page.mouse.up();
  await settle(page);
  await user.sees({ last: "", caption: "Pick a named dot, or zoom in." });
});

visit("2,000 nodes are drawn with few elements, and replay to the end", async (user, page) => {
  await user.paste(table(2000, (id) => (id - 1) >> 1));
  await user.sees({ outlook: "Orange wins 1,023 to 977", undrawn: "" });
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
  await user.sees({ read: /^2,?000 nodes/, "score-1": "0" });
});

visit("the deepest and the widest trees that are drawn", async (user, page) => {
  await user.paste(table(5000, (id) => id - 1));
  await user.sees({ outlook: "it is a draw, 2,500 to 2,500" });
  await user.click(2499);
  await page.focus("#drawing");
  await user.keys("ArrowDown", "ArrowDown", "Enter");
  await user.sees({ outlook: "Orange wins 2,501 to 2,499", last: "Blue claimed node 2501." });
  await user.paste(table(5000, () => 0));
  await user.click(0);
  await user.sees({ outlook: "Orange wins 4,999 to 1" });
});

visit("a tree past the limit gets its verdict and moves, undrawn", async (user, page) => {
  await user.paste(table(5001, (id) => id - 1));
  await user.sees({ outlook: "Orange wins 2,501 to 2,500", undrawn: /5,001 nodes.* up to 5,000/ });
  assert(await page.isHidden("#drawing"));
  await user.drop(
    "path.csv",
    table(50_001, (id) => id - 1),
  );
  await page.click("#moves button");
  await settle(page);
  await user.sees({ last: "Orange claimed node 25000.", outlook: "Orange wins 25,001 to 25,000" });
  await user.press("Copy link");
  await user.sees({ notice: /too many for a link/ });
  assert.equal(new URL(page.url()).hash, "");
  await user.name("7");
  await user.name("9");
  await user.sees({ last: "Blue claimed node 7.", notice: /^Node 9 is not next to/ });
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
      await user.paste(`id,parent,w\n${long},,4000000000000000000\nb,${long},3000000000000000000`);
      await page.click("#options summary");
      await page.getByLabel("--weight-column").fill("w");
      await user.keys("Enter");
      await user.choose("Set weight");
      await user.sees({ outlook: /^Orange wins 4,000,/ });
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

visit("zooming keeps the best move in view, and the view can follow play", async (user, page) => {
  const seesBest = () => isWithin(page, ".node:has(.best) .body", "#drawing");
  await user.paste(table(2000, (id) => (id - 1) >> 1));
  await user.name("1999");
  await user.name("1022");
  await user.press("Fit");
  for (let times = 0; times < 12; times++) {
    await user.press("Zoom in");
    assert(await seesBest(), `after ${times + 1} steps`);
  }
  // The players are at opposite ends of the tree, so each move is far from the last.
  for (let moves = 0; moves < 3; moves++) {
    await user.click(await user.nodes(":has(.best)"));
    assert(await seesBest());
  }
  await page.getByLabel("Follow").uncheck();
  await user.click(await user.nodes(":has(.best)"));
  assert(!(await seesBest()));
  await page.getByLabel("Follow").check();
  await settle(page);
  assert(await seesBest());
});

for (const [width, height] of [
  [360, 740],
  [900, 600],
]) {
  visit(
    `at ${width} by ${height} scores can be read, and the controls are by the board`,
    async (user, page) => {
      for (const sample of ["Eleven nodes", "A company, weighted", "Behind a wall"]) {
        await user.sample(sample);
        await page.evaluate(() => scrollTo(0, 0));
        const scores = await page.$$eval(".score", (tags) =>
          tags.map((tag) => {
            const text = tag.querySelector("text");
            const { left, right, top, bottom } = text.getBoundingClientRect();
            const size = Number.parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
            return { left, right, top, bottom, size };
          }),
        );
        assert(scores.length >= 10, sample);
        for (const a of scores) {
          assert(a.size >= 10, `${sample}: ${a.size} px`);
          const meets = (b) =>
            a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
          assert.equal(scores.filter(meets).length, 1, `${sample}: scores overlap`);
        }
        for (const part of ["#headline", "#drawing", "#undo", "#replay"]) {
          assert(await isWithin(page, part), `${sample}: ${part}`);
        }
      }
    },
    { viewport: { width, height } },
  );
}

const PEOPLE = Array.from({ length: 30 }, (_, id) => `Employee ${"number ".repeat(id % 2)}${id}`);
const STAFF = [
  "name,manager",
  ...PEOPLE.map((it, id) => `${it},${PEOPLE[Math.floor((id - 1) / 3)] ?? ""}`),
];

/** The names in the drawing, of which none may be tiny, cut off or under another. */
async function legibleNames(page) {
  const view = await page.locator("#drawing").boundingBox();
  const names = await page.$$eval(".name, #labels text", (all) =>
    all.map((it) => ({ text: it.textContent, ...it.getBoundingClientRect().toJSON() })),
  );
  for (const a of names) {
    assert(a.height >= 10, `${a.text} is ${a.height} px high`);
    assert(a.left >= view.x && a.right <= view.x + view.width, `${a.text} is cut off`);
    // A line's box is a little taller than its letters.
    const meets = (b) => a.left < b.right && b.left < a.right && Math.abs(a.top - b.top) < 10;
    assert.equal(names.filter(meets).length, 1, `${a.text} is covered`);
  }
  return names.length;
}

visit(
  "thirty named nodes show their names, or as many as there is room for",
  async (user, page) => {
    await user.paste(STAFF.join("\n"));
    assert.equal(await legibleNames(page), 30);
    assert.equal(await page.locator(".score").count(), 30);
    await page.focus("#drawing");
    await user.keys("ArrowRight", "Enter");
    await user.sees({ last: "Orange claimed “Employee number 1”." });

    await page.click("h1");
    await page.setViewportSize({ width: 360, height: 640 });
    await settle(page);
    await user.sees({ caption: "Pick a named dot, or zoom in." });
    assert((await legibleNames(page)) >= 10);
  },
);

visit(
  "four taps on + are four steps, and no control moves",
  async (user, page) => {
    const places = () =>
      page.$$eval(".tools button", (all) => all.map((it) => it.getBoundingClientRect().toJSON()));
    const before = await places();
    const { x, y } = await page.locator("#zoom-in").boundingBox();
    const size = async () => (await page.locator("#node-1 .body").boundingBox()).width;
    for (let tap = 1; tap <= 4; tap++) {
      const last = await size();
      await page.touchscreen.tap(x + 15, y + 15);
      await settle(page);
      assert((await size()) > 1.1 * last, `tap ${tap}`);
      assert.deepEqual(await places(), before);
    }
    await user.press("Replay perfect play");
    assert.deepEqual(await places(), before);
  },
  { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true },
);

visit(
  "a swipe over the board scrolls the page, until the tree is zoomed",
  async (user, page) => {
    const screen = await user.context.newCDPSession(page);
    const swipe = async () => {
      await page.evaluate(() => scrollTo(0, 0));
      const { x, y, height } = await page.locator("#drawing").boundingBox();
      const touch = (type, up) => {
        const touchPoints = up === undefined ? [] : [{ x: x + 20, y: y + height - 20 - up }];
        return screen.send("Input.dispatchTouchEvent", { type, touchPoints });
      };
      await touch("touchStart", 0);
      for (const up of [30, 60, 90, 120]) await touch("touchMove", up);
      await touch("touchEnd");
      await settle(page);
    };
    const top = async () => (await page.locator("#node-1 .body").boundingBox()).y;
    await user.press("Zoom in");
    const before = await top();
    await swipe();
    assert.deepEqual(
      [Math.round(before - (await top())), await page.evaluate(() => scrollY)],
      [120, 0],
    );
    await user.press("Fit");
    await swipe();
    await page.waitForFunction(() => scrollY > 50);
    assert.equal(await user.history(), "3");
  },
  { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true },
);
