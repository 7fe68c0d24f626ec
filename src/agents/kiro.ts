import type { Agent } from "./agent";
import { joinPath } from "./shared/user-files";

export const kiro: Agent = {
  id: "kiro",
  commands: ["kiro-cli"],
  packages: [],
  settings: ["KIRO_*"],
  projectSettings: [".kiro/settings", ".kiro/agents", ".kiro/hooks"],
  places: [
    ["private", "~", ".kiro"],
    ["private", "$DATA", "kiro-cli"],
    ["transcripts", "~/.kiro", "sessions logs"],
    ["transcripts", "$DATA/kiro-cli", "data.sqlite3"],
  ],
  signIn: () => ["KIRO_API_KEY"],
  // A saved sign-in shares a database with every project's conversations, so it stays hidden.
  guard: (context) => ({
    folder: joinPath(context, context.host.home, ".kiro"),
    hidden: ["sessions", "logs", "*history*", "extensions"],
    configuration: ["agents", "prompts", "settings", "skills", "steering"],
  }),
};
