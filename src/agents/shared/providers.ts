// An agent that reaches its model through a cloud signs in with that cloud's credentials.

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

/** For agents that work with any model provider. A provider's key that is also good for other things is left out. */
export const PROVIDER_KEYS = [
  "ANTHROPIC_API_KEY",
  "OPENAI_API_KEY",
  "GEMINI_API_KEY",
  "GOOGLE_GENERATIVE_AI_API_KEY",
  "OPENROUTER_API_KEY",
  "AZURE_API_KEY",
  "AZURE_OPENAI_API_KEY",
  "CEREBRAS_API_KEY",
  "COHERE_API_KEY",
  "DEEPSEEK_API_KEY",
  "FIREWORKS_API_KEY",
  "GROQ_API_KEY",
  "MISTRAL_API_KEY",
  "MOONSHOT_API_KEY",
  "TOGETHER_API_KEY",
  "XAI_API_KEY",
];

export const PROVIDER_SETTINGS = ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "OPENAI_API_BASE", "AZURE_RESOURCE_NAME"];

/** Whether a value of an agent's settings is just a reference, `$NAME` or `${NAME}`, and if so to what. */
export const referencedKey = (value: unknown): string[] =>
  (typeof value === "string" && /^\$\{?([A-Za-z_]\w*)\}?$/.exec(value)?.slice(1)) || [];

export const ANTHROPIC_HOSTS = ["api.anthropic.com", "platform.claude.com", "console.anthropic.com", "claude.ai"];
export const OPENAI_HOSTS = ["api.openai.com", "chatgpt.com", "auth.openai.com"];
export const COPILOT_HOSTS = ["*.githubcopilot.com", "api.github.com", "github.com"];
