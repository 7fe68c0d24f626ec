import { type Table, valueAt } from "../../base/data";
import type { AgentContext } from "../agent";
import { hasFlag } from "../shared/flags";
import { followsProject, layeredSettings, type Product, trustAnswer } from "../shared/settings-layers";
import { dotenvIn, filesIn, joinPath, projectDotenv, variable } from "../shared/user-files";

export const geminiFile = filesIn("GEMINI_CLI_HOME", "", ".gemini");

export const GEMINI: Product = {
  prefix: "GEMINI_CLI",
  macFolder: "GeminiCli",
  systemFolder: "gemini-cli",
  projectFolder: ".gemini",
  ownFile: geminiFile,
  trustsProject(context, settings) {
    const given = variable(context, "GEMINI_CLI_TRUST_WORKSPACE");
    if (given === "true" || given === "false") return given === "true";
    const isAsking = valueAt(settings, "security", "folderTrust", "enabled") !== false;
    return !isAsking || hasFlag(context, "--skip-trust") || trustAnswer(context, GEMINI) === true;
  },
};

export const settingsOf = (context: AgentContext): Table => layeredSettings(context, GEMINI);

/** Gemini loads only the first `.env` that it finds. */
export function loadedDotenv(context: AgentContext): Record<string, string> {
  const skipsPlain = hasFlag(context, "--ignore-env") || valueAt(settingsOf(context), "advanced", "ignoreLocalEnv");
  const names = skipsPlain ? [".gemini/.env"] : [".gemini/.env", ".env"];
  const inProject = followsProject(context, GEMINI) ? projectDotenv(context, ...names) : undefined;
  const inHome = [geminiFile(context, ".env"), joinPath(context, context.host.home, ".env")];
  const file = inProject ?? inHome.find((path) => context.read(path) !== undefined);
  return file ? dotenvIn(context, file) : {};
}
