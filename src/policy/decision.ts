export type VariableClass = "own" | "admin" | "credential" | "handle" | "plain";

type CredentialByValue = "private-key" | "url" | "token" | "webhook" | "embedded" | "encoded" | "random" | "copy";
type CredentialByName = "name" | "known" | "declared" | "sign-in";

/** Why a variable has its class. A variable that is withheld for its class has this as its rule. */
export type DetectorId =
  | "plain"
  | `${"own" | "admin" | "handle"}-name`
  | "admin-value"
  | `${VariableClass}-exported`
  | `credential-${CredentialByName | CredentialByValue}`;

type FilterRuleId =
  | `${"pass" | "drop"}-${"exact" | "glob"}`
  | `${"agent" | "proxy"}-sign-in`
  | "allowlist"
  | "agent-setting"
  | "not-allowlisted"
  | "inherited"
  | "launch-setting"
  | "undecodable"
  | "not-set"
  | "dotenv-key"
  | "outer-launch";

type LayerRuleId = "path-prepend" | "env" | "secrets" | "init-script" | "script" | "git-config-renumbered";

type LaunchRuleId = "launch-marker" | "agent-setup" | "dotenv-blanked";

/** A protection adds its rule ids as keys here, by declaring this interface again in its own folder. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be added to
export interface ProtectionRules {}

export type RuleId = DetectorId | FilterRuleId | LayerRuleId | LaunchRuleId | keyof ProtectionRules;

/** What one rule says about a variable. */
export interface RuleMatch<Id = RuleId> {
  readonly action: "keep" | "drop" | "set" | "broker";
  readonly rule: Id;
  readonly reason: string;
  /** `built-in`, a flag, or the file and key. */
  readonly source: string;
}

/** What happens to a variable. It never holds the value. */
export interface Decision<Id = RuleId> extends RuleMatch<Id> {
  readonly name: string;
  readonly class: VariableClass;
  /** Why it has that class. */
  readonly classReason: string;
  /** Whether a value that was there is kept from the child, even if the name is then set to something else. */
  readonly withheld: boolean;
  /** The rules that also matched, strongest first. */
  readonly beat: readonly RuleMatch<Id>[];
}

export const reachesChild = ({ action }: RuleMatch): boolean => action === "keep" || action === "set";

/** The child gets its real value, and not a placeholder or a filler. */
export const isHandedOver = (decision: Decision): boolean => reachesChild(decision) && !decision.withheld;

/** The profile's `drop`, or `--drop`, names it. */
export const isDroppedByUser = (match: RuleMatch | undefined): boolean =>
  match?.rule === "drop-exact" || match?.rule === "drop-glob";

/** The rule that decided it is one that recognises an ordinary credential. */
export const isDecidedAsCredential = ({ rule }: RuleMatch): boolean => rule.startsWith("credential-");
