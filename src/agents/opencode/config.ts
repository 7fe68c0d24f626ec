// The user's own OpenCode configuration, and the part of it that a separate home gets.
import { asTable, asText, isTable, merged, parseJson, type Table, tryJson, valueAt } from "../../base/data";
import type { AgentContext, AgentSetup } from "../agent";
import { type CarryRules, carrySettings } from "../shared/carry-settings";
import { JSON_FORMAT } from "../shared/settings-formats";
import { tableOf } from "../shared/tables";
import { filesIn, joinPath, userFile, variable } from "../shared/user-files";

export const CONTENT = "OPENCODE_CONFIG_CONTENT";

export const configFolderFile = filesIn("XDG_CONFIG_HOME", ".config", "opencode");
export const dataFile = filesIn("XDG_DATA_HOME", ".local/share", "opencode");

const CONFIG_NAMES = ["config.json", "opencode.json", "opencode.jsonc"];

export const usualConfigFiles = (context: AgentContext): string[] =>
  CONFIG_NAMES.map((name) => configFolderFile(context, name));

/** Weakest first. */
function userConfigFiles(context: AgentContext): string[] {
  const custom = variable(context, "OPENCODE_CONFIG_DIR") ? CONFIG_NAMES : [];
  return [
    ...usualConfigFiles(context),
    variable(context, "OPENCODE_CONFIG") ?? [],
    ...custom.map((name) => userFile(context, "OPENCODE_CONFIG_DIR", "", name)),
  ].flat();
}

/** Weakest first; undefined for one that does not parse. */
export const userConfigs = (context: AgentContext): (Table | undefined)[] =>
  [...userConfigFiles(context).map((file) => context.read(file)), variable(context, CONTENT)].map(tryJson);

/** The organisation's, which beat what a launch can set. Undefined for one that does not parse. */
export function managedConfigs(context: AgentContext): (Table | undefined)[] {
  const parents: Record<string, string> = {
    darwin: "/Library/Application Support",
    win32: variable(context, "ProgramData") ?? "C:\\ProgramData",
  };
  const folder = joinPath(context, parents[context.host.platform] ?? "/etc", "opencode");
  return ["opencode.json", "opencode.jsonc"].map((name) => tryJson(context.read(joinPath(context, folder, name))));
}

/** The variables that the user's providers take their keys from. */
export const providerKeyNames = (context: AgentContext): string[] =>
  [...userConfigs(context), ...managedConfigs(context)]
    .flatMap((config) => Object.values(asTable(config?.provider)))
    .flatMap((provider) => asText(valueAt(provider, "options", "apiKey"))?.match(/^\{env:(\w+)\}$/)?.[1] ?? []);

const mapTable = (table: unknown, change: (value: unknown) => unknown): Table | undefined =>
  tableOf(Object.entries(asTable(table)).map(([key, value]) => [key, change(value)]));

function restrictions(value: unknown): unknown {
  if (isTable(value)) return mapTable(value, restrictions);
  return value === "deny" || value === "ask" || value === false ? value : undefined;
}

function agentRestrictions(agent: unknown): Table | undefined {
  const { model, permission, tools, disable } = asTable(agent);
  const kept = {
    model,
    permission: restrictions(permission),
    tools: restrictions(tools),
    disable: disable || undefined,
  };
  return tableOf(Object.entries(kept));
}

/** Any other package is code of the user's choosing, as a plugin is. */
const usesStockPackage = (provider: unknown): boolean =>
  /^(@ai-sdk\/[\w-]+)?$/.test(String(valueAt(provider, "npm") ?? ""));

const withoutGrants = (user: Table): Table => ({
  ...user,
  permission: restrictions(user.permission),
  tools: restrictions(user.tools),
  agent: mapTable(user.agent, agentRestrictions),
  provider: mapTable(user.provider, (it) => (usesStockPackage(it) ? it : undefined)),
});

/** What stands in for the user's own OPENCODE_CONFIG_CONTENT where that is withheld, as it can hold keys. */
export function contentWithoutKeys(context: AgentContext): Table {
  const { model, small_model, permission, tools, agent } = withoutGrants(parseJson(variable(context, CONTENT)));
  return merged({}, { model, small_model, permission, tools, agent });
}

const CARRIED: CarryRules = {
  denyLists: ["disabled_providers"],
  limits: ["model", "small_model", "provider", "enabled_providers", "permission", "tools", "agent"],
  strictValues: { share: ["disabled"], default_agent: ["plan"], autoupdate: [false] },
};

export function carryConfig(context: AgentContext, home: string): AgentSetup {
  // Of the names that OpenCode reads there, only this one ranks below a project's, as the user's own file does.
  const to = joinPath(context, home, ".config", "opencode", "config.json");
  const from = userConfigFiles(context);
  return carrySettings(context, { from, to, format: JSON_FORMAT, rules: CARRIED, prepare: withoutGrants });
}
