import { isGlob, matchesGlob } from "../base/glob";
import { nameKey } from "../base/host";
import { isAllowlisted, PROXY_NAMES } from "./allowlist";
import type { RuleMatch } from "./decision";
import type { Classification } from "./detect/classify";
import { BUILT_IN, type Profile, sourceOf } from "./profile";

/** The recognised agent, as far as the rules care. */
export interface Recipient {
  readonly id: string;
  readonly signIn: readonly string[];
  readonly settings: readonly string[];
}

export interface Candidate {
  readonly name: string;
  readonly classification: Classification;
}

const ruling = (action: RuleMatch["action"], rule: string, reason: string, source = BUILT_IN): RuleMatch => ({
  action,
  rule,
  reason,
  source,
});

/** The nine rules. The function returned gives every one that matches, in order; the first wins. */
export function rulesFor(profile: Profile, platform: string, recipient?: Recipient): (item: Candidate) => RuleMatch[] {
  const key = (name: string): string => nameKey(platform, name);
  const { inherit } = profile;

  function listed(list: "pass" | "drop", kind: "exact" | "glob"): (item: Candidate) => RuleMatch | undefined {
    const entries = profile[list].filter((entry) => isGlob(entry) === (kind === "glob"));
    if (entries.length === 0) return () => undefined;
    const byName = new Map(entries.map((entry) => [key(entry), entry]));
    return ({ name }) => {
      const entry =
        kind === "exact" ? byName.get(key(name)) : entries.find((glob) => matchesGlob(key(glob), key(name)));
      if (entry === undefined) return undefined;
      const reason = kind === "exact" ? `${list} names it` : `${list} has ${entry}`;
      return ruling(
        list === "pass" ? "keep" : "drop",
        `${list}-${kind}`,
        reason,
        sourceOf(profile, `${list}.${entry}`),
      );
    };
  }

  function dropClasses(classes: string[], applies: boolean): (item: Candidate) => RuleMatch | false {
    return ({ classification: found }) =>
      applies && classes.includes(found.class) && ruling("drop", found.rule, found.reason);
  }

  function signIn({ name, classification }: Candidate): RuleMatch | false {
    if (classification.class === "plain") return false;
    const isProxy = PROXY_NAMES.has(name.toUpperCase());
    if (!isProxy && !recipient?.signIn.some((other) => key(other) === key(name))) return false;
    const role = isProxy ? "it is the proxy's sign-in" : `${recipient?.id} signs in with it`;
    const [action, reason] = (
      {
        pass: ["keep", role],
        broker: [isProxy ? "drop" : "broker", `${role}, which only the broker uses`],
        drop: ["drop", `${role}, but agent_key is drop`],
      } as const
    )[profile.agent_key];
    return ruling(action, isProxy ? "proxy-sign-in" : "agent-sign-in", reason, sourceOf(profile, "agent_key"));
  }

  function allowed({ name }: Candidate): RuleMatch | false | undefined {
    if (isAllowlisted(name, profile.home === "real")) return ruling("keep", "allowlist", "it is on the allowlist");
    const isSetting = recipient?.settings.some((pattern) => matchesGlob(pattern, name.toUpperCase()));
    return isSetting && ruling("keep", "agent-setting", `it is a setting of ${recipient?.id}`);
  }

  const rest =
    inherit === "allowlist"
      ? ruling("drop", "not-allowlisted", "it is not on the allowlist", sourceOf(profile, "inherit"))
      : ruling("keep", "inherited", `inherit is ${inherit}`, sourceOf(profile, "inherit"));
  const passGlob = listed("pass", "glob");

  const rules = [
    dropClasses(["own"], true),
    listed("drop", "exact"),
    listed("pass", "exact"),
    listed("drop", "glob"),
    dropClasses(["admin"], inherit !== "all"),
    signIn,
    dropClasses(["credential", "handle"], inherit !== "all" && inherit !== "non-admin"),
    (item: Candidate) => passGlob(item) ?? allowed(item),
    () => rest,
  ];
  return (item) => rules.map((rule) => rule(item)).filter(Boolean) as RuleMatch[];
}
