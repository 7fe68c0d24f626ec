import { asList, parseJson, valueAt } from "../base/data";
import type { Agent, AgentContext } from "./agent";
import { type CarryRules, carriesSettings } from "./shared/carry-settings";
import { referencedKey } from "./shared/providers";
import { JSON_FORMAT } from "./shared/settings-formats";
import { filesIn } from "./shared/user-files";

const ownFile = filesIn("FACTORY_HOME_OVERRIDE", "", ".factory");

const CARRIED: CarryRules = { choices: ["model", "reasoningEffort"], denyLists: ["commandDenylist"] };

function signIn(context: AgentContext): string[] {
  const models = asList(parseJson(context.read(ownFile(context, "settings.json"))).customModels);
  return ["FACTORY_API_KEY", ...models.flatMap((model) => referencedKey(valueAt(model, "apiKey")))];
}

export const droid: Agent = {
  id: "droid",
  commands: ["droid"],
  packages: ["droid", "@factory/cli"],
  installedAs: /\/node_modules\/@factory\/cli-[\w-]+\/bin\/[^/]+$/,
  namesakes: { installedAs: /\/(go|\.cargo|\.?venv)\/bin\/[^/]+$/ },
  settings: ["FACTORY_*", "DROID_*"],
  hosts: ["api.factory.ai", "api.workos.com"],
  projectSkills: [".factory/skills", ".factory/commands", ".factory/droids"],
  projectSettings: [
    ".factory/settings.json",
    ".factory/settings.local.json",
    ".factory/hooks.json",
    ".factory/mcp.json",
  ],
  places: [
    ["private", "~", ".factory"],
    ["transcripts", "~/.factory", "sessions history.json logs snapshots"],
  ],
  signIn,
  signInFiles: (context) => [ownFile(context, "settings.json")],
  homes: { FACTORY_HOME_OVERRIDE: "" },
  setUp: carriesSettings((it) => [ownFile(it, "settings.json")], ".factory/settings.json", JSON_FORMAT, CARRIED),
  guard: (context) => ({
    folder: ownFile(context, ""),
    hidden: ["sessions*", "history.json", "logs", "snapshots", "specs", "missions", "artifacts"],
    trusted: ["bin", "auth.v2.key"],
    configuration: ["AGENTS.md", "hooks.json", "mcp.json", "commands", "droids", "skills"],
    selfUpdated: /droids\/(scrutiny-feature-reviewer|user-testing-flow-validator)\.md$/,
    settingsFiles: [{ path: ownFile(context, "settings.json"), format: JSON_FORMAT, unredacted: [["customModels"]] }],
    signIn: { file: ownFile(context, "auth.v2.file") },
    separate: [ownFile(context, "sessions")],
  }),
};
