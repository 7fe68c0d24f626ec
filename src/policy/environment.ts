import type { Decision, Ruling } from "./decision";
import { type Classification, classifyAll } from "./detect/classify";
import { isBlank, isPath } from "./detect/texture";
import { renumberGitConfig } from "./git-config";
import { wordSet } from "./glob";
import { type Host, nameKey, type Variables } from "./host";
import { type ChildEnv, Ledger } from "./ledger";
import { BUILT_IN, type Profile, resolveProfile, sourceOf } from "./profile";
import { type Recipient, rulesFor } from "./rules";

/** These steer one launch. Inherited, they would steer a launch from inside the agent too. */
const LAUNCH_SETTINGS = wordSet("ENVGATE_PROFILE ENVGATE_CONFIG ENVGATE_PASS_ENV");

const builtInDrop = (rule: string, reason: string): Ruling => ({ action: "drop", rule, reason, source: BUILT_IN });

function decisionOf(name: string, classification: Classification, [winner, ...beat]: Ruling[]): Decision {
  if (!winner) throw new Error("the last rule matches every variable");
  const { action, rule, reason, source } = winner;
  const missedGlob = action === "drop" && rule === classification.rule && beat.some((it) => it.rule === "pass-glob");
  return {
    name,
    action,
    class: classification.class,
    rule,
    reason: missedGlob ? `${reason}; a glob in pass matched, but a glob never passes one` : reason,
    source,
    classReason: classification.reason,
    withheld: action === "drop" || action === "broker",
    beat,
  };
}

/** Applies the rules to variables from anywhere: the inherited ones, the profile's, or a file's. */
export class Judge {
  readonly #rules: ReturnType<typeof rulesFor>;

  constructor(
    readonly host: Host,
    readonly profile: Profile,
    readonly recipient?: Recipient,
  ) {
    this.#rules = rulesFor(profile, host.platform, recipient);
  }

  /** `lead` is a ruling that beats the nine rules, though not what is never handed on. */
  decide(variables: Variables, lead?: (name: string, rulings: Ruling[]) => Ruling | undefined): Decision[] {
    const isInherited = variables === this.host.env;
    return [...classifyAll(variables, isInherited ? undefined : this.host.env)].map(([name, found]) => {
      const classification = this.#asSignIn(name, variables.get(name) ?? "", found);
      const rulings = this.#rules({ name, classification });
      const leading = classification.class === "own" ? undefined : lead?.(name, rulings);
      if (leading) rulings.unshift(leading);
      if (LAUNCH_SETTINGS.has(name.toUpperCase())) {
        rulings.unshift(builtInDrop("launch-setting", "it applies to this launch only"));
      } else if (isInherited && this.host.undecodable.has(name)) {
        rulings.unshift(builtInDrop("undecodable", "it is not UTF-8, and Node would corrupt it"));
      }
      return decisionOf(name, classification, rulings);
    });
  }

  /** Whatever an agent signs in with is a credential, however it is called. */
  #asSignIn(name: string, value: string, found: Classification): Classification {
    if (found.class !== "plain" || !this.recipient?.signIn.includes(name) || isBlank(value) || isPath(value))
      return found;
    return { class: "credential", rule: "credential-sign-in", reason: `${this.recipient.id} signs in with it` };
  }
}

/** The inherited variables under the nine rules, with the profile's `env` on top. */
export function buildLedger(judge: Judge): Ledger {
  const { host, profile } = judge;
  const ledger = new Ledger(host.platform);
  // On Windows, where two spellings are one variable, Node too takes the one that sorts first.
  for (const decision of judge.decide(host.env).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (!ledger.decision(decision.name)) ledger.record(decision, host.env.get(decision.name));
  }
  renumberGitConfig(ledger);

  const literals = new Map(Object.entries(profile.env));
  const set = (name: string): Ruling => ({
    action: "set",
    rule: "env",
    reason: "env sets it",
    source: sourceOf(profile, `env.${name}`),
  });
  if (literals.size > 0) for (const it of judge.decide(literals, set)) ledger.record(it, literals.get(it.name));
  return ledger;
}

export const sameName = (host: Host, a: string, b: string): boolean =>
  nameKey(host.platform, a) === nameKey(host.platform, b);

/** For envgate's own helpers, or with `permissive` for programs that the user names and that need their sign-ins. */
export function helperEnv(host: Host, kind: "allowlist" | "permissive", env: Record<string, string> = {}): ChildEnv {
  const name = kind === "allowlist" ? "delegated" : "permissive";
  const profile = resolveProfile({ name }, undefined, [{ settings: { env }, source: () => BUILT_IN }]);
  return buildLedger(new Judge(host, profile)).toEnv();
}

export const emptyEnv = (): ChildEnv => new Ledger("").toEnv();
