import { asList, asTable, asText, merged, type Table, tryJson, valueAt } from "../../base/data";
import type { Agent, AgentContext, AgentSetup, Integrations, Upstream } from "../agent";
import { PROVIDER_KEYS, PROVIDER_SETTINGS } from "../shared/providers";
import { joinPath, userFile, variable } from "../shared/user-files";
import { opencodeDialect, pluginSource } from "./hook";

const CONTENT = "OPENCODE_CONFIG_CONTENT";

/** By key: OpenCode's name for the provider, its API and its usual base URL. */
const PROVIDERS: Record<string, [string, Upstream["api"], string]> = {
  ANTHROPIC_API_KEY: ["anthropic", "anthropic", "https://api.anthropic.com/v1"],
  OPENAI_API_KEY: ["openai", "openai", "https://api.openai.com/v1"],
  GEMINI_API_KEY: ["google", "gemini", "https://generativelanguage.googleapis.com/v1beta"],
  GOOGLE_GENERATIVE_AI_API_KEY: ["google", "gemini", "https://generativelanguage.googleapis.com/v1beta"],
  OPENROUTER_API_KEY: ["openrouter", "openai", "https://openrouter.ai/api/v1"],
};

/** The user's own configuration, weakest first; undefined for one that does not parse. */
function userConfigs(context: AgentContext): (Table | undefined)[] {
  const names = ["config.json", "opencode.json", "opencode.jsonc"];
  const custom = variable(context, "OPENCODE_CONFIG_DIR")
    ? names.map((name) => userFile(context, "OPENCODE_CONFIG_DIR", "", name))
    : [];
  const files = [
    ...names.map((name) => userFile(context, "XDG_CONFIG_HOME", ".config", "opencode", name)),
    variable(context, "OPENCODE_CONFIG"),
    ...custom,
  ];
  return [...files.map((file) => file && context.read(file)), variable(context, CONTENT)].map(tryJson);
}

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

function setUp(
  context: AgentContext,
  { home, keys, childGets, launchFilesDir, hook, servers }: Integrations,
): AgentSetup {
  const own = childGets(CONTENT) ? tryJson(variable(context, CONTENT)) : {};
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
  if (home) config = merged(config, { model: userSetting(context, "model") });
  if (Object.keys(config).length === 0) return {};
  return {
    env: {
      ...env,
      [CONTENT]: JSON.stringify(merged(own, config)),
    },
    files,
  };
}

export const opencode: Agent = {
  id: "opencode",
  commands: ["opencode"],
  packages: ["opencode-ai"],
  marker: "OPENCODE",
  settings: ["OPENCODE_*", ...PROVIDER_SETTINGS],
  projectSettings: ["opencode.json", "opencode.jsonc", ".opencode"],
  signIn: () => ["OPENCODE_API_KEY", CONTENT, ...PROVIDER_KEYS],
  homes: { OPENCODE_CONFIG_DIR: ".config/opencode" },
  settingsVariables: ["OPENCODE_CONFIG"],
  upstreams,
  hook: opencodeDialect,
  mcp: { through: "environment" },
  setUp,
};
