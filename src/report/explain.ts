import { tilde } from "../base/host";
import { count, listOf, printable } from "../base/text";
import type { LaunchPlan } from "../launch/plan";
import { type Decision, reachesChild } from "../policy/decision";
import { hasScript, type ProfileChoice } from "../policy/profile";
import type { LaunchFacts } from "../protections/facts";
import { isVisible, type Mount } from "../protections/sandbox/plan";
import { section, style } from "./style";
import { fold, table } from "./text";

export interface Explanation {
  readonly facts: LaunchFacts;
  readonly choice: ProfileChoice;
  readonly plan: LaunchPlan;
}

function sandboxPaths({ facts, plan: { mounts } }: Explanation, short = true): Record<string, string[]> | null {
  if (!mounts) return null;
  const shown = (path: string): string => (short ? tilde(facts.host, path) : path);
  const of = (...kinds: Mount["kind"][]): string[] =>
    mounts.filter(({ kind }) => kinds.includes(kind)).map(({ path }) => shown(path));
  const unmounted = [facts.host.home, facts.places.state].filter((path) => !isVisible(mounts, path));
  const hidden = [...new Set([...unmounted.map(shown), ...of("hide-file", "hide-folder")])];
  const scratch = of("scratch").map((path) => (short ? `a private ${path}` : path));
  return {
    writable: [...of("write"), ...scratch],
    readable: of("read"),
    hidden: short ? [...hidden, "and all that is not listed"] : hidden,
  };
}

export function explanationJson(explanation: Explanation, variables: readonly Decision[]): object {
  const { facts, choice, plan } = explanation;
  return {
    version: 1,
    profile: { name: choice.name, reason: choice.reason },
    agent: facts.recognition ? { id: facts.recognition.agent.id } : null,
    variables,
    protections: plan.protections,
    sandbox: sandboxPaths(explanation, false),
    tools: plan.tools.tools,
    scriptPending: isScriptPending(explanation),
    warnings: plan.warnings,
    refusals: plan.refusals.map(({ message, remedy }) => ({ message, remedy })),
  };
}

function heading({ facts, choice, plan }: Explanation): string[] {
  const subject = facts.recognition?.agent.id ?? (facts.command.length > 0 ? "not an agent" : "no command");
  const bullet = (text: string): string => `  ${fold(text, 2)}`;
  return [
    `${style.bold(subject)} · ${fold(`profile ${choice.name} (${choice.reason})`, subject.length + 3)}`,
    ...section(
      style.red("run would refuse"),
      plan.refusals.map(({ message, remedy }) => bullet(`${message} ${remedy}`)),
    ),
    ...section(style.yellow("Warnings"), plan.warnings.map(bullet)),
  ];
}

const isScriptPending = ({ facts }: Explanation): boolean => hasScript(facts.profile) && !facts.exports;

const isRoutine = (decision: Decision): boolean => decision.rule === "launch-marker";

export function overview(explanation: Explanation, showAll: boolean): string[] {
  const { decisions, protections, tools } = explanation.plan;
  const groups = new Map<string, Decision[]>(
    ["Withheld", "Credentials passed", "Brokered", "Redirected", "Set", "Dropped", "Kept"].map((title) => [title, []]),
  );
  const titleOf = (it: Decision): string => {
    if (it.action === "broker") return "Brokered";
    if (it.rule.startsWith("home-") && it.action === "set") return "Redirected";
    if (it.class !== "plain") return it.withheld || !reachesChild(it) ? "Withheld" : "Credentials passed";
    if (it.action === "drop") return it.rule === "not-allowlisted" ? "Dropped" : "Withheld";
    return it.action === "set" ? "Set" : "Kept";
  };
  for (const it of decisions) if (showAll || !isRoutine(it)) groups.get(titleOf(it))?.push(it);

  const [kept, dropped] = [groups.get("Kept")?.length ?? 0, groups.get("Dropped")?.length ?? 0];
  if (!showAll) for (const title of ["Kept", "Dropped"]) groups.delete(title);
  const rest = `${count(kept, "plain variable")} kept${dropped > 0 ? `, ${dropped} dropped` : ""}`;
  return [
    ...heading(explanation),
    ...[...groups].flatMap(([title, group]) =>
      section(
        title,
        table(group.map((it) => (title === "Redirected" ? [it.name, it.reason] : [it.name, it.class, it.reason]))),
      ),
    ),
    ...section(
      "Not shown",
      isScriptPending(explanation) ? ["  What init_script exports; envgate profile refresh runs it."] : [],
    ),
    ...section(
      "Tool servers",
      table(
        tools.tools.map(({ name, allow, secrets }) => [
          name,
          `allows ${allow.join(", ")}${secrets.length > 0 ? `; holds ${secrets.join(", ")}` : ""}`,
        ]),
      ),
    ),
    ...section(
      "Sandbox",
      table(
        Object.entries(sandboxPaths(explanation) ?? {}).map(([kind, paths]) => [
          kind,
          listOf(paths, showAll ? undefined : 24),
        ]),
      ),
    ),
    ...section("Protections", table(protections.map((it) => [it.id, it.strength, it.reason]))),
    "",
    fold(`${rest}${showAll ? "" : " (--all lists them)"}. To pass one: --pass NAME`, 0),
  ];
}

function howToChange({ name, rule, source, action, class: kind }: Decision): string {
  if (kind === "own" || ["launch-setting", "launch-marker", "agent-setup"].includes(rule))
    return "nothing changes this";
  if (rule.startsWith("home-")) return "--home real";
  if (action === "broker" || rule.startsWith("broker-")) return "--agent-key pass";
  if (rule === "undecodable") return "give it a value that is valid UTF-8";
  if (["drop-exact", "env", "secrets", "init-script", "path-prepend"].includes(rule)) return `take it out of ${source}`;
  if (action === "keep") return `--drop ${name}, or add it to drop in a profile`;
  return `--pass ${name} for one launch, or envgate profile pass ${name}`;
}

const FATES = { keep: "passed", drop: "withheld", set: "set", broker: "brokered" };

/** `decision` is what would happen to a name that is not set, if it were. */
function story(decision: Decision, isSet: boolean): string[] {
  const fate = isSet
    ? `is ${FATES[decision.action]}`
    : `is not set; going by its name, it would be ${FATES[decision.action]}`;
  return section(
    `${printable(decision.name)} ${fate}`,
    table([
      ["class", `${decision.class}: ${decision.classReason}`],
      ["rule", `${decision.rule}: ${decision.reason}`],
      ["from", decision.source],
      ...decision.beat.map((it) => ["beat", `${it.rule}: ${it.reason} (${it.source})`]),
      ["to change", howToChange(decision)],
    ]),
  );
}

export function stories(explanation: Explanation, asked: readonly { decision: Decision; isSet: boolean }[]): string[] {
  return [...heading(explanation), ...asked.flatMap(({ decision, isSet }) => story(decision, isSet))];
}
