import { wordSet } from "../base/glob";
import type { Host, Variables } from "../base/host";
import type { Decision, RuleId, RuleMatch } from "./decision";
import { type Classification, classifyAll } from "./detect/classify";
import { isBlank, isPath } from "./detect/value-shape";
import { BUILT_IN, type Profile, secretSources } from "./profile";
import { type AgentNames, type Candidate, rulesFor } from "./rules";

/** These configure one launch. If inherited, they would also configure a launch from inside the agent. */
const LAUNCH_SETTINGS = wordSet("ENVGATE_PROFILE ENVGATE_CONFIG ENVGATE_PASS_ENV");

const builtInDrop = (rule: RuleId, reason: string): RuleMatch => ({ action: "drop", rule, reason, source: BUILT_IN });

const LAUNCH_SETTING = builtInDrop("launch-setting", "it applies to this launch only");
const UNDECODABLE = builtInDrop("undecodable", "it is not UTF-8, and Node would corrupt it");

/** Gives a match that beats the nine rules. It cannot hand on what is never handed on. */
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
    readonly agents: AgentNames,
  ) {
    this.#rules = rulesFor(profile, host.platform, agents);
    this.#secretNames = new Set([
      ...Object.keys(profile.secrets),
      ...secretSources(profile).flatMap(({ env }) => env ?? []),
    ]);
  }

  decide(variables: Variables, priorityRule?: PriorityRule): Decision[] {
    const isInherited = variables === this.host.env;
    return [...classifyAll(variables, isInherited ? undefined : this.host.env)].map(([name, found]) => {
      const isCorrupt = isInherited && this.host.undecodable.has(name);
      const classification = this.#classifyByUse(name, variables.get(name) ?? "", found);
      return this.decideOne({ name, classification }, isCorrupt ? () => UNDECODABLE : priorityRule);
    });
  }

  decideOne({ name, classification }: Candidate, priorityRule?: PriorityRule): Decision {
    const matches = this.#rules({ name, classification });
    const priorityMatch = classification.class === "own" ? undefined : priorityRule?.(name, matches);
    if (priorityMatch) matches.unshift(priorityMatch);
    // However it was granted, the agent's own sign-in goes to the broker.
    const brokerIndex = matches.findIndex(({ action }) => action === "broker");
    if (brokerIndex > 0 && matches[0]?.action !== "drop") matches.unshift(...matches.splice(brokerIndex, 1));
    if (LAUNCH_SETTINGS.has(name.toUpperCase())) matches.unshift(LAUNCH_SETTING);
    return decisionOf(name, classification, matches);
  }

  /** What is used as a secret is a credential, however it is called. */
  #classifyByUse(name: string, value: string, found: Classification): Classification {
    if (found.class !== "plain") return found;
    if (this.#secretNames.has(name) && value !== "") {
      return { class: "credential", rule: "credential-declared", reason: "the profile uses it as a secret" };
    }
    const { recognised } = this.agents;
    if (!recognised?.signIn.includes(name) || isBlank(value) || isPath(value)) return found;
    return { class: "credential", rule: "credential-sign-in", reason: `${recognised.id} signs in with it` };
  }
}
