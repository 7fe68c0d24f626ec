import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { walk } from "../system/walk";

/** Follows no link, and copes with folders that were left read-only, as Go leaves its module cache. */
export function removeTree(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    chmodSync(path, 0o700);
    walk(path, (entry, folder) => {
      if (entry.isDirectory()) chmodSync(join(folder, entry.name), 0o700);
      return true;
    });
    // Something that the agent left running may still be writing there.
    rmSync(path, { recursive: true, force: true, maxRetries: 4, retryDelay: 50 });
  }
}
