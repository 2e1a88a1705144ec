// Each way to ask from Node, from lists in memory to a count of wins. The ways take turns.

/** @import { Writable } from "node:stream" */
/** @typedef {[(number | null)[], number]} Case */

import assert from "node:assert";
import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { promisify } from "node:util";
import { connect } from "../../examples/node/service.js";

const ROUNDS = 7;
const PACK = 2000;
const CALLS_IN_FLIGHT = 3;

const client = connect(process.argv[2]);
const respond = promisify(client.respond.bind(client));
const analyzeMany = promisify(client.analyzeMany.bind(client));

/** @param {Case} entry */
function item([root, opponentMove]) {
  return { respond: { tree: { levelOrder: JSON.stringify(root) }, opponentMove } };
}

/** @param {Case[]} cases */
async function unary(cases) {
  let wins = 0;
  for (const entry of cases) wins += Number((await respond(item(entry).respond))?.canWin);
  return wins;
}

/** @param {Case[]} cases */
async function stream(cases) {
  const call = client.batchAnalyze();
  Readable.from(cases.map(item)).pipe(/** @type {Writable} */ (call));
  let wins = 0;
  for await (const answer of call) wins += Number(answer.respond?.canWin);
  return wins;
}

/** @param {Case[]} cases */
async function many(cases) {
  let wins = 0;
  let sent = 0;
  async function caller() {
    while (sent < cases.length) {
      const requests = cases.slice(sent, sent + PACK).map(item);
      sent += PACK;
      const answers = (await analyzeMany({ requests }))?.responses ?? [];
      for (const answer of answers) wins += Number(answer.respond?.canWin);
    }
  }
  await Promise.all(Array.from({ length: CALLS_IN_FLIGHT }, caller));
  return wins;
}

const cases = JSON.parse(readFileSync(process.argv[3], "utf8"));
const wins = await unary(cases);
const ways = [
  { name: "unary", ask: unary, repeats: 1 },
  { name: "BatchAnalyze", ask: stream, repeats: 5 },
  { name: "AnalyzeMany", ask: many, repeats: 25 },
];
for (let round = 0; round < ROUNDS; round++) {
  for (const { name, ask, repeats } of ways) {
    const repeated = Array(repeats).fill(cases).flat();
    const start = performance.now();
    const counted = await ask(repeated);
    console.log(name, (performance.now() - start) / 1000 / repeated.length);
    assert.equal(counted, wins * repeats);
  }
}
client.close();
