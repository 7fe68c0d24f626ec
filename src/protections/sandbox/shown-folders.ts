// Finds the credentials in the folders under `sandbox.read` and `sandbox.write`.
import { join, relative } from "node:path";
import { expandPath, getVariable, type Host } from "../../base/host";
import { isUnder, isUnderAny } from "../../base/paths";
import type { CredentialFile } from "../../credentials/file";
import type { Inventory } from "../../credentials/inventory";
import { folderKind, placesOf, usualPath } from "../../credentials/place-index";
import { TOOL_FOLDER_VARIABLES } from "../../credentials/places";
import { entryAt, realPathOf, statOf } from "../../system/files";
import { entriesOf } from "../../system/walk";
import type { LaunchFacts } from "../facts";
import { realPaths } from "./links";
import type { ShownPath } from "./named-paths";
import type { SandboxRoots } from "./roots";

/** For each folder, to keep a launch quick. docs/guard.md states it. */
const MOST_ENTRIES = 50_000;

/** A read there can block. */
const KERNEL = ["/proc", "/sys", "/dev"];

/** Many programs keep their files in each of these. */
const SHARED = /^\.(config|cache|local(\/(share|state|bin))?|var(\/app)?)$/;

/** Such a folder, as `~/.kube` and `~/.config/gh` are, is named in order to let its program sign in. */
function isProgramsOwn(host: Host, path: string): boolean {
  const moved = Object.entries(TOOL_FOLDER_VARIABLES).flatMap(([variable, place]) => {
    const folder = getVariable(host, variable);
    return folder && isUnder(folder, path) ? join(place, relative(folder, path)) : [];
  });
  const place = moved[0] ?? relative(host.home, path);
  if (!/^\.[^.]/.test(place) || SHARED.test(place)) return false;
  const kind = folderKind(place);
  // A repository of dot files holds many programs' files too.
  return kind ? kind !== "unrelated" : !/dotfiles/.test(place) && !entryAt(join(path, ".git"));
}

/** The real paths of the named folders that are no program's own. */
export function foldersToSearch({ host, root, profile }: LaunchFacts, { roots, project }: SandboxRoots): string[] {
  const { read, write } = profile.traits.paths;
  const named = [...read, ...write].map((path) => expandPath(host, path, root));
  const holdsProject = (path: string): boolean => isUnder(realPathOf(path) ?? path, project);
  const folders = named.filter(
    (path) => statOf(path)?.isDirectory() && (holdsProject(path) || !isProgramsOwn(host, path)),
  );
  return [...new Set(realPaths(folders))].filter((path) => !isUnderAny([...roots, ...KERNEL], path));
}

/** The secrets in the single files that the user names to the agent. */
export async function searchNamedFiles(inventory: Inventory, gitHost: Host, named: readonly ShownPath[]) {
  const more = named.filter(({ isFolder }) => !isFolder).map(({ real }) => real);
  if (more.length === 0) return [];
  const { files } = await inventory.project({ gitHost, roots: [], more });
  const binaries = named.filter(({ mayBeBinary }) => mayBeBinary).map(({ real }) => real);
  return files.filter(({ real, verdict }) => verdict !== "unsearchable" || !binaries.includes(real));
}

/** Searches each as a project is searched. `unfinished` are those in which a limit was reached. */
export async function searchFolders(
  inventory: Inventory,
  gitHost: Host,
  folders: readonly string[],
  skipped: readonly string[],
): Promise<{ files: CredentialFile[]; unfinished: string[] }> {
  const home = realPathOf(gitHost.home) ?? gitHost.home;
  // The search of the home deals with these.
  const toolchains = placesOf("toolchain").map((place) => join(home, usualPath(place)));
  const passedOver = [...skipped, ...folders, ...toolchains, ...KERNEL];
  const files: CredentialFile[] = [];
  const unfinished: string[] = [];
  for (const folder of folders) {
    let listed = 0;
    let isCutShort = false;
    const list: typeof entriesOf = (path) => {
      const all = listed > MOST_ENTRIES ? undefined : entriesOf(path);
      listed += all?.length ?? 0;
      isCutShort ||= listed > MOST_ENTRIES;
      return all?.slice(0, MOST_ENTRIES);
    };
    const found = await inventory.project({ gitHost, roots: [folder], skipped: passedOver, listed: list });
    files.push(...found.files.filter(({ isCommitted }) => !isCommitted));
    if (isCutShort || found.isCutShort || found.unsearched.length > 0) unfinished.push(folder);
  }
  return { files, unfinished };
}
