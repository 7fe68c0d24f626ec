import type { HookDialect } from "../../agents/agent";
import { AFTER_EVENTS, noteAfter } from "../../agents/shared/hook-format";
import { isTable, strictJson, valueAt } from "../../base/data";
import { MIB } from "../../system/files";
import type { Scanner, ScanOutcome } from "./scanner";

/** Room for Tirith's own limit of 1 MiB, and for a file that another tool is about to write. */
const MAX_REQUEST_BYTES = 16 * MIB;

/** Undefined if it is too large. It is still read to its end, so that the agent can finish writing it. */
async function readRequest(input: AsyncIterable<Buffer>): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of input) {
    size += chunk.length;
    if (size <= MAX_REQUEST_BYTES) chunks.push(chunk);
  }
  return size > MAX_REQUEST_BYTES ? undefined : Buffer.concat(chunks).toString();
}

/** For an allowed command the hook prints nothing, so the agent still shows its own permission prompt. */
function answerFor(dialect: HookDialect, { action, message, document }: ScanOutcome): object | undefined {
  if (action === "allow") return undefined;
  return action === "block" ? dialect.block(JSON.stringify(document)) : dialect.warn(message);
}

async function answer(dialect: HookDialect, scanner: Scanner, text: string | undefined): Promise<object | undefined> {
  // Padding must not be a way to make the scanner fail open.
  if (text === undefined) {
    const finding = { rule_id: "too_large", severity: "HIGH", title: "Too large to scan", description: "" };
    return answerFor(dialect, scanner.finish({ verdict: "block", findings: [finding] }));
  }
  const request = strictJson(text);
  const command = isTable(request) ? dialect.commandIn(request) : null;
  if (command === undefined) return undefined;
  if (typeof command !== "string") {
    const cause = "the agent's request was not understood";
    return answerFor(dialect, scanner.finish({ verdict: "failed", cause }));
  }
  const after = AFTER_EVENTS.find((event) => event === valueAt(request, "hook_event_name"));
  if (!after) return answerFor(dialect, await scanner.scan(command));
  const warning = scanner.earlierWarning(command);
  return warning === undefined ? undefined : noteAfter(after, warning);
}

/** What a hook prints for an agent's request. */
export async function answerHook(
  dialect: HookDialect,
  scanner: Scanner,
  input: AsyncIterable<Buffer>,
): Promise<string> {
  const reply = await answer(dialect, scanner, await readRequest(input));
  return reply ? JSON.stringify(reply) : "";
}
