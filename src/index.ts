import { join } from "node:path";
import { AGENTS } from "./agents";
import { NO_PROGRAM_FACTS, recognise } from "./agents/recognise";
import type { Host } from "./base/host";
import { type GatheredFacts, planLaunch } from "./launch/plan";
import { checkOptions, checkVariables, type OptionTypes } from "./library/arguments";
import { runArguments } from "./library/command-line";
import { runExplain } from "./library/explain";
import type { Decision, ExplainOptions, Explanation, LaunchCommand, LaunchCommandOptions } from "./library/types";
import { type Layer, mergeProfile } from "./policy/profile";
import { agentContext } from "./protections/facts";
import { sha256 } from "./system/hash";

export type * from "./library/types";

const PROFILES = ["shell", "permissive", "default", "delegated"] as const;
const AGENT_KEYS = ["pass", "drop"] as const;

export interface FilterOptions {
  /** `default` if left out. */
  profile?: (typeof PROFILES)[number];
  command?: readonly string[];
  /** Treat the command as this agent. */
  agent?: string;
  agentKey?: (typeof AGENT_KEYS)[number];
  pass?: readonly string[];
  drop?: readonly string[];
  /** As `process.platform`, which is the default. */
  platform?: string;
}

export interface FilterResult {
  env: Record<string, string>;
  /** The command, with any flag that the filter depends on. Spawn this one. */
  command: string[];
  decisions: Decision[];
  warnings: string[];
}

const FILTER_TYPES: OptionTypes<FilterOptions> = {
  profile: PROFILES,
  command: "strings",
  agent: AGENTS.map(({ id }) => id),
  agentKey: AGENT_KEYS,
  pass: "names",
  drop: "names",
  platform: [...new Set(["linux", "darwin", "win32", "freebsd", process.platform])],
};

/** The filter alone, with no file read and no protection. */
const NOTHING_GATHERED = {
  root: "/",
  repository: undefined,
  isInsideAgent: false,
  places: { cache: "/", state: "/", config: "/", configFile: "/" },
  self: { node: "", dist: "" },
  read: () => undefined,
  list: () => undefined,
  sha256,
  protections: [],
  planners: new Map(),
  found: new Map<string, unknown>(),
  reloaded: [],
  warnings: [],
  refusals: [],
};

/** Filters an environment for a child that you spawn yourself. It reads no file and changes nothing. */
export function filterEnv(
  source: Readonly<Record<string, string | undefined>>,
  options: FilterOptions = {},
): FilterResult {
  checkVariables("filterEnv's source", source);
  checkOptions("filterEnv", options, FILTER_TYPES);
  const env = new Map(Object.entries(source).filter((pair): pair is [string, string] => pair[1] !== undefined));
  const undecodable = new Set([...env].filter((pair) => pair.join().includes("\uFFFD")).map(([name]) => name));
  const host: Host = { env, undecodable, cwd: "/", home: "/", platform: options.platform ?? process.platform };
  const layer: Layer = {
    settings: { pass: options.pass?.slice(), drop: options.drop?.slice(), agent_key: options.agentKey ?? undefined },
    source: (key) => `option ${key}`,
  };
  const profile = mergeProfile({ name: options.profile ?? "default" }, [layer]);
  const command = options.command ?? [];
  const identity = recognise(command, options.agent ?? undefined, NO_PROGRAM_FACTS);
  // It writes no files, so the plan must name none.
  const facts: GatheredFacts = { ...NOTHING_GATHERED, host, profile, command, ...identity, isCacheReadOnly: true };
  const plan = planLaunch(facts, {});

  const warnings = [...plan.warnings];
  const agent = identity.recognition?.agent;
  if (agent?.reloads?.(agentContext(facts)).dotenvDefaults) {
    warnings.push(
      `${agent.id} loads .env files, which filterEnv does not read. envgate run keeps their credentials out.`,
    );
  }
  if (command.length === 0 && plan.command.length > 1) {
    warnings.push(`start ${agent?.id} with ${plan.command.slice(1).join(" ")}, or withheld names can return.`);
  }
  return {
    env: { ...plan.env },
    command: command.length > 0 ? [...plan.command] : [],
    decisions: [...plan.decisions],
    warnings,
  };
}

const commandScript = (): string => join(__dirname, "..", "bin", "envgate.js");

/** Resolves to what `envgate explain --json` prints. It reads the user's configuration, and has no effects. */
export function explain(options: ExplainOptions = {}): Promise<Explanation> {
  return runExplain(commandScript(), options);
}

/** The program and arguments that run a command through envgate. Spawn them with the unfiltered environment. */
export function launchCommand(options: LaunchCommandOptions): LaunchCommand {
  return { program: process.execPath, args: [commandScript(), ...runArguments(options)] };
}
