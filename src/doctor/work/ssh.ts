// What ssh has to work with inside a launch.
import { readHead } from "../../system/files";
import type { PlannedLaunch } from "../context";
import { hasGrant, isReadable } from "./shared";

/** OpenSSH's format starts by naming its cipher, and this is `none` in base64. */
const NO_CIPHER = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmU";

/** A private key that needs no passphrase, and so no ssh-agent. */
export function isUsableKey(launch: PlannedLaunch, path: string): boolean {
  const head = isReadable(launch, path) ? readHead(path, 128).toString() : "";
  if (!head.includes("PRIVATE KEY")) return false;
  return head.includes("OPENSSH") ? head.includes(NO_CIPHER) : !head.includes("ENCRYPTED");
}

export function reachesSshAgent(launch: PlannedLaunch): boolean {
  const socket = launch.plan.env.SSH_AUTH_SOCK;
  return hasGrant(launch, "ssh") || (Boolean(socket) && isReadable(launch, socket ?? ""));
}
