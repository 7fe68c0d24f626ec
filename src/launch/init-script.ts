import { UserError } from "../base/errors";
import { Secret } from "../base/secret";
import { secretNamesIn } from "../policy/detect/classify";
import { decideExports } from "../policy/environment";
import type { LaunchFacts } from "../protections/facts";
import { warn } from "../system/messages";
import type { Launch } from "./context";
import type { Gathered } from "./gather";
import { type GatheredFacts, ruleEngineFor } from "./plan";

/** The cache never holds a credential, so one that the child is to get means running the script again. */
export function mustRunScript({ facts, snapshots }: Gathered): boolean {
  const { exports } = facts;
  if (!snapshots) return false;
  if (!exports) return true;
  if (exports.uncachedExports.size === 0) return false;
  const decisions = decideExports(ruleEngineFor(facts), exports);
  return decisions.some(({ name, action }) => action !== "drop" && exports.uncachedExports.has(name));
}

/** It runs behind the profile's boundary too, since the agent can edit what it sources. Gives the facts after it. */
export async function runScript({ facts, withExports }: Gathered, launch: Launch): Promise<GatheredFacts> {
  const { captureExports } = await import("../snapshot/capture");
  const runner = await launch.runnerFor(facts);
  return withExports(await captureExports(facts, runner.runHelper));
}

export function tellExports({ exports }: LaunchFacts, onSecret: (name: string, secret: Secret) => void): void {
  const values = exports?.values ?? new Map<string, string>();
  for (const name of secretNamesIn(values)) onSecret(name, new Secret(values.get(name) ?? ""));
}

/** Call it only once the profile's secrets are known, since a script can export a copy of one. */
export function saveSnapshot({ snapshots }: Gathered, facts: LaunchFacts, secrets: readonly Secret[]): void {
  try {
    if (facts.exports) snapshots?.write(facts.exports, ruleEngineFor(facts), secrets);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    warn(`${error.message} init_script will run again at the next launch.`);
  }
}
