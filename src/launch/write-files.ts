// Writes a plan's folders and files. An earlier agent may have left links there, and envgate must not follow them.
import { chmodSync, lstatSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { dirname, sep } from "node:path";
import { errorCode, toUserError, UserError } from "../base/errors";
import type { LaunchPlan } from "../protections/contribution";
import { makePrivateFolder, tryReadText, writeAtomically } from "../system/files";

const entryAt = (path: string) => lstatSync(path, { throwIfNoEntry: false });

/** `roots` are envgate's own folders. The path to one may hold the user's links; below it, none is followed. */
export function writePlannedFiles(
  { folders, files, links }: Pick<LaunchPlan, "folders" | "files" | "links">,
  roots: readonly string[],
): void {
  const made = new Set<string>();
  function makeFolder(path: string): void {
    if (made.has(path)) return;
    if (roots.some((root) => path.startsWith(root + sep))) {
      makeFolder(dirname(path));
      const entry = entryAt(path);
      if (entry && !entry.isDirectory()) {
        throw new UserError(`${path} is not a plain folder.`, "An agent may have put a link there. Remove it.");
      }
      if (!entry) mkdirSync(path, { recursive: true, mode: 0o700 });
    } else {
      makePrivateFolder(path);
    }
    made.add(path);
  }

  try {
    for (const folder of folders) makeFolder(folder);
    for (const { path, content, isProgram, encoding } of files) {
      makeFolder(dirname(path));
      const existing = entryAt(path)?.isFile() ? tryReadText(path) : undefined;
      const text = content(existing);
      if (text !== existing) writeAtomically(path, Buffer.from(text, encoding));
      if (isProgram) chmodSync(path, 0o700);
    }
    for (const { path, target } of links) {
      makeFolder(dirname(path));
      if (entryAt(path)?.isSymbolicLink() && readlinkSync(path) !== target) rmSync(path, { force: true });
      if (!entryAt(path)) link(target, path);
    }
  } catch (error) {
    throw toUserError(error, "cannot prepare the launch's files", `Check ${roots.join(" and ")}.`);
  }
}

function link(target: string, path: string): void {
  try {
    symlinkSync(target, path, "junction");
  } catch (error) {
    // Another launch made it first.
    if (errorCode(error) !== "EEXIST") throw error;
  }
}
