// `explain`'s overview of a launch, and what the protections add to it.
import { count, listOf } from "../base/text";
import { type Decision, type RuleId, reachesChild } from "../policy/decision";
import { BUILT_IN } from "../policy/profile";
import { type Explanation, isOn, type RuleNotes } from "./explanation";
import { section, style } from "./style";
import { fold, table } from "./text";

export type { Rating, ReportSection, RuleNotes } from "./explanation";

/** Which launch is described, and what stands in its way. */
export function launchLines(explanation: Explanation): string[] {
  const { agentId, hasCommand, choice, warnings, refusals } = explanation;
  const subject = agentId ?? (hasCommand ? "not an agent" : "no command");
  const bullet = (text: string): string => `  ${fold(text, 2)}`;
  const refusalLines = refusals.map(({ message, remedy }) => bullet(`${message} ${remedy}`));
  const profile = `profile ${choice.name} (${explanation.showSource(choice.reason)})`;
  return [
    "",
    `${subject} · ${fold(profile, subject.length + 3)}`,
    ...(explanation.outerLaunches.length > 0
      ? ["You are inside a launch. This describes a new one, started from here."]
      : []),
    ...section(style.red("run would refuse"), refusalLines),
    ...section(style.yellow("Warnings"), warnings.map(bullet)),
  ];
}

const ALWAYS_LISTED = ["Withheld", "Credentials passed", "Brokered", "Set"] as const;
/** Without `--all` these are only counted. */
const COUNTED = ["Kept", "Dropped", "Redirected", "Set by envgate"] as const;
const ALL_HEADINGS = [...ALWAYS_LISTED, "Redirected", "Set by envgate", "Dropped", "Kept"] as const;

type Heading = (typeof ALL_HEADINGS)[number];

const CONFIGURED_RULES: readonly RuleId[] = ["env", "secrets", "init-script", "path-prepend"];

function headingOf(decision: Decision, ruleNotes: RuleNotes): Heading {
  const { action, rule, source } = decision;
  const ownHeading = ruleNotes[rule]?.heading;
  if (action === "broker") return "Brokered";
  if (action === "set" && ownHeading) return ownHeading;
  if (decision.class !== "plain")
    return decision.withheld || !reachesChild(decision) ? "Withheld" : "Credentials passed";
  if (action === "drop") return rule === "not-allowlisted" ? "Dropped" : "Withheld";
  if (action === "keep") return "Kept";
  const isUsers = CONFIGURED_RULES.includes(rule) || (source !== BUILT_IN && rule.startsWith("pass-"));
  return isUsers ? "Set" : "Set by envgate";
}

function levelVerdict({ ratings, traits }: Explanation): string {
  if (isOn(ratings, "sandbox")) {
    return traits.home === "real"
      ? "Guard: its commands cannot read your credential files."
      : "Sandbox: its commands cannot read your home.";
  }
  if (isOn(ratings, "mask")) return "Mask: known secrets are kept from the model, but commands can read your files.";
  if (traits.home !== "real") return "Separate home: its commands can still read your files by their full paths.";
  if (!isOn(ratings, "environment")) return "No filter: this profile inherits everything.";
  return "Filter only: its commands can still read your files, such as .env.";
}

function verdict(explanation: Explanation, under: (heading: Heading) => Decision[]): string[] {
  const { agentId, refusals, warnings } = explanation;
  if (refusals.length > 0) return [style.bold("This launch would be refused. The cause and the remedy are below.")];
  const [passed, brokered] = [under("Credentials passed").length, under("Brokered").length];
  const parts = [
    `${agentId ?? "The command"} gets ${passed > 0 ? count(passed, "credential") : "no credential"}`,
    `${count(under("Withheld").length, "variable")} withheld`,
    ...(brokered > 0 ? [`${brokered} brokered`] : []),
    ...(warnings.length > 0 ? [count(warnings.length, "warning")] : []),
  ];
  return [style.bold(fold(`${parts.join("; ")}.`, 0)), levelVerdict(explanation)];
}

function foldedLines(under: (heading: Heading) => Decision[]): string[] {
  const parts = COUNTED.filter((it) => under(it).length > 0).map((it) => `${under(it).length} ${it.toLowerCase()}`);
  return parts.length > 0 ? [fold(`Other variables: ${listOf(parts)}. --all lists them.`, 0)] : [];
}

export function overview(explanation: Explanation, showAll: boolean): string[] {
  const { decisions, ratings, sections, ruleNotes, isScriptPending, profileFlags, levelFlags, canAllow } = explanation;
  const under = (heading: Heading): Decision[] => decisions.filter((it) => headingOf(it, ruleNotes) === heading);
  const hasClass = (heading: Heading): boolean => heading !== "Redirected" && heading !== "Set by envgate";
  const rowsUnder = (heading: Heading): string[][] =>
    under(heading).map((it) => (hasClass(heading) ? [it.name, it.class, it.reason] : [it.name, it.reason]));
  const pending = `What init_script exports. To run it: envgate profile refresh${profileFlags}`;
  return [
    ...verdict(explanation, under),
    ...launchLines(explanation),
    ...(showAll ? ALL_HEADINGS : ALWAYS_LISTED).flatMap((heading) => section(heading, table(rowsUnder(heading)))),
    ...section("Not shown", isScriptPending ? table([[pending]]) : []),
    ...sections.flatMap((it) => section(it.heading, table(it.rows(showAll)))),
    ...section("Protections", table(ratings.map((it) => [it.id, it.strength, it.reason]))),
    "",
    ...(showAll ? [] : foldedLines(under)),
    fold(
      `To pass one: envgate ${canAllow ? "allow NAME" : `run${profileFlags}${levelFlags} --pass NAME -- COMMAND`}`,
      2,
    ),
  ];
}
