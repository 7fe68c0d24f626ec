// Collects everything that the plan depends on. It changes nothing.

import { constants } from "node:fs";
import { type ProgramFacts, recognise } from "../agents/recognise";
import { UserError } from "../base/errors";
import { ancestors, type Host } from "../base/host";
import { memoized } from "../base/memoized";
import type { Configuration } from "../config/load";
import { cacheFolder, configFolder, stateFolder } from "../config/locations";
import type { LaunchOptions } from "../config/options";
import { repositoryRoot } from "../config/project";
import { type ProfileContext, type ScriptExports, settingsEnv } from "../policy/environment";
import { hasOwnHome, hasScript, type Profile } from "../policy/profile";
import type { ReloadedFile } from "../policy/reloads";
import { PROTECTIONS } from "../protections";
import { agentContext, type LaunchFacts } from "../protections/facts";
import type { LaunchContext } from "../protections/launch-context";
import type { Planner } from "../protections/protection";
import type { SnapshotCache } from "../snapshot/cache";
import { canAccess, listFolder, realPathOf, statOf, tryReadText } from "../system/files";
import { sha256 } from "../system/hash";
import { findProgram, isScript } from "../system/program";
import type { GatheredFacts } from "./plan";
import { loadConfiguration, type Selection, selectProfile, unapproved } from "./profile";
import { readReloaded } from "./reloads";

export interface LaunchRequest {
  readonly host: Host;
  readonly options: LaunchOptions;
  readonly command: readonly string[];
  /** Read from the files if left out. */
  readonly configuration?: Configuration;
  /** The doctor's probe, which prompts for nothing, stores nothing and logs nothing. */
  readonly isProbe?: boolean;
  /** Only warnings and errors are printed. */
  readonly isQuiet?: boolean;
  readonly onSecret?: LaunchContext["onSecret"];
}

export interface Gathered extends Selection {
  readonly facts: GatheredFacts;
  /** Undefined if the profile has no `init_script`. */
  readonly snapshots: SnapshotCache | undefined;
  /** The facts again, once `init_script` has run: it may have changed PATH, or moved files. */
  withExports(exports: ScriptExports): Promise<GatheredFacts>;
}

function programFacts(context: ProfileContext): ProgramFacts {
  const searched = { ...context.host, env: settingsEnv(context) };
  const locate = (word: string): string => findProgram(word, searched) ?? (word.includes("/") ? word : "");
  return { realPath: (word) => realPathOf(locate(word)), isScript: (word) => isScript(locate(word)) };
}

function canWriteIn(host: Host, folder: string): boolean {
  const nearest = ancestors(host, folder).find(statOf) ?? folder;
  return statOf(nearest)?.isDirectory() === true && canAccess(nearest, constants.W_OK);
}

function effectiveProfile({ profile, marker }: Selection, { isProbe }: LaunchRequest): Profile {
  // Inside an agent, envgate only hands on what it received.
  const secrets = marker || isProbe ? {} : profile.secrets;
  const probeSettings = isProbe ? PROTECTIONS.map((it) => it.probeSettings?.(profile)) : [];
  return Object.assign({ ...profile, secrets }, ...probeSettings);
}

function selectionWarnings({ configuration: { vanished }, profile, marker }: Selection): string[] {
  const warnings: string[] = [];
  if (vanished) warnings.push(`${vanished} was approved and is gone. If that is right: envgate profile untrust`);
  const names = Object.keys(profile.secrets).join(", ");
  if (marker && names) warnings.push(`inside an agent no secrets are resolved, so not ${names}.`);
  return warnings;
}

function reloadedFiles(facts: LaunchFacts): ReloadedFile[] {
  const reloads = facts.recognition?.agent.reloads?.(agentContext(facts));
  if (!reloads) return [];
  // A separate home has none of the user's files, and the guard takes the secrets out of them.
  const hasNoneInHome = hasOwnHome(facts.profile) || facts.profile.traits.isGuarded;
  return readReloaded(facts.host, hasNoneInHome ? { dotenvDefaults: reloads.dotenvDefaults } : reloads);
}

type Answers = Pick<GatheredFacts, "planners" | "found" | "confinement" | "refusals">;

/** A protection that cannot be had is a refusal, so that `explain` and `doctor` can still report the rest. */
async function askProtections(facts: LaunchFacts): Promise<Answers> {
  const planners = new Map<string, Planner>();
  const found = new Map<string, unknown>();
  const refusals: UserError[] = [];
  let confinement: LaunchFacts["confinement"];
  for (const protection of PROTECTIONS.filter((it) => it.isOn(facts))) {
    planners.set(protection.id, await protection.loadPlanner());
    try {
      const result = await protection.gather?.(facts);
      if (result) found.set(protection.id, result.found);
      confinement ??= result?.confinement;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      refusals.push(error);
    }
  }
  return { planners, found, confinement, refusals };
}

async function openSnapshots(context: ProfileContext): Promise<SnapshotCache | undefined> {
  if (!hasScript(context.profile)) return undefined;
  const { SnapshotCache } = await import("../snapshot/cache");
  return new SnapshotCache(cacheFolder(context.host), context);
}

export async function gather(request: LaunchRequest): Promise<Gathered> {
  const { host, options, command } = request;
  const configuration = request.configuration ?? (await loadConfiguration(host, options));
  const selection = selectProfile(host, options, configuration);
  const { root, project, userPath } = configuration;
  const profile = effectiveProfile(selection, request);
  const unchanging = {
    host,
    profile,
    root,
    command,
    isInsideAgent: selection.marker !== undefined,
    repository: repositoryRoot(host),
    places: { cache: cacheFolder(host), state: stateFolder(host), config: configFolder(host), configFile: userPath },
    isCacheReadOnly: !canWriteIn(host, cacheFolder(host)),
    self: { node: process.execPath, dist: __dirname },
    // Each path is looked at once, so that planning twice gives the same answer.
    read: memoized((path) => tryReadText(path)),
    list: memoized((path) => (statOf(path)?.isDirectory() ? listFolder(path) : undefined)),
    sha256,
  };
  const approvalRefusals = project && project.approval !== "approved" ? [unapproved(project)] : [];

  async function withExports(exports: ScriptExports | undefined): Promise<GatheredFacts> {
    const identity = recognise(command, options.agent, programFacts({ host, profile, root, exports }));
    const facts = { ...unchanging, ...identity, exports };
    const { planners, found, confinement, refusals } = await askProtections(facts);
    return {
      ...facts,
      protections: PROTECTIONS,
      planners,
      found,
      confinement,
      reloaded: reloadedFiles(facts),
      warnings: selectionWarnings(selection),
      refusals: [...approvalRefusals, ...refusals],
    };
  }

  const snapshots = await openSnapshots({ host, profile, root });
  return { ...selection, snapshots, withExports, facts: await withExports(snapshots?.read()) };
}
