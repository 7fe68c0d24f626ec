import { judgeExports } from "../policy/environment";
import { UserError } from "../policy/errors";
import type { LaunchFacts } from "../policy/facts";
import { judgeFor } from "../policy/plan";
import type { Secret } from "../policy/secret";
import { warn } from "../report/text";
import type { Gathered } from "./gather";
import type { Supervisor } from "./supervisor";

/** The cache never holds a credential, so one that the child is to get means running the script again. */
function cacheSuffices(facts: LaunchFacts): boolean {
  const { exports } = facts;
  if (!exports || exports.sealed.size === 0) return exports !== undefined;
  return judgeExports(judgeFor(facts), exports).every((it) => it.action === "drop" || !exports.sealed.has(it.name));
}

export async function runScript({ facts, withExports }: Gathered, supervisor: Supervisor): Promise<LaunchFacts> {
  const { captureExports } = await import("../snapshot/capture");
  // The doctor comes here even for a launch that would be refused, and must not run the script unprotected instead.
  if (facts.profile.sandbox.enabled && !facts.layout) throw facts.refusals.at(-1);
  const run = facts.layout ? (await import("./confine")).scriptRunner(facts, supervisor) : supervisor.runHelper;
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
    if (prepared.exports && !isRehearsal) snapshots?.write(prepared.exports, judgeFor(prepared), secrets);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    warn(`${error.message} init_script will run again at the next launch.`);
  }
}
