import { AGENTS } from "../agents";
import { type ProgramFacts, recognise } from "../agents/recognise";
import { UserError } from "../base/errors";
import type { Host } from "../base/host";
import { type Configuration, loadConfiguration, type ProjectFile } from "../config/load";
import { cacheFolder, configFolder, stateFolder } from "../config/locations";
import { type LaunchOptions, overridesFrom } from "../config/options";
import { repositoryRoot } from "../config/project";
import { agentMarker, chooseProfile } from "../policy/choose";
import { type ProfileContext, type ScriptExports, settingsEnv } from "../policy/environment";
import { hasScript, type Profile, type ProfileChoice, resolveProfile } from "../policy/profile";
import type { LaunchFacts } from "../protections/facts";
import type { SnapshotCache } from "../snapshot/cache";
import { listFolder, peekText, realPathOf, statOf } from "../system/files";
import { sha256 } from "../system/hash";
import { findProgram, isScript } from "../system/program";
import { agentContext } from "./plan";
import { readReloaded } from "./reloads";

export interface Selection {
  readonly configuration: Configuration;
  readonly choice: ProfileChoice;
  readonly profile: Profile;
  /** The variable that shows envgate runs inside an agent, if it does. */
  readonly marker: string | undefined;
}

export interface Gathered extends Selection {
  readonly facts: LaunchFacts;
  readonly snapshots: SnapshotCache | undefined;
  /** The doctor's probe, which stores and logs nothing. */
  readonly isRehearsal?: boolean;
  /** The facts again, once `init_script` has run: its PATH may lead to another program. */
  withExports(exports: ScriptExports): Promise<LaunchFacts>;
}

export function choose(
  host: Host,
  options: LaunchOptions,
  { choices }: Configuration,
): Pick<Selection, "choice" | "marker"> {
  const marker = agentMarker(host, AGENTS);
  return { marker, choice: chooseProfile(host, { flag: options.profile, marker, configured: choices }) };
}

export function selectProfile(host: Host, options: LaunchOptions, configuration: Configuration): Selection {
  const { definitions } = configuration;
  // A mistake in a profile that is not used today should not wait for the day that it is.
  for (const name of definitions.keys()) resolveProfile({ name }, definitions);
  const { choice, marker } = choose(host, options, configuration);
  return { configuration, choice, marker, profile: resolveProfile(choice, definitions, overridesFrom(host, options)) };
}

export function unapproved({ path, approval }: ProjectFile): UserError {
  return new UserError(
    `${path} ${approval === "new" ? "is not approved" : "has changed since it was approved"}.`,
    "Approve it with: envgate profile trust (or ignore it with --no-project)",
  );
}

function programFacts(context: ProfileContext): ProgramFacts {
  const searched = { ...context.host, env: settingsEnv(context) };
  const locate = (word: string): string | undefined =>
    findProgram(word, searched) ?? (word.includes("/") ? word : undefined);
  return { realPath: (word) => realPathOf(locate(word) ?? ""), isScript: (word) => isScript(locate(word) ?? "") };
}

/** Each file is read once, so that planning twice gives the same answer. */
function frozen<T>(look: (path: string) => T | undefined): (path: string) => T | undefined {
  const seen = new Map<string, T | undefined>();
  return (path) => (seen.has(path) ? seen : seen.set(path, look(path))).get(path);
}

/** Inside an agent, envgate only hands on what it received. */
function withoutSecrets(profile: Profile, warnings: string[]): Profile {
  const tools = Object.entries(profile.tools).filter(([, tool]) => Object.keys(tool.secrets ?? {}).length === 0);
  const lacking = Object.keys(profile.tools).filter((name) => !tools.some(([other]) => other === name));
  const names = [...Object.keys(profile.secrets), ...lacking.map((name) => `tools.${name}`)];
  if (names.length > 0) warnings.push(`inside an agent no secrets are resolved, so not ${names.join(", ")}.`);
  if (profile.browser.enabled) warnings.push("inside an agent there is no browser, since it holds your sign-ins.");
  return { ...profile, secrets: {}, tools: Object.fromEntries(tools), browser: { ...profile.browser, enabled: false } };
}

const ownPlaces = (host: Host, { userPath }: Configuration) => ({
  configuration: [configFolder(host), userPath],
  repository: repositoryRoot(host),
});

/** Collects everything that the plan depends on. It reads files and runs nothing. */
export async function gather(
  host: Host,
  options: LaunchOptions,
  command: readonly string[],
  loaded?: Configuration,
): Promise<Gathered> {
  const selection = selectProfile(host, options, loaded ?? (await loadConfiguration(host, options)));
  const { root, project, vanished } = selection.configuration;
  const refusals = project && project.approval !== "approved" ? [unapproved(project)] : [];
  const warnings = vanished ? [`${vanished} was approved and is gone. If that is right: envgate profile untrust`] : [];
  const profile = selection.marker ? withoutSecrets(selection.profile, warnings) : selection.profile;
  const surroundings = {
    agents: AGENTS,
    sha256,
    self: { node: process.execPath, dist: __dirname },
    places: { cache: cacheFolder(host), state: stateFolder(host) },
    read: frozen((path) => peekText(path)),
    list: frozen((path) => (statOf(path)?.isDirectory() ? listFolder(path) : undefined)),
  };

  async function withExports(exports: ScriptExports | undefined): Promise<LaunchFacts> {
    const context = { host, profile, root, exports };
    const known = {
      ...context,
      ...recognise(command, options.agent, programFacts(context)),
      command,
      ...surroundings,
    };
    const all = known.recognition?.agent.reloads?.(agentContext(known));
    // In a separate home, only the files found from the working directory are still read.
    const reloads = all && profile.home !== "real" ? { yielding: all.yielding } : all;
    const facts = { ...known, warnings, refusals, reloaded: reloads ? await readReloaded(host, reloads) : [] };
    // Surveyed again after the script, which may have moved things.
    return profile.sandbox.enabled
      ? (await import("../protections/sandbox/survey")).withLayout(facts, ownPlaces(host, selection.configuration))
      : facts;
  }

  const snapshots = hasScript(profile)
    ? new (await import("../snapshot/cache")).SnapshotCache(cacheFolder(host), { host, profile, root })
    : undefined;
  return { ...selection, snapshots, withExports, facts: await withExports(snapshots?.read()) };
}
