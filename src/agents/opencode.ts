import type { Agent } from "../policy/agent";
import { PROVIDER_KEYS, PROVIDER_SETTINGS } from "./clouds";

export const opencode: Agent = {
  id: "opencode",
  commands: ["opencode"],
  packages: ["opencode-ai"],
  marker: "OPENCODE",
  settings: ["OPENCODE_*", ...PROVIDER_SETTINGS],
  projectSettings: ["opencode.json", "opencode.jsonc", ".opencode"],
  signIn: () => ["OPENCODE_API_KEY", "OPENCODE_CONFIG_CONTENT", ...PROVIDER_KEYS],
};
