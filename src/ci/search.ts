// The leak search of a job. What it searches for is read before the agent starts, and joined with what the launch resolved.
import { UserError } from "../base/errors";
import type { Host } from "../base/host";
import { sqlite } from "../base/lazy-libraries";
import type { LaunchOptions } from "../config/options";
import { coversCheck } from "../doctor/accepted";
import { settingsOfConfiguration } from "../doctor/leaks";
import { SEARCH_ID } from "../leaks/base-search";
import type { Repository } from "../leaks/examples";
import { LeakSearch, projectsFor } from "../leaks/leak-search";
import { type Collected, collect, type SearchSettings } from "../leaks/targets";
import type { NamedValue } from "../leaks/targets/variables";
import { type Check, skipped } from "../report/check";
import type { AgentLog } from "./agent-log";
import { commitsOf } from "./checkout";

export interface PreparedSearch {
  readonly settings: SearchSettings;
  readonly collected: Collected;
  readonly repositories: readonly Repository[];
  readonly paths: readonly string[];
  readonly isSkipped: boolean;
}

/** `logins` are the tokens that were taken out of the remotes' URLs. */
export async function prepareSearch(
  host: Host,
  options: LaunchOptions,
  paths: readonly string[],
  logins: readonly string[],
) {
  // The doctor reports a broken configuration. The search then has the defaults.
  const configured = await settingsOfConfiguration(host, options).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    return settingsOfConfiguration(host, { project: false, profile: "default" });
  });
  const settings = { ...configured.settings, isCi: true };
  const read = await collect(settings, projectsFor(host, paths));
  const unnamed = logins.filter((login) => !read.variables.some(({ value }) => value === login));
  const collected = {
    ...read,
    variables: [...read.variables, ...unnamed.map((value) => ({ name: "RUNNER_TOKEN", value }))],
  };
  // Loaded now, since the agent may be able to change the file.
  sqlite();
  const isSkipped = configured.accepted.some(({ skip }) => skip.some((pattern) => coversCheck(pattern, SEARCH_ID)));
  const repositories = await commitsOf(host, collected.projects);
  const prepared: PreparedSearch = { settings, collected, repositories, paths, isSkipped };
  return prepared;
}

/** The profile's secrets that come from variables which the job lacks. */
export const lacksVariables = ({ settings: { host, profile } }: PreparedSearch): boolean =>
  Object.values(profile.secrets).some(({ env }) => env !== undefined && !host.env.get(env));

/** `resolved` is undefined if the agent was not started, so that nothing has had the profile's secrets. */
export async function runSearch(
  { settings, collected, repositories, paths, isSkipped }: PreparedSearch,
  log: AgentLog,
  resolved: readonly NamedValue[] | undefined,
): Promise<{ check: Check; logFile: string; isIncomplete: boolean }> {
  const variables = [...collected.variables, ...(resolved ?? [])];
  const profile = resolved ? settings.profile : { ...settings.profile, secrets: {} };
  const isIgnored = isSkipped ? () => true : settings.isIgnored;
  const search = new LeakSearch({ ...settings, profile, isIgnored }, { ...collected, variables }, repositories);
  const logFile = await log.search(
    search,
    (resolved ?? []).map(({ value }) => value),
  );
  if (isSkipped) return { logFile, isIncomplete: false, check: { id: SEARCH_ID, ...skipped("skipped by [doctor]") } };
  await search.searchPaths(paths);
  return { logFile, isIncomplete: search.leftOut > 0, check: { id: SEARCH_ID, ...(await search.verdict()) } };
}
