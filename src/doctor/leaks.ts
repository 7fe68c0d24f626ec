// Gives the leak search its settings: from a doctor's run, or from the configuration alone.

import type { Host } from "../base/host";
import { isProjectApproved } from "../config/load";
import type { LaunchOptions } from "../config/options";
import { loadConfiguration, resolveProfile, selectProfile } from "../launch/profile";
import { absolutePaths, LeakSearch, projectsFor } from "../leaks/leak-search";
import { collect, runsInCi, type SearchSettings } from "../leaks/targets";
import type { Verdict } from "../report/check";
import { type Acceptance, acceptedByFiles, coversVariable } from "./accepted";
import { type DoctorContext, isIgnored } from "./context";

/** If the configuration is broken, the environment and the files are still searched for. */
export function settingsOfDoctor(doctor: DoctorContext): SearchSettings {
  const { host, launch, configuration } = doctor;
  const profile = launch?.facts.profile ?? resolveProfile({ name: "default" }, new Map());
  const { root } = configuration;
  const exports = launch?.facts.exports;
  return { host, profile, root, exports, isCi: runsInCi(host), isIgnored: (name) => isIgnored(doctor, name) };
}

/** It plans no launch and runs no script. A project's file that is not approved has no say. */
export async function settingsOfConfiguration(host: Host, options: LaunchOptions, ignore: readonly string[] = []) {
  const loaded = await loadConfiguration(host, options);
  const configuration = isProjectApproved(loaded)
    ? loaded
    : await loadConfiguration(host, { ...options, project: false });
  const accepted: Acceptance[] = [{ ignore, skip: [] }, ...acceptedByFiles(configuration)];
  const patterns = accepted.flatMap((it) => it.ignore);
  const settings: SearchSettings = {
    host,
    profile: selectProfile(host, options, configuration).profile,
    root: configuration.root,
    isCi: runsInCi(host),
    isIgnored: (name) => patterns.some((pattern) => coversVariable(host, pattern, name)),
  };
  return { settings, accepted, configFile: configuration.files.at(-1)?.path };
}

const STANDARD_INPUT = "-";

/** The absolute paths among what the user named. */
export function filesAmong(host: Host, given: readonly string[]): string[] {
  const paths = given.filter((path) => path !== STANDARD_INPUT);
  return absolutePaths(host, paths);
}

export async function checkPaths(settings: SearchSettings, given: readonly string[]): Promise<Verdict> {
  const { host } = settings;
  const paths = filesAmong(host, given);
  const search = new LeakSearch(settings, await collect(settings, projectsFor(host, paths)));
  if (given.includes(STANDARD_INPUT)) await search.searchStream("standard input", process.stdin);
  await search.searchPaths(paths);
  return search.verdict();
}
