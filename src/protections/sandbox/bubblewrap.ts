// What the sandbox needs of the machine.

import { UserError } from "../../base/errors";
import type { Host } from "../../base/host";
import { isUnderAny } from "../../base/paths";
import { hasSandbox, sandboxAdvice } from "../../base/platform-advice";
import { realPathOf, tryReadText } from "../../system/files";
import { findProgram } from "../../system/program";
import { systemCallFilter } from "./seccomp";

const NEAREST = "--mask and the isolated profile work without it.";

export function requirePlatform(host: Host, isGuard: boolean): void {
  if (hasSandbox(host) && systemCallFilter(process.arch)) return;
  const message = `the ${isGuard ? "guard" : "sandbox"} needs Linux on x86-64 or ARM64.`;
  const instead = isGuard ? "Turn it off and use" : "Use -p isolated with";
  throw new UserError(message, `${sandboxAdvice(host, `${instead} --mask`, instead)}.`);
}

/** PATH without the folders that the agent can write, for the programs that run outside the sandbox. */
export function trustedPath(host: Host, writable: readonly string[]): string {
  const isTrusted = (folder: string): boolean =>
    folder.startsWith("/") && !isUnderAny(writable, realPathOf(folder) ?? folder);
  return (host.env.get("PATH") ?? "").split(":").filter(isTrusted).join(":");
}

export function requireBubblewrap(host: Host, path: string): string {
  const found = findProgram("bwrap", { ...host, env: new Map([["PATH", path]]) });
  if (found) return found;
  throw new UserError(
    "the sandbox needs bubblewrap, and bwrap was not found.",
    `Install it (apt install bubblewrap). ${NEAREST}`,
  );
}

/** A program of util-linux or coreutils, from the system's own folders first. */
export const findSystemProgram = (host: Host, path: string, name: string): string | undefined =>
  findProgram(name, { ...host, env: new Map([["PATH", `/usr/bin:/bin:/usr/sbin:${path}`.replace(/:$/, "")]]) });

export function requireSystemProgram(host: Host, path: string, name: string): string {
  const found = findSystemProgram(host, path, name);
  if (found) return found;
  throw new UserError(`the sandbox needs ${name}, which was not found.`, `Install it. ${NEAREST}`);
}

const APPARMOR_REMEDY =
  "allow them for bwrap with an AppArmor profile (see docs/sandbox.md), or for all: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0";

/** The kernel settings that forbid user namespaces, each with the value that does so. */
const FORBIDDING = [
  { name: "user.max_user_namespaces", value: "0", remedy: "sudo sysctl user.max_user_namespaces=15000" },
  { name: "kernel.unprivileged_userns_clone", value: "0", remedy: "sudo sysctl kernel.unprivileged_userns_clone=1" },
  { name: "kernel.apparmor_restrict_unprivileged_userns", value: "1", remedy: APPARMOR_REMEDY },
];

export function cannotStart(readSetting: (path: string) => string | undefined = tryReadText): UserError {
  const cause = FORBIDDING.find(
    ({ name, value }) => readSetting(`/proc/sys/${name.replace(".", "/")}`)?.trim() === value,
  );
  const message = "bubblewrap could not set the sandbox up, so nothing was launched.";
  if (cause) {
    const remedy = `${cause.name} forbids user namespaces here. Remedy: ${cause.remedy}. ${NEAREST}`;
    return new UserError(message, remedy);
  }
  const needs =
    "It needs user namespaces, which containers often forbid. The guard needs Linux 5.11, and bubblewrap 0.11 where nsenter may not mount.";
  return new UserError(message, `${needs} On Ubuntu 24.04 AppArmor forbids them: ${APPARMOR_REMEDY}. ${NEAREST}`);
}
