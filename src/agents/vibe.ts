import { asList, asText, valueAt } from "../base/data";
import type { Agent, AgentContext } from "./agent";
import { type CarryRules, carriesSettings } from "./shared/carry-settings";
import { TOML_FORMAT } from "./shared/settings-formats";
import { filesIn } from "./shared/user-files";

const ownFile = filesIn("VIBE_HOME", ".vibe");

const CARRIED: CarryRules = {
  choices: ["active_model", "models", "providers"],
  denyLists: ["disabled_tools"],
  limits: ["enabled_tools"],
  strictValues: { enable_telemetry: [false] },
};

function signIn(context: AgentContext): string[] {
  const text = context.read(ownFile(context, "config.toml"));
  const providers = asList(text && TOML_FORMAT.parse(text)?.providers);
  return ["MISTRAL_API_KEY", ...providers.flatMap((provider) => asText(valueAt(provider, "api_key_env_var")) || [])];
}

export const vibe: Agent = {
  id: "vibe",
  commands: ["vibe", "vibe-acp"],
  packages: [],
  // Mistral's is a Python program, which uv and pipx keep in a folder named mistral-vibe.
  namesakes: { installedAs: /\/(go|\.cargo|(uv\/tools|pipx\/venvs)\/(?!mistral-vibe\/)[^/]+)\/bin\/[^/]+$/ },
  settings: ["VIBE_*"],
  projectSettings: [".vibe/config.toml", ".vibe/hooks.toml", ".vibe/agents", ".vibe/tools"],
  places: [
    ["private", "~", ".vibe"],
    ["transcripts", "~/.vibe", "logs plans vibehistory"],
  ],
  signIn,
  signInFiles: (context) => [ownFile(context, ".env")],
  reloads: (context) => ({ dotenvOverrides: [ownFile(context, ".env")] }),
  homes: { VIBE_HOME: ".vibe" },
  setUp: carriesSettings((it) => [ownFile(it, "config.toml")], ".vibe/config.toml", TOML_FORMAT, CARRIED),
  guard: (context) => ({
    folder: ownFile(context, ""),
    hidden: ["logs", "plans", "vibehistory", "*.log"],
    configuration: ["config.toml", "agents", "prompts", "skills", "tools"],
    dotenv: ownFile(context, ".env"),
    separate: [ownFile(context, "logs")],
  }),
};
