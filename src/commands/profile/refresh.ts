import { count, printable } from "../../base/text";
import type { LaunchOptions } from "../../config/options";
import { Launch } from "../../launch/context";
import { gather } from "../../launch/gather";
import { runScript, saveSnapshot } from "../../launch/init-script";
import { print } from "../../report/text";
import { readHost } from "../../system/host";
import { supervise } from "../../system/supervisor";

export async function refresh(options: LaunchOptions): Promise<void> {
  const gathered = await gather({ host: readHost(), options, command: [] });
  const { facts, snapshots } = gathered;
  if (facts.refusals[0]) throw facts.refusals[0];
  if (!snapshots) return print([printable(`Profile ${facts.profile.name} has no init_script, so nothing is cached.`)]);
  snapshots.clear();
  const prepared = await supervise((supervisor) => runScript(gathered, new Launch(facts, supervisor)));
  // With secrets, the next launch fills the cache: only it knows their values.
  if (Object.keys(facts.profile.secrets).length === 0) saveSnapshot(gathered, prepared, []);
  const { exports } = prepared;
  print([
    printable(
      `Profile ${facts.profile.name} in ${facts.root} exports ${count(exports?.values.size ?? 0, "variable")}.`,
    ),
  ]);
}
