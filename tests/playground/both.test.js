/** @file What a new user does first, and what differs between browsers, in Chromium and Firefox. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { balanced, PROGRAM, path, serve } from "./support.js";
import { inBoth, PHONE, scratch } from "./visit.js";

const held = (tab) => tab.texts(".held .name");

inBoth("a whole game is played, walked through and opened from its link", async (tab) => {
  await tab.hover(4);
  await tab.sees({ caption: "After this move, Blue wins 7 to 4." });
  await tab.click("Blue");
  for (const id of [2, 4, 5, 8, 9, 10, 11]) {
    await tab.until({ headline: "Blue to move" });
    await tab.click(id);
  }
  const ending = { headline: "Blue has won 7 to 4", tally: "11 moves, 1 blunder, 1 mistake" };
  await tab.sees(ending);
  const link = await tab.page.evaluate(() => location.href);

  await tab.sample("A draw");
  await tab.go("reload");
  await tab.sees({ outlook: "it is a draw, 6 to 6" });
  await tab.page.evaluate(() => history.back());
  await tab.until({ tally: "11 moves" });
  await tab.click("Undo");
  await tab.sees({ badge: "", "score-2": "6" });
  await tab.page.waitForFunction((link) => location.href !== link, {}, link);

  await tab.follow(link);
  await tab.sees({ ...ending, opponent: "against the engine" });
  await tab.click("#turns .mistake");
  await tab.sees({ badge: "Before move 2", headline: "Blue to move" });
  assert.equal(await tab.nodes(":has(.played)"), "2");
});

inBoth("the added root has the command line's name, and can be typed", async (tab) => {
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
  await tab.enter("#roots=join&tree=id,parent%0A1,%0A2,1%0A4,%0A5,4%0A6,%0A7,6");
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
  await tab.click("Undo");
  assert.deepEqual(await held(tab), ["3", "8"]);
});

inBoth("LeetCode's answer, and an objection to its Output, stay with their text", async (tab) => {
  await tab.paste("Input: root = [1,2,3], n = 3, x = 1\nOutput: false");
  await tab.sees({ case: "For x = 1, LeetCode's answer is false." });
  const said = "For x = 2, LeetCode's answer is true, but the text's Output says false.";
  await tab.click("Orange");
  await tab.open("case.txt", "Input: root = [1,2,3,4,5,6,7], n = 7, x = 2\nOutput: false");
  await tab.played("2,1");
  await tab.sees({ case: said });
  await tab.click("Clear");
  await tab.sees({ case: said });
  await tab.click("Hints");
  await tab.sees({ case: "" });
  await tab.click("Hints");
  await tab.paste("[1,2,3,4,5,6,7]");
  await tab.sees({ case: "" });
});

inBoth("a weight set by hand is kept in the file's unit, whatever its decimals", async (tab) => {
  const costs = (a, b) => `id,parent,cost\n1,,${a}\n2,1,${b}\n3,1,3`;
  await tab.paste(costs("1.25", "2.5"));
  await tab.select("#score-by", "cost");
  await tab.use("Set weight");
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
  await tab.follow(await tab.copy("link"));
  await tab.sees({ outlook: "Orange wins 9.75 points to 4.50" });
});

inBoth("at the end of a long game, the review shows the move that decided it", async (tab) => {
  const rest = Array.from({ length: 19 }, (_, id) => id + 11);
  await tab.enter(`#moves=5,6,4,7,3,8,2,9,1,10,0,${rest}&tree=${encodeURIComponent(path(31))}`);
  await tab.click("#moves button");
  await tab.sees({ tally: "31 moves, 1 blunder" });
  assert(await tab.read("#turns", (list) => list.scrollHeight > 2 * list.clientHeight));
  assert((await tab.isWithin("#turns .blunder", "#turns")) && (await tab.isWithin("#turns")));
});

inBoth("a puzzle's opening is the engine's, and is never played for the user", async (tab) => {
  await tab.click("Blue", "Random tree");
  await tab.until({ detail: "This opening can be beaten" });
  await tab.sees({ outlook: /^Blue wins/ });
  const opening = await held(tab);
  await tab.click("Orange", "Clear", "#moves button", "Restart");
  await tab.sees({ headline: "Orange to move", last: "" });
  assert.deepEqual(await held(tab), []);
  await tab.click("Blue");
  await tab.until({ detail: "This opening can be beaten" });
  assert.deepEqual(await held(tab), opening);
});

const UNHINTED = { link: "#tree=[1,2,3]&moves=2&hints=off" };

inBoth("with hints off, looking back at a move leaves no hint behind", UNHINTED, async (tab) => {
  const hints = () => tab.texts(".tag.best, .tag.score, #moves button, #outlook:not(:empty)");
  await tab.click(1, 3, "Show that move");
  assert.notDeepEqual(await hints(), []);
  await tab.click("Restart", "Undo");
  assert.deepEqual(await hints(), []);
  // The finished game's review is still on screen while Restart waits for its answer.
  await tab.page.evaluate(() => {
    for (const it of ["#restart", "#turns button"]) document.querySelector(it).click();
  });
  await tab.settle();
  await tab.sees({ headline: "Blue to move", badge: "" });
  assert.deepEqual(await hints(), []);
});

inBoth("a beatable opening is offered where there is one, and tells nothing", async (tab) => {
  const offer = "Try an opening that can be beaten";
  for (const opening of [1, 2]) {
    await tab.enter(`#tree=[1,2,3]&hints=off&side=2&moves=${opening}`);
    await tab.sees({ "next-step": offer, detail: "" });
  }
  await tab.click("Hints");
  await tab.sees({ "next-step": "", outlook: "Blue wins 2 to 1" });
  await tab.enter("#tree=[1,2]&side=2");
  await tab.played("1");
  await tab.sees({ "next-step": "" });
  await tab.sample("Carnivores");
  await tab.until({ "next-step": offer });
  await tab.click(offer);
  await tab.until({ outlook: "Blue wins" });
});

inBoth("blocked and weighed nodes are marked among dots", async (tab) => {
  await tab.paste(balanced(200));
  await tab.use("Block");
  await tab.name("40", "150");
  await tab.use("Set weight");
  await tab.name("77");
  await tab.click("Fit");
  assert.equal((await tab.dots(".far .stamp.blocked")).length, 2);
  assert.equal((await tab.dots(".far .stamp.weighed")).length, 1);
});

const PEOPLE = Array.from({ length: 30 }, (_, id) => `Employee number ${id}`);
const STAFF = [
  "name,manager,cost",
  ...PEOPLE.map((it, id) => `${it},${PEOPLE[Math.floor((id - 1) / 3)] ?? ""},${1250 + id}`),
];

inBoth("on a phone, a new tree comes into view, and a tap claims a dot", PHONE, async (tab) => {
  await tab.tap("Random tree");
  await tab.until({ read: "15 nodes" });
  assert(await tab.isWithin("#drawing"));
  await tab.paste(STAFF.join("\n"));
  assert(await tab.isWithin("#drawing"));

  await tab.tap((await tab.dots(".far .speck.loss"))[0]);
  await tab.until({ last: "Orange claimed “Employee number 1”" });
  const [name] = await tab.texts("#labels text:last-child");
  await tab.tap("#labels text:last-child");
  await tab.until({ last: `Blue claimed “${name}”` });
});

inBoth("the best move's tag and the weights are whole and legible at the edge", async (tab) => {
  const chain = ["id,parent,cost", "1,,90000", "2,1,1250.5", "3,2,1250.5"];
  const fan = ["id,parent,cost", "1,,7", ...[2, 3, 4, 5, 6, 7].map((id) => `${id},1,${id ** 7}`)];
  for (const [width, height] of [
    [1280, 800],
    [900, 600],
    [360, 640],
  ]) {
    await tab.page.setViewport({ width, height });
    for (const rows of [STAFF, STAFF.slice(0, 14), chain, fan]) {
      await tab.enter(`#weight_column=cost&tree=${encodeURIComponent(rows.join("\n"))}`);
      const view = await tab.box("#drawing");
      const tags = await tab.readAll(".tag:is(.best, .weight) rect", (it) =>
        it.getBoundingClientRect().toJSON(),
      );
      const isFine = ({ left, right, top, height }) =>
        left > view.left - 1 && right < view.right + 1 && top > view.top - 1 && height > 14;
      assert(tags.length > 0 && tags.every(isFine), `${rows.length} rows at ${width} px`);
    }
  }
});

inBoth("an error's place is in view, however far along its line", async (tab) => {
  const line = `[${Array.from({ length: 1200 }, (_, id) => (id === 560 ? "?!" : id + 1))}]`;
  const box = () =>
    tab.read("#text.marked", (box) => {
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
  const shown = { text, reason: /is “José”/ };
  for (const name of ["other.csv", "excel.csv"]) {
    await tab.open("excel.csv", Buffer.from(text, "latin1"));
    await tab.choose("--encoding windows-1252");
    await tab.sees(shown);
    await tab.open(name, text);
    await tab.sees({ ...shown, "in-force": "" });
  }
  const marked = `\ufeff${text.replaceAll("\n", "\r\n")}`;
  const utf16 = Buffer.from(marked, "utf16le");
  for (const bytes of [marked, utf16, Buffer.from(utf16).swap16()]) {
    await tab.open("marked.csv", bytes);
    await tab.sees(shown);
  }
  await tab.follow(await tab.copy("link"));
  await tab.sees(shown);
});

inBoth("Space claims a node only where the keyboard's place is shown", async (tab) => {
  const { x, y } = await tab.box("#drawing");
  await tab.click({ x: x + 5, y: y + 5 });
  await tab.keys(" ", "Enter", " ");
  assert.deepEqual(await held(tab), ["3"]);
  await tab.keys("ArrowDown", " ");
  assert.deepEqual(await held(tab), ["2", "3"]);
});

inBoth("the caption offers a preview only while there is one to be had", async (tab) => {
  // A browser without a screen says that it has no mouse.
  await tab.page.evaluate(() => {
    window.matchMedia = () => ({ matches: true });
  });
  await tab.use("Block");
  await tab.sees({ caption: "" });
  await tab.use("Claim");
  await tab.sees({ caption: /^Point at a move/ });
  await tab.stopClock();
  await tab.click("#replay");
  await tab.hover(4);
  await tab.sees({ prompt: /^Replaying/, caption: "" });
});

inBoth("a preview whose call failed is asked for again", async (tab) => {
  await tab.fail(/Evaluate/);
  await tab.hover(4);
  assert.equal(await tab.nodes(".previewed"), "");
  await tab.hover("#headline", 4);
  await tab.sees({ caption: "After this move, Blue wins 7 to 4." });
});

inBoth("over TLS, the copied link opens and the copied command runs", async (tab, t) => {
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
  const link = await tab.copy("link");
  assert(link.startsWith(`https://${secure.address}/#`), link);
  await tab.follow(link);
  await tab.sees({ outlook: "Blue wins 7 to 4" });

  const env = { PATH: process.env.PATH, SSL_CERT_FILE: cert };
  const answer = execFileSync("sh", { input: await tab.copy("grpcurl"), env });
  const { score, opponentScore } = JSON.parse(answer).best;
  assert.deepEqual([score, opponentScore], ["4", "7"]);
});
