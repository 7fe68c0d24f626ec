// What `explain` has found, before it is put into text or JSON.
import type { UserError } from "../base/errors";
import type { Decision, RuleId } from "../policy/decision";
import type { ProfileChoice, Traits } from "../policy/profile";
import type { OuterLaunch, OuterWithholding } from "../policy/withheld-record";

export interface Rating {
  readonly id: string;
  readonly strength: "enforced" | "advisory" | "off";
  readonly reason: string;
}

/** A protection's table in the overview. One with no rows is left out. */
export interface ReportSection {
  readonly heading: string;
  rows(showAll: boolean): readonly (readonly string[])[];
}

interface RuleNote {
  /** The flag or the edit that undoes the rule. */
  readonly toChange: string;
  /** The heading under which the variables that it sets are listed. */
  readonly heading?: "Redirected";
}

export type RuleNotes = Readonly<Partial<Record<RuleId, RuleNote>>>;

export interface Explanation {
  readonly platform: string;
  readonly choice: ProfileChoice;
  readonly traits: Traits;
  /** The flags that make another command use the same profile, each after a space. */
  readonly profileFlags: string;
  /** The flags among those asked about that choose a level, each after a space. */
  readonly levelFlags: string;
  /** `envgate allow` would apply to this launch. */
  readonly canAllow: boolean;
  /** The launches that `explain` itself runs in, outermost first. */
  readonly outerLaunches: readonly OuterLaunch[];
  readonly agentId: string | undefined;
  readonly hasCommand: boolean;
  readonly isScriptPending: boolean;
  readonly decisions: readonly Decision[];
  readonly ratings: readonly Rating[];
  readonly warnings: readonly string[];
  readonly refusals: readonly UserError[];
  /** A setting's source for people to read. */
  showSource(source: string): string;
  /** These three come from the protections. */
  readonly sections: readonly ReportSection[];
  readonly json: Readonly<Record<string, unknown>>;
  readonly ruleNotes: RuleNotes;
}

/** A key of one of the project's `.env` files. */
export interface KeyInFile {
  /** From the project's root. */
  readonly path: string;
  readonly state: "readable" | "masked" | "redacted" | "hidden" | "passed";
  /** The command can read it, and the model is sent a mask in its place. */
  readonly masked: boolean;
}

/** A variable that was asked about. For one that is not set, `decision` is what would happen if it were. */
export interface AskedVariable {
  readonly decision: Decision;
  readonly isSet: boolean;
  /** It is in the environment that `explain` itself was given. */
  readonly isInherited: boolean;
  readonly outer: OuterWithholding | undefined;
  readonly files: readonly KeyInFile[];
  /** For a name that is found nowhere: a question that offers the nearest spelling, or nothing. */
  readonly suggestion: string;
}

export const isKeptBack = ({ state }: KeyInFile): boolean => state === "redacted" || state === "hidden";

export const isOn = (ratings: readonly Rating[], id: string): boolean =>
  ratings.some((it) => it.id === id && it.strength !== "off");
