// The layers of a child's environment, in order: inherited, path_prepend, env, secrets, init_script's exports.

import { expandPath, getVariable, type Host, pathsOf, sameName, type Variables } from "../base/host";
import type { Secret } from "../base/secret";
import { isAllowlisted } from "./allowlist";
import type { Decision } from "./decision";
import type { Classification } from "./detect/classify";
import { type ChildEnv, EnvBuilder } from "./env-builder";
import { renumberGitConfig } from "./git-config-variables";
import { BUILT_IN, type Profile, resolveProfile, type SettingsPatch, secretSources, sourceOf } from "./profile";
import { type PriorityRule, RuleEngine } from "./rule-engine";

/** Stands in for a value that only a real launch has. */
export const PENDING = "(known at launch)";

/** What `init_script` changed. */
export interface ScriptExports {
  readonly values: Variables;
  readonly unset: readonly string[];
  /** ScriptExports that were not cached, so that only their class is known. */
  readonly uncachedExports: ReadonlyMap<string, Classification>;
}

export interface ProfileContext {
  readonly host: Host;
  readonly profile: Profile;
  /** The project's root, where relative paths start. */
  readonly root: string;
  /** Undefined if there is no script, or it has not run. */
  readonly exports?: ScriptExports;
}

function prependedPath({ host, profile, root }: ProfileContext, path: string | undefined): string {
  const folders = profile.path_prepend.map((folder) => expandPath(host, folder, root));
  return [...folders, ...(path ? [path] : [])].join(pathsOf(host).delimiter);
}

/** The environment with the profile's layers and no filter: for looking settings up, never for a child. */
export function settingsEnv(context: ProfileContext): Variables {
  const { host, profile, exports } = context;
  const env = new Map(host.env);
  if (profile.path_prepend.length > 0) env.set("PATH", prependedPath(context, getVariable(host, "PATH")));
  for (const [name, value] of [...Object.entries(profile.env), ...(exports?.values ?? [])]) env.set(name, value);
  return env;
}

function layOn(builder: EnvBuilder, judge: RuleEngine, key: "env" | "secrets", values: Variables): void {
  if (values.size === 0) return;
  const reason = key === "env" ? "env sets it" : "secrets resolves it at launch";
  const set: PriorityRule = (name) => ({
    action: "set",
    rule: key,
    reason,
    source: sourceOf(judge.profile, `${key}.${name}`),
  });
  for (const decision of judge.decide(values, set)) builder.record(decision, values.get(decision.name));
}

/** ScriptExports are judged by the same rules as inherited variables, except that a plain one needs no allowlist. */
export function decideExports(judge: RuleEngine, { values, uncachedExports }: ScriptExports): Decision[] {
  const source = sourceOf(judge.profile, "init_script");
  const lead: PriorityRule = (_, [winner]) =>
    ["allowlist", "not-allowlisted", "inherited"].includes(winner?.rule ?? "")
      ? { action: "set", rule: "init-script", reason: "init_script exports it", source }
      : undefined;
  const unseen = [...uncachedExports].map(([name, classification]) => judge.decideOne({ name, classification }, lead));
  return [...judge.decide(values, lead), ...unseen].map((it) => (it.action === "keep" ? { ...it, action: "set" } : it));
}

function layExports(builder: EnvBuilder, judge: RuleEngine, exports: ScriptExports): void {
  const source = sourceOf(judge.profile, "init_script");
  for (const name of exports.unset) {
    builder.override(name, undefined, { rule: "init-script", reason: "init_script unsets it", source });
  }
  for (const decision of decideExports(judge, exports)) {
    // An export that is withheld does not take away what was granted under the same name.
    if (decision.action === "drop" && (builder.value(decision.name) ?? builder.held(decision.name)) !== undefined)
      continue;
    builder.record(decision, exports.values.get(decision.name) ?? PENDING);
  }
}

export function buildEnv(
  judge: RuleEngine,
  context: ProfileContext,
  secrets?: ReadonlyMap<string, Secret>,
): EnvBuilder {
  const { host, profile, exports } = context;
  const builder = new EnvBuilder(host.platform);
  // On Windows, where two spellings are one variable, Node too takes the one that sorts first.
  for (const decision of judge.decide(host.env).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (!builder.decision(decision.name)) builder.record(decision, host.env.get(decision.name));
  }
  if (profile.path_prepend.length > 0) {
    const source = sourceOf(profile, `path_prepend.${profile.path_prepend[0]}`);
    const why = { rule: "path-prepend", reason: "path_prepend adds to it", source };
    builder.override("PATH", prependedPath(context, builder.value("PATH")), why);
  }
  layOn(builder, judge, "env", new Map(Object.entries(profile.env)));
  const resolved = Object.entries(profile.secrets).map(([name, { env }]): [string, string] => [
    name,
    secrets?.get(name)?.reveal() ?? ((env && getVariable(host, env)) || PENDING),
  ]);
  layOn(builder, judge, "secrets", new Map(resolved));
  if (exports) layExports(builder, judge, exports);
  renumberGitConfig(builder);
  return builder;
}

function builderFor(host: Host, name: string, settings: SettingsPatch, root = host.cwd): EnvBuilder {
  const profile = resolveProfile({ name }, undefined, [{ settings, source: () => BUILT_IN }]);
  return buildEnv(new RuleEngine(host, profile), { host, profile, root });
}

/** For envgate's own helpers, or with `permissive` for programs that the user names and that need their sign-ins. */
export function helperEnv(host: Host, kind: "allowlist" | "permissive", env: Record<string, string> = {}): ChildEnv {
  return builderFor(host, kind === "allowlist" ? "delegated" : "permissive", { env }).toEnv();
}

/** These differ from one terminal to the next, and a cached result must not depend on them. */
const OF_THE_SESSION =
  /^(PWD|SHLVL|TERM\w*|COLOR\w+|\w+_COLOR|COLUMNS|LINES|\w*DISPLAY|XAUTHORITY|DBUS_\w+|XDG_(SESSION|CURRENT|RUNTIME)_\w+|WSL_INTEROP|ENVGATE_\w+)$/;

/** What `init_script` starts from: the allowlist and the profile's `env`, with no credential. */
export function scriptEnv({ host, profile, root }: ProfileContext): EnvBuilder {
  const { env, path_prepend, drop } = profile;
  const builder = builderFor(host, "delegated", { env, path_prepend, drop }, root);
  const sources = secretSources(profile).flatMap((source) => source.env ?? []);
  for (const decision of builder.decisions()) {
    const isSecret = decision.class !== "plain" || sources.some((name) => sameName(host, name, decision.name));
    const isOfSession = decision.action === "keep" && OF_THE_SESSION.test(decision.name);
    if (!isSecret && !isOfSession) continue;
    builder.override(decision.name, undefined, {
      rule: "script",
      reason: "no script gets it",
      source: BUILT_IN,
    });
  }
  return builder;
}

export const emptyEnv = (): ChildEnv => new EnvBuilder("").toEnv();

/** The inherited variables that can change what a script exports. */
export const scriptInputs = ({ env }: Host): [string, string][] =>
  [...env].filter(([name]) => isAllowlisted(name, true) && !OF_THE_SESSION.test(name)).sort();
