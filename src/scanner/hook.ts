import { isTable } from "../agents/data";
import type { HookDialect } from "../policy/agent";
import { MIB } from "../system/files";
import type { Judgement, Scanner } from "./scanner";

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

function commandIn(dialect: HookDialect, question: string): unknown {
  try {
    const parsed: unknown = JSON.parse(question);
    return isTable(parsed) ? dialect.commandIn(parsed) : null;
  } catch {
    return null;
  }
}

async function judge(
  dialect: HookDialect,
  scanner: Scanner,
  question: string | undefined,
): Promise<Judgement | undefined> {
  // Padding must not be a way to make the scanner fail open.
  if (question === undefined) {
    const finding = { rule_id: "too_large", severity: "HIGH", title: "Too large to scan", description: "" };
    return scanner.conclude({ verdict: "block", findings: [finding] });
  }
  const command = commandIn(dialect, question);
  if (typeof command === "string") return scanner.judge(command);
  return command === undefined
    ? undefined
    : scanner.conclude({ verdict: "failed", cause: "the agent's question was not understood" });
}

/** What a hook prints for an agent's question. To pass a command it prints nothing, so the agent's own prompt stays. */
export async function answerHook(
  dialect: HookDialect,
  scanner: Scanner,
  input: AsyncIterable<Buffer>,
): Promise<string> {
  const judgement = await judge(dialect, scanner, await readQuestion(input));
  if (!judgement || judgement.action === "allow") return "";
  const { action, message, document } = judgement;
  return JSON.stringify(action === "block" ? dialect.block(JSON.stringify(document)) : dialect.warn(message));
}
