/** @file Clicks that outrun the server, and answers that come late or never. */

import assert from "node:assert/strict";
import { balanced } from "./support.js";
import { visit } from "./visit.js";

visit("clicks that outrun the server all count, each as a step", async (tab) => {
  const release = await tab.hold();
  await tab.use("Block", 8, 9);
  await tab.use("Claim", 1, 6, 2);
  await release();
  assert.deepEqual([await tab.nodes(".held"), await tab.nodes(".blocked")], ["1 2 3 6", "8 9"]);
  await tab.click("Undo");
  assert.deepEqual([await tab.nodes(".held"), await tab.nodes(".blocked")], ["1 3 6", "8 9"]);
});

visit("a click on the engine's turn waits for the user's", async (tab) => {
  await tab.click("Blue");
  const release = await tab.hold();
  await tab.click(1, 2);
  await release();
  await tab.played("3,1,6,2,7");
});

visit("a press counts though the engine moves before it is released", async (tab) => {
  await tab.click("Blue");
  const tick = await tab.stopClock();
  await tab.click(1);
  await tab.hover(2);
  await tab.page.mouse.down();
  await tick();
  await tab.played("3,1,6");
  await tab.page.mouse.up();
  await tab.played("3,1,6,2");
});

visit("steady clicks on the best move all count, even ahead of the answers", async (tab) => {
  const best = await tab.aim("#moves button");
  await tab.clickSeries(best, 300);
  await tab.played("3,1,6");
  await tab.click("Blue");
  const release = await tab.hold();
  await tab.clickSeries(best, 100, 100);
  await release();
  await tab.played("3,1,6,2,7,4,5");
});

visit("a double click is one action", async (tab) => {
  // The answer to the first click comes before the second, as it does from a quick server.
  await tab.clickSeries(await tab.aim("#moves button"), 150);
  await tab.played("3,1");
  await tab.use("Block");
  await tab.clickSeries(await tab.aim(8), 150);
  assert.equal(await tab.nodes(".blocked"), "8");

  await tab.use("Claim");
  await tab.paste(balanced(2000));
  const leaf = (await tab.dots(".speck.loss")).at(-500);
  await tab.clickSeries(leaf, 150);
  await tab.sees({ last: "" });
  await tab.click(leaf);
  await tab.sees({ last: /^Orange claimed/ });
});

visit("a click during a load counts too, if the new tree has that node", async (tab) => {
  let release = await tab.hold();
  await tab.sample("A draw");
  await tab.sees({ headline: "Analyzing…", moves: "", turns: "" });
  await tab.click(5);
  await release();
  await tab.sees({ read: /^12 nodes/, last: "Orange claimed node 5." });

  release = await tab.hold();
  await tab.sample("Carnivores");
  await tab.click(2);
  await release();
  await tab.sees({ outlook: "Orange wins 9 to 6", last: "", notice: /“2” was on the last tree/ });
});

for (const method of ["ParseTree", "Evaluate", "Review"]) {
  visit(`a late answer to ${method} does not replace a newer one`, async (tab) => {
    // It has arrived, so it is too late for the browser to cancel it.
    await tab.page.evaluate((method) => {
      const real = fetch;
      window.fetch = async (path, options) => {
        if (!path.endsWith(method)) return real(path, options);
        window.fetch = real;
        const body = await (await real(path, options)).json();
        await new Promise((resolve) => Object.assign(window, { release: resolve }));
        return { ok: true, json: async () => body };
      };
    }, method);
    await tab.paste("root = [5], x = 5");
    await tab.paste("[1,2]");
    await tab.until({ outlook: "it is a draw, 1 to 1" });
    await tab.page.evaluate(() => window.release());
    await tab.settle();
    await tab.sees({ outlook: "it is a draw, 1 to 1", read: /^2 nodes/, error: "", turns: "" });
    assert.equal(await tab.nodes(), "1 2");
  });
}

visit("a server that hangs gets progress, a timeout and a retry", async (tab) => {
  await tab.hover(2);
  const release = await tab.hold();
  await tab.page.evaluate(() => {
    const [real, timer] = [AbortSignal.timeout, new AbortController()];
    AbortSignal.timeout = () => timer.signal;
    window.timeOut = () => [timer.abort(), Object.assign(AbortSignal, { timeout: real })].length;
  });
  await tab.click(2);
  await tab.page.waitForSelector("#progress", { visible: true });
  assert(await tab.isDisabled("#copy-command"));
  await tab.page.evaluate(() => window.timeOut());
  await release();
  const reason = "The server did not answer in 15 seconds.";
  await tab.sees({ headline: "No answer yet", reason, moves: "" });
  await tab.click("Try again");
  await tab.sees({ outlook: "Blue wins 7 to 4", last: "Blue claimed node 2." });
  assert(!(await tab.isShown("#progress")));
});

visit("if a call is dropped, or a proxy fails, on the engine's turn, play goes on", async (tab) => {
  await tab.fail(/Evaluate.*"history":\["3","1","6"\]/);
  await tab.click("Blue", 1);
  await tab.until({ reason: "The server did not answer." });
  await tab.click("Try again");
  await tab.sees({ last: "Orange claimed node 6." });

  // Any other action asks again too, and leaves no retry behind.
  await tab.fail(/Evaluate.*"history":\["3","1","6","2","7"\]/, 502);
  await tab.click(2);
  await tab.until({ reason: "The server did not answer (HTTP 502)." });
  await tab.click(4);
  await tab.played("3,1,6,2,7,4");
  assert(!(await tab.isShown("#next-step")));
});

visit("a review that fails does not hold up the game", async (tab) => {
  await tab.fail(/Review/);
  await tab.click(1);
  await tab.sees({ last: "Blue claimed node 1.", tally: "The server did not answer.", turns: "" });
  await tab.click("Review again");
  await tab.sees({ tally: "2 moves, 1 blunder" });
});
