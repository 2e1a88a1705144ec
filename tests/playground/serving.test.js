import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { serve } from "./support.js";
import { server, visit } from "./visit.js";

const ASSETS = new URL("../../src/playground/", import.meta.url);
const status = async (url) => (await fetch(url)).status;

test("every file is served as it is, with protective headers", async () => {
  assert(server.greeting.includes(`the playground is at ${server.url}\ntry:`));
  for (const name of readdirSync(ASSETS).filter((file) => file !== "mod.rs")) {
    const response = await fetch(server.url + (name === "index.html" ? "" : `playground/${name}`));
    assert.equal(await response.text(), readFileSync(new URL(name, ASSETS), "utf8"), name);
    assert.match(response.headers.get("content-security-policy"), /^default-src 'none'/);
    assert.doesNotMatch(response.headers.get("content-security-policy"), /unsafe|\*|:/);
    assert.equal(response.headers.get("x-content-type-options"), "nosniff");
    assert.equal(response.headers.get("x-frame-options"), "DENY");
  }
  assert.equal(await status(`${server.url}playground/absent.js`), 404);
});

visit("the policy is in force, and a breach of it would fail any test", async (tab) => {
  await assert.rejects(
    tab.page.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<b>")),
    /TrustedHTML/,
  );
  await tab.page.evaluate(() => document.body.setAttribute("style", "color: red"));
  await tab.click("Restart");
  assert.match(tab.faults.splice(0).join(), /style-src 'self'/);
});

for (const [name, flags, env] of [
  ["--no-playground", ["--no-playground"], {}],
  ["TREEGAME_NO_PLAYGROUND", [], { TREEGAME_NO_PLAYGROUND: "1" }],
]) {
  test(`${name} turns off the page and nothing else`, async (t) => {
    const { url, greeting, stop } = await serve(flags, env);
    t.after(stop);
    assert.doesNotMatch(greeting, /playground/);
    assert.equal(await status(url), 404);
    assert.equal(await status(`${url}playground/main.js`), 404);
    const answer = await fetch(`${url}treegame.v1.TreeGameService/Open`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: '{"tree": {"level_order": "[1,2,3]"}}',
    });
    assert.equal((await answer.json()).canWin, true);
  });
}

test("the admin port has no page", async (t) => {
  const { url, greeting, stop } = await serve(["--admin-listen", "127.0.0.1:0"]);
  t.after(stop);
  const admin = `http://${/metrics are on (\S+)/.exec(greeting)[1]}/`;
  const paths = [url, `${admin}healthz`, admin, `${admin}playground/main.js`];
  assert.deepEqual(await Promise.all(paths.map(status)), [200, 200, 404, 404]);
});
