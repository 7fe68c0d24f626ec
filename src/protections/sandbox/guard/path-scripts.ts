// The programs in the home that the sandbox shows because PATH leads to them.
import { basename, join } from "node:path";
import { listFolder, realPathOf, statOf } from "../../../system/files";
import { isUnder } from "../mounts";
import { ProgramSurvey } from "../programs";

/** Real paths. `isCovered` says that a path needs no search. */
export function programsOnPath(
  folders: readonly string[],
  home: string,
  writable: readonly string[],
  isCovered: (path: string) => boolean,
): string[] {
  const survey = new ProgramSurvey([], writable);
  for (const folder of folders) if (isUnder(home, folder)) survey.showPathEntry(folder);
  const isWanted = (path: string): boolean => isUnder(home, path) && !isCovered(path);
  const filesAt = (path: string): string[] =>
    /^s?bin$/.test(basename(path)) ? listFolder(path).flatMap((name) => realPathOf(join(path, name)) ?? []) : [path];
  const shown = survey.shown.map(({ real }) => real).filter(isWanted);
  return [...new Set(shown.flatMap(filesAt))].filter((path) => isWanted(path) && statOf(path)?.isFile());
}
