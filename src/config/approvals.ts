// An approval is a file named for the hash of the content, in a folder named for the hash of the path.
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseJson } from "../base/data";
import { type Host, samePath } from "../base/host";
import { memoized } from "../base/memoized";
import { listFolder, statOf, tryReadText, writeAtomically } from "../system/files";
import { sha256 } from "../system/hash";
import { stateFolder } from "./locations";

export type Approval = "approved" | "changed" | "new";

const approvalsFolder = (host: Host): string => join(stateFolder(host), "approvals");
const folderFor = (host: Host, file: string): string => join(approvalsFolder(host), sha256(file));

/** The path that each folder of approvals is for. It is read once. */
const recordedPath = memoized((folder) => {
  const record = listFolder(folder).find((name) => name.endsWith(".json"));
  return record ? String(parseJson(tryReadText(join(folder, record))).path) : "";
});

/** Paths that differ in case alone are two places where a folder is case-sensitive, as those of WSL are. */
function isSameFile(host: Host, a: string, b: string): boolean {
  if (!samePath(host, a, b)) return false;
  const [first, second] = [statOf(dirname(a)), statOf(dirname(b))];
  return first?.dev === second?.dev && first?.ino === second?.ino;
}

/** On Windows a file may have been approved under another spelling of its path, which only its record tells. */
function foldersFor(host: Host, file: string): string[] {
  const parent = approvalsFolder(host);
  const others = host.platform === "win32" ? listFolder(parent).map((name) => join(parent, name)) : [];
  return [folderFor(host, file), ...others.filter((folder) => isSameFile(host, recordedPath(folder), file))];
}

export const wasEverApproved = (host: Host, file: string): boolean =>
  statOf(approvalsFolder(host)) !== undefined && foldersFor(host, file).some((folder) => listFolder(folder).length > 0);

/** Takes the bytes that were read and parsed, so that the file cannot change between the check and its use. */
export function approvalOf(host: Host, file: string, bytes: Buffer): Approval {
  const name = `${sha256(bytes)}.json`;
  if (foldersFor(host, file).some((folder) => statOf(join(folder, name)))) return "approved";
  return wasEverApproved(host, file) ? "changed" : "new";
}

export function approve(host: Host, file: string, bytes: Buffer): void {
  const record = { version: 1, path: file, approved: new Date().toISOString() };
  writeAtomically(join(folderFor(host, file), `${sha256(bytes)}.json`), `${JSON.stringify(record)}\n`);
}

export function forgetApprovals(host: Host, file: string): void {
  for (const folder of foldersFor(host, file)) rmSync(folder, { recursive: true, force: true });
}
