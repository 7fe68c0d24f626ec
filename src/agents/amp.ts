import type { Agent } from "./agent";

export const amp: Agent = {
  id: "amp",
  commands: ["amp"],
  packages: ["@sourcegraph/amp", "@ampcode/cli"],
  settings: ["AMP_*"],
  projectSettings: [".amp/settings.json"],
  signIn: () => ["AMP_API_KEY"],
};
