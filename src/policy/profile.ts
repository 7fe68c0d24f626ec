import { UserError } from "../base/errors";
import { didYouMean } from "../base/spelling";
import { BUILT_INS } from "./built-in-profiles";
import { CORE_SETTINGS, type CoreSettings, type SettingsPatch } from "./core-settings";
import { defaultsOf, type SecretSource, type SettingTable } from "./setting";

export interface Layer {
  readonly settings: SettingsPatch & { readonly extends?: string };
  /** Where a key of this layer was written, such as `--pass` or `config.toml: profiles.work.pass`. */
  readonly source: (key: string) => string;
}

/** What the protections' settings mean for the rest of envgate, which cannot read those settings themselves. */
export interface Traits {
  readonly home: "real" | "disposable" | "persistent";
  /** The command is to run behind a boundary that the kernel enforces. */
  readonly isConfined: boolean;
  /** The guard is on. With the real home, the command then sees that home without its credentials. */
  readonly isGuarded: boolean;
  /** Secrets are to be taken out of what an agent's model is sent. */
  readonly isMasked: boolean;
  /** The user turned the mask on, by itself or with the guard. Otherwise it is only the default for a known agent. */
  readonly isMaskAskedFor: boolean;
  /** A confined command gets a network of its own, and reaches only the ports that the plan names. */
  readonly hasAllowlist: boolean;
  /** The paths that the user opens to the command or keeps from it, as the user wrote them. */
  readonly paths: Readonly<Record<"read" | "write" | "hide", readonly string[]>>;
  /** The sources of secrets that only envgate's helpers get. */
  readonly helperSecrets: readonly SecretSource[];
}

const NO_TRAITS: Traits = {
  home: "real",
  isConfined: false,
  isGuarded: false,
  isMasked: false,
  isMaskAskedFor: false,
  hasAllowlist: false,
  paths: { read: [], write: [], hide: [] },
  helperSecrets: [],
};

/** `Own` are the settings of the protection that is looking at it. */
export type Profile<Own = unknown> = CoreSettings &
  Own & {
    readonly name: string;
    /** Where each setting was written: by key, and for a list or table also by `key.entry`. */
    readonly sources: ReadonlyMap<string, string>;
    readonly traits: Traits;
  };

export interface ProfileChoice {
  readonly name: string;
  readonly reason: string;
  /** The file and key that chose it, if one did. */
  readonly source?: string;
}

/** The layers that configuration files define, by profile, weakest first. */
export type Definitions = ReadonlyMap<string, readonly Layer[]>;

export const BUILT_IN = "built-in";

export const profileNames = (definitions: Definitions): string[] => [
  ...new Set([...BUILT_INS.keys(), ...definitions.keys()]),
];

export const hasScript = (profile: Profile): boolean => profile.init_script.trim() !== "";

export const hasOwnHome = (profile: Profile): boolean => profile.traits.home !== "real";

export const secretSources = ({ secrets, traits }: Profile): SecretSource[] => [
  ...Object.values(secrets),
  ...traits.helperSecrets,
];

export const sourceOf = (profile: Profile, key: string): string => profile.sources.get(key) ?? BUILT_IN;

export const isSetByUser = (profile: Profile, key: string): boolean => sourceOf(profile, key) !== BUILT_IN;

/** Only what a configuration file could say. */
export function settingsOf({ name: _name, sources: _sources, traits: _traits, ...settings }: Profile): CoreSettings {
  return settings;
}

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

/** A list of arguments is one value, and so is a secret's source. Both occur in named tables too, as in `tools.NAME`. */
const isSingleValue = (path: string): boolean => /^([^.]+\.[^.]+\.)?(args|command|secrets\..+)$/.test(path);

/** Lists add, tables merge, and the rest replaces. */
function merge(base: unknown, patch: unknown, path: string, noteSource: (path: string, key: string) => void): unknown {
  if (patch === undefined) return base;
  if (typeof patch !== "object" || patch === null || isSingleValue(path)) {
    noteSource(path, path);
    return patch;
  }
  if (Array.isArray(patch)) {
    noteSource(path, path);
    for (const entry of patch) noteSource(`${path}.${entry}`, path);
    return [...new Set([...(Array.isArray(base) ? base : []), ...patch])];
  }
  const table: Record<string, unknown> = Object.assign(Object.create(null), base);
  for (const [key, value] of Object.entries(patch)) {
    table[key] = merge(table[key], value, path ? `${path}.${key}` : key, noteSource);
  }
  return table;
}

/** A profile's layers and `overrides`, merged over the defaults of `known`. No protection has set its traits yet. */
export function mergeProfile(
  choice: Omit<ProfileChoice, "reason">,
  overrides: readonly Layer[],
  definitions: Definitions = new Map(),
  known: SettingTable = CORE_SETTINGS,
): Profile {
  const sources = new Map<string, string>();
  let settings: unknown = defaultsOf(known);
  for (const layer of [...layersOf(choice.name, definitions, choice.source, []), ...overrides]) {
    const { extends: _parent, ...patch } = layer.settings;
    settings = merge(settings, patch, "", (path, key) => sources.set(path, layer.source(key)));
  }
  return { ...(settings as CoreSettings), name: choice.name, sources, traits: NO_TRAITS };
}
