import type { Agent } from "./agent";
import { type CarryRules, carrySettings } from "./shared/carry-settings";
import { mcpInJson } from "./shared/mcp-places";
import { JSON_FORMAT } from "./shared/settings-formats";
import { joinPath, userFile, variable } from "./shared/user-files";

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
  projectSettings: [".cursor/mcp.json", ".cursor/hooks.json", ".cursor/cli.json"],
  homes: { CURSOR_CONFIG_DIR: ".cursor" },
  places: [
    ["private", "~", ".cursor .cursor-server"],
    ["private", "$CONFIG", "cursor"],
    ["secret", "$CONFIG/cursor", "auth.json"],
    ["settings", "~/.cursor", "mcp.json"],
    ["toolchain", "$DATA", "cursor-agent"],
  ],
  signIn: () => ["CURSOR_API_KEY"],
  setUp(context, { home }) {
    if (!home) return {};
    const name = "cli-config.json";
    const usesXdg =
      context.host.platform === "linux" &&
      variable(context, "XDG_CONFIG_HOME") &&
      !variable(context, "CURSOR_CONFIG_DIR");
    const from = usesXdg
      ? userFile(context, "XDG_CONFIG_HOME", "", "cursor", name)
      : userFile(context, "CURSOR_CONFIG_DIR", ".cursor", name);
    const to = joinPath(context, home, ".cursor", name);
    return carrySettings(context, { from: [from], to, format: JSON_FORMAT, rules: CARRIED });
  },
};
