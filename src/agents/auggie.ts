import { valueAt } from "../base/data";
import type { Agent, AgentContext } from "./agent";
import { type CarryRules, carriesSettings } from "./shared/carry-settings";
import { JSON_FORMAT } from "./shared/settings-formats";
import { joinPath } from "./shared/user-files";

const ownFile = (context: AgentContext, name: string): string => joinPath(context, context.host.home, ".augment", name);

const CARRIED: CarryRules = {
  choices: ["model"],
  ruleLists: ["toolPermissions"],
  restricts: (rule) => ["deny", "ask-user"].includes(String(valueAt(rule, "permission", "type"))),
};

export const auggie: Agent = {
  id: "auggie",
  commands: ["auggie"],
  packages: ["@augmentcode/auggie"],
  marker: "AUGMENT_AGENT",
  settings: ["AUGMENT_*"],
  hosts: ["*.api.augmentcode.com", "auth.augmentcode.com"],
  projectSettings: [".augment/settings.json", ".augment/settings.local.json"],
  places: [
    ["private", "~", ".augment"],
    ["transcripts", "~/.augment", "sessions checkpoint-documents task-storage prompt-history*"],
  ],
  signIn: () => ["AUGMENT_SESSION_AUTH", "AUGMENT_API_TOKEN"],
  signInFiles: (context) => [ownFile(context, "session.json")],
  setUp: carriesSettings((it) => [ownFile(it, "settings.json")], ".augment/settings.json", JSON_FORMAT, CARRIED),
  guard: (context) => ({
    folder: ownFile(context, ""),
    hidden: ["sessions", "checkpoint-documents", "task-storage", "prompt-history*"],
    configuration: ["settings.json", "agents", "commands", "rules", "skills"],
    signIn: { file: ownFile(context, "session.json") },
    separate: [ownFile(context, "sessions")],
  }),
};
