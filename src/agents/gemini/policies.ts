// The rules of Gemini's policy engine that a separate home gets.

import { asList, valueAt } from "../../base/data";
import { tilde } from "../../base/host";
import { toml } from "../../base/lazy-libraries";
import type { AgentContext, AgentSetup, Integrations } from "../agent";
import { plainSettings } from "../shared/carry-settings";
import { TOML_FORMAT } from "../shared/settings-formats";
import { joinPath } from "../shared/user-files";

const restricts = (rule: unknown): boolean => ["deny", "ask_user"].includes(String(valueAt(rule, "decision")));

/** `from` and `to` are folders. The rules go in a file of envgate's own, which each launch writes anew. */
export function carryPolicies(context: AgentContext, { list }: Integrations, from: string, to: string): AgentSetup {
  const names = list(from);
  if (!names) return {};
  const warnings: string[] = [];
  const paths = names.filter((name) => name.endsWith(".toml")).map((name) => joinPath(context, from, name));
  const rules = paths.flatMap((path) => {
    const policy = TOML_FORMAT.parse(context.read(path) ?? "");
    if (!policy) warnings.push(`cannot parse ${tilde(context.host, path)}, so its restrictions do not apply.`);
    const restricting = asList(policy?.rule).filter(restricts);
    const plain = restricting.filter((rule) => plainSettings({ rule }).warnings.length === 0);
    if (plain.length < restricting.length)
      warnings.push(`a rule in ${tilde(context.host, path)} holds a credential, so it does not apply.`);
    return plain;
  });
  return {
    warnings,
    files: [{ path: joinPath(context, to, "envgate.toml"), content: () => toml().stringify({ rule: rules }) }],
  };
}
