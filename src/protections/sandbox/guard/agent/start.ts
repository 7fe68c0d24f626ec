// Prepares the agent's files for one run behind the guard.
import { writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import type { SettingsDigests } from "../../../../agents/guard-settings";
import { errorCode, UserError } from "../../../../base/errors";
import type { ChildEnv } from "../../../../policy/env-builder";
import { isMissing, makePrivateFolder, realPathOf, statOf, writeAtomically } from "../../../../system/files";
import { warn } from "../../../../system/messages";
import { findProgram } from "../../../../system/program";
import { randomHex } from "../../../../system/random";
import type { LaunchContext } from "../../../launch-context";
import { entryAt, resolveAhead } from "../../links";
import { isUnder, type Mount } from "../../mounts";
import { passedNames } from "../../project/passed-keys";
import type { OwnAgent } from "../agent-home";
import { redactedText } from "../file-verdicts";
import { copyOf, type HomeView } from "../home-view";
import { ConversationLinks } from "./conversation-links";
import { type AgentRun, finishAgentRun, RUN_PREFIX } from "./finish";
import { indexPathOf, inRealFolder, storeOf } from "./places";
import { removeMountPoints, takeFolderBaseline, withoutContents } from "./real-folder-check";
import { copyDotenv, copySettings } from "./settings-copies";
import { copyLog } from "./shared-logs";
import { linkSignIn, signInMounts, watchSignIn } from "./sign-in";
import { findSpecialFiles } from "./special-files";
import { Written } from "./written";

const PLACEHOLDER = /^envgate-placeholder-/;

/** By then bubblewrap has made its mounts. */
const MOUNTED_AFTER_MS = 2000;

export interface PreparedAgent {
  readonly mounts: readonly Mount[];
  /** To be called once the upper folders are made, and before the command starts. */
  begin(uppers: Readonly<Record<string, string>>): void;
}

function makeFolders({ places, recipe, conversations, signIn }: OwnAgent): Mount[] {
  if (signIn) makePrivateFolder(dirname(signIn.path));
  for (const folder of [resolveAhead(recipe.folder).real, ...conversations]) makePrivateFolder(folder);
  for (const [path, text] of Object.entries(recipe.markers ?? {}))
    if (isMissing(path)) writeFileSync(path, text, { flag: "wx" });
  return (recipe.separate ?? []).map((path) => {
    const target = join(storeOf(places), "folders", basename(path));
    makePrivateFolder(target);
    return { kind: "write", path: inRealFolder(path), target };
  });
}

function linkMounts({ recipe, hiddenByUser }: OwnAgent, links: ConversationLinks): Mount[] {
  links.open();
  const covers = hiddenByUser
    .filter((path) => isUnder(links.real, path))
    .flatMap((path): Mount[] => {
      const name = relative(links.real, path);
      const entry = entryAt(join(links.tree, name));
      const kind = entry?.isDirectory() ? "hide-folder" : "hide-file";
      return entry ? [{ kind, path: join(inRealFolder(links.kind.folder), name) }] : [];
    });
  return [
    ...covers,
    { kind: "write", path: inRealFolder(links.kind.folder), target: links.tree },
    { kind: "write", path: indexPathOf(recipe), target: links.index },
  ];
}

/** Puts the copies in the view. Gives the digests of the settings, by path. */
function addSettingsCopies(agent: OwnAgent, view: HomeView, env: ChildEnv, keep: readonly string[]) {
  const { places, recipe, signInVariables } = agent;
  const brokered = signInVariables.filter((name) => PLACEHOLDER.test(env[name] ?? ""));
  const options = { keep, placeholders: new Map(brokered.map((name) => [name, env[name] ?? ""])) };
  const digests: Record<string, SettingsDigests> = {};
  function add(path: string, text: string): void {
    view.leftOut.delete(inRealFolder(path));
    view.copies.set(inRealFolder(path), copyOf(path, text));
  }
  for (const file of recipe.settingsFiles ?? []) {
    const copy = copySettings(places, file, options);
    digests[file.path] = copy.digests;
    // The agent will say what is wrong with a file that is not valid, unless it could show other projects.
    const text = copy.text ?? (file.forProject ? undefined : redactedText(file.path, file.path, keep));
    if (text !== undefined) add(file.path, text);
    else view.hideMissing(inRealFolder(file.path));
    if (text === undefined && statOf(file.path)?.size)
      warn(`${file.path} is not valid, so the guard hides it. Mend it to use those settings here.`);
  }
  if (recipe.dotenv && entryAt(recipe.dotenv)) add(recipe.dotenv, copyDotenv(recipe.dotenv, signInVariables, options));
  return digests;
}

/** The agent's own program, unless the command could change it. */
function trustedProgram({ facts }: LaunchContext): string | undefined {
  const [name = ""] = facts.recognition?.agent.commands ?? [];
  const [word = ""] = facts.recognition?.launcher ?? [];
  const program = findProgram(basename(word) === name ? word : name, facts.host);
  return program && !facts.confinement?.canChange(program) ? program : undefined;
}

function prepare(
  agent: OwnAgent,
  view: HomeView,
  env: ChildEnv,
  bubblewrap: string,
  launch: LaunchContext,
): PreparedAgent {
  const { places, recipe, signIn } = agent;
  const links = recipe.mixedConversations && new ConversationLinks(places, recipe.mixedConversations);
  const separate = makeFolders(agent);
  const savedFolders = [...agent.conversations, ...separate.flatMap(({ target }) => target ?? [])];
  const specialFiles = findSpecialFiles(savedFolders);
  const mounts = [...separate, ...(links ? linkMounts(agent, links) : [])];
  const settings = addSettingsCopies(agent, view, env, passedNames(launch.facts.profile));
  const logs: Record<string, string[]> = {};
  for (const log of recipe.logs ?? []) {
    const { text, digests } = copyLog(log, links?.ids ?? new Set());
    view.copies.set(inRealFolder(log.path), copyOf(log.path, text));
    logs[log.path] = digests;
  }
  if (signIn) mounts.push(...signInMounts(recipe, signIn));
  const baseline = signIn?.folder ? takeFolderBaseline(recipe, signIn.folder) : {};

  function begin(named: Readonly<Record<string, string>>): void {
    const uppers = Object.fromEntries(Object.entries(named).map(([root, path]) => [root, realPathOf(path) ?? path]));
    const file = join(launch.folder(), `${RUN_PREFIX}${randomHex(4)}.json`);
    const signInRecord = join(dirname(file), `sign-in-${randomHex(4)}`);
    const programs = { bubblewrap, agent: links && trustedProgram(launch) };
    const common = {
      version: 1,
      places,
      uppers,
      signIn,
      signInRecord,
      savedFolders,
      specialFiles,
      settings,
      logs,
      programs,
    } as const;
    writeAtomically(file, JSON.stringify({ ...common, baseline: withoutContents(baseline), startedAt: Date.now() }));
    // By the file system's clock, which can lag behind the process's.
    const run: AgentRun = { ...common, baseline, startedAt: entryAt(file)?.mtimeMs ?? Date.now() };
    launch.supervisor.defer(() => finishAgentRun(run, recipe));
    if (!signIn) return;
    const written = new Written(uppers);
    linkSignIn(signIn, written, signInRecord);
    launch.supervisor.defer(watchSignIn(signIn, written, signInRecord));
    const { folder } = signIn;
    if (folder) setTimeout(() => removeMountPoints(folder, baseline), MOUNTED_AFTER_MS).unref();
  }
  return { mounts, begin };
}

export function prepareAgent(...args: Parameters<typeof prepare>): PreparedAgent {
  try {
    return prepare(...args);
  } catch (error) {
    if (error instanceof UserError || !(error instanceof Error && "path" in error)) throw error;
    throw new UserError(
      `the guard cannot prepare ${String(error.path)} for the agent (${errorCode(error)}).`,
      "Check its permissions and free space, or use --mask.",
    );
  }
}
