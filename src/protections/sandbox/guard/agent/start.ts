// Makes the agent's folders for one run behind the guard, and arranges what happens to them at exit.
import { writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { errorCode, UserError } from "../../../../base/errors";
import { entryAt, isMissing, makePrivateFolder, realPathOf, writeAtomically } from "../../../../system/files";
import { findProgram } from "../../../../system/program";
import { randomHex } from "../../../../system/random";
import type { LaunchContext } from "../../../launch-context";
import { resolveAhead } from "../../links";
import type { OwnAgent } from "../agent-home";
import { type AgentRun, finishAgentRun, RUN_PREFIX } from "./finish";
import { removeMountPoints, takeFolderBaseline, withoutContents } from "./real-folder-check";
import { noteMissingSignIn, watchSignIn } from "./sign-in";
import { findSpecialFiles } from "./special-files";
import { Written } from "./written";

/** By then bubblewrap has made its mounts. */
const MOUNTED_AFTER_MS = 2000;

/** Call it before the view is applied, since its rules name these folders. */
export function makeAgentFolders({ recipe, savedFolders, signIn, links }: OwnAgent): void {
  try {
    if (signIn) makePrivateFolder(dirname(signIn.path));
    for (const folder of [resolveAhead(recipe.folder).real, ...savedFolders]) makePrivateFolder(folder);
    for (const [path, text] of Object.entries(recipe.markers ?? {}))
      if (isMissing(path) && !isMissing(dirname(path))) writeFileSync(path, text, { flag: "wx" });
    for (const name of recipe.signIn?.folder?.codeFolders ?? [])
      if (signIn?.folder && !entryAt(join(signIn.folder, name))) makePrivateFolder(join(signIn.folder, name));
    links?.open();
  } catch (error) {
    if (error instanceof UserError || !(error instanceof Error && "path" in error)) throw error;
    throw new UserError(
      `the guard cannot prepare ${String(error.path)} for the agent (${errorCode(error)}).`,
      "Check its permissions and free space, or use --mask.",
    );
  }
}

/** The agent's own program, unless the command could change it. */
function trustedProgram({ facts }: LaunchContext): string | undefined {
  const [name = ""] = facts.recognition?.agent.commands ?? [];
  const [word = ""] = facts.recognition?.launcher ?? [];
  const program = findProgram(basename(word) === name ? word : name, facts.host);
  return program && !facts.confinement?.canChange(program) ? program : undefined;
}

/** Call it once the upper folders are filled, and before the command starts. */
export function beginAgentRun(
  { places, recipe, signIn, covered, copies, links, savedFolders }: OwnAgent,
  upperFolders: Readonly<Record<string, string>>,
  bubblewrap: string,
  launch: LaunchContext,
): void {
  const uppers = Object.fromEntries(Object.entries(upperFolders).map(([at, path]) => [at, realPathOf(path) ?? path]));
  const baseline = signIn?.folder ? takeFolderBaseline(recipe, signIn.folder, covered) : {};
  const file = join(launch.folder(), `${RUN_PREFIX}${randomHex(4)}.json`);
  const signInRecord = join(dirname(file), `sign-in-${randomHex(4)}`);
  const common = {
    version: 1,
    places,
    uppers,
    signIn,
    signInRecord,
    savedFolders,
    specialFiles: findSpecialFiles(savedFolders),
    settings: { ...copies.settingsDigests },
    logs: { ...copies.logDigests },
    programs: { bubblewrap, agent: links && trustedProgram(launch) },
  } as const;
  writeAtomically(file, JSON.stringify({ ...common, baseline: withoutContents(baseline), startedAt: Date.now() }));
  // By the file system's clock, which can lag behind the process's.
  const run: AgentRun = { ...common, baseline, startedAt: entryAt(file)?.mtimeMs ?? Date.now() };
  launch.supervisor.defer(() => finishAgentRun(run, recipe));
  if (!signIn) return;
  const written = new Written(uppers);
  noteMissingSignIn(signIn, written, signInRecord);
  launch.supervisor.defer(watchSignIn(signIn, written, signInRecord));
  const { folder } = signIn;
  if (folder) setTimeout(() => removeMountPoints(folder, baseline), MOUNTED_AFTER_MS).unref();
}
