// Qwen Code's files under the guard.

import { words } from "../../base/glob";
import type { GuardContext, GuardRecipe } from "../guard";
import { JSON_FORMAT } from "../shared/settings-formats";
import { trustedFolders } from "../shared/trusted-folders";
import { joinPath } from "../shared/user-files";
import { ownFile } from "./models";

export function qwenGuard(context: GuardContext): GuardRecipe {
  const { cwd } = context.host;
  const folder = ownFile(context);
  const at = (...parts: string[]): string => joinPath(context, folder, ...parts);
  return {
    folder,
    hidden: words("projects tmp history file-history todos plans debug ide usage* *-oauth-tokens*"),
    workingFiles: ["extension-store", ".*-cleanup*"],
    selfUpdated: /\/(output-language\.md|extension-enablement\.json)$/,
    settingsFiles: [
      {
        path: at("settings.json"),
        format: JSON_FORMAT,
        unredacted: [["security", "auth"], ...context.signIn.map((name) => ["env", name])],
        variables: [["env"]],
        counters: () => [["$version"], ["ui", "feedbackLastShownTimestamp"]],
      },
      trustedFolders(context, at("trustedFolders.json")),
    ],
    dotenv: at(".env"),
    signIn: { file: at("oauth_creds.json"), tokens: [["access_token"], ["refresh_token"]] },
    conversations: [at("projects", cwd.replace(/[^a-zA-Z0-9]/g, "-")), at("tmp", context.sha256(cwd))],
  };
}
