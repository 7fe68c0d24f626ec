import type { Agent, AgentContext } from "./agent";
import { type CarryRules, carriesSettings } from "./shared/carry-settings";
import { mcpInJson } from "./shared/mcp-places";
import { JSON_FORMAT } from "./shared/settings-formats";
import { joinPath, userFile, variable } from "./shared/user-files";

const CONFIG = "cli-config.json";

function cliConfig(context: AgentContext): string {
  const followsXdg = context.host.platform === "linux" && !variable(context, "CURSOR_CONFIG_DIR");
  if (followsXdg && variable(context, "XDG_CONFIG_HOME"))
    return userFile(context, "XDG_CONFIG_HOME", "", "cursor", CONFIG);
  return userFile(context, "CURSOR_CONFIG_DIR", ".cursor", CONFIG);
}

const CARRIED: CarryRules = {
  choices: ["model", "hasChangedDefaultModel"],
  denyLists: ["permissions.deny"],
  strictValues: { approvalMode: ["allowlist"] },
  leftBehind: ["sandbox.mode"],
};

export const cursor: Agent = {
  id: "cursor",
  commands: ["cursor-agent"],
  packages: [],
  marker: "CURSOR_AGENT",
  settings: ["CURSOR_API_ENDPOINT"],
  maintenance: ["update", "upgrade", "login", "logout"],
  hosts: ["*.cursor.sh"],
  mcpPlaces: mcpInJson((it) => [joinPath(it, it.host.home, ".cursor", "mcp.json")], [".cursor/mcp.json"]),
  projectSkills: [".cursor/skills", ".cursor/commands", ".cursor/agents"],
  projectSettings: [".cursor/mcp.json", ".cursor/hooks.json", ".cursor/cli.json"],
  homes: { CURSOR_CONFIG_DIR: ".cursor" },
  places: [
    ["private", "~", ".cursor .cursor-server"],
    ["private", "$CONFIG", "cursor"],
    ["secret", "$CONFIG/cursor", "auth.json"],
    ["settings", "~/.cursor", "mcp.json"],
    ["toolchain", "$DATA", "cursor-agent"],
    ["transcripts", "~/.cursor", "chats projects prompt_history.json"],
    ["transcripts", "$CONFIG/cursor", "chats"],
  ],
  signIn: () => ["CURSOR_API_KEY"],
  setUp: carriesSettings((it) => [cliConfig(it)], `.cursor/${CONFIG}`, JSON_FORMAT, CARRIED),
};
