import type { Agent } from "../policy/agent";

export const copilot: Agent = {
  id: "copilot",
  commands: ["copilot"],
  packages: ["@github/copilot"],
  marker: "COPILOT_CLI",
  settings: ["COPILOT_*", "GH_HOST"],
  projectSettings: [
    ".github/hooks",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".github/mcp.json",
  ],
  // It would also take GH_TOKEN and GITHUB_TOKEN, but those open far more than a model.
  signIn: () => ["COPILOT_GITHUB_TOKEN", "COPILOT_PROVIDER_API_KEY", "COPILOT_PROVIDER_BEARER_TOKEN"],
};
