// The keys of model providers, and their hosts as `network.allow` writes them.
import { asTable } from "../../base/data";

/** An agent that reaches its model through a cloud signs in with that cloud's credentials. */
export const AWS_SIGN_IN = [
  "AWS_ACCESS_KEY_ID",
  "AWS_SECRET_ACCESS_KEY",
  "AWS_SESSION_TOKEN",
  "AWS_BEARER_TOKEN_BEDROCK",
  "AWS_CONTAINER_AUTHORIZATION_TOKEN",
  "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
  "AWS_CONTAINER_CREDENTIALS_FULL_URI",
];

export const AWS_SIGN_IN_FILES = [
  "AWS_WEB_IDENTITY_TOKEN_FILE",
  "AWS_SHARED_CREDENTIALS_FILE",
  "AWS_CONFIG_FILE",
  "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
];

export const PROVIDER_SETTINGS = ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "OPENAI_API_BASE", "AZURE_RESOURCE_NAME"];

/** Whether a value of an agent's settings is just a reference, `$NAME` or `${NAME}`, and if so to what. */
export const referencedKey = (value: unknown): string[] =>
  (typeof value === "string" && /^\$\{?([A-Za-z_]\w*)\}?$/.exec(value)?.slice(1)) || [];

export const ANTHROPIC_HOSTS = ["api.anthropic.com", "platform.claude.com", "console.anthropic.com", "claude.ai"];
export const OPENAI_HOSTS = ["api.openai.com", "chatgpt.com", "auth.openai.com"];
export const COPILOT_HOSTS = ["*.githubcopilot.com", "api.github.com", "github.com"];

/** For agents that work with any provider: its key, the name of its saved sign-in in OpenCode, and its hosts. */
const PROVIDERS: readonly (readonly [string, string, readonly string[]])[] = [
  ["ANTHROPIC_API_KEY", "anthropic", ANTHROPIC_HOSTS],
  ["OPENAI_API_KEY", "openai", OPENAI_HOSTS],
  ["GEMINI_API_KEY", "google", ["generativelanguage.googleapis.com"]],
  ["GOOGLE_GENERATIVE_AI_API_KEY", "google", ["generativelanguage.googleapis.com"]],
  ["COPILOT_GITHUB_TOKEN", "github-copilot", COPILOT_HOSTS],
  ["OPENROUTER_API_KEY", "openrouter", ["openrouter.ai"]],
  ["AZURE_API_KEY", "azure", []],
  ["AZURE_OPENAI_API_KEY", "azure", []],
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

/** A provider's key that is also good for other things is left out. */
export const PROVIDER_KEYS = PROVIDERS.map(([key]) => key).filter((key) => key !== "COPILOT_GITHUB_TOKEN");

/** A key that another provider's entry borrows belongs to that gateway, and must not go to the vendor. */
export const isBorrowed = (entries: unknown, provider: string, key: string): boolean =>
  Object.entries(asTable(entries)).some(([id, entry]) => id !== provider && JSON.stringify(entry).includes(key));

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
