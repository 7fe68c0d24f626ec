import { agentByCommand } from "../agents/recognise";
import { sameName } from "../base/host";
import type { LaunchOptions } from "../config/options";
import { gather } from "../launch/gather";
import { planLaunch, ruleEngineFor } from "../launch/plan";
import { maskerFor } from "../policy/detect/mask";
import { explanationJson, overview, stories } from "../report/explain";
import { print, toJson } from "../report/text";
import { readHost } from "../system/host";

type ExplainOptions = LaunchOptions & { json?: boolean; all?: boolean };

export async function explain(words: string[], afterDashes: string[], options: ExplainOptions): Promise<void> {
  const host = readHost();
  const agentAt = afterDashes.length > 0 ? -1 : words.findIndex(agentByCommand);
  const [names, command] = agentAt < 0 ? [words, afterDashes] : [words.slice(0, agentAt), words.slice(agentAt)];
  const { facts, choice } = await gather(host, options, command);
  const plan = planLaunch(facts, { launchId: "pending" });

  const mask = maskerFor(host.env);
  const asked = [...new Set(names)].flatMap((name) => {
    const decision = plan.decisions.find((it) => sameName(host, it.name, name));
    if (decision) return { decision, isSet: true };
    const supposed = ruleEngineFor(facts).decide(new Map([[mask(name).replace(/=.*/s, ""), "a-supposed-value"]]));
    return supposed.map((it) => ({ decision: it, isSet: false }));
  });

  const explanation = { facts, choice, plan };
  if (!options.json)
    return print(
      (names.length > 0 ? stories(explanation, asked) : overview(explanation, options.all === true)).map(mask),
    );
  const named = asked.map(({ decision, isSet }) =>
    isSet
      ? decision
      : {
          ...decision,
          action: "drop" as const,
          rule: "not-set",
          reason: "it is not set",
          withheld: false,
          beat: [],
          ifSet: decision,
        },
  );
  print([mask(toJson(explanationJson(explanation, names.length > 0 ? named : plan.decisions)))]);
}
