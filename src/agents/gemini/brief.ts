import { parseJson, valueAt } from "../../base/data";
import { isWithin, pathsOf } from "../../base/host";
import type { AgentContext } from "../agent";
import type { BriefRecipe } from "../brief";
import { hasFlag, operands } from "../shared/flags";
import { jsonFile } from "../shared/setup";
import { joinPath } from "../shared/user-files";
import { geminiFile } from "./config";

const FLAG = "--include-directories";
const TRUST_FILE = "trustedFolders.json";
const SUBCOMMANDS = ["extension", "extensions", "gemma", "hook", "hooks", "mcp", "skill", "skills"];
const WITHOUT_DIALOGS = ["-p", "--prompt", "--acp", "--experimental-acp"];

/** Gemini's terminal interface asks about each added folder that the user has not trusted. */
function wouldAskAbout(context: AgentContext, folder: string): boolean {
  if (WITHOUT_DIALOGS.some((flag) => hasFlag(context, flag))) return false;
  const userJson = (name: string) => parseJson(context.read(geminiFile(context, name)));
  if (valueAt(userJson("settings.json"), "security", "folderTrust", "enabled") === false) return false;
  const answers = Object.entries(userJson(TRUST_FILE));
  return !answers.some(([path, answer]) => answer === "TRUST_FOLDER" && isWithin(context.host, path, folder));
}

/** Gemini reads the GEMINI.md of each folder in its workspace. Its one other way replaces the whole system prompt. */
export const geminiBrief: BriefRecipe = {
  through: `a GEMINI.md in ${FLAG}`,
  needsFlags: true,
  // Outside a code block, Gemini takes a word that starts with @ for a file to import.
  file: { name: "GEMINI.md", content: (text) => `\`\`\`\n${text}\n\`\`\`\n` },
  startsNoSession: (context) => SUBCOMMANDS.includes(operands(context, ["-p", "--prompt", "-i"])[0] ?? ""),
  setUp(context, { folder, home }) {
    if (folder.includes(",")) return `${FLAG} cannot name envgate's cache, whose path has a comma`;
    const args = [`${FLAG}=${folder}`];
    const allBriefs = pathsOf(context.host).join(folder, "..", "..");
    if (home !== undefined) {
      return {
        args,
        files: [jsonFile(joinPath(context, home, ".gemini", TRUST_FILE), { [allBriefs]: "TRUST_FOLDER" })],
      };
    }
    if (!wouldAskAbout(context, folder)) return { args };
    return `gemini would ask about the brief's folder at each start. To allow it, run in gemini: /permissions trust ${allBriefs}`;
  },
};
