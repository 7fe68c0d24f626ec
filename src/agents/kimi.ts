import type { Agent } from "./agent";
import { serversFile, serverTable } from "./shared/mcp-format";
import { joinPath } from "./shared/user-files";

export const kimi: Agent = {
  id: "kimi",
  commands: ["kimi"],
  packages: ["@moonshot-ai/kimi-code"],
  settings: ["KIMI_*"],
  homes: { KIMI_CODE_HOME: ".kimi-code" },
  signIn: () => ["KIMI_API_KEY", "MOONSHOT_API_KEY"],
  projectSettings: [".kimi-code/mcp.json"],
  mcp: { through: "home", isUntested: true },
  setUp: (context, { home, servers }) => ({
    files: home ? [serversFile(joinPath(context, home, ".kimi-code", "mcp.json"), serverTable(servers))] : [],
  }),
};
