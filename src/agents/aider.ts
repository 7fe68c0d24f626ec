import type { Agent } from "./agent";
import { PROVIDER_KEYS, PROVIDER_SETTINGS } from "./shared/providers";

export const aider: Agent = {
  id: "aider",
  commands: ["aider"],
  packages: [],
  settings: ["AIDER_*", ...PROVIDER_SETTINGS],
  projectSettings: [".aider.conf.yml"],
  signIn: () => ["AIDER_OPENAI_API_KEY", "AIDER_ANTHROPIC_API_KEY", ...PROVIDER_KEYS],
};
