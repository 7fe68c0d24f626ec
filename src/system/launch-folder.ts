// Each launch that needs files gets a private folder, named for its owner so that a crashed one can be told.
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { orUndefined, toUserError } from "../base/errors";
import { listFolder, makePrivateFolder, statOf } from "./files";
import { isGone, isInSameNamespace, ownName } from "./lock-owner";
import { randomHex } from "./random";
import { removeTree } from "./remove";

const HOUR_MS = 3_600_000;
/** A process in another container or on another machine cannot be asked, so its folder goes once it is this stale. */
const UNKNOWN_OWNER_MS = 7 * 24 * HOUR_MS;

function isAbandoned(parent: string, name: string): boolean {
  const owner = /^(\w+)(?:\.(\d+))?-(\d+)-(\d+)-\w+$/.exec(name)?.slice(1).join("_");
  if (owner === undefined) return false;
  const touchedAt = statOf(join(parent, name))?.mtimeMs ?? Date.now();
  return isInSameNamespace(owner) ? isGone(owner, touchedAt) : Date.now() - touchedAt > UNKNOWN_OWNER_MS;
}

function removeAbandoned(parent: string): void {
  for (const name of listFolder(parent).filter((it) => isAbandoned(parent, it))) {
    // If this fails, another launch is sweeping it, or the next one will.
    orUndefined(() => removeTree(join(parent, name)));
  }
}

export function createLaunchFolder(parent: string): { path: string; dispose: () => void } {
  const [boot, space, pid, start] = ownName().split("_");
  const path = join(parent, `${boot}.${space}-${pid}-${start}-${randomHex(3)}`);
  try {
    makePrivateFolder(path);
  } catch (error) {
    throw toUserError(
      error,
      `cannot create a folder in ${parent}`,
      "Set XDG_CACHE_HOME to a place that you can write.",
    );
  }
  removeAbandoned(parent);
  const heartbeat = setInterval(() => statOf(path) && utimesSync(path, new Date(), new Date()), HOUR_MS).unref();
  return {
    path,
    dispose() {
      clearInterval(heartbeat);
      removeTree(path);
    },
  };
}
