/** @file What a new user does first, in Chromium and in Firefox. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { isWithin, PROGRAM, serve, table } from "./support.js";
import { inBoth, PHONE, scratch } from "./tab.js";

const held = (tab) => tab.texts(".held .name");

inBoth("a whole game is played, walked through and opened from its link", async (tab, page) => {
  await page.hover("#node-4 .name");
  await tab.until("caption", /^After this move, Blue wins 7 to 4/);
  await tab.click("#side [value='2']");
  for (const id of [2, 4, 5, 8, 9, 10, 11]) {
    await tab.until("headline", /^Blue to move/);
    await tab.click(id);
  }
  const ending = { headline: "Blue has won 7 to 4", tally: "11 moves, 1 blunder, 1 mistake" };
  await tab.sees(ending);
  const link = await page.evaluate(() => location.href);

  await tab.select("#samples", "A draw");
  await page.reload();
  await tab.until("outlook", /^it is a draw, 6 to 6/);
  await page.evaluate(() => history.back());
  await tab.until("tally", /^11 moves/);
  await tab.click("#undo");
  await tab.sees({ badge: "", "score-2": "6" });

  await tab.follow(link);
  await tab.sees({ ...ending, opponent: "against the engine" });
  await tab.click("#turns .mistake");
  await tab.sees({ badge: "Before move 2", headline: "Blue to move" });
  assert.deepEqual(await tab.texts(".node:has(.played) .name"), ["2"]);
});

inBoth("the added root has the command line's name, and can be typed", async (tab) => {
  await tab.tool("claim");
  for (const text of ["- A\n  - a\n- B\n  - b\n- C\n  - c", "a\na/x\nb\nb/y\nc\nc/z"]) {
    await tab.paste(text);
    const printed = execFileSync(PROGRAM, ["open", "-"], { input: text, stdio: "pipe" });
    assert.match(String(printed), /the added root/);
    await tab.sees({ reason: /balance point, is the added root\./, moves: /^the added root ★/ });
    await tab.name("The added root");
    await tab.sees({ last: "Orange claimed the added root." });
    await tab.click(1);
    await tab.sees({ turns: /^1\.the added root/ });
    assert.equal((await held(tab))[0], "the added root");
    assert.doesNotMatch((await tab.texts("body"))[0], /@7/);
  }
  await tab.follow("#roots=join&tree=id,parent%0A1,%0A2,1%0A4,%0A5,4%0A6,%0A7,6");
  await tab.sees({ reason: /is the added root\./, moves: /^the added root ★.*node 1/ });
});

inBoth("a namesake has its id in lists and sentences, and not in the drawing", async (tab) => {
  await tab.paste('{"name": "top", "children": [{"name": "twin"}, {"name": "twin"}]}');
  assert.deepEqual(await tab.texts(".name"), ["top", "twin", "twin"]);
  await tab.click(1, 3);
  await tab.sees({ last: "Blue claimed “twin@3”.", moves: /^twin@2/, turns: /top.*twin@3/ });
});

inBoth("a pasted case starts from its x, even on the tree in play", async (tab) => {
  const example = "Input: root = [1,2,3,4,5,6,7,8,9,10,11], n = 11, x = 3\nOutput: true";
  for (let times = 0; times < 2; times++) {
    await tab.click(8);
    await tab.sees({ outlook: "Orange wins 8 to 3" });
    await tab.paste(example);
    await tab.sees({ outlook: "Blue wins 8 to 3", notice: /Undo goes back/ });
    assert.deepEqual(await held(tab), ["3"]);
  }
  await tab.click("#undo");
  assert.deepEqual(await held(tab), ["3", "8"]);
});

inBoth("LeetCode's answer and the objection stay while their text is loaded", async (tab) => {
  const said = "For x = 2, LeetCode's answer is true, but the text's Output says false.";
  await tab.click("#side [value='1']");
  await tab.paste("Input: root = [1,2,3,4,5,6,7], n = 7, x = 2\nOutput: false");
  await tab.until("last", /^Blue claimed node 1/);
  await tab.sees({ case: said });
  await tab.click("#clear");
  await tab.sees({ case: said });
  await tab.click("#hints");
  await tab.sees({ case: "" });
  await tab.click("#hints");
  await tab.paste("[1,2,3,4,5,6,7]");
  await tab.sees({ case: "" });
});

inBoth("a weight set by hand is kept in the file's unit, whatever its decimals", async (tab) => {
  const costs = (a, b) => `id,parent,cost\n1,,${a}\n2,1,${b}\n3,1,3`;
  await tab.paste(costs("1.25", "2.5"));
  await tab.select("#score-by", "cost");
  await tab.tool("weigh");
  await tab.fill("#weight", "9.75");
  await tab.click(2);
  for (const [a, b, outlook] of [
    ["1", "2", "Orange wins 9.75 points to 4.00"],
    ["1.0625", "9.75", "Orange wins 9.7500 points to 4.0625"],
    ["1.5", "2", "Orange wins 9.75 points to 4.50"],
  ]) {
    await tab.paste(costs(a, b));
    await tab.sees({ outlook, notice: "" });
  }
  await tab.follow(await tab.copy("#copy-link"));
  await tab.sees({ outlook: "Orange wins 9.75 points to 4.50" });
});

inBoth(
  "at the end of a long game, the review shows the move that decided it",
  async (tab, page) => {
    const moves = [
      5,
      6,
      4,
      7,
      3,
      8,
      2,
      9,
      1,
      10,
      0,
      ...Array.from({ length: 19 }, (_, id) => id + 11),
    ];
    await tab.follow(`#moves=${moves}&tree=${encodeURIComponent(table(31, (id) => id - 1))}`);
    await tab.click("#moves button");
    await tab.until("tally", /^31 moves, 1 blunder$/);
    assert(await page.$eval("#turns", (list) => list.scrollHeight > 2 * list.clientHeight));
    assert((await isWithin(page, "#turns .blunder", "#turns")) && (await isWithin(page, "#turns")));
  },
);

inBoth("a puzzle's opening is the engine's, and is never played for the user", async (tab) => {
  await tab.click("#side [value='2']", "#random");
  await tab.until("detail", /^This opening can be beaten/);
  const opening = await held(tab);
  await tab.click("#side [value='1']", "#clear", "#moves button", "#restart");
  await tab.sees({ headline: "Orange to move", last: "" });
  assert.deepEqual(await held(tab), []);
  await tab.click("#side [value='2']");
  await tab.until("detail", /^This opening can be beaten/);
  assert.deepEqual(await held(tab), opening);
});

inBoth("with hints off, looking back at a move leaves no hint behind", async (tab, page) => {
  const hints = () => tab.texts(".tag.best, .tag.score, #moves button, #outlook:not(:empty)");
  await tab.follow("#tree=[1,2,3]&moves=2&hints=off");
  await tab.click(1, 3, "#next-step");
  assert.notDeepEqual(await hints(), []);
  await tab.click("#restart", "#undo");
  assert.deepEqual(await hints(), []);
  // The finished game's review is still on screen while Restart waits for its answer.
  await page.evaluate(() => {
    for (const it of ["#restart", "#turns button"]) document.querySelector(it).click();
  });
  await tab.settle();
  await tab.sees({ headline: "Blue to move", badge: "" });
  assert.deepEqual(await hints(), []);
});

inBoth("a beatable opening is offered where there is one, and tells nothing", async (tab) => {
  const offer = "Try an opening that can be beaten";
  for (const opening of [1, 2]) {
    await tab.follow("#tree=[1,2,3]&hints=off");
    await tab.click(opening, "#side [value='2']");
    await tab.sees({ "next-step": offer, detail: "" });
  }
  await tab.click("#hints");
  await tab.sees({ "next-step": "", outlook: "Blue wins 2 to 1" });
  await tab.follow("#tree=[1,2]&side=2");
  await tab.until("last", /^Orange claimed/);
  await tab.sees({ "next-step": "" });
});

inBoth("blocked and weighed nodes are marked among dots", async (tab, page) => {
  await tab.paste(table(200, (id) => (id - 1) >> 1));
  await tab.tool("block");
  for (const id of ["40", "150"]) await tab.name(id);
  await tab.tool("weigh");
  await tab.name("77");
  await tab.click("#fit");
  const marks = await page.$$eval(".far .stamp", (all) =>
    all.map((it) => [it.classList[1], it.getAttribute("d").match(/M/g).length]),
  );
  assert.deepEqual(Object.fromEntries(marks), { blocked: 2, weighed: 1 });
});

const PEOPLE = Array.from({ length: 30 }, (_, id) => `Employee number ${id}`);
const STAFF = [
  "name,manager,cost",
  ...PEOPLE.map((it, id) => `${it},${PEOPLE[Math.floor((id - 1) / 3)] ?? ""},${1250 + id}`),
].join("\n");

inBoth(
  "on a phone, a new tree comes into view, and a tap claims a named dot",
  async (tab, page) => {
    await tab.tap("#random");
    await tab.until("read", /^15 nodes/);
    assert(await isWithin(page, "#drawing"));
    await tab.paste(STAFF);
    assert(await isWithin(page, "#drawing"));

    const dot = await page.$eval(".far .speck.loss", (path) => {
      const [x, y] = path.getAttribute("d").split("M")[1].split(/[ h]/).map(Number);
      const { left, top } = path.ownerSVGElement.getBoundingClientRect();
      return { x: Math.round(left + x), y: Math.round(top + y) };
    });
    await tab.tap(dot);
    await tab.until("last", /^Orange claimed “Employee number 1”/);
    const [name] = await tab.texts("#labels text:last-child");
    await tab.tap("#labels text:last-child");
    await tab.until("last", new RegExp(`^Blue claimed “${name}”`));
  },
  PHONE,
);

inBoth(
  "the best move's tag and the weights are whole and legible at the edge",
  async (tab, page) => {
    const chain = ["id,parent,cost", "1,,90000", "2,1,1250.5", "3,2,1250.5"];
    const fan = ["id,parent,cost", "1,,7", ...[2, 3, 4, 5, 6, 7].map((id) => `${id},1,${id ** 7}`)];
    for (const text of [
      STAFF,
      STAFF.split("\n", 14).join("\n"),
      chain.join("\n"),
      fan.join("\n"),
    ]) {
      await tab.follow(`#weight_column=cost&tree=${encodeURIComponent(text)}`);
      for (const [width, height] of [
        [1280, 800],
        [900, 600],
        [360, 640],
      ]) {
        await page.setViewport({ width, height });
        await tab.settle();
        const faults = await page.$$eval(".tag:is(.best, .weight)", (tags) => {
          const view = document.querySelector("#drawing").getBoundingClientRect();
          const isFine = (tag) => {
            const { left, right, top, height } = tag.querySelector("rect").getBoundingClientRect();
            return (
              left > view.left - 1 && right < view.right + 1 && top > view.top - 1 && height > 14
            );
          };
          return tags.length > 0
            ? tags.filter((it) => !isFine(it)).map((it) => it.textContent)
            : ["no tags"];
        });
        assert.deepEqual(faults, [], `${text.length} characters at ${width} px`);
      }
    }
  },
);

inBoth("an error's place is in view, however far along its line", async (tab, page) => {
  const line = `[${Array.from({ length: 1200 }, (_, id) => (id === 560 ? "?!" : id + 1))}]`;
  const box = () =>
    page.$eval("#text.marked", (box) => {
      const ruler = document.createElement("canvas").getContext("2d");
      ruler.font = `12px ${getComputedStyle(box).fontFamily}`;
      const { scrollLeft, scrollTop, clientWidth, clientHeight, scrollHeight } = box;
      const rest = box.value.slice(box.selectionStart);
      const letter = ruler.measureText("0").width;
      return { scrollLeft, scrollTop, clientWidth, clientHeight, scrollHeight, rest, letter };
    });
  const column = line.indexOf("?!");

  await tab.paste(line);
  const wrapped = await box();
  const y = (column / line.length) * wrapped.scrollHeight - wrapped.scrollTop;
  assert.match(wrapped.rest, /^\?!/);
  assert(y > 0 && y < wrapped.clientHeight, `${y} px down`);

  await tab.paste(`\n\n\n\n${line}`);
  const whole = await box();
  const x = column * whole.letter - whole.scrollLeft;
  assert(x > 0 && x < whole.clientWidth - 20, `${x} px across`);

  await tab.open("long.txt", line + "\n".repeat(5000));
  await tab.sees({ excerpt: /^Line 1: ….*560,\?!,562/ });
});

inBoth("a file's text is shown, in an encoding that belongs to that file", async (tab) => {
  const text = "name,parent\nJosé,\nZoë,José\nÅsa,José";
  const utf16 = Buffer.from(`\ufeff${text}`, "utf16le");
  for (const bytes of [utf16, Buffer.from(utf16).swap16()]) {
    await tab.open("wide.csv", bytes);
    await tab.sees({ text, reason: /is “José”/ });
  }
  for (const name of ["other.csv", "excel.csv"]) {
    await tab.open("excel.csv", Buffer.from(text, "latin1"));
    await tab.choose("--encoding windows-1252");
    await tab.sees({ text, reason: /is “José”/ });
    await tab.open(name, text);
    await tab.sees({ text, reason: /is “José”/, "in-force": "" });
  }
});

inBoth("Space claims a node only where the keyboard's place is shown", async (tab, page) => {
  const { x, y } = await (await page.$("#drawing")).boundingBox();
  await page.mouse.click(x + 5, y + 5);
  await tab.keys(" ", "Enter", " ");
  assert.deepEqual(await held(tab), ["3"]);
  await tab.keys("ArrowDown", " ");
  assert.deepEqual(await held(tab), ["2", "3"]);
});

inBoth("the caption offers a preview only while there is one to be had", async (tab, page) => {
  // A browser without a screen says that it has no mouse.
  await page.evaluate(() => Object.assign(window, { matchMedia: () => ({ matches: true }) }));
  await tab.tool("block");
  await tab.sees({ caption: "" });
  await tab.tool("claim");
  await tab.sees({ caption: /^Point at a move/ });
  await page.evaluate(() => Object.assign(window, { setTimeout: () => 0 }));
  await tab.click("#replay");
  await page.hover("#node-4 .name");
  await tab.settle();
  await tab.sees({ prompt: /^Replaying/, caption: "" });
});

inBoth("a preview whose call failed is asked for again", async (tab, page) => {
  await page.evaluate(() => {
    const real = fetch;
    window.fetch = () => {
      window.fetch = real;
      return Promise.reject(new TypeError("offline"));
    };
  });
  for (const selector of ["#node-4 .name", "h1"]) {
    await page.hover(selector);
    await tab.settle();
    assert.deepEqual(await tab.texts(".previewed"), []);
  }
  await page.hover("#node-4 .name");
  await tab.settle();
  await tab.sees({ caption: "After this move, Blue wins 7 to 4." });
});

inBoth("a tree too large for a tab names the command to run", async (tab, _page, t) => {
  const roomy = await serve(["--max-answer-size", String(64 << 20)]);
  t.after(roomy.stop);
  await tab.follow(roomy.url);
  const rows = Array.from({ length: 500_000 }, (_, id) => `n${id},${id ? `n${id >> 1}` : ""}`);
  await tab.open("all staff.csv", ["id,parent", ...rows].join("\n"));
  await tab.sees({ error: /500,000 nodes.* treegame open 'all staff.csv'$/ });
});

inBoth("over TLS, the copied link opens and the copied command runs", async (tab, _page, t) => {
  const [cert, key] = [join(scratch, "cert.pem"), join(scratch, "key.pem")];
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext";
  const flags = ["subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"];
  execFileSync("openssl", [...request.split(" "), ...flags, "-out", cert, "-keyout", key], {
    stdio: "pipe",
  });
  const secure = await serve(["--tls-cert", cert, "--tls-key", key]);
  t.after(secure.stop);
  await tab.follow(`https://${secure.address}/`);
  await tab.click(4);
  const link = await tab.copy("#copy-link");
  assert(link.startsWith(`https://${secure.address}/#`), link);
  await tab.follow(link);
  await tab.sees({ outlook: "Blue wins 7 to 4" });

  await tab.tool("claim");
  const env = { PATH: process.env.PATH, SSL_CERT_FILE: cert };
  const answer = execFileSync("sh", { input: await tab.copy("#copy-command"), env });
  const { score, opponentScore } = JSON.parse(answer).best;
  assert.deepEqual([score, opponentScore], ["4", "7"]);
});
