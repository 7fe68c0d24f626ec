import { NO_PROGRAM_FACTS, recognise } from "./agents/recognise";
import { UserError } from "./base/errors";
import type { Host } from "./base/host";
import { type GatheredFacts, planLaunch } from "./launch/plan";
import type { Decision as PolicyDecision } from "./policy/decision";
import { type Layer, mergeProfile } from "./policy/profile";
import { agentContext } from "./protections/facts";
import { sha256 } from "./system/hash";

/** What happens to a variable. Later releases add rules, so a rule's id is any string. */
export type Decision = PolicyDecision<string>;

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

const OPTION_NAMES = ["profile", "command", "agent", "agentKey", "pass", "drop", "platform"];

/** Callers in plain JavaScript have no types to catch a slip that would leave the filter off. */
function checkOptions(options: FilterOptions): void {
  const requireChoice = (what: string, value: string | undefined, choices: readonly string[]): void => {
    if (value === undefined || choices.includes(value)) return;
    throw new UserError(
      `filterEnv has no ${what} "${value}"; it has ${choices.join(", ")}.`,
      "The rest need envgate run.",
    );
  };
  for (const name of Object.keys(options)) requireChoice("option", name, OPTION_NAMES);
  requireChoice("profile", options.profile, PROFILES);
  requireChoice("agentKey", options.agentKey, AGENT_KEYS);
  requireChoice("platform", options.platform, [...new Set(["linux", "darwin", "win32", "freebsd", process.platform])]);
  for (const name of ["command", "pass", "drop"] as const) {
    if (!Array.isArray(options[name] ?? []))
      throw new UserError(`filterEnv's ${name} must be an array.`, "Wrap it in [].");
  }
  if ([...(options.pass ?? []), ...(options.drop ?? [])].some((entry) => /[\s=,]/.test(entry))) {
    throw new UserError("filterEnv's pass and drop take one name or glob in each entry.", "Split them up.");
  }
}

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
  checkOptions(options);
  const env = new Map(Object.entries(source).filter((pair): pair is [string, string] => pair[1] !== undefined));
  const undecodable = new Set([...env].filter((pair) => pair.join().includes("\uFFFD")).map(([name]) => name));
  const host: Host = { env, undecodable, cwd: "/", home: "/", platform: options.platform ?? process.platform };
  const layer: Layer = {
    settings: { pass: options.pass?.slice(), drop: options.drop?.slice(), agent_key: options.agentKey },
    source: (key) => `option ${key}`,
  };
  const profile = mergeProfile({ name: options.profile ?? "default" }, [layer]);
  const command = options.command ?? [];
  const identity = recognise(command, options.agent, NO_PROGRAM_FACTS);
  const facts: GatheredFacts = { ...NOTHING_GATHERED, host, profile, command, ...identity };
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
