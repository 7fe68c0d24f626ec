// The layers of a child's environment, in order: inherited, path_prepend, env, secrets, init_script's exports.
import { isAllowlisted } from "./allowlist";
import type { Decision } from "./decision";
import type { Classification } from "./detect/classify";
import { renumberGitConfig } from "./git-pairs";
import { expandPath, getVariable, type Host, pathsOf, sameName, type Variables } from "./host";
import { Judge, type Lead } from "./judge";
import { type ChildEnv, Ledger } from "./ledger";
import { BUILT_IN, type Profile, resolveProfile, type SettingsPatch, secretSources, sourceOf } from "./profile";
import type { Secret } from "./secret";

/** Stands in for a value that only a real launch has. */
export const PENDING = "(known at launch)";

/** What `init_script` changed. */
export interface Exports {
  readonly values: Variables;
  readonly unset: readonly string[];
  /** Exports that were not cached, so that only their class is known. */
  readonly sealed: ReadonlyMap<string, Classification>;
}

export interface Preparation {
  readonly host: Host;
  readonly profile: Profile;
  /** The project's root, where relative paths start. */
  readonly root: string;
  /** Undefined if there is no script, or it has not run. */
  readonly exports?: Exports;
}

function prependedPath({ host, profile, root }: Preparation, path: string | undefined): string {
  const folders = profile.path_prepend.map((folder) => expandPath(host, folder, root));
  return [...folders, ...(path ? [path] : [])].join(pathsOf(host).delimiter);
}

/** The environment with the profile's layers and no filter: for looking settings up, never for a child. */
export function settingsEnv(preparation: Preparation): Variables {
  const { host, profile, exports } = preparation;
  const env = new Map(host.env);
  if (profile.path_prepend.length > 0) env.set("PATH", prependedPath(preparation, getVariable(host, "PATH")));
  for (const [name, value] of [...Object.entries(profile.env), ...(exports?.values ?? [])]) env.set(name, value);
  return env;
}

function layOn(ledger: Ledger, judge: Judge, key: "env" | "secrets", values: Variables): void {
  if (values.size === 0) return;
  const reason = key === "env" ? "env sets it" : "secrets resolves it at launch";
  const set: Lead = (name) => ({ action: "set", rule: key, reason, source: sourceOf(judge.profile, `${key}.${name}`) });
  for (const decision of judge.decide(values, set)) ledger.record(decision, values.get(decision.name));
}

/** Exports are judged by the same rules as inherited variables, except that a plain one needs no allowlist. */
export function judgeExports(judge: Judge, { values, sealed }: Exports): Decision[] {
  const source = sourceOf(judge.profile, "init_script");
  const lead: Lead = (_, [winner]) =>
    ["allowlist", "not-allowlisted", "inherited"].includes(winner?.rule ?? "")
      ? { action: "set", rule: "init-script", reason: "init_script exports it", source }
      : undefined;
  const unseen = [...sealed].map(([name, classification]) => judge.decideOne({ name, classification }, lead));
  return [...judge.decide(values, lead), ...unseen].map((it) => (it.action === "keep" ? { ...it, action: "set" } : it));
}

function layExports(ledger: Ledger, judge: Judge, exports: Exports): void {
  const source = sourceOf(judge.profile, "init_script");
  for (const name of exports.unset) {
    ledger.impose(name, undefined, { rule: "init-script", reason: "init_script unsets it", source });
  }
  for (const decision of judgeExports(judge, exports)) {
    // An export that is withheld does not take away what was granted under the same name.
    if (decision.action === "drop" && (ledger.value(decision.name) ?? ledger.held(decision.name)) !== undefined)
      continue;
    ledger.record(decision, exports.values.get(decision.name) ?? PENDING);
  }
}

export function buildLedger(judge: Judge, preparation: Preparation, secrets?: ReadonlyMap<string, Secret>): Ledger {
  const { host, profile, exports } = preparation;
  const ledger = new Ledger(host.platform);
  // On Windows, where two spellings are one variable, Node too takes the one that sorts first.
  for (const decision of judge.decide(host.env).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (!ledger.decision(decision.name)) ledger.record(decision, host.env.get(decision.name));
  }
  if (profile.path_prepend.length > 0) {
    const source = sourceOf(profile, `path_prepend.${profile.path_prepend[0]}`);
    const why = { rule: "path-prepend", reason: "path_prepend adds to it", source };
    ledger.impose("PATH", prependedPath(preparation, ledger.value("PATH")), why);
  }
  layOn(ledger, judge, "env", new Map(Object.entries(profile.env)));
  const resolved = Object.entries(profile.secrets).map(([name, { env }]): [string, string] => [
    name,
    secrets?.get(name)?.reveal() ?? ((env && getVariable(host, env)) || PENDING),
  ]);
  layOn(ledger, judge, "secrets", new Map(resolved));
  if (exports) layExports(ledger, judge, exports);
  renumberGitConfig(ledger);
  return ledger;
}

function ledgerFor(host: Host, name: string, settings: SettingsPatch, root = host.cwd): Ledger {
  const profile = resolveProfile({ name }, undefined, [{ settings, source: () => BUILT_IN }]);
  return buildLedger(new Judge(host, profile), { host, profile, root });
}

/** For envgate's own helpers, or with `permissive` for programs that the user names and that need their sign-ins. */
export function helperEnv(host: Host, kind: "allowlist" | "permissive", env: Record<string, string> = {}): ChildEnv {
  return ledgerFor(host, kind === "allowlist" ? "delegated" : "permissive", { env }).toEnv();
}

/** These differ from one terminal to the next, and a cached result must not depend on them. */
const OF_THE_SESSION =
  /^(PWD|SHLVL|TERM\w*|COLOR\w+|\w+_COLOR|COLUMNS|LINES|\w*DISPLAY|XAUTHORITY|DBUS_\w+|XDG_(SESSION|CURRENT|RUNTIME)_\w+|WSL_INTEROP|ENVGATE_\w+)$/;

/** What `init_script` starts from: the allowlist and the profile's `env`, with no credential. */
export function scriptLedger({ host, profile, root }: Preparation): Ledger {
  const { env, path_prepend, drop } = profile;
  const ledger = ledgerFor(host, "delegated", { env, path_prepend, drop }, root);
  const sources = secretSources(profile).flatMap((source) => source.env ?? []);
  for (const decision of ledger.decisions()) {
    const isSecret = decision.class !== "plain" || sources.some((name) => sameName(host, name, decision.name));
    const isOfSession = decision.action === "keep" && OF_THE_SESSION.test(decision.name);
    if (!isSecret && !isOfSession) continue;
    ledger.impose(decision.name, undefined, {
      rule: "script",
      reason: "no script gets it",
      source: BUILT_IN,
    });
  }
  return ledger;
}

export const emptyEnv = (): ChildEnv => new Ledger("").toEnv();

/** The inherited variables that can change what a script exports. */
export const scriptInputs = ({ env }: Host): [string, string][] =>
  [...env].filter(([name]) => isAllowlisted(name, true) && !OF_THE_SESSION.test(name)).sort();
