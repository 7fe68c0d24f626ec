// `explain`'s output, as text and as JSON.
import type { UserError } from "../base/errors";
import { count, printable } from "../base/text";
import { type Decision, type RuleId, reachesChild } from "../policy/decision";
import type { ProfileChoice } from "../policy/profile";
import { section, style } from "./style";
import { fold, table } from "./text";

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
  readonly choice: ProfileChoice;
  readonly agentId: string | undefined;
  readonly hasCommand: boolean;
  readonly isScriptPending: boolean;
  readonly decisions: readonly Decision[];
  readonly ratings: readonly Rating[];
  readonly warnings: readonly string[];
  readonly refusals: readonly UserError[];
  /** These three come from the protections. */
  readonly sections: readonly ReportSection[];
  readonly json: Readonly<Record<string, unknown>>;
  readonly ruleNotes: RuleNotes;
}

/** A variable that was asked about. For one that is not set, `decision` is what would happen if it were. */
export interface AskedVariable {
  readonly decision: Decision;
  readonly isSet: boolean;
}

function askedJson({ decision, isSet }: AskedVariable): object {
  if (isSet) return decision;
  const notSet: Partial<Decision> = {
    action: "drop",
    rule: "not-set",
    reason: "it is not set",
    withheld: false,
    beat: [],
  };
  return { ...decision, ...notSet, ifSet: decision };
}

/** It lists every variable unless some were asked about. */
export function explanationJson(explanation: Explanation, asked: readonly AskedVariable[]): object {
  const { choice, agentId, decisions, refusals } = explanation;
  return {
    version: 1,
    profile: { name: choice.name, reason: choice.reason },
    agent: agentId === undefined ? null : { id: agentId },
    variables: asked.length > 0 ? asked.map(askedJson) : decisions,
    protections: explanation.ratings,
    ...explanation.json,
    scriptPending: explanation.isScriptPending,
    warnings: explanation.warnings,
    refusals: refusals.map(({ message, remedy }) => ({ message, remedy })),
  };
}

function header({ agentId, hasCommand, choice, warnings, refusals }: Explanation): string[] {
  const subject = agentId ?? (hasCommand ? "not an agent" : "no command");
  const bullet = (text: string): string => `  ${fold(text, 2)}`;
  const refusalLines = refusals.map(({ message, remedy }) => bullet(`${message} ${remedy}`));
  return [
    `${style.bold(subject)} · ${fold(`profile ${choice.name} (${choice.reason})`, subject.length + 3)}`,
    ...section(style.red("run would refuse"), refusalLines),
    ...section(style.yellow("Warnings"), warnings.map(bullet)),
  ];
}

const ALWAYS_LISTED = ["Withheld", "Credentials passed", "Brokered", "Redirected", "Set"] as const;
const ALL_HEADINGS = [...ALWAYS_LISTED, "Dropped", "Kept"] as const;

type Heading = (typeof ALL_HEADINGS)[number];

function headingOf(decision: Decision, ruleNotes: RuleNotes): Heading {
  const { action, rule } = decision;
  const ownHeading = ruleNotes[rule]?.heading;
  if (action === "broker") return "Brokered";
  if (action === "set" && ownHeading) return ownHeading;
  if (decision.class !== "plain")
    return decision.withheld || !reachesChild(decision) ? "Withheld" : "Credentials passed";
  if (action === "drop") return rule === "not-allowlisted" ? "Dropped" : "Withheld";
  return action === "set" ? "Set" : "Kept";
}

export function overview(explanation: Explanation, showAll: boolean): string[] {
  const { ratings, sections, ruleNotes, isScriptPending } = explanation;
  const decisions = explanation.decisions.filter(({ rule }) => showAll || rule !== "launch-marker");
  const under = (heading: Heading): Decision[] => decisions.filter((it) => headingOf(it, ruleNotes) === heading);
  const rowsUnder = (heading: Heading): string[][] =>
    under(heading).map((it) => (heading === "Redirected" ? [it.name, it.reason] : [it.name, it.class, it.reason]));

  const dropped = under("Dropped").length;
  const totals = `${count(under("Kept").length, "plain variable")} kept${dropped > 0 ? `, ${dropped} dropped` : ""}`;
  return [
    ...header(explanation),
    ...(showAll ? ALL_HEADINGS : ALWAYS_LISTED).flatMap((heading) => section(heading, table(rowsUnder(heading)))),
    ...section("Not shown", isScriptPending ? ["  What init_script exports; envgate profile refresh runs it."] : []),
    ...sections.flatMap((it) => section(it.heading, table(it.rows(showAll)))),
    ...section("Protections", table(ratings.map((it) => [it.id, it.strength, it.reason]))),
    "",
    fold(`${totals}${showAll ? "" : " (--all lists them)"}. To pass one: --pass NAME`, 0),
  ];
}

const FIXED_RULES: readonly RuleId[] = ["launch-setting", "launch-marker", "agent-setup"];
const CONFIGURED_RULES: readonly RuleId[] = ["drop-exact", "env", "secrets", "init-script", "path-prepend"];

function howToChange(decision: Decision, ruleNotes: RuleNotes): string {
  const { name, rule, source, action } = decision;
  if (decision.class === "own" || FIXED_RULES.includes(rule)) return "nothing changes this";
  const note = ruleNotes[rule];
  if (note) return note.toChange;
  if (action === "broker") return "--agent-key pass";
  if (rule === "undecodable") return "give it a value that is valid UTF-8";
  if (CONFIGURED_RULES.includes(rule)) return `take it out of ${source}`;
  if (action === "keep") return `--drop ${name}, or add it to drop in a profile`;
  return `--pass ${name} for one launch, or envgate profile pass ${name}`;
}

const OUTCOMES = { keep: "passed", drop: "withheld", set: "set", broker: "brokered" };

function variableSection({ decision, isSet }: AskedVariable, ruleNotes: RuleNotes): string[] {
  const outcome = OUTCOMES[decision.action];
  const verdict = isSet ? `is ${outcome}` : `is not set; going by its name, it would be ${outcome}`;
  const rows = [
    ["class", `${decision.class}: ${decision.classReason}`],
    ["rule", `${decision.rule}: ${decision.reason}`],
    ["from", decision.source],
    ...decision.beat.map((it) => ["beat", `${it.rule}: ${it.reason} (${it.source})`]),
    ["to change", howToChange(decision, ruleNotes)],
  ];
  return section(`${printable(decision.name)} ${verdict}`, table(rows));
}

export function variableDetails(explanation: Explanation, asked: readonly AskedVariable[]): string[] {
  return [...header(explanation), ...asked.flatMap((it) => variableSection(it, explanation.ruleNotes))];
}
