import { judgeExports } from "../policy/environment";
import { UserError } from "../policy/errors";
import { judgeFor, type LaunchFacts } from "../policy/plan";
import { warn } from "../report/text";
import type { Gathered } from "./gather";
import type { Supervisor } from "./supervisor";

/** The cache never holds a credential, so one that the child is to get means running the script again. */
function cacheSuffices(facts: LaunchFacts): boolean {
  const { exports } = facts;
  if (!exports || exports.sealed.size === 0) return exports !== undefined;
  return judgeExports(judgeFor(facts), exports).every((it) => it.action === "drop" || !exports.sealed.has(it.name));
}

export async function runScript(
  { facts, snapshots, withExports }: Gathered,
  supervisor: Supervisor,
): Promise<LaunchFacts> {
  const { captureExports } = await import("../snapshot/capture");
  const exports = await captureExports(facts, supervisor.runHelper);
  const prepared = await withExports(exports);
  try {
    snapshots?.write(exports, judgeFor(prepared));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    warn(`${error.message} init_script will run again at the next launch.`);
  }
  return prepared;
}

/** The facts with `init_script`'s exports, from the cache where it has all that is needed. */
export const prepare = async (gathered: Gathered, supervisor: Supervisor): Promise<LaunchFacts> =>
  !gathered.snapshots || cacheSuffices(gathered.facts) ? gathered.facts : runScript(gathered, supervisor);
