export type VariableClass = "own" | "admin" | "credential" | "handle" | "plain";

export interface RuleMatch {
  readonly action: "keep" | "drop" | "set" | "broker";
  readonly rule: string;
  readonly reason: string;
  /** `built-in`, a flag, or the file and key. */
  readonly source: string;
}

/** A variable's fate. It never holds the value. */
export interface Decision extends RuleMatch {
  readonly name: string;
  readonly class: VariableClass;
  /** Why it has that class. */
  readonly classReason: string;
  /** Whether a value that was there is kept from the child, even if the name is then set to something else. */
  readonly withheld: boolean;
  /** The rules that also matched, strongest first. */
  readonly beat: readonly RuleMatch[];
}

export const reachesChild = ({ action }: RuleMatch): boolean => action === "keep" || action === "set";

/** The child gets its real value, and not a placeholder or a filler. */
export const isHandedOver = (decision: Decision): boolean => reachesChild(decision) && !decision.withheld;
