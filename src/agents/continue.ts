import type { Agent } from "./agent";
import { type CarryRules, carriesSettings } from "./shared/carry-settings";
import { PROVIDER_KEYS } from "./shared/providers";
import { YAML_FORMAT } from "./shared/settings-formats";
import { filesIn, reloadsProjectDotenv } from "./shared/user-files";

const ownFile = filesIn("CONTINUE_GLOBAL_DIR", ".continue");

const CARRIED: CarryRules = { denyLists: ["ask", "exclude"] };

// It has no broker recipe: it saves ANTHROPIC_API_KEY in config.yaml, and would save a placeholder over the key.
export const continueCli: Agent = {
  id: "continue",
  commands: ["cn"],
  packages: ["@continuedev/cli"],
  namesakes: { installedAs: /\/(go|\.cargo|\.opam\/[^/]+)\/bin\/[^/]+$/ },
  settings: ["CONTINUE_*"],
  hosts: ["api.continue.dev"],
  projectSettings: [".continue/settings.json", ".continue/settings.local.json"],
  places: [
    ["private", "~", ".continue"],
    ["settings", "~/.continue", "config.json config.yaml"],
    ["transcripts", "~/.continue", "sessions dev_data logs input_history.json"],
  ],
  signIn: () => ["CONTINUE_API_KEY", ...PROVIDER_KEYS],
  signInFiles: (context) => ["config.yaml", ".env"].map((name) => ownFile(context, name)),
  reloads: reloadsProjectDotenv,
  projectDotenvFiles: [".env"],
  homes: { CONTINUE_GLOBAL_DIR: ".continue" },
  setUp: carriesSettings((it) => [ownFile(it, "permissions.yaml")], ".continue/permissions.yaml", YAML_FORMAT, CARRIED),
  guard: (context) => ({
    folder: ownFile(context, ""),
    hidden: ["sessions", "index", "dev_data", "logs", "input_history.json"],
    configuration: ["permissions.yaml", "settings.json", "rules", "skills"],
    settingsFiles: [{ path: ownFile(context, "config.yaml"), format: YAML_FORMAT, unredacted: [["models"]] }],
    dotenv: ownFile(context, ".env"),
    separate: [ownFile(context, "sessions")],
  }),
};
