import { valueAt } from "../base/data";
import type { Agent, AgentContext } from "./agent";
import { type CarryRules, carriesSettings } from "./shared/carry-settings";
import { mcpInJson } from "./shared/mcp-places";
import { JSON_FORMAT } from "./shared/settings-formats";
import { filesIn } from "./shared/user-files";

const ownFile = filesIn("XDG_CONFIG_HOME", ".config", "amp");

const settingsFiles = (context: AgentContext): string[] =>
  ["settings.json", "settings.jsonc"].map((name) => ownFile(context, name));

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
  mcpPlaces: mcpInJson((it) => [ownFile(it, "settings.json")], [".amp/settings.json"], "amp.mcpServers"),
  projectSettings: [".amp/settings.json"],
  places: [
    ["private", "~", ".amp"],
    ["private", "$CONFIG", "amp"],
    ["private", "$DATA", "amp"],
    ["secret", "$DATA/amp", "secrets.json"],
    ["transcripts", "$DATA/amp", "threads history.jsonl"],
    ["transcripts", "~/.amp", "file-changes"],
  ],
  signIn: () => ["AMP_API_KEY"],
  setUp: carriesSettings(settingsFiles, ".config/amp/settings.json", JSON_FORMAT, CARRIED),
};
