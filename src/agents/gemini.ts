import type { Agent } from "../policy/agent";
import { dotenvSearch, userFile } from "./context";

export const gemini: Agent = {
  id: "gemini",
  commands: ["gemini"],
  packages: ["@google/gemini-cli"],
  marker: "GEMINI_CLI",
  settings: ["GEMINI_*", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_GENAI_*", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"],
  signIn: () => ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
  projectSettings: [".gemini/settings.json"],
  reloads: (context) => ({
    yielding: { files: dotenvSearch(context, ".gemini", userFile(context, "GEMINI_CLI_HOME", "")), filler: "" },
  }),
};
