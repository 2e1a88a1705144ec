/** @file Columns, names, decimals, and the formats that have them. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { brief, exact, toAmount } from "../../src/playground/numbers.js";
import { serve } from "./support.js";
import { server, visit } from "./visitor.js";

const LABORATORY = "Laboratory for Applied Superconductivity and Cryogenics";
const STAFF = `id,parent,Name,city,budget
1,,Ann,Oslo,10.50
2,1,Bo,Lima,"1,200.25"
3,1,Bo,Pune,900
4,2,${LABORATORY},Kobe,0.05
5,2,3,Graz,`;

const weights = async (user) => (await user.texts(".weight")).map((it) => /×.*/.exec(it)[0]);

visit("a table's names are shown whole, and can be typed as moves", async (user) => {
  await user.paste(STAFF);
  assert.deepEqual(await user.texts(".name"), ["Ann", "Bo", "Bo", LABORATORY, "3"]);
  assert.match(await user.describe(1), /^Ann \(1\), /);
  await user.sees({ reason: /balance point, is “Bo@2”/, moves: new RegExp(LABORATORY) });

  await user.name("Bo");
  await user.sees({ notice: "2 nodes are called that: type one of Bo@2, Bo@3." });
  await user.name("Cy");
  await user.sees({ notice: "No node is called “Cy”." });
  await user.name("cryogenics");
  await user.sees({ notice: /Did you mean Laboratory/ });
  await user.name("node “bo@2”");
  await user.name("3");
  await user.name(LABORATORY.toUpperCase());
  assert.equal(await user.history(), "2,3,4", "an id wins over a name");
});

visit("columns are offered for scoring and naming, and the game is kept", async (user, page) => {
  assert(await page.isHidden("#columns"));
  await user.paste(STAFF);
  await user.click(1);
  assert.deepEqual(await user.texts("#name-by option"), ["Name", "id", "parent", "city", "budget"]);
  await user.option("Name nodes by", "city");
  await user.sees({ last: "Orange claimed “Oslo”.", "in-force": "Names: city" });

  await user.option("Score nodes by", "city");
  await user.sees({ error: /Oslo/, headline: "No tree to show" });
  await user.option("Score nodes by", "budget");
  await user.sees({ outlook: "Blue wins 1,200.30 points to 910.50", "score-1": "10.50" });
  const friend = await user.follow(await user.copy("link"));
  await friend.sees({ reason: /of 1,200.30 of the 2,110.80 points, and “Lima” takes it/ });
});

visit("weights with decimals are shown and set in the file's unit", async (user, page) => {
  await user.paste(STAFF);
  await user.option("Score nodes by", "budget");
  assert.deepEqual(await weights(user), ["×10.5", "×1.2K", "×900", "×0.05", "×0"]);
  await user.choose("Set weight");
  await page.fill("#weight", "2,000.1");
  await user.click(5);
  assert.match(await user.describe(5), /, 2,000.10 points$/);
  await user.sees({ outlook: "Orange wins 2,110.80 points to 2,000.10" });
  await page.fill("#weight", "0.125");
  await user.click(5);
  await user.sees({ outlook: "Orange wins 1,200.425 points to 910.500" });
});

visit("a weight that was set returns with its column, and outlasts an edit", async (user, page) => {
  await user.drop("staff.csv", STAFF);
  await user.option("Score nodes by", "budget");
  await user.click(1);
  await user.choose("Set weight");
  await user.click(4);
  const set = ["×10.5", "×1.2K", "×900", "×5"];
  await user.option("Score nodes by", "");
  await user.sees({ goal: "Most nodes wins.", notice: /return with it/ });
  await user.option("Score nodes by", "budget");
  assert.deepEqual(await weights(user), [...set, "×0"]);

  await page.$eval("#text", (box) => box.setSelectionRange(box.value.length, box.value.length));
  await page.focus("#text");
  await user.keys("7", "ControlOrMeta+Enter");
  assert.deepEqual(await weights(user), [...set, "×7"]);
  await user.drop("staff.csv", STAFF);
  assert.deepEqual(await weights(user), [...set, "×0"]);
  await user.sees({ last: "Orange claimed “Ann”.", "in-force": "Weights: budget" });
});

visit(
  "names that do not fit one answer with the weights are kept, or missed aloud",
  async (user, page) => {
    const small = await serve(["--max-answer-size", "65536"]);
    // The page's calls go to a server with a lower limit.
    await page.route("**/ParseTree", async (call) => {
      const url = `${small.url}treegame.v1.TreeGameService/ParseTree`;
      const headers = { "content-type": "application/json" };
      const answer = await fetch(url, { method: "POST", headers, body: call.request().postData() });
      await call.fulfill({ status: answer.status, headers, body: await answer.text() });
    });
    const staff = (length) =>
      Array.from(
        { length: 1000 },
        (_, id) => `${id},${id ? 0 : ""},${`P${id}`.padEnd(length, "x")},${1e14}`,
      );
    await user.drop("staff.csv", ["id,parent,name,pay", ...staff(45)].join("\n"));
    await user.option("Score nodes by", "pay");
    await user.sees({ goal: "Most points wins.", reason: /is “P0x+”/, notes: "" });
    await user.drop("staff.csv", ["id,parent,name,pay", ...staff(90)].join("\n"));
    await user.sees({ reason: /is node 0/, notes: /^The names in “name” are not shown/ });
    await small.stop();
  },
);

test("numbers are written and read exactly", () => {
  assert.equal(exact("9223372036854775807", 2), "92,233,720,368,547,758.07");
  assert.deepEqual(
    [brief(100), brief(100, 2), brief(10500, 2), brief(1050, 3)],
    ["100", "1", "105", "1.05"],
  );
  const typed = [
    " 7 ",
    "1,250.5",
    ".25",
    "3.500",
    "1.",
    "0.125",
    "1,5",
    "0,125",
    "-1",
    "1e3",
    ".",
    "",
  ];
  assert.deepEqual(typed.map(toAmount), [
    "7",
    "1250.5",
    "0.25",
    "3.5",
    "1",
    "0.125",
    ...Array(6).fill(null),
  ]);
});

visit("a column of sums is asked about, and the answer stays with that column", async (user) => {
  await user.paste("id,parent,sum,own\n1,,10,9\n2,1,4,8\n3,1,6,3");
  await user.option("Score nodes by", "sum");
  await user.sees({ headline: "Choose a reading" });
  await user.read("--rolled-up yes");
  await user.sees({ outlook: "Orange wins 6 points to 4" });
  await user.option("Score nodes by", "own");
  await user.sees({ outlook: "Orange wins 12 points to 8" });
});

visit("several roots are joined in the way that the user picks", async (user, page) => {
  await user.paste("id,parent\nFood,\nTea,Food\nRice,Food\nBeans,Food\nToys,");
  await user.read("--roots join");
  await user.sees({ outlook: "Orange wins 4 points to 1" });
  await page.click("#options summary");
  await user.option(/^Several roots/, "apart");
  await user.sees({ outlook: "Orange wins 3 to 1", read: /^6 nodes/ });
  assert.equal(await page.locator(".blocked").count(), 1);
});

visit(
  "paths are drawn by their last part, and outlines and parents are read",
  async (user, page) => {
    await user.paste("app\napp/src\napp/src/a.js\napp/src/.env\napp/readme");
    await user.sees({ read: /^5 nodes/, reason: /balance point, is “app\/src”/ });
    assert.deepEqual((await user.texts(".name")).sort(), [".env", "a.js", "app", "readme", "src"]);
    await user.name("a.js");
    await user.sees({ last: "Orange claimed “app/src/a.js”." });

    await user.paste("- Home\n  - Garden\n    - Tools\n  - Bath");
    await user.sees({ read: /^4 nodes/ });
    await page.goto(`${server.url}#tree=[-1,0,1,1]&format=parents`);
    await user.until("#read", /^4 nodes.*parents/);
  },
);

visit("every reading option and every format has its field", async (user, page) => {
  const schema = readFileSync(
    new URL("../../proto/treegame/v1/treegame.proto", import.meta.url),
    "utf8",
  );
  const fields = /^message ParseOptions \{.*?^\}/ms.exec(schema)[0].match(/\w+(?= = \d+;)/g);
  const offered = await page.$$eval("#options [name]", (all) => all.map(({ name }) => name));
  assert.deepEqual(offered.sort(), fields.sort());

  const friend = await user.follow(`${server.url}#tree=[1]&format=unknown`);
  const formats = /choose from (.*)\./.exec(await friend.page.textContent("#error"))[1].split(", ");
  assert.deepEqual(
    (await user.texts("[name=format] option")).sort(),
    ["detect", ...formats].sort(),
  );
});
