import type { Agent, AgentContext, AgentSetup } from "../agent";
import type { GuardContext, GuardRecipe } from "../guard";
import { type CarryRules, carrySettings } from "../shared/carry-settings";
import { JSON_FORMAT } from "../shared/settings-formats";
import { combineSetups } from "../shared/setup";
import { joinPath, sharedSkillsFolder } from "../shared/user-files";
import { brokerSetup, maskRecipe, unknownDestination, upstreams } from "./broker";
import { piFile, signIn, userProviders } from "./config";

const CARRIED: CarryRules = {
  choices: ["defaultProvider", "defaultModel", "defaultThinkingLevel"],
  limits: ["defaultTools"],
  strictValues: { defaultProjectTrust: ["never"] },
};

function userSettings(context: AgentContext, home: string): AgentSetup {
  const carry = (name: string, rules: CarryRules): AgentSetup => {
    const to = joinPath(context, home, ".pi", "agent", name);
    return carrySettings(context, { from: [piFile(context, name)], to, format: JSON_FORMAT, rules });
  };
  // Without its base URL, a gateway's key would go to the vendor.
  const choices = Object.keys(userProviders(context)).flatMap((id) =>
    ["baseUrl", "api", "models"].map((key) => `providers.${id}.${key}`),
  );
  return combineSetups(carry("settings.json", CARRIED), choices.length > 0 && carry("models.json", { choices }));
}

function guard(context: GuardContext): GuardRecipe {
  const at = (name: string): string => piFile(context, name);
  const project = `--${context.host.cwd.slice(1).replace(/[/\\:]/g, "-")}--`;
  return {
    folder: at(""),
    alsoShown: [sharedSkillsFolder(context)],
    hidden: ["sessions", "*.log"],
    trusted: ["bin", "npm"],
    workingFiles: ["bin"],
    settingsFiles: [
      { path: at("settings.json"), format: JSON_FORMAT, counters: () => [["lastChangelogVersion"]] },
      { path: at("models.json"), format: JSON_FORMAT, unredacted: [["providers"]] },
    ],
    signIn: { file: at("auth.json") },
    conversations: [joinPath(context, at("sessions"), project)],
  };
}

export const pi: Agent = {
  id: "pi",
  commands: ["pi"],
  packages: ["@earendil-works/pi-coding-agent", "@mariozechner/pi-coding-agent"],
  // Debian's prints the digits of π.
  namesakes: { installedAs: /^\/usr\/bin\/pi$|\/(go|\.cargo|\.?venv)\/bin\/[^/]+$/ },
  marker: "PI_CODING_AGENT",
  settings: ["PI_*", "AZURE_OPENAI_BASE_URL", "AZURE_OPENAI_RESOURCE_NAME", "AZURE_OPENAI_API_VERSION"],
  projectSkills: [".pi/skills"],
  projectSettings: [".pi/settings.json", ".pi/mcp.json", ".pi/extensions"],
  places: [
    ["private", "~", ".pi .pi/agent"],
    ["transcripts", "~/.pi/agent", "sessions"],
  ],
  signIn,
  signInFiles: (context) => ["auth.json", "models.json"].map((name) => piFile(context, name)),
  homes: { PI_CODING_AGENT_DIR: ".pi/agent" },
  settingsVariables: ["PI_CODING_AGENT_SESSION_DIR"],
  upstreams,
  maskRecipe,
  unknownDestination,
  answersOnceWith: ["-p", "--print"],
  needsFlagsForBroker: true,
  setUp: (context, integrations) =>
    combineSetups(
      integrations.home !== undefined && userSettings(context, integrations.home),
      brokerSetup(context, integrations),
    ),
  guard,
};
