import type { Table } from "../../base/data";
import { isWithin } from "../../base/host";
import type { GuardContext, SettingsFile } from "../guard";
import { JSON_FORMAT } from "./settings-formats";
import { picked } from "./tables";

/** Gemini and Qwen keep a table of folders, each with the user's answer. */
export function trustedFolders({ host, projectFolders }: GuardContext, path: string): SettingsFile {
  const concernsProject = (folder: string): boolean => projectFolders.some((own) => isWithin(host, folder, own));
  const ownFolders = (answers: Table): string[] => Object.keys(answers).filter(concernsProject);
  return {
    path,
    format: JSON_FORMAT,
    forProject: (answers) => picked(answers, ownFolders(answers)),
  };
}
