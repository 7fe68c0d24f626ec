import { wordSet } from "../base/glob";
import type { Host, Variables } from "../base/host";
import type { Decision, RuleMatch } from "./decision";
import { type Classification, classifyAll } from "./detect/classify";
import { isBlank, isPath } from "./detect/value-shape";
import { BUILT_IN, type Profile, secretSources } from "./profile";
import { type Candidate, type Recipient, rulesFor } from "./rules";

/** These steer one launch. Inherited, they would steer a launch from inside the agent too. */
const LAUNCH_SETTINGS = wordSet("ENVGATE_PROFILE ENVGATE_CONFIG ENVGATE_PASS_ENV");

const builtInDrop = (rule: string, reason: string): RuleMatch => ({ action: "drop", rule, reason, source: BUILT_IN });

const LAUNCH_SETTING = builtInDrop("launch-setting", "it applies to this launch only");
const UNDECODABLE = builtInDrop("undecodable", "it is not UTF-8, and Node would corrupt it");

export type PriorityRule = (name: string, matches: readonly RuleMatch[]) => RuleMatch | undefined;

function decisionOf(name: string, classification: Classification, matches: RuleMatch[]): Decision {
  const winner = matches[0];
  const beat = matches.slice(1);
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
export class RuleEngine {
  readonly #rules: ReturnType<typeof rulesFor>;
  readonly #secretNames: ReadonlySet<string>;

  constructor(
    readonly host: Host,
    readonly profile: Profile,
    readonly recipient?: Recipient,
  ) {
    this.#rules = rulesFor(profile, host.platform, recipient);
    this.#secretNames = new Set([
      ...Object.keys(profile.secrets),
      ...secretSources(profile).flatMap(({ env }) => env ?? []),
    ]);
  }

  /** `lead` gives a ruling that beats the nine rules, though not what is never handed on. */
  decide(variables: Variables, lead?: PriorityRule): Decision[] {
    const isInherited = variables === this.host.env;
    return [...classifyAll(variables, isInherited ? undefined : this.host.env)].map(([name, found]) => {
      const isCorrupt = isInherited && this.host.undecodable.has(name);
      const classification = this.#byRole(name, variables.get(name) ?? "", found);
      return this.decideOne({ name, classification }, isCorrupt ? () => UNDECODABLE : lead);
    });
  }

  decideOne({ name, classification }: Candidate, lead?: PriorityRule): Decision {
    const matches = this.#rules({ name, classification });
    const leading = classification.class === "own" ? undefined : lead?.(name, matches);
    if (leading) matches.unshift(leading);
    // However it was granted, the agent's own sign-in goes to the broker.
    const brokering = matches.findIndex(({ action }) => action === "broker");
    if (brokering > 0 && matches[0]?.action !== "drop") matches.unshift(...matches.splice(brokering, 1));
    if (LAUNCH_SETTINGS.has(name.toUpperCase())) matches.unshift(LAUNCH_SETTING);
    return decisionOf(name, classification, matches);
  }

  /** What is used as a secret is a credential, however it is called. */
  #byRole(name: string, value: string, found: Classification): Classification {
    if (found.class !== "plain") return found;
    if (this.#secretNames.has(name) && value !== "") {
      return { class: "credential", rule: "credential-declared", reason: "the profile uses it as a secret" };
    }
    if (!this.recipient?.signIn.includes(name) || isBlank(value) || isPath(value)) return found;
    return { class: "credential", rule: "credential-sign-in", reason: `${this.recipient.id} signs in with it` };
  }
}
