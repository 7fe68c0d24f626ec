// The programs in the home that the sandbox shows because PATH leads to them.
import { basename, join } from "node:path";
import { listFolder, realPathOf, statOf } from "../../../system/files";
import { entryAt } from "../links";
import { isUnder } from "../mounts";
import { ProgramSurvey } from "../programs";

const linksIn = (folder: string): string[] =>
  listFolder(folder)
    .map((name) => join(folder, name))
    .filter((path) => entryAt(path)?.isSymbolicLink());

/** Real paths. `isCovered` says that a path needs no search. */
export function programsOnPath(
  folders: readonly string[],
  home: string,
  writable: readonly string[],
  isCovered: (path: string) => boolean,
): string[] {
  const survey = new ProgramSurvey([], writable);
  const isWanted = (path: string): boolean => isUnder(home, path) && !isCovered(path);
  for (const folder of folders.filter((it) => isUnder(home, it))) {
    if (isWanted(folder)) survey.showPathEntry(folder);
    // Surveying a toolchain's programs is slow, and only a link can lead out of it.
    else for (const link of linksIn(folder)) if (isWanted(realPathOf(link) ?? "")) survey.showProgram(link);
  }
  const filesAt = (path: string): string[] =>
    /^s?bin$/.test(basename(path)) ? listFolder(path).flatMap((name) => realPathOf(join(path, name)) ?? []) : [path];
  const shown = survey.shown.map(({ real }) => real).filter(isWanted);
  return [...new Set(shown.flatMap(filesAt))].filter((path) => isWanted(path) && statOf(path)?.isFile());
}
