// What was withheld must not come back through a file that the agent or its shell loads.

import { tilde, type Variables } from "../base/host";
import type { Decision } from "./decision";
import type { EnvBuilder } from "./env-builder";
import type { RuleEngine } from "./rule-engine";

export interface ReloadedFile {
  readonly path: string;
  readonly variables: Variables;
  /** A value that, once set, stops this file from setting the variable. Undefined if nothing does. */
  readonly filler?: string;
  /** Its values are exact, so a credential that is only there can be told too. */
  readonly isDotenv?: boolean;
  readonly isUnreadable?: boolean;
}

/** Plain variables that merely miss the allowlist are not worth a warning, nor worth keeping from a `.env`. */
const mustStayOut = (decision: Decision | undefined): boolean =>
  decision?.withheld === true && (decision.class !== "plain" || decision.rule.startsWith("drop-"));

/** Closes the roads that can be closed, and returns a warning for each that cannot. */
export function blockReloads(builder: EnvBuilder, judge: RuleEngine, files: readonly ReloadedFile[]): string[] {
  const warnings: string[] = [];
  for (const { path, variables, filler, isDotenv, isUnreadable } of files) {
    const file = tilde(judge.host, path);
    if (isUnreadable) warnings.push(`cannot read ${file}, so ${judge.recipient?.id} may load credentials from it.`);
    if (filler === undefined) {
      const judged = new Map(isDotenv ? judge.decide(variables).map((it) => [it.name, it]) : []);
      const names = [...variables.keys()].filter((name) => mustStayOut(builder.decision(name) ?? judged.get(name)));
      if (names.length === 0) continue;
      const them = names.length === 1 ? "it" : "them";
      warnings.push(`${file} sets ${names.join(", ")} again, so ${judge.recipient?.id} can still get ${them}.`);
      continue;
    }
    for (const decision of judge.decide(variables)) {
      const given = builder.value(decision.name);
      const inherited = builder.decision(decision.name);
      if ((given !== undefined && given !== "") || !(mustStayOut(decision) || mustStayOut(inherited))) continue;
      if (!inherited?.withheld) builder.record(decision, undefined);
      const reason = `blanked, or ${judge.recipient?.id} would load it from ${file}`;
      builder.override(decision.name, filler, { rule: "dotenv-blanked", reason, source: path });
    }
  }
  return warnings;
}
