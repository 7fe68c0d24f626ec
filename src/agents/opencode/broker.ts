// Where the requests to each of OpenCode's providers go.
import { asList, asTable, asText, parseJson, type Table, valueAt } from "../../base/data";
import type { AgentContext, BrokeredKey, MaskedLaunch, MaskRecipe, Upstream } from "../agent";
import { flagValues } from "../shared/flags";
import { isBorrowed, PROVIDER_KEYS } from "../shared/providers";
import { projectJson, variable } from "../shared/user-files";
import { dataFile, providerKeyNames, userConfigs } from "./config";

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

const baseUrlOf = (context: AgentContext, id: string): string | undefined =>
  userSetting(context, "provider", id, "options", "baseURL")?.replace(
    /\{env:(\w+)\}/g,
    (_, name: string) => variable(context, name) ?? "",
  );

export const unknownDestination = (context: AgentContext): string | undefined =>
  userConfigs(context).includes(undefined) ? "its configuration is not valid JSON" : undefined;

export function upstreams(context: AgentContext): Upstream[] {
  return Object.entries(PROVIDERS)
    .filter(([name, [id]]) => !userConfigs(context).some((config) => isBorrowed(config?.provider, id, name)))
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

const projectConfigs = (context: AgentContext): Table[] =>
  ["", ".opencode"].flatMap((folder) =>
    ["opencode.json", "opencode.jsonc"].flatMap((name) => projectJson(context, folder, name)),
  );

const API_OF_PACKAGE = new Map<unknown, Upstream["api"]>([
  ["@ai-sdk/openai-compatible", "openai"],
  ["@ai-sdk/openai", "openai"],
  ["@ai-sdk/anthropic", "anthropic"],
]);

/** A provider that the user's configuration defines. */
function customUpstream(context: AgentContext, id: string): Upstream[] {
  const api = API_OF_PACKAGE.get(userSetting(context, "provider", id, "npm"));
  const baseUrl = baseUrlOf(context, id);
  return api && baseUrl && URL.canParse(baseUrl) ? [{ variable: "", provider: id, api, baseUrl, basePath: "/v1" }] : [];
}

/** The provider of the model that it starts with, if a flag or a setting names one. */
function chosenProvider(context: AgentContext): string | undefined {
  const inProject = projectConfigs(context).map(({ model }) => asText(model));
  const model = flagValues(context, "-m", "--model").at(-1) ?? inProject.find(Boolean) ?? userSetting(context, "model");
  return model?.split("/")[0];
}

export function maskRecipe(context: AgentContext, { upstreams, hasOwnHome, hasKey }: MaskedLaunch): MaskRecipe {
  const saved = hasOwnHome ? {} : savedSignIns(context);
  const hasOwnKey = (id = ""): boolean => {
    const written = userSetting(context, "provider", id, "options", "apiKey");
    return written === undefined ? id in saved : !Object.keys(PROVIDERS).some((name) => written === `{env:${name}}`);
  };
  // Naming a provider in the configuration turns it on, so only those in use get a route.
  const inUse = new Set([...Object.keys(saved), ...providersIn(userConfigs(context))]);
  for (const { provider = "", variable: name } of upstreams) if (hasKey(name)) inUse.add(provider);
  const passThrough = [...inUse]
    // With such a sign-in OpenCode ignores the base URL.
    .filter((id) => valueAt(saved, id, "type") !== "oauth")
    .flatMap((id) => upstreams.find(({ provider }) => provider === id) ?? customUpstream(context, id));
  const isRouted = (id: string): boolean => passThrough.some(({ provider }) => provider === id);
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
  if (!routes[0]?.isMasked) return [];
  const own = [...providersIn(userConfigs(context)), ...routes.map(({ provider }) => provider)];
  return providersIn(projectConfigs(context)).filter((id) => !own.includes(id));
}

/** A later list replaces an earlier one, so the launch's must repeat them. */
export const disabledProviders = (context: AgentContext): unknown[] =>
  [...userConfigs(context), ...projectConfigs(context)].flatMap((config) => asList(config?.disabled_providers));
