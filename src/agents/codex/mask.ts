// Under the mask Codex keeps its provider, since it lists earlier conversations by provider. Only the address moves.
import { asText } from "../../base/data";
import type { TomlValue } from "../../base/quote";
import type { AgentContext, BrokeredKey, MaskedLaunch, MaskRecipe, Upstream } from "../agent";
import { hasFlag } from "../shared/flags";
import { variable } from "../shared/user-files";
import { AZURE_HOST, VENDOR } from "./broker";
import { codexFile, codexProvider, codexProviderId, hasSubscription, isNonInteractive } from "./config";
import { CHATGPT, connection, unusedKeys } from "./inspection";

/** Codex names the account with a ChatGPT sign-in only. The user can change the sign-in during the launch. */
const atVendor = (context: AgentContext, upstream: Upstream): Upstream => ({
  ...upstream,
  basePath: hasSubscription(context) ? "/backend-api/codex" : "/v1",
  withHeader: { name: "chatgpt-account-id", baseUrl: CHATGPT },
});

export function maskRecipe(context: AgentContext, launch: MaskedLaunch): MaskRecipe | string {
  if (hasFlag(context, "--oss")) return "the broker has no recipe for --oss";
  if (hasFlag(context, "--remote")) return "with --remote, the server talks to the model";
  if (!/^[\w-]+$/.test(codexProviderId(context))) return "its provider's name cannot be written in a -c flag";
  const passThrough = launch.upstreams.slice(0, 1).map((it) => (it.baseUrl === VENDOR ? atVendor(context, it) : it));
  const { variables = {} } = launch.hasOwnHome ? {} : connection(context);
  const exempt = variables.NO_PROXY ?? variables.no_proxy;
  const proxies = ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"];
  const hasProxy = proxies.some((name) => variables[name] ?? variable(context, name));
  if (hasProxy && exempt !== undefined && !/127\.0\.0\.[01]|^\*$/.test(exempt))
    return `NO_PROXY in ${codexFile(context, ".env")} does not list 127.0.0.1`;
  return { passThrough, unusedKeys: unusedKeys(context, launch) };
}

/** Whether Codex can use this route with its own provider. The terminal interface reads no key from a variable. */
export function keepsProvider(context: AgentContext, route: BrokeredKey, hasOwnHome: boolean): boolean {
  if (route.placeholder === undefined) return true;
  if (!route.isMasked || hasOwnHome) return false;
  const provider = codexProvider(context);
  return provider ? asText(provider.env_key) !== undefined : isNonInteractive(context);
}

/** The provider is named too, so that a project's configuration cannot choose another. */
export function addressOverrides(context: AgentContext, { url, baseUrl }: BrokeredKey): Record<string, TomlValue> {
  const id = codexProviderId(context);
  if (id === "openai") return { model_provider: id, openai_base_url: url };
  const name = AZURE_HOST.test(baseUrl) && { [`model_providers.${id}.name`]: "Azure" };
  return { model_provider: id, [`model_providers.${id}.base_url`]: url, ...name };
}

/** Of the two variables, the built-in provider reads only this one. */
export const keyVariables = (context: AgentContext, { placeholder }: BrokeredKey): Record<string, string> =>
  placeholder && !codexProvider(context) ? { CODEX_API_KEY: placeholder } : {};
