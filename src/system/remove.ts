import { chmodSync, lstatSync, readdirSync, rmdirSync, rmSync, unlinkSync } from "node:fs";
import { sep } from "node:path";

function removeFolder(path: Buffer): void {
  // Go leaves its module cache read-only.
  chmodSync(path, 0o700);
  // As bytes, since a name need not be UTF-8.
  for (const name of readdirSync(path, "buffer")) {
    const inner = Buffer.concat([path, Buffer.from(sep), name]);
    if (lstatSync(inner).isDirectory()) removeFolder(inner);
    else unlinkSync(inner);
  }
  rmdirSync(path);
}

/** Follows no link. */
export function removeTree(path: string): void {
  try {
    if (lstatSync(path).isDirectory()) removeFolder(Buffer.from(path));
    else unlinkSync(path);
  } catch {
    // Something that the agent left running may still be writing there.
    rmSync(path, { recursive: true, force: true, maxRetries: 4, retryDelay: 50 });
  }
}
