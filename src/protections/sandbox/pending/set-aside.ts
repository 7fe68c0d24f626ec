// What earlier releases took out of a project at exit. `keep` offers it beside the pending changes.
import { dirname, join, relative } from "node:path";
import { asTable, parseJson } from "../../../base/data";
import { isUnder } from "../../../base/paths";
import { entryAt, listFolder, tryReadBytes, tryReadText } from "../../../system/files";
import { sha256 } from "../../../system/hash";
import { pathIn, walk } from "../../../system/walk";
import { linkTextAt, type PendingChange, type RealState, realStateOf } from "./change";

export interface SetAsideFile extends PendingChange {
  /** Where its content is. */
  readonly setAsideAt: string;
}

/** `left` is what the release recorded of the file that it left at the path. */
function realStateAfter(path: string, left: unknown): RealState {
  const now = realStateOf(path);
  if (now.kind === "missing") return left ? { kind: "unknown" } : now;
  const text = now.kind === "link" ? Buffer.from(linkTextAt(path)) : tryReadBytes(path);
  const isAsLeft = text && String(asTable(left).signature).endsWith(` ${sha256(text.toString("latin1"))}`);
  return isAsLeft ? now : { kind: "unknown" };
}

function filesAt(copy: string): string[] {
  if (!entryAt(copy)?.isDirectory()) return [copy];
  const files: string[] = [];
  walk(copy, (entry, folder) => {
    if (!entry.isDirectory()) files.push(pathIn(folder, entry.name));
    return true;
  });
  return files;
}

/** Those of this project and of the agents' own folders, newest first. */
export function setAsideFiles(stateFolder: string, project: string, home: string): SetAsideFile[] {
  const parent = join(stateFolder, "set-aside", "v1");
  const belongs = (path: string): boolean =>
    isUnder(project, path) || (isUnder(home, path) && relative(home, dirname(path)).match(/^\.|^$/) !== null);
  const folders = listFolder(parent).map((name) => join(parent, name));
  return folders.reverse().flatMap((folder) => {
    const record = parseJson(tryReadText(join(folder, "left-in-place.json")));
    const copies = Object.keys(record)
      .filter(belongs)
      .flatMap((path) => filesAt(join(folder, path)));
    return copies.flatMap((copy): SetAsideFile[] => {
      const [path, entry] = [copy.slice(folder.length), entryAt(copy)];
      if (!entry) return [];
      const common = { id: copy, setAsideAt: copy, path, size: entry.size, canRun: true };
      const real = realStateAfter(path, record[path]);
      if (entry.isSymbolicLink()) return [{ ...common, real, kind: "link", target: linkTextAt(copy) }];
      return [{ ...common, real, kind: "file", mode: entry.mode & 0o777 }];
    });
  });
}
