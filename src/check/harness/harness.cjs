/** @file Runs a JavaScript solution as LeetCode would. `../language/mod.rs` has the protocol. */

const { Console } = require("node:console");
const { readFileSync, writeFileSync } = require("node:fs");
const { createRequire, register } = require("node:module");
const { dirname } = require("node:path");
const { Writable } = require("node:stream");
const { pathToFileURL } = require("node:url");
const { inspect } = require("node:util");
const { runInThisContext } = require("node:vm");

const [COPY, ORIGINAL] = process.argv.slice(2);
const COPY_URL = pathToFileURL(COPY).href;
const FUNCTION = String(process.env.TREEGAME_FUNCTION).split(".");
const ARGUMENTS = String(process.env.TREEGAME_ARGUMENTS).split(" ");
const IS_LEETCODE = ARGUMENTS.includes("n");

/** Resolves the copy's imports as the original's, and like a bundler where they lack an ending. */
const HOOK = `export async function resolve(name, context, next) {
  if (context.parentURL === ${JSON.stringify(COPY_URL)}) {
    context = { ...context, parentURL: ${JSON.stringify(pathToFileURL(ORIGINAL))} };
  }
  return next(name, context).catch((error) =>
    next(name + ".js", context).catch(() => Promise.reject(error)));
}`;

/** @typedef {ReturnType<typeof eval>} Theirs A value of the solution's, of whatever type. */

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

class ListNode {
  /** @param {ListNode | null} next */
  constructor(val = 0, next = null) {
    this.val = val;
    this.next = next;
  }
}

/** @returns {Promise<(code: string) => Theirs>} What evaluates code among the solution's names. */
async function load() {
  // Node's own streams would queue the prints of an endless loop in memory.
  const stream = new Writable({
    write(chunk, _encoding, done) {
      writeFileSync(1, chunk);
      done();
    },
  });
  Object.defineProperties(process, { stdout: { value: stream }, stderr: { value: stream } });
  const console = new Console({ stdout: stream, ignoreErrors: false });
  Object.assign(globalThis, { TreeNode, Node: TreeNode, ListNode, console });
  if (COPY.endsWith(".mjs")) {
    register(`data:text/javascript,${encodeURIComponent(HOOK)}`);
    return (await import(COPY_URL)).treegameLookUp;
  }
  const module = { exports: {} };
  Object.assign(globalThis, { require: createRequire(ORIGINAL), module, exports: module.exports });
  Object.assign(globalThis, { __filename: ORIGINAL, __dirname: dirname(ORIGINAL) });
  runInThisContext(readFileSync(COPY, "utf8"), COPY);
  return (code) => runInThisContext(code, __filename);
}

/**
 * @param {(code: string) => Theirs} lookUp
 * @returns {() => Theirs} What gives the function, or the method of a new object.
 */
function functionMaker(lookUp) {
  const name = FUNCTION[FUNCTION.length - 1];
  if (FUNCTION.length === 1) {
    // In `module.exports = function name() {}`, the name is the function's alone.
    const found = lookUp(`typeof ${name} === "undefined" ? module.exports : ${name}`);
    return () => found;
  }
  const Owner = lookUp(FUNCTION.slice(0, -1).join("."));
  return () => {
    const object = name in Owner ? Owner : new Owner();
    return object[name].bind(object);
  };
}

/**
 * @param {Theirs} solve
 * @param {Theirs} Node
 * @param {string} line
 */
function answer(solve, Node, line) {
  const [root, x, ...links] = line.split(" ").map(Number);
  const n = links.length / 3;
  const nodes = [null, ...Array.from({ length: n }, (_, place) => new Node(place + 1))];
  for (const [place, node] of nodes.slice(1).entries()) {
    const [left, right, parent] = links.slice(3 * place, 3 * place + 3).map((it) => nodes[it]);
    node.val = place + 1;
    node.left = left;
    node.right = right;
    if ("parent" in node || !IS_LEETCODE) node.parent = parent;
  }
  /** @type {Record<string, unknown>} */
  const given = { root: nodes[root], n, x, opponentMove: nodes[x] };
  const result = solve(...ARGUMENTS.map((name) => given[name]));
  const value = nodes.indexOf(result);
  return value > 0 ? String(value) : inspect(result, { depth: 0, breakLength: Infinity });
}

/** @param {string} text */
const say = (text) => writeFileSync(1, `\n@treegame ${text}\n`);

async function answerAll() {
  const cases = readFileSync("cases", "utf8").split("\n").filter(Boolean);
  const lookUp = await load();
  const makeFunction = functionMaker(lookUp);
  const Node = lookUp(IS_LEETCODE || lookUp("TreeNode") !== TreeNode ? "TreeNode" : "Node");
  // A class that cannot be made is to fail while loading.
  makeFunction();
  say("ready");
  for (const line of cases) say(answer(makeFunction(), Node, line));
}

answerAll().catch((error) => {
  const lines = inspect(error).replaceAll(COPY_URL, COPY).split("\n");
  const isOurs = /^\s+at (.*(node:|harness\.cjs|data:|<anonymous>\)))/;
  writeFileSync(2, `\n${lines.filter((line) => !isOurs.test(line)).join("\n")}\n`);
  process.exit(1);
});
