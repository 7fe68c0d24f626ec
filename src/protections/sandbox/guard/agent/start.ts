// Makes the agent's folders for one run behind the guard, and arranges what happens to them at exit.
import { realpathSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { errorCode, UserError } from "../../../../base/errors";
import { entryAt, isMissing, makePrivateFolder, realPathOf, writeAtomically } from "../../../../system/files";
import { findProgram } from "../../../../system/program";
import { randomHex } from "../../../../system/random";
import type { LaunchContext } from "../../../launch-context";
import { resolveAhead } from "../../links";
import type { Mount } from "../../mounts";
import type { OwnAgent } from "../agent-home";
import { type AgentRun, finishAgentRun, RUN_PREFIX } from "./finish";
import { importAnswers } from "./settings-changes";
import { SharedSignIn, SIGN_IN_FOLDER } from "./sign-in";
import { findSpecialFiles } from "./special-files";

/** Call it before the view is applied, since its rules name these folders. */
export function makeAgentFolders({ places, recipe, savedFolders, signIn, links }: OwnAgent): void {
  try {
    if (signIn) makePrivateFolder(dirname(signIn.path));
    for (const folder of [resolveAhead(recipe.folder).real, ...savedFolders]) makePrivateFolder(folder);
    for (const [path, text] of Object.entries(recipe.markers ?? {}))
      if (isMissing(path) && !isMissing(dirname(path))) writeFileSync(path, text, { flag: "wx" });
    importAnswers(places, recipe.settingsFiles ?? []);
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

/** Call it once the upper folders are filled, and before the command starts. Gives the further mounts. */
export function beginAgentRun(
  { places, recipe, signIn, copies, links, savedFolders }: OwnAgent,
  upperFolders: Readonly<Record<string, string>>,
  bubblewrap: string,
  launch: LaunchContext,
): Mount[] {
  const uppers = Object.fromEntries(Object.entries(upperFolders).map(([at, path]) => [at, realPathOf(path) ?? path]));
  const folder = join(realpathSync(launch.folder()), `${RUN_PREFIX}${randomHex(4)}`);
  const file = `${folder}.json`;
  const common = {
    version: 2,
    places,
    uppers,
    signIn,
    folder,
    savedFolders,
    specialFiles: findSpecialFiles(savedFolders),
    settings: { ...copies.settingsDigests },
    logs: { ...copies.logDigests },
    programs: { bubblewrap, agent: links && trustedProgram(launch) },
  } as const;
  writeAtomically(file, JSON.stringify({ ...common, startedAt: Date.now() }));
  // By the file system's clock, which can lag behind the process's.
  const run: AgentRun = { ...common, startedAt: entryAt(file)?.mtimeMs ?? Date.now() };
  const shared = signIn && new SharedSignIn(signIn, folder, uppers);
  launch.supervisor.defer(() => finishAgentRun(run, recipe, shared));
  if (!shared) return [];
  launch.supervisor.defer(shared.start());
  return [{ kind: "write", path: SIGN_IN_FOLDER, source: shared.folder }];
}
