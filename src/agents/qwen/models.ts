// Which key Qwen sends where. A project's settings count only where the agent keeps its key.
import { asList, asTable, asText, merged, parseJson, type Table, valueAt } from "../../base/data";
import { withoutCredentials } from "../../policy/detect/without-credentials";
import type { AgentContext, BrokeredKey, Connection, Inspection, MaskedLaunch, MaskRecipe, Upstream } from "../agent";
import { flagValues } from "../shared/flags";
import { withoutBroker } from "../shared/placeholder";
import {
  brokenSettings,
  containerObstacle,
  followsProject,
  layeredSettings,
  type Product,
  systemFiles,
  trustAnswer,
} from "../shared/settings-layers";
import { connectionDefaults, dotenvIn, filesIn, joinPath, projectDotenv, variable } from "../shared/user-files";

export const SYSTEM_SETTINGS = "QWEN_CODE_SYSTEM_SETTINGS_PATH";

const OPENAI = "https://api.openai.com/v1";
const DASHSCOPE = "https://dashscope.aliyuncs.com/compatible-mode/v1";

/** By Qwen's name for a protocol: its API, and the variable that holds the key unless a model names another. */
const PROTOCOLS = new Map<unknown, { api: Upstream["api"]; key: string }>([
  ["openai", { api: "openai", key: "OPENAI_API_KEY" }],
  ["openai-responses", { api: "openai", key: "OPENAI_API_KEY" }],
  ["anthropic", { api: "anthropic", key: "ANTHROPIC_API_KEY" }],
  ["gemini", { api: "gemini", key: "GEMINI_API_KEY" }],
]);

/** An entry of `modelProviders`. */
interface Model {
  readonly provider: string;
  readonly protocol: string;
  readonly entry: Table;
  readonly key: string | undefined;
  readonly baseUrl: string | undefined;
}

export const ownFile = filesIn("QWEN_HOME", ".qwen");

export const QWEN: Product = {
  prefix: "QWEN_CODE",
  macFolder: "QwenCode",
  systemFolder: "qwen-code",
  projectFolder: ".qwen",
  ownFile,
  trustsProject: (context, settings) =>
    valueAt(settings, "security", "folderTrust", "enabled") !== true || trustAnswer(context, QWEN) === true,
};

export const systemSettingsOf = (context: AgentContext): Table =>
  parseJson(context.read(systemFiles(context, QWEN).settings));

const settingsOf = (context: AgentContext): Table => layeredSettings(context, QWEN);

/** The variables that it takes from its files, unless they are set. */
function loadedVariables(context: AgentContext): Record<string, string> {
  const inProject = followsProject(context, QWEN) ? projectDotenv(context, ".qwen/.env", ".env") : undefined;
  const files = [joinPath(context, context.host.home, ".env"), ownFile(context, ".env"), inProject ?? []].flat();
  const layers = [asTable(settingsOf(context).env), ...files.map((file) => dotenvIn(context, file))];
  return Object.fromEntries(layers.flatMap(Object.entries).filter(([, value]) => asText(value)));
}

const setting = (context: AgentContext, name: string): string | undefined =>
  variable(context, name) ?? loadedVariables(context)[name];

const ownProxy = (context: AgentContext): string | undefined =>
  flagValues(context, "--proxy").at(-1) ?? asText(settingsOf(context).proxy);

export function connection(context: AgentContext): Connection {
  const proxy = ownProxy(context);
  const chosen = proxy ? { https_proxy: proxy, http_proxy: proxy } : undefined;
  return { variables: { ...connectionDefaults(context, loadedVariables(context)), ...chosen } };
}

const authTypeOf = (context: AgentContext): string | undefined =>
  flagValues(context, "--auth-type").at(-1) ?? asText(valueAt(settingsOf(context), "security", "auth", "selectedType"));

function modelsOf(settings: Table): Model[] {
  return Object.entries(asTable(settings.modelProviders)).flatMap(([provider, models]) => {
    const protocol = asText(valueAt(settings, "providerProtocol", provider)) ?? provider;
    return asList(valueAt(models, "models") ?? models)
      .map(asTable)
      .map((entry) => {
        const key = asText(entry.envKey) ?? PROTOCOLS.get(protocol)?.key;
        return { provider, protocol, entry, key, baseUrl: asText(entry.baseUrl) };
      });
  });
}

/** The entry that Qwen starts with, if there is one. */
function chosenModel(context: AgentContext, models: readonly Model[]): Model | undefined {
  const saved = asTable(settingsOf(context).model);
  const flagged = flagValues(context, "-m", "--model").at(-1);
  const id = flagged ?? asText(saved.name) ?? setting(context, "OPENAI_MODEL") ?? setting(context, "QWEN_MODEL");
  const api = PROTOCOLS.get(authTypeOf(context) ?? "openai")?.api;
  const named = models.filter(({ entry, protocol }) => entry.id === id && PROTOCOLS.get(protocol)?.api === api);
  return named.find(({ baseUrl }) => !flagged && baseUrl === saved.baseUrl) ?? named[0];
}

export function signIn(given: AgentContext): string[] {
  // A project must not name the variables that the agent is given.
  const context = { ...given, followsProject: false };
  const configured = [PROTOCOLS.get(authTypeOf(context)), ...modelsOf(settingsOf(context))];
  return [...new Set(["OPENAI_API_KEY", "DASHSCOPE_API_KEY", ...configured.flatMap((it) => it?.key ?? [])])];
}

/** The user's way of signing in, if the child gets the key for it. */
export function usableAuthType(context: AgentContext, childGets: (name: string) => boolean): string | undefined {
  const authType = authTypeOf(context);
  const key = chosenModel(context, modelsOf(settingsOf(context)))?.key ?? PROTOCOLS.get(authType)?.key;
  return key && childGets(key) ? authType : undefined;
}

function upstreamOf({ protocol, key, baseUrl }: Model): Upstream[] {
  const api = PROTOCOLS.get(protocol)?.api;
  return api && key && baseUrl ? [{ variable: key, api, baseUrl, basePath: api === "openai" ? "/v1" : "" }] : [];
}

export const unknownDestination = (context: AgentContext): string | undefined => brokenSettings(context, QWEN);

/** The first is the one that Qwen starts with. A key has one upstream. */
export function upstreams(context: AgentContext): Upstream[] | string {
  const settings = settingsOf(context);
  const models = modelsOf(settings);
  const chosen = chosenModel(context, models);
  if (!chosen?.baseUrl && flagValues(context, "--openai-base-url").length > 0) {
    return "--openai-base-url would go past the broker; set OPENAI_BASE_URL instead";
  }
  const general = setting(context, "OPENAI_BASE_URL") ?? asText(valueAt(settings, "security", "auth", "baseUrl"));
  const hasOnlyDashScopeKey = variable(context, "DASHSCOPE_API_KEY") && !variable(context, "OPENAI_API_KEY");
  const key = chosen?.key ?? (hasOnlyDashScopeKey ? "DASHSCOPE_API_KEY" : "OPENAI_API_KEY");
  // Once it is set to this protocol, Qwen takes DashScope wherever no base URL is named.
  const vendor = key !== "OPENAI_API_KEY" || authTypeOf(context) === "openai" ? DASHSCOPE : OPENAI;
  const configured = models.flatMap(upstreamOf);
  const baseUrl = general ?? configured.find((it) => it.variable === key)?.baseUrl ?? vendor;
  const usesOpenAiApi = (PROTOCOLS.get(authTypeOf(context))?.api ?? "openai") === "openai";
  const fallback: Upstream[] = usesOpenAiApi ? [{ variable: key, api: "openai", baseUrl, basePath: "/v1" }] : [];
  const all = [...(chosen ? upstreamOf(chosen) : []), ...fallback, ...configured];
  return all
    .filter((it, index) => all.findIndex((other) => other.variable === it.variable) === index)
    .map((it) => ({ ...it, provider: it.variable }));
}

export function maskRecipe(context: AgentContext, { upstreams }: MaskedLaunch): MaskRecipe | string {
  const authType = authTypeOf(context) ?? "openai";
  const { api } = PROTOCOLS.get(authType) ?? {};
  const obstacle = containerObstacle(context, settingsOf(context), "QWEN_SANDBOX");
  if (obstacle) return obstacle;
  // A base URL would choose one for it, and hide the models that its /auth then saves.
  if (context.followsProject && !authTypeOf(context) && !setting(context, "OPENAI_BASE_URL"))
    return "it has no saved way to sign in; choose one in its /auth once";
  if (upstreams.some(({ baseUrl }) => baseUrl.includes("$"))) return "a base URL in its settings names a variable";
  if (!api || upstreams[0]?.api !== api) return `the broker has no recipe for its ${authType} sign-in`;
  const isRouted = ({ key, baseUrl, protocol }: Model): boolean =>
    baseUrl === undefined
      ? PROTOCOLS.get(protocol)?.api === "openai" && api === "openai"
      : upstreams.some((it) => it.variable === key && it.baseUrl === baseUrl);
  const unrouted = modelsOf(settingsOf(context)).filter((model) => !isRouted(model));
  const gaps = unrouted.length > 0 ? [`not the models ${unrouted.map(({ entry }) => entry.id).join(", ")}`] : [];
  // A placeholder would not sign in at a key's second base URL, nor win over a flag.
  const keepsKeys = unrouted.length > 0 || flagValues(context, "--openai-api-key").length > 0;
  return { passThrough: upstreams, gaps, keepsKeys };
}

/** What a project's settings could otherwise send the requests past the mask with. */
function maskPins(context: AgentContext): Table {
  const modelProviders = Object.fromEntries([...PROTOCOLS.keys()].map((protocol) => [protocol, []]));
  const selectedType = asText(valueAt(settingsOf(context), "security", "auth", "selectedType"));
  return { modelProviders, security: { auth: { selectedType } } };
}

// Qwen chooses how to word its requests by the host name in the base URL.
const DASHSCOPE_HOST =
  /(^|\.)(dashscope(-intl|-us)?\.aliyuncs|alicloudapi|alibaba-inc|aliyun-inc)\.com$|^token-plan\..*\.maas\.aliyuncs\.com$/;
const OTHER_KNOWN_HOST =
  /(^|\.)(deepseek|z|bigmodel|xiaomimimo|modelscope|minimaxi?|mistral|cerebras|fireworks|openrouter)\.\w+$/;

const hostOf = ({ baseUrl }: Upstream): string => (URL.canParse(baseUrl) ? new URL(baseUrl).hostname : "");

/** Keeps what a base URL would lose: the headers in a model's entry, and the wording that a vendor's host gets. */
export function inspection(context: AgentContext, { isKeyHeld, hasOwnHome }: MaskedLaunch): Inspection | undefined {
  const known = upstreams(context);
  if (isKeyHeld || hasOwnHome || typeof known === "string" || !PROTOCOLS.has(authTypeOf(context) ?? "openai"))
    return undefined;
  const settings = settingsOf(context);
  const models = modelsOf(settings);
  let matters = known.some((it) => OTHER_KNOWN_HOST.test(hostOf(it)));
  for (const { entry } of models)
    withoutCredentials(entry, () => {
      matters = true;
    });
  const baseUrls = [...known, ...models].flatMap(({ baseUrl }) => baseUrl ?? []);
  const wouldArrive = !ownProxy(context) && baseUrls.every((url) => /^https:[^$]*$/.test(url));
  if (!matters || !wouldArrive) return undefined;
  const obstacle = containerObstacle(context, settings, "QWEN_SANDBOX");
  return { reason: "a base URL would change its requests", baseUrls, obstacle };
}

export interface BrokerSetup {
  readonly env: Record<string, string>;
  /** For the system's layer of settings. Undefined if none is needed. */
  readonly settings?: Table;
  readonly warnings: string[];
}

/** An entry's own `baseUrl` beats OPENAI_BASE_URL, so the list is replaced by one that points at the broker. */
function brokeredModels(context: AgentContext, keys: readonly BrokeredKey[]): Omit<BrokerSetup, "env"> {
  const settings = settingsOf(context);
  const models = modelsOf(settings);
  const chosen = chosenModel(context, models);
  const routeOf = (model: Model | undefined): BrokeredKey | undefined =>
    keys.find((key) => key.variable === model?.key && key.baseUrl === model.baseUrl);
  const warnings = new Set<string>();
  const modelProviders = new Map<string, unknown[]>();
  // Of entries that now have the same id and base URL, Qwen keeps the first.
  for (const model of new Set([chosen ?? [], models].flat())) {
    const route = routeOf(model);
    if (!route && model.baseUrl && keys.some((key) => key.placeholder && key.variable === model.key)) {
      warnings.add(`the broker sends ${model.key} to one base URL, so qwen's models at another cannot sign in.`);
    }
    const entry = withoutCredentials({ ...model.entry, baseUrl: route ? "" : model.baseUrl }, () =>
      warnings.add("with the broker, qwen's modelProviders lose the headers and credentials written in them."),
    );
    const list = modelProviders.get(model.provider) ?? [];
    list.push(route ? { ...asTable(entry), baseUrl: route.url } : entry);
    modelProviders.set(model.provider, list);
  }
  if (!models.some(routeOf) && !keys[0]?.isMasked) return { warnings: [] };
  const baseUrl = valueAt(settings, "model", "baseUrl") ? routeOf(chosen)?.url : undefined;
  return {
    settings: { modelProviders: Object.fromEntries(modelProviders), model: { baseUrl } },
    warnings: [...warnings],
  };
}

export function brokerSetup(context: AgentContext, keys: readonly BrokeredKey[]): BrokerSetup {
  const known = keys.length > 0 ? upstreams(context) : [];
  const starting = typeof known === "string" ? undefined : known[0];
  const first = keys.find((key) => key.variable === starting?.variable) ?? keys[0];
  if (!first) return { env: {}, warnings: [] };
  const { settings: models, warnings } = brokeredModels(context, keys);
  const settings = first.isMasked ? merged(maskPins(context), models ?? {}) : models;
  if (first.api !== "openai") return { env: {}, settings, warnings };
  const host = hostOf(first);
  // Its commands inherit a variable, and a program with an OpenAI key of its own would send that key to Qwen's host.
  const isBySetting = first.isMasked && context.followsProject && !setting(context, "OPENAI_BASE_URL");
  const env: Record<string, string> = isBySetting ? {} : { OPENAI_BASE_URL: first.url };
  const address = { security: { auth: { baseUrl: first.url } } };
  if (first.placeholder && !keys.some((key) => key.placeholder && key.variable === "OPENAI_API_KEY"))
    env.OPENAI_API_KEY = first.placeholder;
  // This keeps DashScope's headers and prompt caching.
  if (DASHSCOPE_HOST.test(host) || variable(context, "DASHSCOPE_PROXY_BASE_URL") === first.baseUrl) {
    env.DASHSCOPE_PROXY_BASE_URL = first.url;
  }
  if (OTHER_KNOWN_HOST.test(host)) {
    warnings.push(`with the broker, qwen may not adapt its requests to ${host}. If they fail: ${withoutBroker(first)}`);
  }
  return { env, settings: isBySetting ? merged(settings ?? {}, address) : settings, warnings };
}
