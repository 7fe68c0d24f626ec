import { join } from "node:path";
import type { Host } from "../base/host";
import { LOCATIONS } from "../policy/detect/files/locations";
import { listFolder } from "./files";

/** The well-known files of this user that hold credentials, whether they exist or not. */
export function knownCredentialFiles(host: Host): string[] {
  const under = (folder: string, lists: Record<string, string>): string[] =>
    Object.values(lists).flatMap((list) =>
      list
        .split(/\s+/)
        .filter((name) => !name.includes("*"))
        .map((name) => join(folder, name)),
    );
  const ssh = join(host.home, ".ssh");
  return [
    ...under(host.home, LOCATIONS.home),
    ...under(host.env.get("XDG_CONFIG_HOME") || join(host.home, ".config"), LOCATIONS.app),
    ...listFolder(ssh).map((name) => join(ssh, name)),
  ];
}
