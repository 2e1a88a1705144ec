// A grpc-js client.

/** @import { Writable } from "node:stream" */
/** @import { Move__Output } from "./types/treegame/v1/Move" */

import { Readable } from "node:stream";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import { connect, google } from "./service.js";

const tree = { levelOrder: "[1,2,3,4,5,6,7,8,9,10,11]" };

/** @param {Move__Output | null} [move] */
function describe(move) {
  return `node ${move?.node} ends ${move?.score} to ${move?.opponentScore}`;
}

/** The tree travels once. It has no node 12. */
function* questions() {
  for (const [index, node] of [1, 12, 2].entries()) {
    const respond = { tree: index ? null : tree, opponentMove: node };
    yield { id: String(node), respond, reuseTree: index > 0 };
  }
}

/** @param {grpc.ServiceError} error */
function reasonAndField(error) {
  const [bytes] = error.metadata.get("grpc-status-details-bin");
  const { details } = google.rpc.Status.deserialize(Buffer.from(bytes));
  /** @param {string} name */
  const detail = (name) =>
    Buffer.from(details.find((it) => it.type_url.endsWith(`/google.rpc.${name}`))?.value ?? []);
  const { reason } = google.rpc.ErrorInfo.deserialize(detail("ErrorInfo"));
  const { fieldViolations } = google.rpc.BadRequest.deserialize(detail("BadRequest"));
  return `${reason} at ${fieldViolations.map((it) => it.field).join(", ")}`;
}

const client = connect(process.argv[2] ?? "127.0.0.1:50051");
const respond = promisify(client.respond.bind(client));
const open = promisify(client.open.bind(client));

const reply = await respond({ tree, opponentMove: 3 });
console.log("respond:", describe(reply?.best));
const opening = await open({ tree });
console.log("open:", describe(opening?.best));

// The pipe sends while the loop reads, and no faster than the server takes it.
const batch = client.batchAnalyze();
Readable.from(questions()).pipe(/** @type {Writable} */ (batch));
for await (const { id, respond, error } of batch) {
  const answer = error ? `${error.reason} at ${error.field}` : describe(respond.best);
  console.log(`batch ${id}: ${answer}`);
}

await open({ tree: { nodes: [{ id: 1, left: 2 }] } }).catch((error) => {
  if (error.code !== grpc.status.INVALID_ARGUMENT) throw error;
  console.log("error:", reasonAndField(error));
});
client.close();
