// Asks a program a series of questions, over JSON-RPC on its standard streams.
import { parseJson } from "../base/data";
import { type Invocation, startProcess } from "./spawn";

const TIMEOUT_MS = 15_000;

/** Sends each request once the one before it is answered. Gives the last result, or undefined if there was none. */
export async function sendRequests(
  invocation: Invocation,
  requests: readonly { readonly method: string; readonly params: object }[],
): Promise<unknown> {
  const { createInterface } = await import("node:readline");
  const child = startProcess(invocation, ["pipe", "pipe", "ignore"]).on("error", () => {});
  if (!child.stdin || !child.stdout) return undefined;
  const input = child.stdin.on("error", () => {});
  // Only one request is open at a time, so its method serves as its id.
  const idOf = (index: number): string | undefined => requests[index]?.method;
  const send = (index: number): boolean => input.write(`${JSON.stringify({ id: idOf(index), ...requests[index] })}\n`);
  const ended = new Promise((resolve) => child.on("exit", resolve).on("error", resolve));
  const lines = createInterface({ input: child.stdout });
  const timer = setTimeout(() => {
    lines.close();
    child.kill("SIGKILL");
  }, TIMEOUT_MS);

  let lastResult: unknown;
  let awaited = 0;
  send(awaited);
  for await (const line of lines) {
    const { id, result } = parseJson(line);
    if (id !== idOf(awaited)) continue;
    if (awaited === requests.length - 1) {
      lastResult = result;
      break;
    }
    send(++awaited);
  }
  // The program stops at the end of its input, so that has stayed open until now.
  input.end();
  await ended;
  clearTimeout(timer);
  child.stdout.destroy();
  return lastResult;
}
