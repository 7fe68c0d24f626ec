import type { LaunchOptions } from "../../config/options";
import { gather } from "../../launch/gather";
import { runScript, saveSnapshot } from "../../launch/prepare";
import { supervise } from "../../launch/supervisor";
import { count, print, printable } from "../../report/text";
import { readHost } from "../../system/host";

export async function refresh(options: LaunchOptions): Promise<void> {
  const gathered = await gather(readHost(), options, []);
  const { facts, snapshots } = gathered;
  if (facts.refusals[0]) throw facts.refusals[0];
  if (!snapshots) return print([printable(`Profile ${facts.profile.name} has no init_script, so nothing is cached.`)]);
  snapshots.clear();
  const prepared = await supervise((supervisor) => runScript(gathered, supervisor));
  // With secrets, the next launch fills the cache: only it knows their values.
  if (Object.keys(facts.profile.secrets).length === 0) saveSnapshot(gathered, prepared, []);
  const { exports } = prepared;
  print([
    printable(
      `Profile ${facts.profile.name} in ${facts.root} exports ${count(exports?.values.size ?? 0, "variable")}.`,
    ),
  ]);
}
