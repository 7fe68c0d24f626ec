// Gemini CLI's files under the guard.

import { asTable, asText, parseJson, type Table } from "../../base/data";
import { pathsOf } from "../../base/host";
import type { GuardContext, GuardRecipe } from "../guard";
import { JSON_FORMAT } from "../shared/settings-formats";
import { trustedFolders } from "../shared/trusted-folders";
import { joinPath, sharedSkillsFolder } from "../shared/user-files";
import { geminiFile } from "./config";

/** The name that Gemini gave this folder, or else the first free one that it would give. */
function geminiProjectName({ host, read }: GuardContext, folder: string, names: Table): string {
  const { join, basename } = pathsOf(host);
  const given = asText(names[host.cwd]);
  if (given && /^[\w-]+$/.test(given)) return given;
  const words = basename(host.cwd)
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ["project"];
  for (let count = 0; ; count++) {
    const name = [...words, ...(count > 0 ? [count] : [])].join("-");
    const owner = read(join(folder, "tmp", name, ".project_root"))?.trim() ?? host.cwd;
    if (owner === host.cwd && !Object.values(names).includes(name)) return name;
  }
}

export function geminiGuard(context: GuardContext): GuardRecipe {
  const { cwd } = context.host;
  const folder = geminiFile(context);
  const at = (...parts: string[]): string => joinPath(context, folder, ...parts);
  const name = geminiProjectName(context, folder, asTable(parseJson(context.read(at("projects.json"))).projects));
  return {
    folder,
    alsoShown: [sharedSkillsFolder(context)],
    hidden: ["tmp", "history", "antigravity*", "*-oauth-tokens*.json", "settings.json.*"],
    trusted: ["gemini-credentials.json", "google_accounts.json"],
    workingFiles: ["state.json", "projects.json.*", "gemini-credentials.json", "google_accounts.json"],
    settingsFiles: [
      { path: at("settings.json"), format: JSON_FORMAT },
      trustedFolders(context, at("trustedFolders.json")),
      {
        path: at("projects.json"),
        format: JSON_FORMAT,
        forProject: () => ({ projects: { [cwd]: name } }),
        chosenByUser: () => ({}),
      },
    ],
    dotenv: at(".env"),
    signIn: { file: at("oauth_creds.json"), tokens: [["access_token"], ["refresh_token"]] },
    conversations: [at("tmp", name)],
    markers: { [at("tmp", name, ".project_root")]: cwd },
    separate: [at("history")],
  };
}
