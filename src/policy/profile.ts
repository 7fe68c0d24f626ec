import { UserError } from "../base/errors";
import { didYouMean } from "../base/spelling";

export const INHERIT_MODES = ["all", "non-admin", "non-secret", "allowlist"] as const;
export const AGENT_KEY_MODES = ["pass", "broker", "drop"] as const;
export const HOME_MODES = ["real", "disposable", "persistent"] as const;

export const AUDIT_MODES = ["off", "on", "required"] as const;
export const FAIL_MODES = ["open", "closed"] as const;

export interface ScanSettings {
  readonly enabled: boolean;
  readonly path: string;
  readonly timeout: number;
  readonly fail_mode: (typeof FAIL_MODES)[number];
}

export interface SandboxSettings {
  readonly enabled: boolean;
  readonly read: readonly string[];
  readonly write: readonly string[];
  readonly hide: readonly string[];
}

/** Exactly one of these is given. */
export interface SecretSource {
  readonly command?: readonly string[];
  readonly file?: string;
  readonly env?: string;
}

export interface ToolSettings {
  readonly command?: readonly string[];
  readonly allow?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  readonly secrets?: Readonly<Record<string, SecretSource>>;
  readonly timeout?: number;
}

/** A profile's settings, spelt as in the configuration file. */
export interface Settings {
  readonly description: string;
  readonly inherit: (typeof INHERIT_MODES)[number];
  readonly agent_key: (typeof AGENT_KEY_MODES)[number];
  readonly home: (typeof HOME_MODES)[number];
  readonly audit: (typeof AUDIT_MODES)[number];
  readonly git_helpers: readonly string[];
  readonly pass: readonly string[];
  readonly drop: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly secrets: Readonly<Record<string, SecretSource>>;
  readonly path_prepend: readonly string[];
  readonly program: string;
  readonly args: readonly string[];
  readonly init_script: string;
  readonly init_timeout: number;
  readonly watch: readonly string[];
  readonly scan: ScanSettings;
  readonly sandbox: SandboxSettings;
  readonly tools: Readonly<Record<string, ToolSettings>>;
  /** `path` is the browser's program; empty to look for one. */
  readonly browser: { readonly enabled: boolean; readonly path: string };
}

type Loose<T> = T extends readonly unknown[] | string | number | boolean ? T : Partial<T>;
export type SettingsPatch = { readonly [Key in keyof Settings]?: Loose<Settings[Key]> };

export interface Layer {
  readonly settings: SettingsPatch & { readonly extends?: string };
  /** Where a key of this layer was written, such as `--pass` or `config.toml: profiles.work.pass`. */
  readonly source: (key: string) => string;
}

export interface Profile extends Settings {
  readonly name: string;
  /** By key, and for a list or table also by `key.entry`. */
  readonly sources: ReadonlyMap<string, string>;
}

export const BUILT_IN = "built-in";

const DEFAULTS: Settings = {
  description: "",
  inherit: "non-secret",
  agent_key: "pass",
  home: "real",
  audit: "on",
  git_helpers: [],
  pass: [],
  drop: [],
  env: {},
  secrets: {},
  path_prepend: [],
  program: "sh",
  args: ["-c"],
  init_script: "",
  init_timeout: 30,
  watch: [],
  scan: { enabled: false, path: "tirith", timeout: 10, fail_mode: "open" },
  sandbox: { enabled: false, read: [], write: [], hide: [] },
  tools: {},
  browser: { enabled: false, path: "" },
};

const ISOLATION: SettingsPatch = { inherit: "allowlist", agent_key: "broker", home: "disposable", audit: "required" };

export const BUILT_INS: ReadonlyMap<string, SettingsPatch> = new Map<string, SettingsPatch>([
  ["shell", { description: "A person's own terminal", inherit: "all" }],
  ["permissive", { description: "An agent that may use your ordinary credentials", inherit: "non-admin" }],
  ["default", { description: "An agent you start" }],
  ["delegated", { description: "A subagent or a plugin", inherit: "allowlist", agent_key: "drop" }],
  ["isolated", { description: "An agent that reads untrusted input", ...ISOLATION }],
  ["sandboxed", { description: "The same, enforced by the kernel", ...ISOLATION, sandbox: { enabled: true } }],
]);

/** The layers that configuration files define, by profile, weakest first. */
export type Definitions = ReadonlyMap<string, readonly Layer[]>;

export const profileNames = (definitions: Definitions): string[] => [
  ...new Set([...BUILT_INS.keys(), ...definitions.keys()]),
];

export const hasScript = (profile: Settings): boolean => profile.init_script.trim() !== "";

/** The sources of the profile's own secrets and of its tools'. */
export const secretSources = ({ secrets, tools }: Settings): SecretSource[] =>
  [secrets, ...Object.values(tools).map((tool) => tool.secrets ?? {})].flatMap((table) => Object.values(table));

export const sourceOf = (profile: Profile, key: string): string => profile.sources.get(key) ?? BUILT_IN;

function layersOf(name: string, definitions: Definitions, namedBy: string | undefined, chain: string[]): Layer[] {
  const own = definitions.get(name) ?? [];
  const extending = own.findLast((layer) => layer.settings.extends !== undefined);
  const where = namedBy ? `${namedBy}: ` : "";
  if (chain.includes(name)) {
    throw new UserError(
      `${where}profiles extend each other in a circle: ${[...chain, name].join(" → ")}.`,
      "Make one of them extend a built-in profile.",
    );
  }
  const builtIn = BUILT_INS.get(name);
  if (builtIn && extending) {
    throw new UserError(
      `${extending.source("extends")}: the built-in profile "${name}" cannot extend another.`,
      "Give your profile a new name, and choose it with default_profile.",
    );
  }
  if (builtIn) return [{ settings: builtIn, source: () => BUILT_IN }, ...own];
  if (own.length === 0) {
    throw new UserError(
      `${where}there is no profile "${name}".${didYouMean(name, profileNames(definitions))}`,
      `The profiles are ${profileNames(definitions).join(", ")}.`,
    );
  }
  const parent = extending?.settings.extends ?? "default";
  const inherited = layersOf(parent, definitions, extending?.source("extends"), [...chain, name]);
  return [...inherited, { settings: { description: "" }, source: () => BUILT_IN }, ...own];
}

type Table = Record<string, unknown>;

/** A list of arguments is one value, and so is the source of a secret. */
const isAtomic = (path: string): boolean => /^(args|tools\.[^.]+\.command|(tools\.[^.]+\.)?secrets\..+)$/.test(path);

/** Lists add, tables merge, and the rest replaces. */
function merge(base: unknown, patch: unknown, path: string, note: (path: string, key: string) => void): unknown {
  if (patch === undefined) return base;
  if (typeof patch !== "object" || patch === null || isAtomic(path)) {
    note(path, path);
    return patch;
  }
  if (Array.isArray(patch)) {
    for (const entry of patch) note(`${path}.${entry}`, path);
    return [...new Set([...(Array.isArray(base) ? base : []), ...patch])];
  }
  const table: Table = Object.assign(Object.create(null), base);
  for (const [key, value] of Object.entries(patch)) {
    table[key] = merge(table[key], value, path ? `${path}.${key}` : key, note);
  }
  return table;
}

export interface ProfileChoice {
  readonly name: string;
  readonly reason: string;
  /** The file and key that chose it, if one did. */
  readonly source?: string;
}

export function resolveProfile(
  choice: Omit<ProfileChoice, "reason">,
  definitions: Definitions = new Map(),
  overrides: readonly Layer[] = [],
): Profile {
  const sources = new Map<string, string>();
  let settings: unknown = DEFAULTS;
  for (const layer of [...layersOf(choice.name, definitions, choice.source, []), ...overrides]) {
    const { extends: _parent, ...patch } = layer.settings;
    settings = merge(settings, patch, "", (path, key) => sources.set(path, layer.source(key)));
  }
  const resolved = settings as Settings;
  // The sandbox hides the real home, so turning it on brings another unless one was chosen.
  const needsHome = resolved.sandbox.enabled && resolved.home === "real" && !sources.has("home");
  return { ...resolved, ...(needsHome && { home: "disposable" }), name: choice.name, sources };
}
