// Who holds the lock, and whether that process is certainly gone.
import { readFileSync, readlinkSync } from "node:fs";
import { errorCode } from "../base/errors";
import { hasOwnProc, procStat } from "./host";

let self: string | undefined;

/** Within one boot and one pid namespace, a process id and a start time name one process. */
function describeSelf(): string {
  try {
    const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").slice(0, 8);
    const space = readlinkSync("/proc/self/ns/pid").slice("pid:[".length, -1);
    const start = readFileSync("/proc/self/stat", "utf8").split(")").pop()?.split(" ")[20];
    return `${boot}_${space}_${process.pid}_${start}`;
  } catch {
    const machine = Buffer.from(process.getBuiltinModule("node:os").hostname()).toString("hex").slice(0, 32);
    return `${machine}_0_${process.pid}_0`;
  }
}

export function ownName(): string {
  self ??= describeSelf();
  return self;
}

export const pidOf = (owner: string): number => Number(owner.split("_")[2]);

export const isInSameNamespace = (owner: string): boolean => owner.startsWith(`${ownName().split("_", 2).join("_")}_`);

/** As by Ctrl-Z or a debugger. False where that cannot be seen. */
export const isStopped = (owner: string): boolean =>
  isInSameNamespace(owner) && hasOwnProc() && procStat(pidOf(owner))?.(3).toUpperCase() === "T";

/** False whenever there is doubt: a holder that is only stopped or out of sight will write again. */
export function isGone(owner: string, lockedAt: number): boolean {
  const [boot, space, , start] = owner.split("_");
  const mayBeEarlierBoot = space === "0" || !ownName().startsWith(`${boot}_`);
  if (mayBeEarlierBoot && lockedAt < Date.now() - process.getBuiltinModule("node:os").uptime() * 1000) return true;
  const pid = pidOf(owner);
  if (!isInSameNamespace(owner) || !(pid > 0)) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errorCode(error) === "ESRCH") return true;
  }
  const stat = space !== "0" && hasOwnProc() ? procStat(pid) : undefined;
  return stat !== undefined && (stat(22) !== start || stat(3) === "Z");
}
