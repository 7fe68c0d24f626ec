// One walk of the project finds what must be hidden, and what would later run outside the sandbox.
import { readlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { AGENTS } from "../../agents";
import { isDotenvName } from "../../policy/detect/dotenv-names";
import { listFolder, realPathOf, statOf } from "../../system/files";
import { walk } from "../../system/walk";
import { guardedInGitFolder, isGitFolder, namedByGit } from "./git";
import { entryAt, guardedAt } from "./links";

export interface ProjectSurvey {
  readonly dotenv: string[];
  readonly guarded: string[];
  readonly unlisted: string[];
}

const SETTINGS = ["envgate.toml", ...new Set(AGENTS.flatMap((agent) => agent.projectSettings ?? []))];
const FIRST_NAMES = new Set(SETTINGS.map((path) => path.split("/")[0]));

const isObjectStore = (folder: string, name: string): boolean =>
  name === "objects" && /\.git(\/|$)/.test(folder) && entryAt(join(folder, "HEAD")) !== undefined;

/** What is guarded on account of one entry outside git's own folders. */
function guardedFor(folder: string, name: string, isFolder: boolean): string[] {
  if (name === ".envrc") return [join(folder, name)];
  if (name === ".git") return [...(isFolder ? [] : [join(folder, name)]), ...namedByGit(folder)];
  return SETTINGS.filter((path) => path.split("/")[0] === name).flatMap((path) => guardedAt(folder, path));
}

export function surveyProject(roots: readonly string[]): ProjectSurvey {
  const dotenv: string[] = [];
  const guarded: string[] = [];
  const unlisted = roots.flatMap((root) =>
    walk(root, (entry, folder) => {
      const { name } = entry;
      if (name === "HEAD" && isGitFolder(folder)) guarded.push(...guardedInGitFolder(folder));
      if (name[0] !== "." && !FIRST_NAMES.has(name)) return !isObjectStore(folder, name);
      if (isDotenvName(name) && !entry.isDirectory()) dotenv.push(join(folder, name));
      if (name === ".git" && entry.isDirectory()) guarded.push(...guardedInGitFolder(join(folder, name)));
      // Packages ship such files by accident, and nobody works from inside one.
      if (!folder.includes("/node_modules", root.length))
        guarded.push(...guardedFor(folder, name, entry.isDirectory()));
      return true;
    }),
  );
  return { dotenv, guarded: [...new Set(guarded)], unlisted };
}

/** The file that holds a `.env`'s values. A link may lead to a template or to a venv, and those stay. */
export function dotenvContents(path: string): string[] {
  const real = realPathOf(path);
  if (!real || statOf(real)?.isDirectory()) return [];
  const isTemplate = /^\.env(rc)?[._-]/.test(basename(real)) && !isDotenvName(basename(real));
  return isTemplate ? [] : [real];
}

/** What a guarded path really runs: itself, what it links to, and what links inside it lead to. */
export function contentsOf(path: string): string[] {
  const inside = listFolder(path)
    .map((name) => join(path, name))
    .filter((it) => entryAt(it)?.isSymbolicLink());
  return [path, ...inside].flatMap((it) => realPathOf(it) ?? []);
}

/** A link cannot be made read-only, so it is remembered by what it says. */
export const signatureOf = (path: string): string =>
  entryAt(path)?.isSymbolicLink() ? `link ${readlinkSync(path)}` : "present";
