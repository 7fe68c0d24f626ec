// What was withheld must not come back through a file that the agent or its shell loads.
import { tilde, type Variables } from "../base/host";
import { type Decision, isDroppedByUser } from "./decision";
import type { EnvBuilder } from "./env-builder";
import type { RuleEngine } from "./rule-engine";

export interface ReloadedFile {
  readonly path: string;
  readonly variables: Variables;
  /** A value that, once set, stops this file from setting the variable. Undefined if nothing does. */
  readonly filler?: string;
  /** Its values are exact, so a credential that is in this file alone can be recognised too. */
  readonly isDotenv?: boolean;
  /** It is one of the files that the agent looks for in a project. */
  readonly isInProject?: boolean;
  readonly isUnreadable?: boolean;
}

/** Plain variables that merely miss the allowlist are not worth a warning, nor worth keeping from a `.env`. */
export const mustStayOut = (decision: Decision | undefined): boolean =>
  decision?.withheld === true && (decision.class !== "plain" || isDroppedByUser(decision));

function presetFillers(builder: EnvBuilder, rules: RuleEngine, { path, variables, filler }: ReloadedFile): void {
  const reason = `blanked, or ${rules.agents.recognised?.id} would load it from ${tilde(rules.host, path)}`;
  for (const decision of rules.decide(variables)) {
    const { name } = decision;
    const inherited = builder.decision(name);
    if (builder.value(name) || !(mustStayOut(decision) || mustStayOut(inherited))) continue;
    if (!inherited?.withheld) builder.record(decision, undefined);
    builder.override({ name, value: filler, rule: "dotenv-blanked", reason, source: path });
  }
}

function namesSetAgain(builder: EnvBuilder, rules: RuleEngine, { variables, isDotenv }: ReloadedFile): string[] {
  const inFile = new Map(isDotenv ? rules.decide(variables).map((it) => [it.name, it]) : []);
  return [...variables.keys()].filter((name) => mustStayOut(builder.decision(name) ?? inFile.get(name)));
}

/** Stops each file that can be stopped from setting a withheld name, and returns a warning for each that cannot. */
export function blockReloads(
  builder: EnvBuilder,
  rules: RuleEngine,
  files: readonly ReloadedFile[],
  unsetInShell: readonly string[] = [],
): string[] {
  const agent = rules.agents.recognised?.id;
  const warnings: string[] = [];
  for (const file of files) {
    // The sandbox hides a project's `.env` files.
    if (file.isInProject && file.filler === undefined && rules.profile.traits.isConfined) continue;
    const path = tilde(rules.host, file.path);
    if (file.isUnreadable) warnings.push(`cannot read ${path}, so ${agent} may load credentials from it.`);
    if (file.filler !== undefined) {
      presetFillers(builder, rules, file);
      continue;
    }
    const names = namesSetAgain(builder, rules, file).filter((name) => file.isDotenv || !unsetInShell.includes(name));
    const them = names.length === 1 ? "it" : "them";
    if (names.length > 0) warnings.push(`${path} sets ${names.join(", ")} again, so ${agent} can still get ${them}.`);
  }
  return warnings;
}
