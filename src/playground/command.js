/** @file A position as a grpcurl command. */

/** @import { Position } from "./position.js" */
import { MOST_LISTED, question } from "./position.js";
import { SERVICE } from "./service.js";

/**
 * @param {Position} position
 * @param {Location} server
 */
export function command({ board, history }, { protocol, hostname, port }) {
  const [method, request] = question(board, history);
  const isSecure = protocol === "https:";
  const json = quote(JSON.stringify({ ...request, max_moves: MOST_LISTED }));
  const address = quote(`${hostname}:${port || (isSecure ? 443 : 80)}`);
  const flags = isSecure ? "-d @" : "-plaintext -d @";
  // Piped in, because Linux refuses an argument over 128 KiB.
  return `echo ${json} | grpcurl ${flags} ${address} ${SERVICE}/${method}`;
}

/** @param {string} word */
const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;
