// The guard, the sandbox and the allowlist are refused outside Linux, so advice must not send anyone to them there.
import type { Host } from "./host";

type Platform = Pick<Host, "platform">;

export const hasSandbox = ({ platform }: Platform): boolean => platform === "linux";

/** `onLinux`, or on another platform `lead` and then what it has instead. Neither ends with a full stop. */
export function sandboxAdvice(host: Platform, onLinux: string, lead: string): string {
  if (hasSandbox(host)) return onLinux;
  return `${lead} --mask${host.platform === "win32" ? ", or run envgate in WSL" : ""}`;
}
