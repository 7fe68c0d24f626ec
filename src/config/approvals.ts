// An approval is a file named for the hash of the content, in a folder named for the hash of the path.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "../base/host";
import { listFolder, statOf, writeAtomically } from "../system/files";
import { sha256 } from "../system/hash";
import { stateFolder } from "./locations";

export type Approval = "approved" | "changed" | "new";

const approvalsFolder = (host: Host): string => join(stateFolder(host), "approvals");
const folderFor = (host: Host, file: string): string => join(approvalsFolder(host), sha256(file));

export const wasEverApproved = (host: Host, file: string): boolean =>
  statOf(approvalsFolder(host)) !== undefined && listFolder(folderFor(host, file)).length > 0;

/** Takes the bytes that were read and parsed, so that the file cannot change between the check and its use. */
export function approvalOf(host: Host, file: string, bytes: Buffer): Approval {
  if (statOf(join(folderFor(host, file), `${sha256(bytes)}.json`))) return "approved";
  return wasEverApproved(host, file) ? "changed" : "new";
}

export function approve(host: Host, file: string, bytes: Buffer): void {
  const record = { version: 1, path: file, approved: new Date().toISOString() };
  writeAtomically(join(folderFor(host, file), `${sha256(bytes)}.json`), `${JSON.stringify(record)}\n`);
}

export const forgetApprovals = (host: Host, file: string): void =>
  rmSync(folderFor(host, file), { recursive: true, force: true });
