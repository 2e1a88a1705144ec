/** @file Carries the user's moves, blocks and weights over to another reading of the same tree. */

/** @import { Reading } from "./reading.js" */
/** @import { Id, Parsed } from "./service.js" */
/** @import { Amounts, Setup } from "./setup.js" */
/** @import { Options } from "./source.js" */
import { exact } from "./numbers.js";
import { fresh } from "./setup.js";

/**
 * What a setup's moves and edits were made on.
 * @typedef {object} Work
 * @property {number} shape
 * @property {Options} options Those that the text was read with.
 * @property {Id[]} blocked The nodes that the text itself blocks.
 * @property {Record<string, Amounts | undefined>} shelved The user's weights for other columns.
 * @property {Parsed} [former] The tree that a link was made on, until its text has been read anew.
 */

const columnOf = (/** @type {Options} */ options) => `by ${options.weight_column ?? ""}`;

/**
 * Records the reading. Where a link lists all weights, only those that differ from it are kept.
 * @type {(setup: Setup, reading: Reading) => Setup & {work: Work}}
 */
function withWork(setup, { parsed, parents, shape, options }) {
  const { weights = {}, blocked = [] } = parsed.tree;
  const { points, ...edits } = setup.edits;
  for (const id of points ? [...parents.keys(), ...Object.keys(points)] : []) {
    const own = points?.[id] ?? "1";
    if (own === (weights[id] ?? "1")) continue;
    edits.amounts ??= {};
    edits.amounts[id] = exact(own, parsed.weightDecimals).replaceAll(",", "");
  }
  const work = { shape, options, blocked, shelved: setup.work?.shelved ?? {} };
  return { ...setup, edits, work, change: undefined };
}

/**
 * Records the tree that an old link was made on. Its options were only likely, and enter no link.
 * @type {(setup: Setup, former: Reading) => Setup}
 */
export function withFormer(setup, former) {
  const next = withWork(setup, former);
  return { ...next, work: { ...next.work, options: setup.source.options, former: former.parsed } };
}

/**
 * Keeps what still applies now that the source has been read, and says what does not.
 * @type {(setup: Setup, reading: Reading) => {next: Setup, remark?: string}}
 */
export function carryOver(setup, reading) {
  const { source, work, edits, moves = [], start, change } = setup;
  const isMendedLink = source.content.isLinked && (!work || work.former);
  const isNewCase = change === "text" && reading.moves.length > 0;
  if (change && !isMendedLink && (isNewCase || work?.shape !== reading.shape)) {
    const hasWork = edits.blocked ?? edits.amounts ?? moves.length > (start ?? []).length;
    const remark = "This text starts a new game. Undo goes back to the last one.";
    return { next: fresh(source, setup), remark: hasWork ? remark : undefined };
  }
  if (!work) return { next: withWork(setup, reading) };

  const renumber = renumbering(work.former, reading.parsed, change === "text");
  const kept = (/** @type {Id[]} */ ids) =>
    ids.map(renumber).filter((id) => reading.parents.has(id));
  const shelved = { ...work.shelved, [columnOf(work.options)]: edits.amounts };
  const weighed = work.former ? edits.amounts : shelved[columnOf(reading.options)];
  const amounts = Object.entries(weighed ?? {})
    .filter(([id]) => reading.parents.has(renumber(id)))
    .map(([id, amount]) => [renumber(id), amount]);
  const [before, after] = [new Set(work.blocked), new Set(edits.blocked ?? work.blocked)];
  const blocked = new Set(reading.parsed.tree.blocked);
  for (const id of kept([...after].filter((it) => !before.has(it)))) blocked.add(id);
  for (const id of kept([...before].filter((it) => !after.has(it)))) blocked.delete(id);
  const next = {
    ...setup,
    work: { ...work, shelved },
    edits: {
      blocked: edits.blocked && [...blocked],
      amounts: weighed && Object.fromEntries(amounts),
    },
    moves: setup.moves?.map(renumber),
    start: start?.map(renumber),
  };
  const remark = "The weights that you set belong to their column, and return with it.";
  return { next: withWork(next, reading), remark: edits.amounts && !weighed ? remark : undefined };
}

/**
 * Maps an old link's ids to today's. Ids follow the sorted labels, so they shift when a row such as
 * "Total" is deleted: nodes are then matched by label. Another encoding changes the labels, so
 * there they are matched by their order. A node that is gone gets 0, which no labelled node has.
 * @type {(former: Parsed | undefined, now: Parsed, isEdited: boolean) => (id: Id) => Id}
 */
function renumbering(former, now, isEdited) {
  const differs = (/** @type {string} */ name) => former?.options?.[name] !== now.options?.[name];
  const byLabel = isEdited || differs("treeNumber");
  if (!former?.labels || !now.labels || !(byLabel || differs("encoding"))) return (id) => id;
  const [old, found] = [former, now].map(({ tree, labels }) =>
    Map.groupBy(tree.nodes, ({ id }) => byLabel && labels?.[id]),
  );
  return (id) => {
    const [before, after] = [old, found].map((all) => all?.get(byLabel && former.labels?.[id]));
    const place = before?.findIndex((it) => it.id === id) ?? -1;
    return (before?.length === after?.length && after?.[place]?.id) || "0";
  };
}
