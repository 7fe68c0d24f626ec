import { valueAt } from "../base/data";
import type { Agent } from "./agent";
import { type CarryRules, carrySettings } from "./shared/carry-settings";
import { mcpInJson } from "./shared/mcp-places";
import { JSON_FORMAT } from "./shared/settings-formats";
import { joinPath, userFile } from "./shared/user-files";

const CARRIED: CarryRules = {
  hasFlatKeys: true,
  denyLists: ["amp.tools.disable"],
  ruleLists: ["amp.permissions", "amp.mcpPermissions"],
  restricts: (rule) => ["ask", "reject"].includes(String(valueAt(rule, "action"))),
  limits: ["amp.tools.enable"],
};

export const amp: Agent = {
  id: "amp",
  commands: ["amp"],
  packages: ["@sourcegraph/amp", "@ampcode/cli"],
  settings: ["AMP_*"],
  maintenance: ["update", "login", "logout"],
  hosts: ["ampcode.com"],
  mcpPlaces: mcpInJson(
    (it) => [userFile(it, "XDG_CONFIG_HOME", ".config", "amp", "settings.json")],
    [".amp/settings.json"],
    "amp.mcpServers",
  ),
  projectSettings: [".amp/settings.json"],
  places: [
    ["private", "~", ".amp"],
    ["private", "$CONFIG", "amp"],
    ["private", "$DATA", "amp"],
    ["secret", "$DATA/amp", "secrets.json"],
  ],
  signIn: () => ["AMP_API_KEY"],
  setUp(context, { home }) {
    if (!home) return {};
    const from = ["settings.json", "settings.jsonc"].map((it) =>
      userFile(context, "XDG_CONFIG_HOME", ".config", "amp", it),
    );
    const to = joinPath(context, home, ".config", "amp", "settings.json");
    return carrySettings(context, { from, to, format: JSON_FORMAT, rules: CARRIED });
  },
};
