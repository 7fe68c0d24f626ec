// What would run outside is private to the launch where a cover can make it so. A file that does not exist cannot be
// covered, and git must be able to replace those that it tracks. So the project is also checked, while the command
// runs and when the launch ends, however it ends.
import { dirname, join } from "node:path";
import { orUndefined } from "../../../base/errors";
import { tilde } from "../../../base/host";
import { isUnder } from "../../../base/paths";
import { makePrivateFolder, tryReadText, writeAtomically } from "../../../system/files";
import { removeTree } from "../../../system/remove";
import type { Supervisor } from "../../../system/supervisor";
import { sleepSync } from "../../../system/terminal";
import type { LaunchContext } from "../../launch-context";
import { Covers, finishCovers } from "../covers";
import { IdleTimes } from "../covers/sandbox-writes";
import type { Layout } from "../layout";
import { useLiveMounts } from "../live-mounts";
import { PendingStore } from "../pending/store";
import { Git } from "../project/git";
import { GitConfigs } from "../project/git-config";
import { type Baseline, manifestOf, takeBaseline } from "./baseline";
import { type CheckContext, Findings, ProjectCheck } from "./check";
import { checkMeanwhile } from "./meanwhile";

function contextFor(baseline: Baseline, scratch: string): CheckContext {
  const { stateFolder, roots, project } = baseline;
  const configs = new GitConfigs(new Git(project.gitEnv), roots, scratch);
  return {
    baseline,
    configs,
    store: new PendingStore(stateFolder, roots[0] ?? ""),
    findings: new Findings(),
    idle: new IdleTimes(roots[0] ?? ""),
  };
}

async function finish(context: CheckContext): Promise<void> {
  await finishCovers(context);
  await new ProjectCheck(context).run();
  context.findings.report((path) => tilde(context.configs.git.host, path));
}

/** `init_script` and the command run in one launch, and the baseline must be from before both. */
const contexts = new WeakMap<Supervisor, CheckContext>();

/** Whether the command sees a private copy at this path. */
export const hasCover = ({ supervisor }: LaunchContext, path: string): boolean =>
  contexts.get(supervisor)?.baseline.covers.some((cover) => isUnder(cover.path, path)) ?? false;

export function protectProject(layout: Layout, launch: LaunchContext, isForCommand: boolean): void {
  const { supervisor, facts } = launch;
  const earlier = contexts.get(supervisor);
  const context = earlier ?? contextFor(takeBaseline(layout, facts.places.state), launch.folder());
  const { baseline } = context;
  for (const path of Object.keys(baseline.readOnly)) if (layout.view.canWrite(path)) delete baseline.readOnly[path];
  const manifest = join(launch.folder(), "manifest.json");
  writeAtomically(manifest, manifestOf(baseline));
  if (!earlier) {
    contexts.set(supervisor, context);
    supervisor.setCleanupManifest(manifest);
    supervisor.defer(() => finish(context));
  }

  if (!isForCommand) return;

  let savedCovers = "";
  function saveCovers(): void {
    const covers = JSON.stringify(baseline.covers);
    if (covers !== savedCovers) orUndefined(() => writeAtomically(manifest, manifestOf(baseline)));
    savedCovers = covers;
  }

  useLiveMounts(launch, async (mounts) => {
    // `init_script` had no covers, and what it wrote must not pass for the user's.
    if (earlier) await new ProjectCheck(context).run();
    const covers = mounts && new Covers(context, layout, launch, mounts, saveCovers);
    supervisor.defer(() => covers?.stop());
    await covers?.start();
    const watcher = checkMeanwhile(context, covers);
    context.idle.start();
    supervisor.defer(context.idle.stop);
    supervisor.defer(() => watcher.stop());
  });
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
  makePrivateFolder(dirname(file));
  if (text) await finish(contextFor(JSON.parse(text), dirname(file)));
  // A stand-in there can hold a key that was passed.
  removeTree(dirname(file));
}
