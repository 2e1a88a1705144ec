/** @file Runs a JavaScript solution as LeetCode would. `../program.rs` has the input and output. */

const { Console } = require("node:console");
const { readFileSync, writeFileSync } = require("node:fs");
const { Writable } = require("node:stream");
const { inspect } = require("node:util");
const { runInThisContext } = require("node:vm");

class TreeNode {
  /**
   * @param {number} val
   * @param {TreeNode | null} left
   * @param {TreeNode | null} right
   */
  constructor(val = 0, left = null, right = null) {
    this.val = val;
    this.left = left;
    this.right = right;
  }
}

/** @returns {[typeof TreeNode, (root: TreeNode, n: number, x: number) => unknown]} */
function load() {
  // Node's own streams would queue the prints of an endless loop in memory.
  const stream = new Writable({
    write(chunk, _encoding, done) {
      writeFileSync(1, chunk);
      done();
    },
  });
  Object.defineProperties(process, { stdout: { value: stream }, stderr: { value: stream } });
  const console = new Console({ stdout: stream, ignoreErrors: false });
  Object.assign(globalThis, { TreeNode, console, require, module, exports });
  runInThisContext(readFileSync("solution.js", "utf8"), "solution.js");
  return runInThisContext("[TreeNode, btreeGameWinningMove]", __filename);
}

/**
 * @param {typeof TreeNode} Node
 * @param {number[]} values
 */
function build(Node, [top, ...values]) {
  const nodes = [new Node(top)];
  for (const [place, value] of values.entries()) {
    if (value === 0) continue;
    const node = new Node(value);
    nodes[place >> 1][place % 2 ? "right" : "left"] = node;
    nodes.push(node);
  }
  return nodes[0];
}

/** @param {string} text */
const say = (text) => writeFileSync(1, `\n@treegame ${text}\n`);

try {
  const cases = readFileSync("cases", "utf8").trimEnd().split("\n");
  const [Node, solve] = load();
  say("ready");
  for (const line of cases) {
    const [n, x, ...values] = line.split(" ").map(Number);
    say(inspect(solve(build(Node, values), n, x), { depth: 0, breakLength: Infinity }));
  }
} catch (error) {
  const lines = inspect(error).split("\n");
  const theirs = lines.filter((line) => !/^\s+at /.test(line) || line.includes("solution.js"));
  writeFileSync(2, `\n${theirs.join("\n")}\n`);
  process.exit(1);
}
