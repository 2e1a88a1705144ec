/** @file Columns, names, decimals, and the formats that have them. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { brief, exact, toAmount } from "../../src/playground/numbers.js";
import { serve } from "./support.js";
import { visit } from "./visit.js";

const LABORATORY = "Laboratory for Applied Superconductivity and Cryogenics";
const STAFF = `id,parent,Name,city,budget
1,,Ann,Oslo,10.50
2,1,Bo,Lima,"1,200.25"
3,1,Bo,Pune,900
4,2,${LABORATORY},Kobe,0.05
5,2,3,Graz,`;

const weights = async (tab) => (await tab.texts(".weight")).map((it) => /×.*/.exec(it)[0]);

visit("a table's names are shown whole, and can be typed as moves", async (tab) => {
  await tab.paste(STAFF);
  assert.deepEqual(await tab.texts(".name"), ["Ann", "Bo", "Bo", LABORATORY, "3"]);
  assert.match(await tab.describe(1), /^Ann \(1\), /);
  await tab.sees({ reason: /balance point, is “Bo@2”/, moves: new RegExp(LABORATORY) });

  await tab.name("Bo");
  await tab.sees({ notice: "2 nodes are called that: type one of Bo@2, Bo@3." });
  await tab.name("Cy");
  await tab.sees({ notice: "No node is called “Cy”." });
  await tab.name("cryogenics");
  await tab.sees({ notice: /Did you mean Laboratory/ });
  // An id wins over a name.
  await tab.name("node “bo@2”", "3", LABORATORY.toUpperCase());
  await tab.played("2,3,4");
});

visit("columns are offered for scoring and naming, and the game is kept", async (tab) => {
  await tab.paste(STAFF);
  await tab.click(1);
  assert.deepEqual(await tab.texts("#name-by option"), ["Name", "id", "parent", "city", "budget"]);
  await tab.select("#name-by", "city");
  await tab.sees({ last: "Orange claimed “Oslo”.", "in-force": "Names: city" });

  await tab.select("#score-by", "city");
  await tab.sees({ error: /Oslo/, headline: "No tree to show" });
  await tab.select("#score-by", "budget");
  await tab.sees({ outlook: "Blue wins 1,200.30 points to 910.50", "score-1": "10.50" });
  await tab.follow(await tab.copy("link"));
  await tab.sees({ reason: /of 1,200.30 of the 2,110.80 points, and “Lima” takes it/ });
});

visit("weights with decimals are shown and set in the file's unit", async (tab) => {
  await tab.paste(STAFF);
  await tab.select("#score-by", "budget");
  assert.deepEqual(await weights(tab), ["×10.5", "×1.2K", "×900", "×0.05", "×0"]);
  await tab.use("Set weight");
  await tab.fill("#weight", "2,000.1");
  await tab.click(5);
  assert.match(await tab.describe(5), /, 2,000.10 points$/);
  await tab.sees({ outlook: "Orange wins 2,110.80 points to 2,000.10" });
  await tab.fill("#weight", "0.125");
  await tab.click(5);
  await tab.sees({ outlook: "Orange wins 1,200.425 points to 910.500" });
});

visit("a weight that was set returns with its column, and outlasts an edit", async (tab) => {
  await tab.open("staff.csv", STAFF);
  await tab.select("#score-by", "budget");
  await tab.click(1);
  await tab.use("Set weight");
  await tab.click(4);
  const set = ["×10.5", "×1.2K", "×900", "×5"];
  await tab.select("#score-by", "");
  await tab.sees({ goal: "Most nodes wins.", notice: /return with it/ });
  await tab.select("#score-by", "budget");
  assert.deepEqual(await weights(tab), [...set, "×0"]);

  await tab.read("#text", (box) => box.setSelectionRange(box.value.length, box.value.length));
  await tab.read("#text", (box) => box.focus());
  await tab.keys("7", "Control+Enter");
  assert.deepEqual(await weights(tab), [...set, "×7"]);
  await tab.open("staff.csv", STAFF);
  assert.deepEqual(await weights(tab), [...set, "×0"]);
  await tab.sees({ last: "Orange claimed “Ann”.", "in-force": "Weights: budget" });
});

visit("names too long for one answer with the weights are kept, or noted", async (tab, t) => {
  const small = await serve(["--max-answer-size", "65536"]);
  t.after(small.stop);
  await tab.follow(small.url);
  const staff = (length) => {
    const row = (_, id) => `${id},${id ? 0 : ""},${`P${id}`.padEnd(length, "x")},${1e14}`;
    return ["id,parent,name,pay", ...Array.from({ length: 1000 }, row)].join("\n");
  };
  await tab.open("staff.csv", staff(45));
  await tab.select("#score-by", "pay");
  await tab.sees({ goal: "Most points wins.", reason: /is “P0x+”/, notes: "" });
  await tab.open("staff.csv", staff(90));
  await tab.sees({ reason: /is node 0/, notes: /^The names in “name” are not shown/ });
});

test("numbers are written and read exactly", () => {
  assert.equal(exact("9223372036854775807", 2), "92,233,720,368,547,758.07");
  assert.deepEqual(
    [brief(100), brief(100, 2), brief(10500, 2), brief(1050, 3)],
    ["100", "1", "105", "1.05"],
  );
  const amounts = { " 7 ": "7", "1,250.5": "1250.5", ".25": "0.25", "3.500": "3.5", "1.": "1" };
  for (const [typed, amount] of Object.entries(amounts)) assert.equal(toAmount(typed), amount);
  for (const typed of ["1,5", "0,125", "-1", "1e3", ".", ""]) assert.equal(toAmount(typed), null);
});

visit("a column of sums is asked about, and the answer stays with that column", async (tab) => {
  await tab.paste("id,parent,sum,own\n1,,10,9\n2,1,4,8\n3,1,6,3");
  await tab.select("#score-by", "sum");
  await tab.sees({ headline: "Choose a reading" });
  await tab.choose("--rolled-up yes");
  await tab.sees({ outlook: "Orange wins 6 points to 4" });
  await tab.select("#score-by", "own");
  await tab.sees({ outlook: "Orange wins 12 points to 8" });
});

visit("several roots are joined in the way that the user picks", async (tab) => {
  await tab.paste("id,parent\nFood,\nTea,Food\nRice,Food\nBeans,Food\nToys,");
  await tab.choose("--roots join");
  await tab.sees({ outlook: "Orange wins 4 points to 1" });
  await tab.option("roots", "apart");
  await tab.sees({ outlook: "Orange wins 3 to 1", read: /^6 nodes/ });
  assert.equal((await tab.texts(".blocked")).length, 1);
});

visit("paths are drawn by their last part, and outlines and parents are read", async (tab) => {
  await tab.paste("app\napp/src\napp/src/a.js\napp/src/.env\napp/readme");
  await tab.sees({ read: /^5 nodes/, reason: /balance point, is “app\/src”/ });
  assert.deepEqual((await tab.texts(".name")).sort(), [".env", "a.js", "app", "readme", "src"]);
  await tab.name("a.js");
  await tab.sees({ last: "Orange claimed “app/src/a.js”." });

  await tab.paste("- Home\n  - Garden\n    - Tools\n  - Bath");
  await tab.sees({ read: /^4 nodes/ });
  await tab.enter("#tree=[-1,0,1,1]&format=parents");
  await tab.sees({ read: /^4 nodes.*parents/ });
});

visit("every reading option and every format has its field", async (tab) => {
  const schema = readFileSync(
    new URL("../../proto/treegame/v1/treegame.proto", import.meta.url),
    "utf8",
  );
  const fields = /^message ParseOptions \{.*?^\}/ms.exec(schema)[0].match(/\w+(?= = \d+;)/g);
  const offered = await tab.readAll("#options [name]", ({ name }) => name);
  assert.deepEqual(offered.sort(), fields.sort());

  await tab.enter("#tree=[1]&format=unknown");
  const formats = /choose from (.*)\./.exec(await tab.texts("#error"))[1].split(", ");
  assert.deepEqual((await tab.texts("[name=format] option")).sort(), ["detect", ...formats].sort());
});
