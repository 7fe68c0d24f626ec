import { agentByCommand } from "../agents/recognise";
import { sameName } from "../base/host";
import type { LaunchOptions } from "../config/options";
import { type Gathered, gather } from "../launch/gather";
import { planLaunch, ruleEngineFor } from "../launch/plan";
import { maskerFor } from "../policy/detect/mask";
import { hasScript } from "../policy/profile";
import { type AskedVariable, type Explanation, explanationJson, overview, variableDetails } from "../report/explain";
import { print, toJson } from "../report/text";
import { readHost } from "../system/host";

type ExplainOptions = LaunchOptions & { json?: boolean; all?: boolean };

function explanationOf({ facts, choice }: Gathered): Explanation {
  const plan = planLaunch(facts, { launchId: "pending" });
  return {
    ...plan,
    choice,
    agentId: facts.recognition?.agent.id,
    hasCommand: facts.command.length > 0,
    isScriptPending: hasScript(facts.profile) && !facts.exports,
    json: Object.assign({}, ...[...plan.contributions.values()].map(({ json }) => json)),
    ruleNotes: Object.assign({}, ...facts.protections.map(({ rules }) => rules)),
  };
}

export async function explain(words: string[], afterDashes: string[], options: ExplainOptions): Promise<void> {
  const host = readHost();
  const agentAt = afterDashes.length > 0 ? -1 : words.findIndex(agentByCommand);
  const names = agentAt < 0 ? words : words.slice(0, agentAt);
  const command = agentAt < 0 ? afterDashes : words.slice(agentAt);
  const gathered = await gather({ host, options, command });
  const explanation = explanationOf(gathered);

  const mask = maskerFor(host.env);
  const asked = [...new Set(names)].flatMap((name): AskedVariable[] => {
    const decision = explanation.decisions.find((it) => sameName(host, it.name, name));
    if (decision) return [{ decision, isSet: true }];
    const supposed = new Map([[mask(name).replace(/=.*/s, ""), "a-supposed-value"]]);
    const decisions = ruleEngineFor(gathered.facts).decide(supposed);
    return decisions.map((it) => ({ decision: it, isSet: false }));
  });

  if (options.json) return print([mask(toJson(explanationJson(explanation, asked)))]);
  const lines = asked.length > 0 ? variableDetails(explanation, asked) : overview(explanation, options.all === true);
  print(lines.map(mask));
}
