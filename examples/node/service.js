// The schema, loaded at run time, and a grpc-js channel. `npm run types` generates the types.

/** @import { ProtoGrpcType as Details } from "./types/error_details" */
/** @import { ProtoGrpcType as Status } from "./types/status" */
/** @import { ProtoGrpcType as TreeGame } from "./types/treegame" */

import { join } from "node:path";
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
export const { treegame, google } = /** @type {TreeGame & Status & Details} */ (
  /** @type {unknown} */ (grpc.loadPackageDefinition(schema))
);

const unary = ["Respond", "Open", "Evaluate", "Review", "AnalyzeMany", "ParseTree"];
const retries = {
  name: unary.map((method) => ({ service: "treegame.v1.TreeGameService", method })),
  retryPolicy: {
    maxAttempts: 5,
    initialBackoff: "0.1s",
    maxBackoff: "2s",
    backoffMultiplier: 2,
    retryableStatusCodes: ["UNAVAILABLE"],
  },
};

/** @param {string} address */
export function connect(address) {
  return new treegame.v1.TreeGameService(address, grpc.credentials.createInsecure(), {
    "grpc.service_config": JSON.stringify({ methodConfig: [retries] }),
    // A request that does not fit these buffers is never sent again.
    "grpc.per_rpc_retry_buffer_size": 256 * 2 ** 20,
    "grpc.retry_buffer_size": 2 ** 30,
  });
}
