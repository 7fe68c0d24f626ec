import { spawnSync } from "node:child_process";
import { findExtra } from "./extras";

export const UNSHARE = findExtra("unshare") ?? "false";

/** Gives a command its own network, mounts and processes. An ordinary user becomes root there, and nowhere else. */
export const UNSHARE_FLAGS = [
  ...(process.getuid?.() === 0 ? [] : ["--user", "--map-root-user"]),
  ...["--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"],
];

export const NAMESPACES = [
  "unshare, with user namespaces or as root",
  spawnSync(UNSHARE, [...UNSHARE_FLAGS, "/bin/true"], { env: {} }).status === 0,
];
