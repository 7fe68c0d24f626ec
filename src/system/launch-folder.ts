// Each launch that needs files gets a private folder, named for its owner so that a crashed one can be told.
import { readlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { orUndefined, toUserError } from "../base/errors";
import { listFolder, makePrivateFolder, statOf, tryReadText } from "./files";
import { procStat } from "./host";
import { randomHex } from "./random";
import { removeTree } from "./remove";
import { signalProcess } from "./spawn";

const HOUR_MS = 3_600_000;
/** A process in another container or on another machine cannot be asked, so its folder goes once it is this stale. */
const UNKNOWN_OWNER_MS = 7 * 24 * HOUR_MS;

/** Within one scope, a process id and a start time name one process. */
function currentScope(): string {
  try {
    return `${tryReadText("/proc/sys/kernel/random/boot_id")?.slice(0, 8)}.${readlinkSync("/proc/self/ns/pid").replace(/\D/g, "")}`;
  } catch {
    return process.getBuiltinModule("node:os").hostname().replace(/\W/g, "");
  }
}

const startOf = (pid: number | "self"): string => procStat(pid)?.(22) ?? "0";

function isAbandoned(parent: string, name: string, scope: string): boolean {
  const [, ownerScope, pid, start] = /^([\w.]+)-(\d+)-(\d+)-\w+$/.exec(name) ?? [];
  if (ownerScope === undefined) return false;
  if (ownerScope !== scope) return Date.now() - (statOf(join(parent, name))?.mtimeMs ?? Date.now()) > UNKNOWN_OWNER_MS;
  return !signalProcess(Number(pid), 0) || startOf(Number(pid)) !== start || procStat(Number(pid))?.(3) === "Z";
}

function removeAbandoned(parent: string, scope: string): void {
  for (const name of listFolder(parent).filter((it) => isAbandoned(parent, it, scope))) {
    // If this fails, another launch is sweeping it, or the next one will.
    orUndefined(() => removeTree(join(parent, name)));
  }
}

export function createLaunchFolder(parent: string): { path: string; dispose: () => void } {
  const scope = currentScope();
  const path = join(parent, `${scope}-${process.pid}-${startOf("self")}-${randomHex(3)}`);
  try {
    makePrivateFolder(path);
  } catch (error) {
    throw toUserError(
      error,
      `cannot create a folder in ${parent}`,
      "Set XDG_CACHE_HOME to a place that you can write.",
    );
  }
  removeAbandoned(parent, scope);
  const heartbeat = setInterval(() => statOf(path) && utimesSync(path, new Date(), new Date()), HOUR_MS).unref();
  return {
    path,
    dispose() {
      clearInterval(heartbeat);
      removeTree(path);
    },
  };
}
