// A file that does not exist cannot be made read-only, and git must be able to replace those that it tracks.
// So the project is checked when the launch ends, however it ends.
import { dirname, join } from "node:path";
import { tryReadText, writeAtomically } from "../../../system/files";
import { removeTree } from "../../../system/remove";
import type { Supervisor } from "../../../system/supervisor";
import { sleepSync } from "../../../system/terminal";
import type { LaunchContext } from "../../launch-context";
import type { Layout } from "../layout";
import { type Baseline, manifestOf, takeBaseline } from "./baseline";
import { checkProject } from "./check";

/** `init_script` and the command run in one launch, and the baseline must be from before both. */
const baselines = new WeakMap<Supervisor, Baseline>();

export function checkProjectAtExit(layout: Layout, launch: LaunchContext): void {
  const { supervisor, facts } = launch;
  const earlier = baselines.get(supervisor);
  const baseline = earlier ?? takeBaseline(layout, facts.places.state);
  for (const path of Object.keys(baseline.readOnly)) if (layout.view.canWrite(path)) delete baseline.readOnly[path];
  const manifest = join(launch.folder(), "manifest.json");
  writeAtomically(manifest, manifestOf(baseline));
  if (earlier) return;
  baselines.set(supervisor, baseline);
  supervisor.setCleanupManifest(manifest);
  supervisor.defer(() => checkProject(baseline));
}

/** For the watchdog, after envgate was killed outright. */
export async function checkFromManifest(file: string): Promise<void> {
  // Read at once, since the next launch removes the folders of dead ones.
  const text = tryReadText(file);
  const { finishKilledRun, runsIn } = await import("../guard/agent/finish");
  const agentRuns = runsIn(dirname(file));
  // The sandbox dies with envgate, though not in the same instant.
  sleepSync(200);
  for (const run of agentRuns) await finishKilledRun(run);
  if (text) await checkProject(JSON.parse(text));
  // A stand-in there can hold a key that was passed.
  removeTree(dirname(file));
}
