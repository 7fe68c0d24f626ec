// Where Codex's key goes, and the provider that sends Codex to the broker in place of the user's.
import { asTable, asText, type Table, valueAt } from "../../base/data";
import type { TomlValue } from "../../base/quote";
import { Secret } from "../../base/secret";
import type { AgentContext, BrokeredKey, Upstream } from "../agent";
import { withoutBroker } from "../shared/placeholder";
import { picked } from "../shared/tables";
import { hasManagedPreferences, variable } from "../shared/user-files";
import {
  brokenFile,
  codexLayers,
  codexProvider,
  codexProviderId,
  codexSetting,
  hasSubscription,
  isNonInteractive,
  managedLayers,
  PROVIDER_BEHAVIOUR,
  subcommandOf,
} from "./config";

export const VENDOR = "https://api.openai.com/v1";

/** Codex's built-in provider. Its name turns on features, and the headers choose who is billed. */
const OPENAI_PROVIDER = {
  name: "OpenAI",
  supports_standalone_web_search: true,
  env_http_headers: { "OpenAI-Organization": "OPENAI_ORGANIZATION", "OpenAI-Project": "OPENAI_PROJECT" },
};

/** Codex knows Azure by its host or by the provider's name, and behind the broker it sees only the name. */
export const AZURE_HOST = /openai\.azure\.|cognitiveservices\.azure\.|aoai\.azure\.|azure-api\.|azurefd\./i;

export function unknownDestination(context: AgentContext): string | undefined {
  const file = brokenFile(context);
  return file && `${file} is not valid TOML`;
}

/** Whether the organisation's configuration would beat the flags that move it. */
export function isFixed(context: AgentContext): boolean {
  const id = codexProviderId(context);
  const address = id === "openai" ? ["openai_base_url"] : ["model_providers", id, "base_url"];
  return managedLayers(context).some((it) => valueAt(it, ...address) || it.model_provider);
}

export function baseUrlOf(context: AgentContext): string | undefined {
  const provider = codexProvider(context);
  if (!provider) return asText(codexSetting(codexLayers(context), "openai_base_url")) ?? VENDOR;
  return asText(provider.base_url) ?? (provider.name === undefined ? undefined : VENDOR);
}

export function upstreams(context: AgentContext): Upstream[] | string {
  if (isFixed(context)) return "its managed configuration fixes its provider";
  if (hasManagedPreferences(context, "com.openai.codex"))
    return "envgate does not read its managed preferences, so its base URL is unknown";
  const provider = codexProvider(context);
  const baseUrl = baseUrlOf(context);
  if (!baseUrl) return `its provider ${codexProviderId(context)} has no base_url`;
  const named = Object.entries(asTable(provider?.env_http_headers)).map(
    ([header, name]) => [header, String(name)] as const,
  );
  const pairs = [
    ...Object.entries(asTable(provider?.http_headers)),
    ...named.map(([header, name]) => [header, variable(context, name)]),
  ];
  const lines = new Secret(
    pairs
      .filter(([, value]) => value)
      .map((pair) => pair.join(": "))
      .join("\n"),
  );
  const headers = { lines, variables: named.map(([, name]) => name) };
  const names = asText(provider?.env_key) ? [String(provider?.env_key)] : ["CODEX_API_KEY", "OPENAI_API_KEY"];
  const query = String(new URLSearchParams(asTable(provider?.query_params) as Record<string, string>));
  const url = query ? `${baseUrl}${baseUrl.includes("?") ? "&" : "?"}${query}` : baseUrl;
  return names.map((name) => ({ variable: name, api: "openai", baseUrl: url, basePath: "/v1", headers }));
}

function behaviourOf(provider: Table | undefined, baseUrl: string): Record<string, TomlValue> {
  if (!provider) return OPENAI_PROVIDER;
  const own = picked(provider, PROVIDER_BEHAVIOUR) as Record<string, TomlValue>;
  return AZURE_HOST.test(baseUrl) ? { ...own, name: "Azure" } : own;
}

export function providerOverrides(context: AgentContext, key: BrokeredKey): Record<string, TomlValue> {
  const behaviour = behaviourOf(codexProvider(context), key.baseUrl);
  const provider = { name: "envgate", wire_api: "responses", ...behaviour, base_url: key.url, env_key: key.variable };
  return { model_provider: "envgate", "model_providers.envgate": provider };
}

export function brokerWarnings(context: AgentContext, key: BrokeredKey, hasOwnHome: boolean): string[] {
  const warnings: string[] = [];
  const isBuiltIn = !codexProvider(context);
  const ignored = variable(context, "OPENAI_BASE_URL");
  if (key.baseUrl === VENDOR && isBuiltIn && ignored && !ignored.startsWith(VENDOR)) {
    warnings.push(
      "Codex ignores OPENAI_BASE_URL, so its key goes to api.openai.com. To change that, set openai_base_url in its config.toml.",
    );
  }
  if (hasOwnHome) return warnings;
  if (["resume", "fork"].includes(subcommandOf(context)))
    warnings.push(
      `behind the broker, Codex lists only sessions that were brokered. For the others: ${withoutBroker(key)}`,
    );
  // The broker's provider makes any key win. `subscription` covers the case in which one wins anyway.
  const winsAnyway = key.variable === "CODEX_API_KEY" && isNonInteractive(context);
  if (isBuiltIn && !winsAnyway && hasSubscription(context))
    warnings.push(
      `${key.variable} will be billed, not your codex subscription. To use the subscription: --agent-key pass`,
    );
  return warnings;
}

export const brokerDifferences = ({ baseUrl, placeholder }: BrokeredKey): string[] =>
  baseUrl === VENDOR ? [`HTTP in place of a WebSocket${placeholder ? ", and its built-in list of models" : ""}`] : [];
