// Turns the library's options into envgate's own command line.
import { UserError } from "../base/errors";
import { checkOptions, type OptionTypes } from "./arguments";
import type { ExplainOptions, LaunchCommandOptions, LaunchOptions } from "./types";

const LAUNCH_TYPES: OptionTypes<LaunchOptions> = {
  command: "strings",
  profile: "string",
  config: "string",
  project: "boolean",
  agent: "string",
  agentKey: ["pass", "broker", "drop"],
  home: ["real", "disposable", "persistent"],
  pass: "names",
  drop: "names",
  set: "variables",
  mask: "boolean",
  guard: "boolean",
  scan: "boolean",
  browser: "boolean",
  grants: "names",
  allowHosts: "names",
  allowPorts: "ports",
  publish: "ports",
};

/** Joined with `=`, a value that starts with a dash cannot be taken for a flag, by envgate or by Node. */
function valued(flag: string, values: string | readonly (string | number)[] | undefined): string[] {
  return [values ?? []].flat().map((value) => `--${flag}=${value}`);
}

const flagIf = (isGiven: boolean | undefined, flag: string): string[] => (isGiven ? [`--${flag}`] : []);

function launchFlags(options: LaunchOptions): string[] {
  const set = Object.entries(options.set ?? {}).filter(([, value]) => value !== undefined);
  const assignments = set.map((pair) => pair.join("="));
  return [
    ...valued("profile", options.profile),
    ...valued("config", options.config),
    ...flagIf(options.project === false, "no-project"),
    ...valued("agent", options.agent),
    ...valued("agent-key", options.agentKey),
    ...valued("home", options.home),
    ...valued("pass", options.pass),
    ...valued("drop", options.drop),
    ...valued("set", assignments),
    ...flagIf(options.mask, "mask"),
    ...flagIf(options.mask === false, "no-mask"),
    ...flagIf(options.guard, "guard"),
    ...flagIf(options.guard === false, "no-guard"),
    ...flagIf(options.scan, "scan"),
    ...flagIf(options.browser, "browser"),
    ...valued("grant", options.grants),
    ...valued("allow-host", options.allowHosts),
    ...valued("allow-port", options.allowPorts),
    ...valued("publish", options.publish),
  ];
}

export function runArguments(options: LaunchCommandOptions): string[] {
  checkOptions("launchCommand", options, { ...LAUNCH_TYPES, quiet: "boolean" });
  if (!options.command?.[0])
    throw new UserError("launchCommand's command must name a program.", 'For example: { command: ["claude"] }');
  return ["run", ...launchFlags(options), ...flagIf(options.quiet, "quiet"), "--", ...options.command];
}

export function explainArguments(options: ExplainOptions): string[] {
  checkOptions("explain", options, { ...LAUNCH_TYPES, names: "names", env: "variables", cwd: "string" });
  const names = options.names ?? [];
  const flagAt = names.findIndex((name) => name === "" || name.startsWith("-"));
  if (flagAt >= 0) throw new UserError(`explain's names[${flagAt}] is not a variable's name.`, "Leave it out.");
  return ["explain", "--json", ...launchFlags(options), ...names, "--", ...(options.command ?? [])];
}
