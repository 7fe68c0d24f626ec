// The folders that the agents worked in. Their credential files are what a transcript is likeliest to hold.

import { basename, isAbsolute } from "node:path";
import { asText, strictJson } from "../../base/data";
import { isNetworkPath } from "../../base/paths";
import { readHead, statOf, tryReadText } from "../../system/files";
import { columnsOf, isDatabase, quoted, readingDatabase, tablesOf } from "../search/database";
import type { Transcript } from "./locate";

const HEAD_BYTES = 2 ** 16;
const FOLDER_COLUMN = /^(cwd|directory|worktree)$/;

/** The working directory that a conversation's first records state. */
export function folderOfConversation(path: string): string | undefined {
  if (!path.endsWith(".jsonl")) return undefined;
  const head = readHead(path, HEAD_BYTES);
  const at = head.indexOf('"cwd":');
  const [, text = ""] = at < 0 ? [] : (/^"cwd": ?("(?:[^"\\]|\\.)*")/.exec(head.toString("utf8", at, at + 4096)) ?? []);
  return asText(strictJson(text));
}

const foldersInDatabase = (path: string): Promise<string[]> =>
  readingDatabase(path, async (database) =>
    tablesOf(database)
      .filter(({ isVirtual }) => !isVirtual)
      .flatMap((table) =>
        columnsOf(database, table)
          .filter((column) => FOLDER_COLUMN.test(column))
          .flatMap((column) => database.all(`SELECT DISTINCT ${quoted(column)} AS folder FROM ${quoted(table.name)}`)),
      )
      .map(({ folder }) => String(folder)),
  ).catch(() => []);

async function foldersIn(path: string): Promise<(string | undefined)[]> {
  if (basename(path) === ".project_root") return [tryReadText(path)?.trim()];
  return /\.(db|sqlite3?)$/.test(path) && isDatabase(path) ? foldersInDatabase(path) : [folderOfConversation(path)];
}

/** Those that still exist. */
export async function workingFolders(transcripts: readonly Transcript[]): Promise<string[]> {
  const folders = new Set<string | undefined>();
  for (const { path } of transcripts) for (const folder of await foldersIn(path)) folders.add(folder);
  const isLocal = (folder: string): boolean => isAbsolute(folder) && !isNetworkPath(folder);
  return [...folders].flatMap((folder) => (folder && isLocal(folder) && statOf(folder)?.isDirectory() ? folder : []));
}
