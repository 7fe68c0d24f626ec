// Advice must work where it is read: the guard, the sandbox and the allowlist, for one, are refused outside Linux.
import type { Host } from "./host";

type Platform = Pick<Host, "platform">;

export const hasSandbox = ({ platform }: Platform): boolean => platform === "linux";

/** Ends a sentence about what to use in place of the guard. */
export const wslAdvice = ({ platform }: Platform): string => (platform === "win32" ? ", or run envgate in WSL" : "");

/** `onLinux`, or on another platform `lead` and then what it has instead. Neither ends with a full stop. */
export function sandboxAdvice(host: Platform, onLinux: string, lead: string): string {
  if (hasSandbox(host)) return onLinux;
  return `${lead} --mask${wslAdvice(host)}`;
}

/** The verb for putting a variable in the environment. No Windows shell has `export`. */
export const exportVerb = ({ platform }: Platform): string => (platform === "win32" ? "set" : "export");
