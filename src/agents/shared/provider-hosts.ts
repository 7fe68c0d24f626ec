// The hosts of model providers, written as in `network.allow`.
import { ANTHROPIC_HOSTS, COPILOT_HOSTS, OPENAI_HOSTS } from "./providers";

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

export const hostsForKeys = (keys: readonly string[]): string[] =>
  PROVIDERS.flatMap(([key, , hosts]) => (keys.includes(key) ? hosts : []));

export const hostsForProviders = (names: readonly string[]): string[] =>
  PROVIDERS.flatMap(([, name, hosts]) => (names.includes(name) ? hosts : []));

export function vertexHosts(region: string | undefined): string[] {
  const prefix = region && region !== "global" ? `${region}-` : "";
  return [`${prefix}aiplatform.googleapis.com`, "oauth2.googleapis.com"];
}

export const bedrockHosts = (region: string | undefined): string[] =>
  ["bedrock-runtime", "bedrock", "sts"].map((service) => `${service}.${region || "us-east-1"}.amazonaws.com`);

/** With its port unless that is 443. */
export function hostOf(url: unknown): string[] {
  if (typeof url !== "string" || !/^https?:/i.test(url) || !URL.canParse(url)) return [];
  const { protocol, host, port } = new URL(url);
  return [protocol === "http:" && !port ? `${host}:80` : host];
}
