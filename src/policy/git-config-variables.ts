import type { Decision } from "./decision";
import type { EnvBuilder } from "./env-builder";
import { BUILT_IN } from "./profile";

const PARTS = ["KEY", "VALUE"];

/** git exits 128 if a numbered pair has a gap, so the pairs that are left whole close ranks. */
export function renumberGitConfig(builder: EnvBuilder): void {
  const count = Number(builder.value("GIT_CONFIG_COUNT"));
  const names = (index: number): string[] => PARTS.map((part) => `GIT_CONFIG_${part}_${index}`);
  const whole: { decision?: Decision; value?: string }[][] = [];
  let seen = 0;
  for (; seen < count && names(seen).some((name) => builder.decision(name)); seen++) {
    const pair = names(seen).map((name) => ({ decision: builder.decision(name), value: builder.value(name) }));
    if (pair.every(({ value }) => value !== undefined)) whole.push(pair);
  }
  if (whole.length === seen) return;

  const why = { rule: "git-config-renumbered", reason: "git's pairs closed up round a withheld one", source: BUILT_IN };
  builder.override("GIT_CONFIG_COUNT", String(whole.length), why);
  for (let index = 0; index < seen; index++) {
    names(index).forEach((name, part) => {
      const { decision, value } = whole[index]?.[part] ?? {};
      if (value === builder.value(name)) return;
      // A granted credential takes its decision along, so that it is still reported as passed.
      if (decision && decision.class !== "plain") builder.record({ ...decision, name, action: "set" }, value);
      else builder.override(name, value, why);
    });
  }
}
