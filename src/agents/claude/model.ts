// Behind the broker, Claude discards the choice of model under `env` in every settings file. It heeds the environment's.
import { asTable, parseJson, type Table } from "../../base/data";
import type { AgentContext } from "../agent";
import { flagValues } from "../shared/flags";
import { joinPath } from "../shared/user-files";
import { givenSettings, userSettings } from "./config";

const MODEL_VARIABLE =
  /^(ANTHROPIC_((DEFAULT_([A-Z]+_)?|SMALL_FAST_|CUSTOM_)?MODEL(_OPTION)?(_NAME|_DESCRIPTION|_SUPPORTED_CAPABILITIES)?|BETAS)|CLAUDE_CODE_(SUBAGENT_MODEL|EFFORT_LEVEL|MAX_OUTPUT_TOKENS)|MAX_THINKING_TOKENS|API_TIMEOUT_MS)$/;

export function modelVariablesIn(settings: Table | undefined): Record<string, string> {
  const variables = Object.entries(asTable(settings?.env)).map(([name, value]) => [name, String(value)] as const);
  return Object.fromEntries(variables.filter(([name, value]) => MODEL_VARIABLE.test(name) && !value.includes("\0")));
}

/** In Claude's order: `--settings` beats the project's files, and they beat the user's. */
export function modelVariables(context: AgentContext, readsProject: boolean): Record<string, string> {
  const sources = flagValues(context, "--setting-sources").at(-1)?.split(",") ?? ["user", "project", "local"];
  const inProject = (source: string, name: string): Table =>
    readsProject && sources.includes(source)
      ? parseJson(context.read(joinPath(context, context.host.cwd, ".claude", name)))
      : {};
  const layers = [
    sources.includes("user") ? userSettings(context) : {},
    inProject("project", "settings.json"),
    inProject("local", "settings.local.json"),
    givenSettings(context),
  ];
  return Object.assign({}, ...layers.map(modelVariablesIn));
}
