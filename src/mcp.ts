// The MCP server that an agent starts. It holds no credential, and only carries messages to the supervisor's gate.
import { connect, type Socket } from "node:net";
import { asTable, strictJson } from "./base/data";
import { CAPABILITY } from "./protections/tools/capability";
import { MAX_REQUEST_BYTES, tooLarge } from "./protections/tools/gate/limits";
import { startupVariables } from "./system/host";
import { idAtEdges, readLines } from "./system/lines";
import { say } from "./system/messages";

const [socketPath = "", server] = process.argv.slice(2);
const MAX_CONSECUTIVE_RECONNECTS = 3;

/** First the one from the environment, then the reconnect capability, which is only ever here. */
let capability = startupVariables().env.get(CAPABILITY);
let gate: Socket | undefined;
let reconnects = 0;
let hasInputEnded = false;
/** Sent again after a reconnect. The gate knows a repeated id, and does not run it twice. */
const unanswered = new Map<unknown, string>();

function fail(message: string): never {
  say(`the tool server ${server} is not available: ${message}.`, "Start the agent again with envgate run.");
  process.exit(1);
}

const finishIfDone = (): void =>
  void (hasInputEnded && unanswered.size === 0 && process.stdout.write("", () => process.exit(0)));

function open(): void {
  const socket = connect(socketPath).on("error", () => {});
  socket.write(`mcp\n${JSON.stringify({ server, capability })}\n`);
  for (const line of unanswered.values()) socket.write(`${line}\n`);
  gate = socket;
  let isAdmitted = false;
  const receive = (line: string): void => {
    const message = asTable(strictJson(line));
    if (!isAdmitted) {
      capability = typeof message.reconnect === "string" ? message.reconnect : fail(String(message.error));
      isAdmitted = true;
      return;
    }
    reconnects = 0;
    if (message.method === undefined) unanswered.delete(message.id);
    process.stdout.write(`${line}\n`);
    finishIfDone();
  };
  readLines(socket, Number.POSITIVE_INFINITY, receive, () => {});
  socket.on("close", () =>
    isAdmitted && ++reconnects <= MAX_CONSECUTIVE_RECONNECTS ? open() : fail("its launch has ended"),
  );
}

function send(line: string): void {
  const { id, method, params } = asTable(strictJson(line));
  // The answer to any other id names none, so it would be awaited for ever.
  if (["string", "number"].includes(typeof id) && method !== undefined) unanswered.set(id, line);
  if (method === "notifications/cancelled") unanswered.delete(Object(params).requestId);
  gate?.write(`${line}\n`);
}

if (!capability) fail(`the agent did not hand on ${CAPABILITY}`);
open();
process.stdout.on("error", () => process.exit(0));
readLines(process.stdin, MAX_REQUEST_BYTES, send, (edges) =>
  process.stdout.write(`${JSON.stringify(tooLarge(idAtEdges(edges)))}\n`),
);
process.stdin.on("end", () => {
  hasInputEnded = true;
  finishIfDone();
});
