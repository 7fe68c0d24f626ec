// The job's own files, which an agent without the guard can reach.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Host } from "../base/host";

/** Removes what is there first, since that may be a link. */
export function replaceFile(path: string, content: string | Buffer): void {
  rmSync(path, { recursive: true, force: true });
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { flag: "wx" });
}

/** A path in a new folder. */
export const temporaryFile = ({ env }: Host, name: string): string =>
  join(mkdtempSync(join(env.get("RUNNER_TEMP") ?? tmpdir(), "envgate-")), name);
