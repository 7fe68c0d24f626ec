// Where the requests to Pi's providers go, and the extension that sends them to the broker.
import { asText, tryJson, valueAt } from "../../base/data";
import type { AgentContext, AgentSetup, Integrations, MaskedLaunch, MaskRecipe, Upstream } from "../agent";
import { flagValues } from "../shared/flags";
import { isBorrowed } from "../shared/providers";
import { joinPath } from "../shared/user-files";
import { ANTHROPIC_TOKENS, piFile, piJson, signIn, userProviders } from "./config";

const BASE_PATHS = { anthropic: "", openai: "/v1", gemini: "/v1beta" } as const;

function atVendor(provider: string, variable: string, api: Upstream["api"], baseUrl: string) {
  return { provider, variable, api, baseUrl, basePath: BASE_PATHS[api] };
}

const VENDORS = [
  atVendor("anthropic", "ANTHROPIC_API_KEY", "anthropic", "https://api.anthropic.com"),
  atVendor("openai", "OPENAI_API_KEY", "openai", "https://api.openai.com/v1"),
  atVendor("google", "GEMINI_API_KEY", "gemini", "https://generativelanguage.googleapis.com/v1beta"),
];

/** Pi knows one only as its first argument, so no flag may go in front. */
const SUBCOMMANDS = ["auth", "config", "install", "list", "mcp", "remove", "uninstall", "update"];

export function unknownDestination(context: AgentContext): string | undefined {
  const file = piFile(context, "models.json");
  return tryJson(context.read(file)) ? undefined : `${file} is not valid JSON`;
}

export function upstreams(context: AgentContext): Upstream[] {
  const providers = userProviders(context);
  return VENDORS.filter(({ provider, variable }) => !isBorrowed(providers, provider, variable)).map((vendor) => ({
    ...vendor,
    baseUrl: asText(valueAt(providers, vendor.provider, "baseUrl")) ?? vendor.baseUrl,
  }));
}

/** Whether a sign-in in Pi's files wins over this key. */
function losesToFile(context: AgentContext, { provider = "", variable }: Upstream): boolean {
  const written = asText(valueAt(userProviders(context), provider, "apiKey"));
  return provider in piJson(context, "auth.json") || (written !== undefined && !written.includes(variable));
}

function chosenProvider(context: AgentContext): string | undefined {
  const inModel = /^([^/]+)\//.exec(flagValues(context, "--model").at(-1) ?? "")?.[1];
  return (
    flagValues(context, "--provider").at(-1) ?? inModel ?? asText(piJson(context, "settings.json").defaultProvider)
  );
}

export function maskRecipe(context: AgentContext, launch: MaskedLaunch): MaskRecipe | string {
  const { upstreams, hasOwnHome, takesFlags, hasKey } = launch;
  if (!takesFlags) return "no flag can be handed to it through this command";
  const isUnused = (upstream: Upstream): boolean =>
    (!hasOwnHome && losesToFile(context, upstream)) ||
    (!hasOwnHome && upstream.provider === "anthropic" && ANTHROPIC_TOKENS.some(hasKey));
  const inFiles = hasOwnHome ? [] : Object.keys({ ...piJson(context, "auth.json"), ...userProviders(context) });
  const providers = new Set([...inFiles, chosenProvider(context) ?? []].flat());
  const routedKeys = [...ANTHROPIC_TOKENS, ...upstreams.map(({ variable }) => variable)];
  const missed = [
    ...[...providers].filter((id) => !upstreams.some(({ provider }) => provider === id)),
    ...signIn(context).filter((name) => hasKey(name) && !routedKeys.includes(name)),
  ];
  return {
    passThrough: upstreams,
    unusedKeys: upstreams.filter(isUnused).map(({ variable }) => variable),
    gaps: missed.length > 0 ? [`the broker has no recipe for its sign-in with ${missed.join(", ")}`] : [],
  };
}

/** An extension, because the only other place for a base URL is the user's own models.json. */
export function brokerSetup(context: AgentContext, { home, keys, launchFilesDir }: Integrations): AgentSetup {
  // The broker would refuse a saved sign-in where it expects its placeholder.
  const routes = keys.filter((key) => home || !key.placeholder || !losesToFile(context, key));
  if (routes.length === 0 || SUBCOMMANDS.includes(context.args[0] ?? "")) return {};
  const path = joinPath(context, launchFilesDir, "envgate.js");
  const calls = routes.map(
    ({ provider, url }) => `  pi.registerProvider(${JSON.stringify(provider)}, ${JSON.stringify({ baseUrl: url })});\n`,
  );
  return {
    args: ["--extension", path],
    files: [{ path, content: () => `export default function (pi) {\n${calls.join("")}}\n` }],
  };
}
