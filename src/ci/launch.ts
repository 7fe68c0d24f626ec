// `envgate run` in a process of its own, which tells the job each secret that it resolves.
import { once } from "node:events";
import { openSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { asList, strictJson } from "../base/data";
import type { Host } from "../base/host";
import type { Secret } from "../base/secret";
import { run } from "../commands/run";
import { buildRunProgram } from "../commands/run-program";
import type { NamedValue } from "../leaks/targets/variables";
import { signalProcess, startOwnScript } from "../system/spawn";

/** A socket to the job. The agent does not inherit it. */
const SECRETS_FD = 3;

/** The launch's side. */
export async function launchAgent(args: readonly string[]): Promise<void> {
  const onSecret = (name: string, secret: Secret): void =>
    writeFileSync(SECRETS_FD, `${JSON.stringify([name, secret.reveal()])}\n`);
  const program = buildRunProgram((command, options) => run(command, options, { descriptors: [], onSecret }));
  await program.parseAsync(["run", ...args], { from: "user" });
}

export interface AgentRun {
  readonly status: number;
  readonly secrets: readonly NamedValue[];
}

/** The job's side. `args` are those of `envgate run`, and the agent's output is added to `outputFile`. */
export async function runAgent(host: Host, args: readonly string[], prompt: string, outputFile: string) {
  const output = openSync(outputFile, "a");
  const stdio = ["pipe", output, output, "pipe"] as const;
  const child = startOwnScript("ci/launch.mjs", args, host.env, [...stdio], host.platform !== "win32");
  // A job that is cancelled still gets its search, if the runner waits.
  for (const signal of ["SIGINT", "SIGTERM"] as const)
    process.removeAllListeners(signal).on(signal, () => child.kill(signal));
  // An agent need not read its input.
  child.stdin?.on("error", () => {}).end(prompt);
  const told = text(child.stdio[SECRETS_FD] as Readable);
  const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
  // Its process group, for what it left running.
  if (child.pid) signalProcess(-child.pid, "SIGKILL");
  const pairs = (await told).split("\n").map((line) => asList(strictJson(line)).map(String));
  const secrets = pairs.flatMap(([name, value]) => (name && value ? { name, value } : []));
  const result: AgentRun = { status: code ?? 128 + constants.signals[signal], secrets };
  return result;
}
