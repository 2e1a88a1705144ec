import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { command } from "../../src/playground/command.js";
import { PROGRAM, table } from "./support.js";
import { server, visit } from "./visitor.js";

visit(
  "a link holds the tree, its options, the edits, the moves and the settings",
  async (user, page) => {
    await user.sample("A company, weighted");
    await user.choose("Block");
    await user.click(1);
    await user.choose("Set weight");
    await user.click(2);
    await user.choose("Claim");
    await user.click(8);
    await user.choose("Blue");
    await page.getByLabel("Hints").uncheck();
    const link = await user.copy("link");
    assert.equal(link, page.url());

    const friend = await user.follow(link);
    const view = async (tab) => [await tab.innerHTML("#nodes"), await tab.inputValue("#text")];
    const unplaced = ([nodes, text]) => [nodes.replace(/translate\(.*?\)/g, ""), text];
    assert.deepEqual(unplaced(await view(friend.page)), unplaced(await view(page)));
    await friend.sees({ headline: "Blue to move", opponent: "against the engine" });
    assert.equal(await friend.describe(1), "Asia, blocked, 3 points");
    assert.equal(await friend.describe(2), "Board, legal move, 5 points");
  },
);

visit("a link's detected options hold for its own text, and for no other", async (user) => {
  await user.paste("id,parent\n1,\n2,1");
  assert.match(await user.copy("link"), /#format=table&.*found=format,/);
  const friend = await user.follow(`${server.url}#format=parents&found=format&tree=[-1,0,1,1]`);
  await friend.sees({ read: /^4 nodes.*parents/, "in-force": "" });
  await friend.page.focus("#text");
  await friend.keys("End", "ArrowLeft", ",", "2", "ControlOrMeta+Enter");
  await friend.sees({ headline: "Choose a reading" });
});

visit("a link typed into the open tab is followed", async (user, page) => {
  await page.goto(`${server.url}#tree=[1,2,3]&moves=2`);
  await user.until("#outlook", "Blue wins 2 to 1");
  await page.evaluate(() => location.assign(location.href));
  await user.press("Undo");
  await user.sees({ outlook: "Blue wins 8 to 3" });
  await user.expectMoves("3");
});

visit("a damaged link says so, and leaves a page that works", async (user) => {
  await user.paste("id,parent\n1,\n2,1\n3,1\n4,3");
  const whole = await user.copy("link");
  for (const [link, error] of [
    [whole.slice(0, -6), /damaged: its tree was cut short/],
    [whole.slice(0, whole.indexOf("&tree")), /damaged: it holds no tree/],
    [`${server.url}#%E0%A4%A`, /damaged: it holds no tree/],
    [`${server.url}#tree=[1,2]&moves=1,two`, /damaged: “moves”/],
    [`${server.url}#tree=[1,2]&weights=1*-4`, /damaged: “weights”/],
    [`${server.url}#tree=[1,2]&amounts=1*2.5.1`, /damaged: “amounts”/],
    [`${server.url}#tree=[1,2]&moves=${"9".repeat(19)}`, /damaged: a number in “moves” is too/],
    [`${server.url}#tree=[1]&tree_number=two`, /^--tree-number takes a whole number/],
    [`${server.url}#tree=[1,2`, /bracket|\]/],
  ]) {
    const friend = await user.follow(link);
    await friend.sees({ error, headline: "No tree to show" });
    assert(await friend.page.isHidden("#play"));
    await friend.paste("[1,2]");
    await friend.sees({ error: "", outlook: "it is a draw, 1 to 1" });
    await friend.page.close();
  }
  const friend = await user.follow(`${server.url}#tree=[1,2,3,4]&moves=1,2,4,3`);
  await friend.sees({ detail: "Move 3, node 4, is not legal here, so the game stops before it." });
  assert.match(await friend.copy("link"), /[#&]moves=1,2&/);
  await friend.page.goto(`${server.url}#tree=[1,2]&blocked=7`);
  await friend.until("#headline", "This cannot be played");
  await friend.sees({ reason: /^Node 7 is blocked, but/ });
  await friend.press("Drop the blocks and weights");
  await friend.sees({ outlook: "it is a draw, 1 to 1" });
});

visit("links that the first release made open as they did there", async (user) => {
  const links = JSON.parse(readFileSync(new URL("released-links.json", import.meta.url)));
  for (const { what, fragment, scores, headline, last } of links) {
    const friend = await user.follow(server.url + fragment);
    // The verdict was the headline then.
    const verdict = (await friend.page.textContent("#outlook")) ? "#outlook" : "#headline";
    const seen = await Promise.all(
      ["#last", verdict, "#score-1", "#score-2"].map((it) => friend.page.textContent(it)),
    );
    assert.deepEqual(
      seen.map((text) => text.replace(" points", "").replace("it is a", "A")),
      [last, headline, ...scores.split(" ")],
      what,
    );
    await friend.page.close();
  }
});

visit("the link that `treegame check` prints opens its case", async (user) => {
  const options = { cwd: new URL("../../examples/solutions", import.meta.url), encoding: "utf8" };
  const { stdout } = spawnSync(PROGRAM, ["check", "wrong.py"], options);
  const friend = await user.follow(server.url + /#moves=\S+/.exec(stdout)[0]);
  await friend.sees({ outlook: "Orange wins 2 to 1", last: "Orange claimed node 2." });
});

/** What a shell hands to grpcurl when it runs `line`: the arguments, then the input. */
function run(line) {
  const input = `grpcurl() { printf '%s\\n' "$@"; cat; }\n${line}`;
  const words = execFileSync("sh", { input, encoding: "utf8" }).trimEnd().split("\n");
  return [words.slice(0, -1), words.at(-1)];
}

visit("the grpcurl command asks the question on screen", async (user) => {
  const ask = async (method) => {
    const [words, body] = run(await user.copy("grpcurl"));
    const route = `treegame.v1.TreeGameService/${method}`;
    assert.deepEqual(words, ["-plaintext", "-d", "@", server.address, route]);
    const headers = { "content-type": "application/json" };
    const { best } = await (
      await fetch(server.url + route, { method: "POST", headers, body })
    ).json();
    return `${best.node}: ${best.score} to ${best.opponentScore}`;
  };
  assert.equal(await ask("Respond"), "1: 8 to 3");
  await user.click(2);
  assert.equal(await ask("Evaluate"), "1: 4 to 7");
  await user.press("Clear");
  await user.choose("Block");
  await user.click(3);
  assert.equal(await ask("Open"), "2: 5 to 3");
  await user.paste(JSON.stringify({ name: "'; exit 1; '", children: [{ name: "$(exit 1)" }] }));
  assert.equal(await ask("Open"), "1: 1 to 1");
  await user.paste(table(6001, (id) => id - 1));
  assert.equal(await ask("Open"), "3000: 3001 to 3000");
});

test("the grpcurl command quotes any address, and follows its scheme", () => {
  const position = { board: { tree: {} }, history: [] };
  const words = (url) => run(command(position, new URL(url)))[0].slice(0, -1);
  assert.deepEqual(words("https://[::1]/"), ["-d", "@", "[::1]:443"]);
  assert.deepEqual(words("http://a'$(b);c.test/"), ["-plaintext", "-d", "@", "a'$(b);c.test:80"]);
});

visit("without a clipboard, the text is offered for copying", async (user, page) => {
  await page.evaluate(() => delete Navigator.prototype.clipboard);
  await user.press("Copy link");
  assert.equal(await page.evaluate(() => getSelection().toString()), page.url());
});
