// Makes the call that standard input describes with the official Connect client, and prints what
// came of it.

import { json } from "node:stream/consumers";
import { fromJson, toJson } from "@bufbuild/protobuf";
import { Code, ConnectError, createClient } from "@connectrpc/connect";
import { createAsyncIterable } from "@connectrpc/connect/protocol";
import * as node from "@connectrpc/connect-node";
import * as web from "@connectrpc/connect-web";
import { BadRequestSchema, ErrorInfoSchema } from "./google/rpc/error_details_pb.js";
import { TreeGameService } from "./treegame/v1/treegame_pb.js";

const { transport, options, method, request, call, typo } = await json(process.stdin);

// A generated client cannot misspell a field, unless its schema is not the server's.
function misspell(url, init) {
  return fetch(url, { ...init, body: new TextDecoder().decode(init.body).replace(...typo) });
}

const gzip = { sendCompression: node.compressionGzip, compressMinBytes: 0 };
const transports = {
  web: () => web.createConnectTransport({ ...options, fetch: typo ? misspell : fetch }),
  node: () => node.createConnectTransport({ ...options, httpVersion: "2" }),
  gzip: () => node.createConnectTransport({ ...options, ...gzip, httpVersion: "1.1" }),
};
const client = createClient(TreeGameService, transports[transport]());
const { input, output, methodKind } = TreeGameService.method[method];
const message = fromJson(input, request);

async function ask() {
  if (methodKind === "unary") return client[method](message, call);
  for await (const answer of client[method](createAsyncIterable([message]), call)) return answer;
}

function describe(error) {
  if (!(error instanceof ConnectError)) throw error;
  return {
    code: Code[error.code],
    message: error.rawMessage,
    reason: error.findDetails(ErrorInfoSchema)[0]?.reason,
    field: error.findDetails(BadRequestSchema)[0]?.fieldViolations[0].field,
  };
}

const result = await ask().then((answer) => toJson(output, answer), describe);
process.stdout.write(JSON.stringify(result), () => process.exit());
