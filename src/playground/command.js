/** @file A position as a grpcurl command. */

/** @import { Position } from "./position.js" */
import { MOST_LISTED } from "./position.js";
import { SERVICE } from "./service.js";

/**
 * @param {Position} position
 * @param {Location} server
 */
export function command(position, { protocol, hostname, port }) {
  const [method, request] = question(position);
  const isSecure = protocol === "https:";
  const json = quote(JSON.stringify({ ...request, max_moves: MOST_LISTED }));
  const address = quote(`${hostname}:${port || (isSecure ? 443 : 80)}`);
  const flags = isSecure ? "-d @" : "-plaintext -d @";
  // Piped in, because Linux refuses an argument over 128 KiB.
  return `echo ${json} | grpcurl ${flags} ${address} ${SERVICE}/${method}`;
}

/**
 * The method that is meant for this point of a game, and its request.
 * @param {Position} position
 * @returns {[string, object]}
 */
function question({ board: { tree }, history }) {
  if (history.length === 0) return ["Open", { tree }];
  if (history.length === 1) return ["Respond", { tree, opponent_move: history[0] }];
  return ["Evaluate", { tree, history }];
}

/** @param {string} word */
export const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;
