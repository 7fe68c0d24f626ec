// What the sandbox needs of the machine.
import { UserError } from "../../base/errors";
import type { Host } from "../../base/host";
import { realPathOf } from "../../system/files";
import { findProgram } from "../../system/program";
import { isUnderAny } from "./layout";
import { terminalFilter } from "./seccomp";

const NEAREST = "The isolated profile is the nearest choice.";

export function requirePlatform({ platform }: Host): void {
  if (platform !== "linux" || !terminalFilter(process.arch))
    throw new UserError("the sandbox needs Linux on x86-64 or ARM64.", NEAREST);
}

/** Never one from a folder that the agent can write. */
export function requireBubblewrap(host: Host, writable: readonly string[]): string {
  const folders = (host.env.get("PATH") ?? "")
    .split(":")
    .filter((folder) => folder.startsWith("/") && !isUnderAny(writable, realPathOf(folder) ?? folder));
  const found = findProgram("bwrap", { ...host, env: new Map([["PATH", folders.join(":")]]) });
  if (found) return found;
  throw new UserError(
    "the sandbox needs bubblewrap, and bwrap was not found.",
    `Install it (apt install bubblewrap). ${NEAREST}`,
  );
}

export const cannotStart = (): UserError =>
  new UserError(
    "bubblewrap could not set the sandbox up, so nothing was launched.",
    `It needs user namespaces and GNU env. ${NEAREST}`,
  );
