import { asList, asTable, asText, merged, type Table, tryJson, valueAt } from "../../base/data";
import type { Agent, AgentContext, AgentSetup, Integrations, Upstream } from "../agent";
import { PROVIDER_KEYS, PROVIDER_SETTINGS } from "../shared/providers";
import { combineSetups } from "../shared/setup";
import { joinPath, variable } from "../shared/user-files";
import { CONTENT, carryConfig, contentWithoutKeys, providerKeyNames, userConfigs } from "./config";
import { opencodeDialect, pluginSource } from "./hook";

/** By key: OpenCode's name for the provider, its API and its usual base URL. */
const PROVIDERS: Record<string, [string, Upstream["api"], string]> = {
  ANTHROPIC_API_KEY: ["anthropic", "anthropic", "https://api.anthropic.com/v1"],
  OPENAI_API_KEY: ["openai", "openai", "https://api.openai.com/v1"],
  GEMINI_API_KEY: ["google", "gemini", "https://generativelanguage.googleapis.com/v1beta"],
  GOOGLE_GENERATIVE_AI_API_KEY: ["google", "gemini", "https://generativelanguage.googleapis.com/v1beta"],
  OPENROUTER_API_KEY: ["openrouter", "openai", "https://openrouter.ai/api/v1"],
};

const userSetting = (context: AgentContext, ...keys: string[]): string | undefined =>
  userConfigs(context)
    .map((config) => asText(valueAt(config, ...keys)))
    .findLast(Boolean);

function upstreams(context: AgentContext): Upstream[] | string {
  if (userConfigs(context).includes(undefined))
    return "its configuration is not valid JSON, so its base URL is unknown";
  // A key that another provider's entry borrows belongs to that gateway, and must not go to the vendor.
  const isBorrowed = (name: string, id: string): boolean =>
    userConfigs(context).some((config) =>
      Object.entries(asTable(config?.provider)).some(
        ([other, it]) => other !== id && JSON.stringify(it).includes(name),
      ),
    );
  return Object.entries(PROVIDERS)
    .filter(([name, [id]]) => !isBorrowed(name, id))
    .map(([name, [id, api, vendor]]) => {
      const written = userSetting(context, "provider", id, "options", "baseURL");
      const expanded = written?.replace(/\{env:(\w+)\}/g, (_, inner: string) => variable(context, inner) ?? "");
      const baseUrl = expanded ?? variable(context, `${id.toUpperCase()}_BASE_URL`) ?? vendor;
      return { variable: name, api, baseUrl, basePath: api === "gemini" ? "/v1beta" : "/v1" };
    });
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
  for (const { variable: name, url } of keys) {
    const id = PROVIDERS[name]?.[0] ?? "";
    // Naming the key here also beats a saved sign-in, which the broker would turn away.
    config = merged(config, { provider: { [id]: { options: { baseURL: url, apiKey: `{env:${name}}` } } } });
    if (childGets(`${id.toUpperCase()}_BASE_URL`)) env[`${id.toUpperCase()}_BASE_URL`] = url;
  }
  for (const { name, command, args } of servers) {
    config = merged(config, { mcp: { [name]: { type: "local", command: [command, ...args], enabled: true } } });
  }
  if (Object.keys(config).length === 0 && home === undefined) return {};
  return { env: { ...env, [CONTENT]: JSON.stringify(merged(own, config)) }, files };
}

export const opencode: Agent = {
  id: "opencode",
  commands: ["opencode"],
  packages: ["opencode-ai"],
  marker: "OPENCODE",
  settings: ["OPENCODE_*", ...PROVIDER_SETTINGS],
  projectSettings: ["opencode.json", "opencode.jsonc", ".opencode"],
  signIn: (context) => ["OPENCODE_API_KEY", CONTENT, ...PROVIDER_KEYS, ...providerKeyNames(context)],
  homes: { OPENCODE_CONFIG_DIR: ".config/opencode" },
  settingsVariables: ["OPENCODE_CONFIG"],
  upstreams,
  hook: opencodeDialect,
  mcp: { through: "environment" },
  setUp: (context, integrations) =>
    combineSetups(
      launchConfig(context, integrations),
      integrations.home !== undefined && carryConfig(context, integrations.home),
    ),
};
