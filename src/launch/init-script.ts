import { UserError } from "../base/errors";
import type { Secret } from "../base/secret";
import { decideExports } from "../policy/environment";
import type { LaunchFacts } from "../protections/facts";
import { warn } from "../system/messages";
import type { Supervisor } from "../system/supervisor";
import type { Gathered } from "./gather";
import { ruleEngineFor } from "./plan";

/** The cache never holds a credential, so one that the child is to get means running the script again. */
function cacheSuffices(facts: LaunchFacts): boolean {
  const { exports } = facts;
  if (!exports || exports.uncachedExports.size === 0) return exports !== undefined;
  return decideExports(ruleEngineFor(facts), exports).every(
    (it) => it.action === "drop" || !exports.uncachedExports.has(it.name),
  );
}

export async function runScript({ facts, withExports }: Gathered, supervisor: Supervisor): Promise<LaunchFacts> {
  const { captureExports } = await import("../snapshot/capture");
  // The doctor comes here even for a launch that would be refused, and must not run the script unprotected instead.
  if (facts.profile.sandbox.enabled && !facts.layout) throw facts.refusals.at(-1);
  const run = facts.layout
    ? (await import("../protections/sandbox/runner")).scriptRunner(facts, supervisor)
    : supervisor.runHelper;
  return withExports(await captureExports(facts, run));
}

/** The facts with `init_script`'s exports, from the cache where it has all that is needed. */
export const prepare = async (gathered: Gathered, supervisor: Supervisor): Promise<LaunchFacts> =>
  !gathered.snapshots || cacheSuffices(gathered.facts) ? gathered.facts : runScript(gathered, supervisor);

/** Only once the profile's secrets are known, since a script can export a copy of one. */
export function saveSnapshot(
  { snapshots, isRehearsal }: Gathered,
  prepared: LaunchFacts,
  secrets: readonly Secret[],
): void {
  try {
    if (prepared.exports && !isRehearsal) snapshots?.write(prepared.exports, ruleEngineFor(prepared), secrets);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    warn(`${error.message} init_script will run again at the next launch.`);
  }
}
