// Runs the doctor before the agent, and reads its JSON.
import { once } from "node:events";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { asList, strictJson, valueAt } from "../base/data";
import type { Host } from "../base/host";
import { type Check, failed } from "../report/check";
import { startOwnScript } from "../system/spawn";

export interface DoctorResult {
  readonly hasPassed: boolean;
  readonly checks: readonly Check[];
}

/** In a process of its own, since it runs `init_script` and probes as a launch does. */
export async function runDoctor(host: Host, args: readonly string[]): Promise<DoctorResult> {
  const child = startOwnScript("envgate.js", ["doctor", "--json", ...args], host.env, ["ignore", "pipe", "inherit"]);
  const [output, [status]] = await Promise.all([text(child.stdout as Readable), once(child, "exit")]);
  const checks = asList(valueAt(strictJson(output), "checks")) as Check[];
  if (checks.length > 0) return { hasPassed: status === 0, checks };
  const unfinished = failed("the doctor gave no report", "Its own message is above.");
  return { hasPassed: false, checks: [{ id: "config.files", ...unfinished }] };
}
