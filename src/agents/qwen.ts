import type { Agent } from "../policy/agent";
import { WITHHELD_FILLER } from "../policy/detect/texture";
import { dotenvSearch, userFile } from "./context";

export const qwen: Agent = {
  id: "qwen",
  commands: ["qwen"],
  packages: ["@qwen-code/qwen-code"],
  marker: "QWEN_CODE",
  settings: ["QWEN_*", "OPENAI_BASE_URL", "OPENAI_MODEL"],
  signIn: () => ["OPENAI_API_KEY", "DASHSCOPE_API_KEY"],
  projectSettings: [".qwen/settings.json"],
  reloads: (context) => ({
    // Unlike Gemini, Qwen overwrites a variable that is empty.
    yielding: {
      files: dotenvSearch(context, ".qwen", userFile(context, "QWEN_HOME", ".qwen")),
      filler: WITHHELD_FILLER,
    },
  }),
};
