import type { Decision } from "./decision";
import type { EnvBuilder } from "./env-builder";

interface Variable {
  readonly decision?: Decision;
  readonly value?: string;
}

const pairNames = (index: number): string[] => [`GIT_CONFIG_KEY_${index}`, `GIT_CONFIG_VALUE_${index}`];

function readPairs(builder: EnvBuilder): Variable[][] {
  const count = Number(builder.value("GIT_CONFIG_COUNT"));
  const pairs: Variable[][] = [];
  for (let index = 0; index < count; index++) {
    const pair = pairNames(index).map((name) => ({ decision: builder.decision(name), value: builder.value(name) }));
    if (!pair.some(({ decision }) => decision)) break;
    pairs.push(pair);
  }
  return pairs;
}

/** git exits 128 if its numbered variables have a gap, so the pairs that remain are numbered again. */
export function renumberGitConfig(builder: EnvBuilder): void {
  const pairs = readPairs(builder);
  const complete = pairs.filter((pair) => pair.every(({ value }) => value !== undefined));
  if (complete.length === pairs.length) return;

  const why = {
    rule: "git-config-renumbered",
    reason: "renumbered, because an earlier git setting was withheld",
  } as const;
  builder.override({ name: "GIT_CONFIG_COUNT", value: String(complete.length), ...why });
  for (const index of pairs.keys()) {
    for (const [part, name] of pairNames(index).entries()) {
      const { decision, value } = complete[index]?.[part] ?? {};
      if (value === builder.value(name)) continue;
      // A granted credential keeps its decision, so that it is still reported as passed.
      if (decision && decision.class !== "plain") builder.record({ ...decision, name, action: "set" }, value);
      else builder.override({ name, value, ...why });
    }
  }
}
