import type { Agent } from "../policy/agent";

export const kimi: Agent = {
  id: "kimi",
  commands: ["kimi"],
  packages: ["@moonshot-ai/kimi-code"],
  settings: ["KIMI_*"],
  homes: { KIMI_CODE_HOME: ".kimi-code" },
  signIn: () => ["KIMI_API_KEY", "MOONSHOT_API_KEY"],
};
