// The job's checkout: which commit it began with, and the runner's login in its remotes.
import { basename, join } from "node:path";
import type { Host } from "../base/host";
import { gitFolderOf } from "../credentials/git-view";
import type { Repository } from "../leaks/examples";
import { RUNNERS_LOGIN } from "../leaks/runner-login";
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
    return basename(entry.name) !== "objects";
  });
  return files;
}

/** Gives true if a line changed. `git config` would need the token as an argument. */
function changeLines(file: string, change: (line: string) => string): boolean {
  const stats = entryAt(file);
  const text = stats?.isFile() ? tryReadBytes(file)?.toString("latin1") : undefined;
  const changed = text?.split("\n").map(change).join("\n");
  if (changed === undefined || changed === text) return false;
  writeAtomically(file, Buffer.from(changed, "latin1"), stats?.mode);
  return true;
}

/** Gives the function that puts the login back, for the job's later steps. */
export function hideRunnersLogin(projects: readonly string[]): () => void {
  const originals = new Map<string, string>();
  function withoutLogin(line: string): string {
    const bare = line.replace(RUNNERS_LOGIN, "");
    if (bare !== line) originals.set(bare, line);
    return bare;
  }
  const files = projects.flatMap(configurationsOf).filter((file) => changeLines(file, withoutLogin));
  if (files.length > 0) say("the runner's token is taken out of git's remote URLs until the agent has ended.");
  return () => {
    for (const file of files) changeLines(file, (line) => originals.get(line) ?? line);
  };
}
