import type { HookDialect } from "../../agents/agent";
import { AFTER_EVENTS, noteAfter } from "../../agents/shared/hook-format";
import { isTable, type Table } from "../../base/data";
import { MIB } from "../../system/files";
import type { Scanner, ScanOutcome } from "./scanner";

/** Room for Tirith's own limit of 1 MiB, and for a file that another tool is about to write. */
const LARGEST_QUESTION = 16 * MIB;

/** Undefined if it is too large. It is still read to its end, so that the agent can finish asking. */
async function readQuestion(input: AsyncIterable<Buffer>): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of input) {
    size += chunk.length;
    if (size <= LARGEST_QUESTION) chunks.push(chunk);
  }
  return size > LARGEST_QUESTION ? undefined : Buffer.concat(chunks).toString();
}

function parseQuestion(text: string): Table | undefined {
  try {
    const parsed: unknown = JSON.parse(text);
    return isTable(parsed) ? parsed : undefined;
  } catch {
    return undefined;
  }
}

/** To pass a command a hook prints nothing, so the agent's own prompt stays. */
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
  const question = parseQuestion(text);
  const command = question ? dialect.commandIn(question) : null;
  if (command === undefined) return undefined;
  if (typeof command !== "string") {
    const cause = "the agent's question was not understood";
    return answerFor(dialect, scanner.finish({ verdict: "failed", cause }));
  }
  const after = AFTER_EVENTS.find((event) => event === question?.hook_event_name);
  if (!after) return answerFor(dialect, await scanner.scan(command));
  const warning = scanner.earlierWarning(command);
  return warning === undefined ? undefined : noteAfter(after, warning);
}

/** What a hook prints for an agent's question. */
export async function answerHook(
  dialect: HookDialect,
  scanner: Scanner,
  input: AsyncIterable<Buffer>,
): Promise<string> {
  const reply = await answer(dialect, scanner, await readQuestion(input));
  return reply ? JSON.stringify(reply) : "";
}
