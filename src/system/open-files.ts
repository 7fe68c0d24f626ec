// Which files other processes have open, and how those in sandboxes see the file system.
import { readlinkSync } from "node:fs";
import { orUndefined, UserError } from "../base/errors";
import type { Host } from "../base/host";
import { inodeOf, listFolder, statOf } from "./files";
import { query } from "./helper";
import { helperEnv } from "./helper-env";
import { findProgram } from "./program";

function inodeAt(path: string): string | undefined {
  const stats = statOf(path);
  return stats && inodeOf(stats);
}

const otherProcesses = (): string[] =>
  listFolder("/proc").filter((name) => /^\d+$/.test(name) && Number(name) !== process.pid);

/** By inode, since a process in a sandbox knows the file by another path. */
function openOnLinux(paths: readonly string[]): string[] {
  const descriptors = otherProcesses().flatMap((pid) =>
    listFolder(`/proc/${pid}/fd`).map((fd) => `/proc/${pid}/fd/${fd}`),
  );
  const open = new Set(descriptors.flatMap((path) => inodeAt(path) ?? []));
  return paths.filter((path) => open.has(inodeAt(path) ?? ""));
}

async function askLsof(host: Host, paths: readonly string[]): Promise<string[]> {
  const program = findProgram("lsof", host) ?? findProgram("/usr/sbin/lsof", host);
  if (!program) throw new UserError("cannot tell which files are in use.", "Install lsof.");
  const { stdout } = await query({ program, argv: ["lsof", "-Fn", "--", ...paths], env: helperEnv(host, "allowlist") });
  const names = new Set(stdout.split("\n"));
  return paths.filter((path) => names.has(`n${path}`));
}

/** Takes real paths. Windows gives none, since it refuses to replace a file that is open. */
export async function openAmong(host: Host, paths: readonly string[]): Promise<Set<string>> {
  if (host.platform === "win32" || paths.length === 0) return new Set();
  return new Set(host.platform === "linux" ? openOnLinux(paths) : await askLsof(host, paths));
}

/** A path that leads to the root of each other mount namespace that this user may look into. None outside Linux. */
export function sandboxRoots(): string[] {
  const namespaceOf = (pid: string): string | undefined => orUndefined(() => readlinkSync(`/proc/${pid}/ns/mnt`));
  const roots = new Map(otherProcesses().map((pid) => [namespaceOf(pid), `/proc/${pid}/root`]));
  roots.delete(undefined);
  roots.delete(namespaceOf("self"));
  return [...roots.values()];
}
