import { agentByCommand } from "../agents/recognise";
import { getVariable, type Host, pathsOf, sameName } from "../base/host";
import { hasSandbox } from "../base/platform-advice";
import { typedWord } from "../base/quote";
import { didYouMean } from "../base/spelling";
import type { LaunchOptions } from "../config/options";
import { secretsInFile } from "../credentials/content";
import { type DotenvFile, keyInFile, readDotenvFiles } from "../launch/dotenv-keys";
import { type Gathered, gather } from "../launch/gather";
import { type GatheredFacts, planLaunch, ruleEngineFor } from "../launch/plan";
import { maskerFor, maskValues } from "../policy/detect/mask";
import { isShowableName } from "../policy/detect/name-shape";
import { isDistinctive } from "../policy/detect/value-shape";
import { needsFlags } from "../policy/grant-remedy";
import { hasScript } from "../policy/profile";
import { outerLaunches, withheldOutside } from "../policy/withheld-record";
import type { LaunchPlan } from "../protections/contribution";
import { overview } from "../report/explain";
import { explanationJson } from "../report/explain-json";
import { variableDetails } from "../report/explain-variable";
import { type AskedVariable, type Explanation, isOn } from "../report/explanation";
import { print, toJson } from "../report/text";
import { readHost } from "../system/host";
import { askAboutPlace, placeOf, socketSection } from "./explain-places";

type ExplainOptions = LaunchOptions & { json?: boolean; all?: boolean; mask?: boolean; guard?: boolean };

const flag = (name: string, value: string | undefined): string =>
  value ? ` ${name} ${typedWord(process.platform, value)}` : "";

function profileFlags({ choice }: Gathered, options: ExplainOptions): string {
  const isImplied = choice.name === "default" && options.profile === undefined && choice.source === undefined;
  return [
    flag("-p", isImplied ? undefined : choice.name),
    flag("--config", options.config),
    flag("--agent-config", options.agentConfig),
    options.project === false ? " --no-project" : "",
  ].join("");
}

function levelFlags(host: Host, options: ExplainOptions): string {
  // A command to copy must not have a flag that is refused here.
  if (options.guard && !hasSandbox(host)) return " --mask";
  return (["mask", "guard"] as const)
    .map((name) => (options[name] === undefined ? "" : ` --${options[name] ? "" : "no-"}${name}`))
    .join("");
}

function explanationOf(gathered: Gathered, plan: LaunchPlan, options: ExplainOptions): Explanation {
  const { facts, choice } = gathered;
  const { host } = facts;
  const { sep } = pathsOf(host);
  return {
    ...plan,
    sections: [...plan.sections, socketSection(facts)],
    platform: host.platform,
    choice,
    traits: facts.profile.traits,
    profileFlags: profileFlags(gathered, options),
    levelFlags: levelFlags(host, options),
    canAllow: !needsFlags(facts) && options.agentConfig === undefined,
    outerLaunches: outerLaunches(host),
    agentId: facts.recognition?.agent.id,
    hasCommand: facts.command.length > 0,
    isScriptPending: hasScript(facts.profile) && !facts.exports,
    showSource: (source) => ` ${source}`.replaceAll(` ${host.home}${sep}`, ` ~${sep}`).slice(1),
    json: Object.assign({}, ...[...plan.contributions.values()].map(({ json }) => json)),
    ruleNotes: Object.assign({}, ...facts.protections.map(({ rules }) => rules)),
  };
}

function askAbout(
  name: string,
  facts: GatheredFacts,
  explanation: Explanation,
  dotenvFiles: readonly DotenvFile[],
): AskedVariable[] {
  const { host } = facts;
  const { decisions, ratings } = explanation;
  const isMaskedOutside = explanation.outerLaunches.some(({ level }) => level === "mask" || level === "guard");
  const holding = dotenvFiles.filter(({ variables }) => variables.has(name));
  const files = holding.map((file) => keyInFile(facts, file, name, isOn(ratings, "mask") || isMaskedOutside));
  const outer = withheldOutside(host, name);
  const common = { outer, files, isInherited: getVariable(host, name) !== undefined, suggestion: "" };
  const decision = decisions.find((it) => sameName(host, it.name, name));
  if (decision) return [{ ...common, decision, isSet: true }];

  const known = [...decisions.map((it) => it.name), ...dotenvFiles.flatMap(({ variables }) => [...variables.keys()])];
  const suggestion = didYouMean(name, known.filter(isShowableName));
  const supposed = new Map([[name, holding[0]?.variables.get(name) ?? "a-supposed-value"]]);
  return ruleEngineFor(facts)
    .decide(supposed)
    .map((it) => ({ ...common, decision: it, isSet: false, suggestion }));
}

export async function explain(words: string[], afterDashes: string[], options: ExplainOptions): Promise<void> {
  const host = readHost();
  const agentAt = afterDashes.length > 0 ? -1 : words.findIndex(agentByCommand);
  const names = agentAt < 0 ? words : words.slice(0, agentAt);
  const command = agentAt < 0 ? afterDashes : words.slice(agentAt);
  const gathered = await gather({ host, options, command });
  const plan = planLaunch(gathered.facts, { launchId: "pending" });
  const explanation = explanationOf(gathered, plan, options);

  const mask = maskerFor(host.env);
  const dotenvFiles = names.length > 0 ? readDotenvFiles(gathered.facts) : [];
  // A value that was pasted from one of these files in place of a name is not repeated either.
  const fileSecrets = dotenvFiles.flatMap(({ path, text }) => secretsInFile(path, text).map(({ value }) => value));
  const asName = (word: string): string => {
    const isVariable = getVariable(host, word) !== undefined;
    const masked = isVariable ? word : maskValues(mask(word), fileSecrets.filter(isDistinctive));
    return masked.replace(/=.*/s, "");
  };
  const isKnownName = (word: string): boolean =>
    getVariable(host, word) !== undefined || dotenvFiles.some(({ variables }) => variables.has(word));
  const isSecret = (word: string): boolean => maskValues(mask(word), fileSecrets.filter(isDistinctive)) !== word;
  const places = new Map(
    names.flatMap((word) => {
      const place = isKnownName(word) || isSecret(word) ? undefined : placeOf(host, word);
      return place ? [[word, askAboutPlace(word, place, gathered.facts, plan)] as const] : [];
    }),
  );
  const variables = new Set(names.filter((word) => !places.has(word)).map(asName));
  const asked = [...variables].flatMap((it) => askAbout(it, gathered.facts, explanation, dotenvFiles));

  if (options.json) return print([mask(toJson(explanationJson(explanation, asked, [...places.values()])))]);
  const lines =
    names.length > 0
      ? variableDetails(explanation, asked, [...places.values()])
      : overview(explanation, options.all === true);
  print(lines.map(mask));
}
