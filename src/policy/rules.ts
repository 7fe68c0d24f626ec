// The nine rules that decide what happens to a variable. docs/configuration.md lists them in the same order.
import { isGlob, matchesGlob } from "../base/glob";
import { nameKey } from "../base/host";
import { DESKTOP_NAMES, isAllowlisted, PROXY_NAMES } from "./allowlist";
import type { RuleId, RuleMatch, VariableClass } from "./decision";
import type { Classification } from "./detect/classify";
import { BUILT_IN, hasOwnHome, type Profile, sourceOf } from "./profile";

/** What the rules must know of agents. */
export interface AgentNames {
  /** The variables that move an agent's home. Every command gets them, since any command may start an agent. */
  readonly homeVariables: readonly string[];
  /** The agent that the command is, if it is one. */
  readonly recognised?: {
    readonly id: string;
    readonly signIn: readonly string[];
    readonly settings: readonly string[];
  };
}

export interface Candidate {
  readonly name: string;
  readonly classification: Classification;
}

type Rule = (candidate: Candidate) => RuleMatch | undefined;

function match(action: RuleMatch["action"], rule: RuleId, reason: string, source = BUILT_IN): RuleMatch {
  return { action, rule, reason, source };
}

const neverMatches: Rule = () => undefined;

function listRule(profile: Profile, platform: string, list: "pass" | "drop", kind: "exact" | "glob"): Rule {
  const entries = profile[list].filter((entry) => isGlob(entry) === (kind === "glob"));
  if (entries.length === 0) return neverMatches;
  const byKey = new Map(entries.map((entry) => [nameKey(platform, entry), entry]));
  const findGlob = (key: string): string | undefined =>
    entries.find((glob) => matchesGlob(nameKey(platform, glob), key));
  return ({ name }) => {
    const key = nameKey(platform, name);
    const entry = kind === "exact" ? byKey.get(key) : findGlob(key);
    if (entry === undefined) return undefined;
    const reason = kind === "exact" ? `${list} names it` : `${list} has ${entry}`;
    return match(list === "pass" ? "keep" : "drop", `${list}-${kind}`, reason, sourceOf(profile, `${list}.${entry}`));
  };
}

function dropClasses(...classes: VariableClass[]): Rule {
  return ({ classification }) =>
    classes.includes(classification.class) ? match("drop", classification.rule, classification.reason) : undefined;
}

function signInRule(profile: Profile, platform: string, { recognised }: AgentNames): Rule {
  const signInKeys = new Set(recognised?.signIn.map((name) => nameKey(platform, name)));
  const source = sourceOf(profile, "agent_key");
  return ({ name, classification }) => {
    if (classification.class === "plain") return undefined;
    const isProxy = PROXY_NAMES.has(name.toUpperCase());
    if (!isProxy && !signInKeys.has(nameKey(platform, name))) return undefined;
    const rule = isProxy ? "proxy-sign-in" : "agent-sign-in";
    const role = isProxy ? "it is the proxy's sign-in" : `${recognised?.id} signs in with it`;
    if (profile.agent_key === "pass") return match("keep", rule, role, source);
    if (profile.agent_key === "drop") return match("drop", rule, `${role}, but agent_key is drop`, source);
    return match(isProxy ? "drop" : "broker", rule, `${role}, which only the broker uses`, source);
  };
}

function allowlistRule(profile: Profile, { homeVariables, recognised }: AgentNames): Rule {
  const more = hasOwnHome(profile) ? homeVariables : [...homeVariables, ...DESKTOP_NAMES];
  return ({ name }) => {
    if (isAllowlisted(name, more)) return match("keep", "allowlist", "it is on the allowlist");
    const isSetting = recognised?.settings.some((pattern) => matchesGlob(pattern, name.toUpperCase()));
    return isSetting ? match("keep", "agent-setting", `it is a setting of ${recognised?.id}`) : undefined;
  };
}

function inheritRule(profile: Profile): Rule {
  const source = sourceOf(profile, "inherit");
  const result =
    profile.inherit === "allowlist"
      ? match("drop", "not-allowlisted", "it is not on the allowlist", source)
      : match("keep", "inherited", `inherit is ${profile.inherit}`, source);
  return () => result;
}

/** The function returned gives every rule that matches, in order. The first wins. */
export function rulesFor(profile: Profile, platform: string, agents: AgentNames): (item: Candidate) => RuleMatch[] {
  const inheritsAdmin = profile.inherit === "all";
  const inheritsCredentials = inheritsAdmin || profile.inherit === "non-admin";
  const passGlob = listRule(profile, platform, "pass", "glob");
  const allowlist = allowlistRule(profile, agents);
  const rules: Rule[] = [
    dropClasses("own"),
    listRule(profile, platform, "drop", "exact"),
    listRule(profile, platform, "pass", "exact"),
    listRule(profile, platform, "drop", "glob"),
    inheritsAdmin ? neverMatches : dropClasses("admin"),
    signInRule(profile, platform, agents),
    inheritsCredentials ? neverMatches : dropClasses("credential", "handle"),
    (candidate) => passGlob(candidate) ?? allowlist(candidate),
    inheritRule(profile),
  ];
  return (candidate) => rules.map((rule) => rule(candidate)).filter((it) => it !== undefined);
}
