// The job's checkout: which commit it began with, and the runner's login in its remotes.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "../base/host";
import { gitFolderOf } from "../credentials/git-view";
import type { Repository } from "../leaks/examples";
import { RUNNERS_LOGIN, runnersLoginsIn } from "../leaks/runner-login";
import { entryAt, tryReadBytes, writeAtomically } from "../system/files";
import { askGit, READ_OPTIONS } from "../system/git";
import { say } from "../system/messages";
import { pathIn, walk } from "../system/walk";

export async function commitsOf(host: Host, projects: readonly string[]): Promise<Repository[]> {
  const repositories: Repository[] = [];
  for (const project of projects) {
    const commit = (await askGit(host, project, [...READ_OPTIONS, "rev-parse", "--verify", "HEAD"]))?.trim();
    if (commit) repositories.push({ project, commit });
  }
  return repositories;
}

/** The repository's own, and those of its submodules. */
function configurationsOf(project: string): string[] {
  const files = [join(gitFolderOf(project), "config")];
  walk(join(gitFolderOf(project), "modules"), (entry, folder) => {
    if (entry.name === "config") files.push(pathIn(folder, entry.name));
    return entry.name !== "objects";
  });
  return files;
}

/**
 * Gives true if a line changed. `place` tells a line from the same one in another file or section. `git config` would
 * need the token as an argument.
 */
function changeLines(file: string, change: (line: string, place: string) => string): boolean {
  const stats = entryAt(file);
  const text = stats?.isFile() ? tryReadBytes(file)?.toString("latin1") : undefined;
  let section = "";
  const lines = text?.split("\n").map((line) => {
    if (line.trimStart().startsWith("[")) section = line.replace(RUNNERS_LOGIN, "");
    return change(line, `${file}\n${section}`);
  });
  if (!stats || !lines || lines.join("\n") === text) return false;
  writeAtomically(file, Buffer.from(lines.join("\n"), "latin1"));
  chmodSync(file, stats.mode);
  return true;
}

/** It is put back when this process ends, for the job's later steps. Gives the tokens. */
export function hideRunnersLogin(projects: readonly string[]): string[] {
  const originals = new Map<string, string>();
  function withoutLogin(line: string, place: string): string {
    const bare = line.replace(RUNNERS_LOGIN, "");
    if (bare !== line) originals.set(`${place}\n${bare}`, line);
    return bare;
  }
  const files = projects.flatMap(configurationsOf);
  const tokens = files.flatMap(runnersLoginsIn);
  const changed = files.filter((file) => changeLines(file, withoutLogin));
  if (changed.length > 0) say("the runner's token is taken out of git's remote URLs until the agent has ended.");
  process.once("exit", () => {
    for (const file of changed) changeLines(file, (line, place) => originals.get(`${place}\n${line}`) ?? line);
  });
  return tokens;
}
