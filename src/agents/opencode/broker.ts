// Where the requests to each of OpenCode's providers go.
import { asList, asTable, asText, parseJson, type Table, valueAt } from "../../base/data";
import { ancestors, isOn } from "../../base/host";
import type { AgentContext, BrokeredKey, Inspection, MaskedLaunch, MaskRecipe, Upstream } from "../agent";
import { flagValues } from "../shared/flags";
import { isBorrowed, PROVIDER_KEYS, PROVIDER_SETTINGS } from "../shared/providers";
import { hasManagedPreferences, isRepositoryRoot, joinPath, variable } from "../shared/user-files";
import { dataFile, managedConfigs, providerKeyNames, userConfigs } from "./config";

/** By key: OpenCode's name for the provider, its API and its usual base URL. */
const PROVIDERS: Record<string, [string, Upstream["api"], string]> = {
  ANTHROPIC_API_KEY: ["anthropic", "anthropic", "https://api.anthropic.com/v1"],
  OPENAI_API_KEY: ["openai", "openai", "https://api.openai.com/v1"],
  GEMINI_API_KEY: ["google", "gemini", "https://generativelanguage.googleapis.com/v1beta"],
  GOOGLE_GENERATIVE_AI_API_KEY: ["google", "gemini", "https://generativelanguage.googleapis.com/v1beta"],
  OPENROUTER_API_KEY: ["openrouter", "openai", "https://openrouter.ai/api/v1"],
};

/** Weakest first. A project's come between the user's files and the user's variable. */
function configsOf(context: AgentContext): (Table | undefined)[] {
  const inProject = context.followsProject ? projectConfigs(context) : [];
  return [...userConfigs(context).toSpliced(-1, 0, ...inProject), ...managedConfigs(context)];
}

const settingIn = (configs: readonly (Table | undefined)[], ...keys: string[]): string | undefined =>
  configs.map((config) => asText(valueAt(config, ...keys))).findLast(Boolean);

const userSetting = (context: AgentContext, ...keys: string[]): string | undefined =>
  settingIn(configsOf(context), ...keys);

function baseUrlOf(context: AgentContext, id: string): string | undefined {
  const written = userSetting(context, "provider", id, "options", "baseURL");
  const isOwn = written === userSetting({ ...context, followsProject: false }, "provider", id, "options", "baseURL");
  // A project must not get a withheld value into a URL.
  const mayRead = (name: string): boolean => isOwn || PROVIDER_SETTINGS.includes(name);
  return written?.replace(/\{env:(\w+)\}/g, (whole, name: string) =>
    mayRead(name) ? (variable(context, name) ?? "") : whole,
  );
}

export const unknownDestination = (context: AgentContext): string | undefined =>
  configsOf(context).includes(undefined) ? "its configuration is not valid JSON" : undefined;

const isFixed = (context: AgentContext, id: string): boolean =>
  settingIn(managedConfigs(context), "provider", id, "options", "baseURL") !== undefined;

export function upstreams(context: AgentContext): Upstream[] | string {
  if (hasManagedPreferences(context, "ai.opencode.managed"))
    return "envgate does not read its managed preferences, so its base URL is unknown";
  return Object.entries(PROVIDERS)
    .filter(([, [id]]) => !isFixed(context, id))
    .filter(
      ([name, [id]]) =>
        ![...userConfigs(context), ...managedConfigs(context)].some((config) => isBorrowed(config?.provider, id, name)),
    )
    .map(([name, [id, api, vendor]]) => {
      const baseUrl = baseUrlOf(context, id) ?? variable(context, `${id.toUpperCase()}_BASE_URL`) ?? vendor;
      return { variable: name, provider: id, api, baseUrl, basePath: api === "gemini" ? "/v1beta" : "/v1" };
    });
}

export const signInFile = (context: AgentContext): string => dataFile(context, "auth.json");

export const savedSignIns = (context: AgentContext): Table => parseJson(context.read(signInFile(context)));

const providersIn = (configs: readonly (Table | undefined)[]): string[] => [
  ...new Set(configs.flatMap((config) => Object.keys(asTable(config?.provider)))),
];

/** Weakest first. OpenCode looks no higher than the repository's root. */
function projectConfigs(context: AgentContext): Table[] {
  if (isOn(variable(context, "OPENCODE_DISABLE_PROJECT_CONFIG"))) return [];
  const above = ancestors(context.host, context.host.cwd);
  const folders = above.slice(0, above.findIndex((it) => isRepositoryRoot(context, it)) + 1 || undefined);
  const places = [...folders.toReversed(), ...folders.map((it) => joinPath(context, it, ".opencode"))];
  const files = places.flatMap((it) => ["opencode.json", "opencode.jsonc"].map((name) => joinPath(context, it, name)));
  return files.map((file) => parseJson(context.read(file)));
}

const API_OF_PACKAGE = new Map<unknown, Upstream["api"]>([
  ["@ai-sdk/openai-compatible", "openai"],
  ["@ai-sdk/openai", "openai"],
  ["@ai-sdk/anthropic", "anthropic"],
]);

/** A provider that the user's configuration defines. */
function customUpstream(context: AgentContext, id: string): Upstream[] {
  const api = API_OF_PACKAGE.get(userSetting(context, "provider", id, "npm"));
  const baseUrl = baseUrlOf(context, id);
  return api && baseUrl && URL.canParse(baseUrl) && !baseUrl.includes("{")
    ? [{ variable: "", provider: id, api, baseUrl, basePath: "/v1" }]
    : [];
}

/** The provider of the model that it starts with, if a flag or a setting names one. */
function chosenProvider(context: AgentContext): string | undefined {
  const inProject = projectConfigs(context).map(({ model }) => asText(model));
  const model =
    flagValues(context, "-m", "--model").at(-1) ?? inProject.findLast(Boolean) ?? userSetting(context, "model");
  return model?.split("/")[0];
}

/** With these sign-ins OpenCode ignores the base URL. */
const OAUTH_BASES = {
  openai: "https://chatgpt.com/backend-api/codex",
  "github-copilot": "https://*.githubcopilot.com",
};

/** The providers that come to the mask through the proxy, with their base URLs. Loopback never takes a proxy. */
function inspectedProviders(context: AgentContext, hasOwnHome: boolean): Map<string, string> {
  const saved = hasOwnHome ? {} : savedSignIns(context);
  const fixed = providersIn(managedConfigs(context))
    .filter((id) => isFixed(context, id))
    .map((id) => [id, baseUrlOf(context, id) ?? ""] as const)
    .filter(([, url]) => /^https?:\/\/(?!localhost|127\.|\[::1])/.test(url));
  return new Map([...fixed, ...Object.entries(OAUTH_BASES).filter(([id]) => valueAt(saved, id, "type") === "oauth")]);
}

export function inspection(context: AgentContext, { hasOwnHome }: MaskedLaunch): Inspection | undefined {
  const providers = inspectedProviders(context, hasOwnHome);
  if (providers.size === 0) return undefined;
  const reason = `the base URL of ${[...providers.keys()].join(", ")} cannot be moved`;
  return { reason, baseUrls: [...providers.values()], isPartial: true };
}

export function maskRecipe(context: AgentContext, { upstreams, hasOwnHome, hasKey }: MaskedLaunch): MaskRecipe {
  const saved = hasOwnHome ? {} : savedSignIns(context);
  const hasOwnKey = (id = ""): boolean => {
    const written = userSetting(context, "provider", id, "options", "apiKey");
    return written === undefined ? id in saved : !Object.keys(PROVIDERS).some((name) => written === `{env:${name}}`);
  };
  // Naming a provider in the configuration turns it on, so only those in use get a route.
  const inUse = new Set([...Object.keys(saved), ...providersIn(configsOf(context))]);
  for (const { provider = "", variable: name } of upstreams) if (hasKey(name)) inUse.add(provider);
  const passThrough = [...inUse]
    .filter((id) => valueAt(saved, id, "type") !== "oauth" && !isFixed(context, id))
    .flatMap((id) => upstreams.find(({ provider }) => provider === id) ?? customUpstream(context, id));
  const isRouted = (id: string): boolean =>
    inspectedProviders(context, hasOwnHome).has(id) || passThrough.some(({ provider }) => provider === id);
  const chosen = chosenProvider(context);
  const unrouted = [...new Set([...inUse, ...(chosen ? [chosen] : [])])].filter((id) => !isRouted(id));
  const otherKeys = ["OPENCODE_API_KEY", ...PROVIDER_KEYS].filter((name) => !(name in PROVIDERS) && hasKey(name));
  const missed = [...unrouted, ...otherKeys.filter((name) => !providerKeyNames(context).includes(name))];
  return {
    passThrough,
    unusedKeys: upstreams.flatMap(({ provider, variable: name }) => (hasOwnKey(provider) ? name : [])),
    gaps: missed.length > 0 ? [`the broker has no recipe for its sign-in with ${missed.join(", ")}`] : [],
  };
}

/** The providers that only a project defines, which would take the requests past the mask. */
export function projectProviders(context: AgentContext, routes: readonly BrokeredKey[]): string[] {
  if (!routes[0]?.isMasked || context.followsProject) return [];
  const own = [...providersIn(configsOf(context)), ...routes.map(({ provider }) => provider)];
  return providersIn(projectConfigs(context)).filter((id) => !own.includes(id));
}

/** A later list replaces an earlier one, so the launch's must repeat them. */
export const disabledProviders = (context: AgentContext): unknown[] =>
  [...userConfigs(context), ...projectConfigs(context)].flatMap((config) => asList(config?.disabled_providers));
