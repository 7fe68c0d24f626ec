import { asList, asTable, merged, type Table, tryJson, valueAt } from "../../base/data";
import type { Agent, AgentContext, AgentSetup, Integrations } from "../agent";
import type { NamedPath } from "../context";
import { operands } from "../shared/flags";
import { mcpInJson } from "../shared/mcp-places";
import { namedByFlags, namedInSettings, programsIn } from "../shared/named-paths";
import { hostOf, hostsForProviders, PROVIDER_KEYS, PROVIDER_SETTINGS } from "../shared/providers";
import { combineSetups } from "../shared/setup";
import { joinPath, variable } from "../shared/user-files";
import { opencodeBrief } from "./brief";
import {
  disabledProviders,
  inspection,
  maskRecipe,
  projectProviders,
  savedSignIns,
  signInFile,
  unknownDestination,
  upstreams,
} from "./broker";
import { CONTENT, carryConfig, contentWithoutKeys, providerKeyNames, userConfigs, usualConfigFiles } from "./config";
import { opencodeGuard } from "./guard";
import { opencodeDialect, pluginSource } from "./hook";

function namedPaths(context: AgentContext, hasOwnHome: boolean): NamedPath[] {
  const inSettings = (hasOwnHome ? [] : usualConfigFiles(context)).flatMap((file) => {
    const { mcp, lsp, formatter, plugin, instructions } = tryJson(context.read(file)) ?? {};
    const plugins = asList(plugin).map((it) => String(it).replace(/^file:\/\//, ""));
    return [
      ...programsIn(context, [file], [mcp, lsp, formatter], plugins),
      ...namedInSettings(context, [file], "import", asList(instructions)),
    ];
  });
  return [...namedByFlags(context, "read", "-f...", "--file..."), ...inSettings];
}

function configuredHosts(context: AgentContext): string[] {
  const providers = userConfigs(context).flatMap((config) => Object.values(asTable(config?.provider)));
  return [
    ...hostsForProviders(Object.keys(savedSignIns(context))),
    ...providers.flatMap((provider) => hostOf(valueAt(provider, "options", "baseURL"))),
  ];
}

function launchConfig(
  context: AgentContext,
  { home, keys, childGets, launchFilesDir, hook, servers }: Integrations,
): AgentSetup {
  const own = childGets(CONTENT) ? tryJson(variable(context, CONTENT)) : contentWithoutKeys(context);
  const plugin = joinPath(context, launchFilesDir, "plugin.mjs");
  const files = hook ? [{ path: plugin, content: () => pluginSource(hook) }] : [];
  const pluginUrl = `file://${plugin.split("/").map(encodeURIComponent).join("/")}`;
  let config: Table = hook ? { plugin: [...asList(own?.plugin), pluginUrl] } : {};
  const env: Record<string, string> = {};
  for (const { variable: name, provider: id = "", url, placeholder } of keys) {
    // Naming the key here also beats a saved sign-in, which the broker would turn away.
    config = merged(config, {
      provider: { [id]: { options: { baseURL: url, apiKey: placeholder && `{env:${name}}` } } },
    });
    if (childGets(`${id.toUpperCase()}_BASE_URL`)) env[`${id.toUpperCase()}_BASE_URL`] = url;
  }
  const barred = projectProviders(context, keys);
  if (barred.length > 0) config = { ...config, disabled_providers: [...disabledProviders(context), ...barred] };
  const warnings = barred.map(
    (id) => `the mask turns off the project's provider ${id}. To use it, define it in your own opencode.json.`,
  );
  for (const { name, command, args } of servers) {
    config = merged(config, { mcp: { [name]: { type: "local", command: [command, ...args], enabled: true } } });
  }
  if (Object.keys(config).length === 0 && home === undefined) return {};
  return { env: { ...env, [CONTENT]: JSON.stringify(merged(own, config)) }, files, warnings };
}

export const opencode: Agent = {
  id: "opencode",
  commands: ["opencode"],
  packages: ["opencode-ai"],
  resumeArguments: ["--continue"],
  marker: "OPENCODE",
  settings: ["OPENCODE_*", ...PROVIDER_SETTINGS],
  maintenance: [
    "upgrade",
    "auth login",
    "auth logout",
    "providers login",
    "providers logout",
    "mcp add|logout ...",
    "plugin|plug ...",
  ],
  maintenanceSettings: ["OPENCODE_DISABLE_PROJECT_CONFIG=1"],
  hosts: ["opencode.ai", "models.dev"],
  configuredHosts,
  mcpPlaces: mcpInJson(usualConfigFiles, ["opencode.json", "opencode.jsonc"], "mcp"),
  projectSettings: ["opencode.json", "opencode.jsonc", ".opencode"],
  places: [
    ["private", "$CONFIG", "opencode"],
    ["private", "$DATA", "opencode"],
    ["secret", "$DATA/opencode", "auth.json mcp-auth.json"],
    ["settings", "$CONFIG/opencode", "opencode.json opencode.jsonc"],
    ["settings", "**", "opencode.json opencode.jsonc"],
    ["toolchain", "~/.cache", "opencode"],
    ["transcripts", "$DATA/opencode", "*.db storage snapshot tool-output log"],
    ["transcripts", "~/.local/state/opencode", "*.jsonl"],
  ],
  signIn: (context) => ["OPENCODE_API_KEY", CONTENT, ...PROVIDER_KEYS, ...providerKeyNames(context)],
  homes: { OPENCODE_CONFIG_DIR: ".config/opencode" },
  settingsVariables: ["OPENCODE_CONFIG"],
  hasSavedSignIn: (context) => Object.keys(savedSignIns(context)).length > 0,
  signInFiles: (context) => [signInFile(context)],
  unknownDestination,
  upstreams,
  maskRecipe,
  inspection,
  answersOnceWith: ["run"],
  hook: opencodeDialect,
  mcp: { through: "environment" },
  setUp: (context, integrations) =>
    combineSetups(
      launchConfig(context, integrations),
      integrations.home !== undefined && carryConfig(context, integrations.home),
    ),
  brief: opencodeBrief,
  guard: opencodeGuard,
  namedPaths,
  takesOverScreen: (context) =>
    operands(context, ["-m", "--model", "-s", "--session", "--agent", "--prompt"]).length === 0,
};
