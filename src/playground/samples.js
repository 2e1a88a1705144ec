/** @file Trees to start from, as a user might have typed them. */

/** @import { Source } from "./source.js" */

/** @type {(text: string, options?: Source["options"]) => Source} */
const typed = (text, options = {}) => ({ content: { text }, options });

export const EXAMPLE = typed("root = [1,2,3,4,5,6,7,8,9,10,11]\nx = 3");

const COMPANY = `name,reports_to,people
Board,,2
Product,Board,3
Sales,Board,4
Legal,Board,2
Design,Product,5
Platform,Product,6
Storage,Platform,9
Network,Platform,7
Europe,Sales,5
Asia,Sales,3`;

const CARNIVORES = `(((lion,tiger)Panthera,lynx)Felidae,
((wolf,fox)Canidae,(bear,(otter,badger)Mustelidae)Arctoidea)Caniformia)Carnivora;`;

const WALLED = `{"levelOrder": "[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15]",
 "blocked": [3], "weights": {"14": 4}}`;

/** @type {Map<string, Source>} */
export const SAMPLES = new Map([
  ["Eleven nodes", EXAMPLE],
  ["A draw", typed("[1,2,3,4,5,null,6,null,null,7,8,9,10,null,null,null,null,11,12]")],
  ["A company, weighted", typed(COMPANY, { weight_column: "people" })],
  ["Carnivores", typed(CARNIVORES)],
  ["Behind a wall", typed(WALLED)],
]);

/**
 * A binary tree in level order, uneven but seldom lopsided.
 * @param {number} size
 * @returns {Source}
 */
export function randomTree(size) {
  const subtrees = [size];
  for (const nodes of subtrees) {
    const left = Math.floor(((Math.random() + Math.random()) / 2) * nodes);
    if (nodes > 0) subtrees.push(left, nodes - 1 - left);
  }
  let id = 0;
  const slots = subtrees.slice(0, subtrees.findLastIndex(Boolean) + 1);
  return typed(`[${slots.map((nodes) => (nodes > 0 ? ++id : "null")).join(", ")}]`);
}
