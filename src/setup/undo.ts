// Works out how to take back what setup changed, and nothing that the user has changed since.
import { lstatSync, rmdirSync } from "node:fs";
import { orUndefined } from "../base/errors";
import { type Host, isWithin, pathsOf } from "../base/host";
import { tomlKey } from "../base/quote";
import { applySplice, spliceToRestore, switchValue } from "../config/grant";
import { listFolder, realPathOf, statOf, tryReadText } from "../system/files";
import { isShim, shimFolder } from "../system/shims";
import { hasBlockMark, withoutBlock } from "./block";
import { type Change, currentBytes, sameBytes } from "./changes";
import type { SetupPlan } from "./plan";
import { recordFile, type SetupRecord, setupFolder } from "./record";
import type { StartupFile } from "./startup-files";
import { isWritable, readUserFile, type UserFile } from "./user-file";

function restored(record: SetupRecord, path: string, file: UserFile, text: string, summary: string): Change {
  const isRemoved = text === "" && record.createdFiles.includes(path) && !lstatSync(path).isSymbolicLink();
  return { path, before: file.bytes, after: isRemoved ? undefined : file.encode(text), summary };
}

function removeBlock(plan: SetupPlan, record: SetupRecord, path: string, gap: string): void {
  if (!hasBlockMark(tryReadText(path) ?? "")) return;
  const file = readUserFile(path);
  const text = withoutBlock(file.text, gap);
  if (text !== file.text && isWritable(path))
    plan.changes.push(restored(record, path, file, text, "Remove the marked block from"));
  else plan.manual.push({ path, text: "is read-only, or its envgate block was edited. Remove the block yourself." });
}

function restoreSwitches(plan: SetupPlan, record: SetupRecord, path: string): void {
  const file = readUserFile(path);
  if (!file.bytes) return;
  let { text } = file;
  const keys = new Set<string>();
  for (const edit of record.switches.filter((it) => it.path === path).reverse()) {
    // A value that the user has changed since is theirs.
    if (orUndefined(() => switchValue(text, edit) !== edit.value)) continue;
    const splice = isWritable(path) ? spliceToRestore(text, edit, edit.splice, edit.before) : undefined;
    if (splice) {
      text = applySplice(text, splice);
      keys.add(edit.key);
    } else {
      const setting = `${edit.key} = ${edit.value} in [profiles.${tomlKey(edit.profile)}]`;
      plan.manual.push({ path, text: `cannot be edited safely. Setup had put ${setting}.` });
    }
  }
  if (keys.size > 0) plan.changes.push(restored(record, path, file, text, `Take back ${[...keys].join(", ")} in`));
}

/** Blocks and shims are recognised by their marks, so they are removed even if the record is lost. */
export function planUndo(host: Host, record: SetupRecord, startupFiles: readonly StartupFile[]): SetupPlan {
  const plan: SetupPlan = { changes: [], manual: [] };
  const blocks = [...record.blocks, ...startupFiles.map(({ path }) => ({ path, gap: "\n" }))];
  const realPaths = blocks.map(({ path }) => realPathOf(path));
  for (const [index, { path, gap }] of blocks.entries()) {
    if (realPaths.indexOf(realPaths[index]) === index) removeBlock(plan, record, path, gap);
  }
  for (const path of new Set(record.switches.map((it) => it.path))) restoreSwitches(plan, record, path);

  const folder = shimFolder(host);
  const shims = listFolder(folder)
    .map((name) => pathsOf(host).join(folder, name))
    .filter(isShim);
  const scripts = record.ownFiles.filter((it) => isWithin(host, setupFolder(host), it) && !isWithin(host, folder, it));
  for (const path of [...shims, ...scripts, recordFile(host)]) {
    const summary = shims.includes(path) ? "Remove the shims" : undefined;
    plan.changes.push({ path, before: currentBytes(path), after: undefined, summary });
  }
  return { ...plan, changes: plan.changes.filter(({ before, after }) => !sameBytes(before, after)) };
}

export function removeEmptyFolders({ createdFolders }: SetupRecord): void {
  for (const folder of createdFolders.toSorted((a, b) => b.length - a.length)) {
    const isOwn = statOf(folder) && lstatSync(folder).isDirectory();
    if (isOwn && listFolder(folder).length === 0) rmdirSync(folder);
  }
}
