import { valueAt } from "../base/data";
import type { Agent } from "./agent";
import { type CarryRules, carrySettings } from "./shared/carry-settings";
import { serversFile, serverTable } from "./shared/mcp-format";
import { mcpInJson } from "./shared/mcp-places";
import { TOML_FORMAT } from "./shared/settings-formats";
import { combineSetups } from "./shared/setup";
import { filesIn, joinPath } from "./shared/user-files";

const ownFile = filesIn("KIMI_CODE_HOME", ".kimi-code");

const CARRIED: CarryRules = {
  choices: ["default_model", "models", "providers", "thinking"],
  denyLists: ["tools.disabled"],
  ruleLists: ["permission.rules"],
  restricts: (rule) => ["ask", "deny"].includes(String(valueAt(rule, "decision"))),
  limits: ["tools.enabled", "loop_control.max_steps_per_turn"],
  strictValues: { default_permission_mode: ["manual"], default_plan_mode: [true], telemetry: [false] },
};

export const kimi: Agent = {
  id: "kimi",
  commands: ["kimi"],
  packages: ["@moonshot-ai/kimi-code"],
  settings: ["KIMI_*"],
  homes: { KIMI_CODE_HOME: ".kimi-code" },
  maintenance: ["login", "logout"],
  hosts: ["api.kimi.com", "auth.kimi.com", "api.moonshot.ai", "api.moonshot.cn"],
  mcpPlaces: mcpInJson((it) => [ownFile(it, "mcp.json")], [".kimi-code/mcp.json"]),
  places: [
    ["private", "~", ".kimi-code"],
    ["transcripts", "~/.kimi-code", "sessions user-history logs"],
  ],
  signIn: () => ["KIMI_MODEL_API_KEY", "KIMI_API_KEY", "MOONSHOT_API_KEY"],
  projectSettings: [".kimi-code/mcp.json"],
  mcp: { through: "home", isUntested: true },
  setUp(context, { home, servers }) {
    if (!home) return {};
    const from = ownFile(context, "config.toml");
    const to = joinPath(context, home, ".kimi-code", "config.toml");
    return combineSetups(
      { files: [serversFile(joinPath(context, home, ".kimi-code", "mcp.json"), serverTable(servers))] },
      carrySettings(context, { from: [from], to, format: TOML_FORMAT, rules: CARRIED }),
    );
  },
};
