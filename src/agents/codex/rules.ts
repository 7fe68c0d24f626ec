// The user's command rules for a separate home: those that forbid or ask, and none that allows.
import { WITHHELD_FILLER } from "../../policy/detect/value-shape";
import { holdsCredential } from "../../policy/detect/without-credentials";
import type { AgentContext, AgentSetup, Integrations } from "../agent";
import { joinPath } from "../shared/user-files";
import { codexFile } from "./config";

/** The rules are a Starlark program. Each call is sent through one of these, so that Codex itself does the reading. */
const FILTERS = {
  prefix_rule: `def carried_prefix_rule(pattern, decision = "allow", **more):
    if decision != "allow":
        prefix_rule(pattern = pattern, decision = decision, **more)
`,
  network_rule: `def carried_network_rule(host, protocol, decision, **more):
    if decision != "allow":
        network_rule(host = host, protocol = protocol, decision = decision, **more)
`,
};

/** What Codex appends for "don't ask again". It holds a whole command, which can hold a credential. */
const REMEMBERED_APPROVAL = /^prefix_rule\(pattern=\[.*\], decision="allow"\)\r?$/gm;

function restrictingRules(texts: string[]): string {
  const rules = texts
    .map((text) => text.replace(REMEMBERED_APPROVAL, ""))
    .filter((text) => /forbidden|prompt|deny/.test(text))
    .join("\n");
  const filters = Object.entries(FILTERS).flatMap(([name, filter]) => (rules.includes(name) ? filter : []));
  return [...filters, rules.replace(/\b(prefix|network)_rule\b/g, "carried_$&")].join("\n");
}

const STRING_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#.*/g;

function withoutCredential(text: string): string {
  if (text.startsWith("#")) return holdsCredential(text) ? "" : text;
  return holdsCredential(text.slice(1, -1)) ? `"${WITHHELD_FILLER}"` : text;
}

export function carriedRules(context: AgentContext, home: string, { list }: Integrations): AgentSetup {
  const folder = codexFile(context, "rules");
  const names = (list(folder) ?? []).filter((name) => name.endsWith(".rules")).sort();
  const rules = restrictingRules(names.flatMap((name) => context.read(joinPath(context, folder, name)) ?? []));
  const path = joinPath(context, home, ".codex", "rules", "envgate.rules");
  const plain = rules.replace(STRING_OR_COMMENT, withoutCredential);
  return {
    files: rules || context.read(path) ? [{ path, content: () => plain }] : [],
    warnings: plain === rules ? [] : ["a Codex rule that holds a credential does not apply in a separate home."],
  };
}
