// A grpc-js client that loads the schema at run time. `npm run types` generates the types.

/** @import { Writable } from "node:stream" */
/** @import { ProtoGrpcType as Details } from "./types/error_details" */
/** @import { ProtoGrpcType as Status } from "./types/status" */
/** @import { ProtoGrpcType as TreeGame } from "./types/treegame" */
/** @import { Move__Output } from "./types/treegame/v1/Move" */

import { join } from "node:path";
import { Readable } from "node:stream";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { getProtoPath } from "google-proto-files";

const schema = loadSync(
  ["treegame/v1/treegame.proto", "google/rpc/status.proto", "google/rpc/error_details.proto"],
  {
    includeDirs: [join(import.meta.dirname, "../../proto"), getProtoPath("..")],
    longs: String, // Ids have 64 bits, and a number holds 53.
    enums: String,
    defaults: true,
    oneofs: true,
  },
);
const { treegame, google } = /** @type {TreeGame & Status & Details} */ (
  /** @type {unknown} */ (grpc.loadPackageDefinition(schema))
);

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

const address = process.argv[2] ?? "127.0.0.1:50051";
const client = new treegame.v1.TreeGameService(address, grpc.credentials.createInsecure());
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
