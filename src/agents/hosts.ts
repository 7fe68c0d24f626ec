// The hosts that each agent needs for its model and its sign-in. An allowlist has them without listing them.

import { asTable, valueAt } from "../base/data";
import { matchesGlob } from "../base/glob";
import { getVariable, isOn } from "../base/host";
import type { Agent, AgentContext } from "./agent";
import { savedSignIns } from "./opencode/broker";
import { userConfigs } from "./opencode/config";
import { ANTHROPIC_HOSTS, COPILOT_HOSTS, OPENAI_HOSTS } from "./shared/providers";

/** For agents that work with any provider: its key, the name of its saved sign-in in OpenCode, and its hosts. */
const PROVIDERS: readonly (readonly [string, string, readonly string[]])[] = [
  ["ANTHROPIC_API_KEY", "anthropic", ANTHROPIC_HOSTS],
  ["OPENAI_API_KEY", "openai", OPENAI_HOSTS],
  ["GEMINI_API_KEY", "google", ["generativelanguage.googleapis.com"]],
  ["GOOGLE_GENERATIVE_AI_API_KEY", "google", ["generativelanguage.googleapis.com"]],
  ["COPILOT_GITHUB_TOKEN", "github-copilot", COPILOT_HOSTS],
  ["OPENROUTER_API_KEY", "openrouter", ["openrouter.ai"]],
  ["CEREBRAS_API_KEY", "cerebras", ["api.cerebras.ai"]],
  ["COHERE_API_KEY", "cohere", ["api.cohere.com", "api.cohere.ai"]],
  ["DEEPSEEK_API_KEY", "deepseek", ["api.deepseek.com"]],
  ["FIREWORKS_API_KEY", "fireworks-ai", ["api.fireworks.ai"]],
  ["GROQ_API_KEY", "groq", ["api.groq.com"]],
  ["MISTRAL_API_KEY", "mistral", ["api.mistral.ai"]],
  ["MOONSHOT_API_KEY", "moonshotai", ["api.moonshot.ai"]],
  ["TOGETHER_API_KEY", "togetherai", ["api.together.xyz"]],
  ["XAI_API_KEY", "xai", ["api.x.ai"]],
];

const BASE_URL_NAME = /_(BASE_URL|API_BASE|ENDPOINT)$/;

/** With its port unless that is 443. */
function hostOf(url: unknown): string[] {
  if (typeof url !== "string" || !/^https?:/i.test(url) || !URL.canParse(url)) return [];
  const { protocol, host, port } = new URL(url);
  return [protocol === "http:" && !port ? `${host}:80` : host];
}

function cloudHosts({ host }: AgentContext, id: string): string[] {
  const value = (name: string): string | undefined => getVariable(host, name) || undefined;
  const vertex = (region = "global"): string[] => [
    `${region === "global" ? "" : `${region}-`}aiplatform.googleapis.com`,
    "oauth2.googleapis.com",
  ];
  if (id === "gemini" && isOn(value("GOOGLE_GENAI_USE_VERTEXAI"))) return vertex(value("GOOGLE_CLOUD_LOCATION"));
  if (id !== "claude") return [];
  if (isOn(value("CLAUDE_CODE_USE_VERTEX"))) return vertex(value("CLOUD_ML_REGION"));
  const region = value("AWS_REGION") ?? "us-east-1";
  const services = isOn(value("CLAUDE_CODE_USE_BEDROCK")) ? ["bedrock-runtime", "bedrock", "sts"] : [];
  return services.map((service) => `${service}.${region}.amazonaws.com`);
}

/** The places that the user's own settings send the agent to. A project's settings add none. */
function baseUrls(agent: Agent, context: AgentContext): unknown[] {
  const upstreams = agent.upstreams?.(context) ?? [];
  const isOwn = (name: string): boolean => agent.settings.some((glob) => matchesGlob(glob, name));
  const variables = [...context.host.env].filter(([name]) => BASE_URL_NAME.test(name) && isOwn(name));
  const configs = agent.id === "opencode" ? userConfigs(context) : [];
  const providers = configs.flatMap((config) => Object.values(asTable(config?.provider)));
  return [
    ...(typeof upstreams === "string" ? [] : upstreams.map(({ baseUrl }) => baseUrl)),
    ...variables.map(([, url]) => url),
    ...providers.map((provider) => valueAt(provider, "options", "baseURL")),
  ];
}

/** Written as in `network.allow`. `hasKey` says whether the agent gets a variable. */
export function agentHosts(agent: Agent, context: AgentContext, hasKey: (name: string) => boolean): string[] {
  const id = agent.variantOf ?? agent.id;
  const keys = agent.signIn(context).filter(hasKey);
  const saved = id === "opencode" ? savedSignIns(context) : {};
  const providers = PROVIDERS.filter(([key, name]) => keys.includes(key) || name in saved);
  return [
    ...(agent.hosts ?? []),
    ...providers.flatMap(([, , hosts]) => hosts),
    ...cloudHosts(context, id),
    ...baseUrls(agent, context).flatMap(hostOf),
  ];
}
