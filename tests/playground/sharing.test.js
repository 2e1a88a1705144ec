/** @file Copy link and Copy grpcurl. */

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { test } from "node:test";
import { command } from "../../src/playground/command.js";
import { PROGRAM, path } from "./support.js";
import { server, visit } from "./visit.js";

visit("a link holds the tree, its options, the edits, the moves and the settings", async (tab) => {
  await tab.sample("A company, weighted");
  await tab.use("Block", 1);
  await tab.use("Set weight", 2);
  await tab.use("Claim", 8, "Blue", "Hints");
  await tab.stopClock();
  const link = await tab.copy("link");
  assert.equal(link, await tab.page.evaluate(() => location.href));
  await tab.sees({ notice: "Copied the link." });

  const view = () =>
    tab.readAll("#nodes, #text", (it) => it.value ?? it.innerHTML.replace(/translate\(.*?\)/g, ""));
  const sent = await view();
  await tab.follow(link);
  assert.deepEqual(await view(), sent);
  await tab.sees({ headline: "Blue to move", opponent: "against the engine" });
  assert.equal(await tab.describe(1), "Asia, blocked, 3 points");
  assert.equal(await tab.describe(2), "Board, legal move, 5 points");
});

visit("a link's detected options hold for its own text, and for no other", async (tab) => {
  await tab.paste("id,parent\n1,\n2,1");
  assert.match(await tab.copy("link"), /#format=table&.*found=format,/);
  await tab.enter("#format=parents&found=format&tree=[-1,0,1,1]");
  await tab.sees({ read: /^4 nodes.*parents/, "in-force": "" });
  await tab.click("#text");
  await tab.keys("End", "ArrowLeft", ",", "2", "Control+Enter");
  await tab.sees({ headline: "Choose a reading" });
});

visit("a link typed into the open tab is followed", async (tab) => {
  await tab.enter("#tree=[1,2,3]&moves=2");
  await tab.sees({ outlook: "Blue wins 2 to 1" });
  await tab.page.evaluate(() => location.assign(location.href));
  await tab.click("Undo");
  await tab.played("3");
  await tab.sees({ outlook: "Blue wins 8 to 3" });
});

visit(
  "a damaged link says so, and leaves a page that works",
  { link: "#%E0%A4%A" },
  async (tab) => {
    await tab.sees({ error: /damaged: it holds no tree/ });
    assert(!(await tab.isShown("#play")));
    await tab.paste("id,parent\n1,\n2,1\n3,1\n4,3");
    const whole = await tab.copy("link");
    for (const [link, error] of [
      [whole.slice(0, -6), /damaged: its tree was cut short/],
      [whole.slice(0, whole.indexOf("&tree")), /damaged: it holds no tree/],
      ["#tree=[1,2]&moves=1,two", /damaged: “moves”/],
      ["#tree=[1,2]&weights=1*-4", /damaged: “weights”/],
      ["#tree=[1,2]&amounts=1*2.5.1", /damaged: “amounts”/],
      [`#tree=[1,2]&moves=${"9".repeat(19)}`, /damaged: a number in “moves” is too/],
      ["#tree=[1]&tree_number=two", "--tree-number takes a whole number from 1, not “two”."],
      ["#tree=[1,2", /bracket|\]/],
    ]) {
      await tab.enter(link);
      await tab.sees({ error, headline: "No tree to show" });
      await tab.paste("[1,2]");
      await tab.sees({ error: "", outlook: "it is a draw, 1 to 1" });
    }
    await tab.enter("#tree=[1,2,3,4]&moves=1,2,4,3");
    await tab.sees({ detail: "Move 3, node 4, is not legal here, so the game stops before it." });
    assert.match(await tab.copy("link"), /[#&]moves=1,2&/);
    await tab.enter("#tree=[1,2]&blocked=7");
    await tab.sees({ headline: "This cannot be played", reason: /^Node 7 is blocked, but/ });
    await tab.click("Drop the blocks and weights");
    await tab.sees({ outlook: "it is a draw, 1 to 1" });
  },
);

visit("the link that `treegame check` prints opens its case", async (tab) => {
  const options = { cwd: new URL("../../examples/solutions", import.meta.url), encoding: "utf8" };
  const { stdout } = spawnSync(PROGRAM, ["check", "wrong.py"], options);
  await tab.enter(/#moves=\S+/.exec(stdout)[0]);
  await tab.sees({ outlook: "Orange wins 2 to 1", last: "Orange claimed node 2." });
});

/** What a shell hands to grpcurl when it runs `line`: the arguments, then the input. */
function run(line) {
  const input = `grpcurl() { printf '%s\\n' "$@"; cat; }\n${line}`;
  const words = execFileSync("sh", { input, encoding: "utf8" }).trimEnd().split("\n");
  return [words.slice(0, -1), words.at(-1)];
}

visit("the grpcurl command asks the question on screen", async (tab) => {
  const ask = async (method) => {
    const [words, body] = run(await tab.copy("grpcurl"));
    const route = `treegame.v1.TreeGameService/${method}`;
    assert.deepEqual(words, ["-plaintext", "-d", "@", server.address, route]);
    const headers = { "content-type": "application/json" };
    const answer = await fetch(server.url + route, { method: "POST", headers, body });
    const { best } = await answer.json();
    return `${best.node}: ${best.score} to ${best.opponentScore}`;
  };
  assert.equal(await ask("Respond"), "1: 8 to 3");
  await tab.click(2);
  assert.equal(await ask("Evaluate"), "1: 4 to 7");
  await tab.use("Block", "Clear", 3);
  assert.equal(await ask("Open"), "2: 5 to 3");
  await tab.paste(JSON.stringify({ name: "'; exit 1; '", children: [{ name: "$(exit 1)" }] }));
  assert.equal(await ask("Open"), "1: 1 to 1");
  await tab.paste(path(6001));
  assert.equal(await ask("Open"), "3000: 3001 to 3000");
});

test("the grpcurl command quotes any address, and follows its scheme", () => {
  const position = { board: { tree: {} }, history: [] };
  const words = (url) => run(command(position, new URL(url)))[0].slice(0, -1);
  assert.deepEqual(words("https://[::1]/"), ["-d", "@", "[::1]:443"]);
  assert.deepEqual(words("http://a'$(b);c.test/"), ["-plaintext", "-d", "@", "a'$(b);c.test:80"]);
});

visit("without a clipboard, the text is offered for copying", async (tab) => {
  await tab.page.evaluate(() => delete Navigator.prototype.clipboard);
  await tab.click("Copy link");
  assert(await tab.page.evaluate(() => String(getSelection()) === location.href));
});
