// The layers of a child's environment, in order: inherited, path_prepend, env, secrets, init_script's exports.
import { expandPath, getVariable, type Host, pathsOf, type Variables } from "../base/host";
import type { Secret } from "../base/secret";
import type { Decision, RuleId } from "./decision";
import type { Classification } from "./detect/classify";
import { EnvBuilder } from "./env-builder";
import { renumberGitConfig } from "./git-config-variables";
import { type Profile, sourceOf } from "./profile";
import type { PriorityRule, RuleEngine } from "./rule-engine";

/** The placeholder for a value that only a real launch has. */
export const PENDING = "(known at launch)";

/** What `init_script` changed. */
export interface ScriptExports {
  readonly values: Variables;
  readonly unset: readonly string[];
  /** Exports that were not cached, so that only their class is known. */
  readonly uncachedExports: ReadonlyMap<string, Classification>;
}

/** A profile, and where it is applied. */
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
  if (path) folders.push(path);
  return folders.join(pathsOf(host).delimiter);
}

/** The environment with the profile's layers and no filter: for looking settings up, never for a child. */
export function settingsEnv(context: ProfileContext): Variables {
  const { host, profile, exports } = context;
  const env = new Map(host.env);
  if (profile.path_prepend.length > 0) env.set("PATH", prependedPath(context, getVariable(host, "PATH")));
  for (const [name, value] of [...Object.entries(profile.env), ...(exports?.values ?? [])]) env.set(name, value);
  return env;
}

function addInherited(builder: EnvBuilder, rules: RuleEngine): void {
  const { env } = rules.host;
  // On Windows, where two spellings are one variable, Node too takes the one that sorts first.
  const decisions = rules.decide(env).sort((a, b) => (a.name < b.name ? -1 : 1));
  for (const decision of decisions) {
    if (!builder.decision(decision.name)) builder.record(decision, env.get(decision.name));
  }
}

function addPathPrepend(builder: EnvBuilder, context: ProfileContext): void {
  const [first] = context.profile.path_prepend;
  if (first === undefined) return;
  builder.override({
    name: "PATH",
    value: prependedPath(context, builder.value("PATH")),
    rule: "path-prepend",
    reason: "path_prepend adds to it",
    source: sourceOf(context.profile, `path_prepend.${first}`),
  });
}

function addFromProfile(builder: EnvBuilder, rules: RuleEngine, key: "env" | "secrets", values: Variables): void {
  if (values.size === 0) return;
  const reason = key === "env" ? "env sets it" : "secrets resolves it at launch";
  const setByProfile: PriorityRule = (name) => ({
    action: "set",
    rule: key,
    reason,
    source: sourceOf(rules.profile, `${key}.${name}`),
  });
  for (const decision of rules.decide(values, setByProfile)) builder.record(decision, values.get(decision.name));
}

function secretValues({ host, profile }: ProfileContext, resolved?: ReadonlyMap<string, Secret>): Variables {
  const values = new Map<string, string>();
  for (const [name, source] of Object.entries(profile.secrets)) {
    const inherited = source.env && getVariable(host, source.env);
    values.set(name, resolved?.get(name)?.reveal() ?? (inherited || PENDING));
  }
  return values;
}

/** The rules that decide a plain variable which the profile does not name. */
const DEFAULT_RULES: readonly (RuleId | undefined)[] = ["allowlist", "not-allowlisted", "inherited"];

/** Exports go through the same rules as inherited variables, except that a plain one needs no allowlist. */
export function decideExports(rules: RuleEngine, { values, uncachedExports }: ScriptExports): Decision[] {
  const source = sourceOf(rules.profile, "init_script");
  const setByScript: PriorityRule = (_name, [winner]) =>
    DEFAULT_RULES.includes(winner?.rule)
      ? { action: "set", rule: "init-script", reason: "init_script exports it", source }
      : undefined;
  const decisions = [
    ...rules.decide(values, setByScript),
    ...[...uncachedExports].map(([name, classification]) => rules.decideOne({ name, classification }, setByScript)),
  ];
  return decisions.map((it) => (it.action === "keep" ? { ...it, action: "set" } : it));
}

function addExports(builder: EnvBuilder, rules: RuleEngine, exports: ScriptExports): void {
  const source = sourceOf(rules.profile, "init_script");
  for (const name of exports.unset) {
    builder.override({ name, value: undefined, rule: "init-script", reason: "init_script unsets it", source });
  }
  for (const decision of decideExports(rules, exports)) {
    const isGranted = (builder.value(decision.name) ?? builder.heldValue(decision.name)) !== undefined;
    // An export that is withheld does not take away what was granted under the same name.
    if (decision.action === "drop" && isGranted) continue;
    builder.record(decision, exports.values.get(decision.name) ?? PENDING);
  }
}

export function buildEnv(
  rules: RuleEngine,
  context: ProfileContext,
  secrets?: ReadonlyMap<string, Secret>,
): EnvBuilder {
  const builder = new EnvBuilder(context.host.platform);
  addInherited(builder, rules);
  addPathPrepend(builder, context);
  addFromProfile(builder, rules, "env", new Map(Object.entries(context.profile.env)));
  addFromProfile(builder, rules, "secrets", secretValues(context, secrets));
  if (context.exports) addExports(builder, rules, context.exports);
  renumberGitConfig(builder);
  return builder;
}
