// The library's public types. They must not need Node's own type declarations.
import type { Decision as PolicyDecision } from "../policy/decision";

/** What happens to a variable. Later releases add rules, so a rule's id is any string. */
export type Decision = PolicyDecision<string>;

/** The flags that `envgate run` and `envgate explain` share. */
export interface LaunchOptions {
  /** The agent or other command, with its arguments. */
  command?: readonly string[];
  /** Any profile, built in or the user's. If left out, it is chosen as the command chooses it. */
  profile?: string;
  /** Use this configuration file alone. */
  config?: string;
  /** `false` ignores the project's `envgate.toml`. */
  project?: boolean;
  /** Treat the command as this agent. */
  agent?: string;
  agentKey?: "pass" | "broker" | "drop";
  home?: "real" | "disposable" | "persistent";
  pass?: readonly string[];
  drop?: readonly string[];
  /** Not for secrets: these become arguments, which process listings show. */
  set?: Readonly<Record<string, string | undefined>>;
  /** `false` turns off what the profile turns on. */
  mask?: boolean;
  /** `false` turns off what the profile turns on. */
  guard?: boolean;
  scan?: boolean;
  browser?: boolean;
  grants?: readonly string[];
  allowHosts?: readonly string[];
  allowPorts?: readonly number[];
  publish?: readonly number[];
}

export interface LaunchCommandOptions extends LaunchOptions {
  command: readonly string[];
  /** Leave out the line that names what was withheld. */
  quiet?: boolean;
}

export interface LaunchCommand {
  program: string;
  args: string[];
}

export interface ExplainOptions extends LaunchOptions {
  /** The variables to ask about. If left out, all are listed. */
  names?: readonly string[];
  /** The environment that the launch would start from; `process.env` if left out. */
  env?: Readonly<Record<string, string | undefined>>;
  /** The folder that the launch would start in; the working directory if left out. */
  cwd?: string;
}

export interface ExplainedVariable extends Decision {
  /** For a name that was asked about and is not in the environment: what would happen if it were. */
  ifSet?: Decision;
  /** For a name that was asked about: the project's `.env` files that have it as a key. */
  files?: { path: string; state: "readable" | "masked" | "redacted" | "hidden" | "passed"; masked: boolean }[];
}

/** What `envgate explain --json` prints. */
export interface Explanation {
  version: 1;
  profile: { name: string; reason: string };
  agent: { id: string } | null;
  variables: ExplainedVariable[];
  protections: { id: string; strength: "enforced" | "advisory" | "off"; reason: string }[];
  sandbox: Record<"writable" | "readable" | "hidden" | "redacted", string[]> | null;
  scriptPending: boolean;
  warnings: string[];
  /** Why `run` would refuse this launch. Empty if it would not. */
  refusals: { message: string; remedy: string }[];
  /** The protections add further fields. */
  [field: string]: unknown;
}
