// What programs need of the system besides its usual folders.
import { dirname, join } from "node:path";
import type { Host } from "../../base/host";
import { isUnder } from "../../base/paths";
import { entryAt, listFolder, tryReadText } from "../../system/files";
import { type Resolved, resolveLinks } from "./links";

const entriesOf = (folder: string): string[] => listFolder(folder).map((name) => join(folder, name));

/**
 * `/etc/resolv.conf` is often a link into `/run`, where a change of network replaces the file. A mount of the file
 * would keep the old one, so its folder is shown, without the sockets and folders in it.
 */
export function resolverPaths(): { shown: Resolved[]; hidden: string[] } {
  const resolver = resolveLinks("/etc/resolv.conf");
  if (!resolver) return { shown: [], hidden: [] };
  const folder = dirname(resolver.real);
  const hasOwnFolder = /^\/(run|var|mnt)\/./.test(folder);
  if (!hasOwnFolder) return { shown: [resolver], hidden: [] };
  const hidden = entriesOf(folder).filter((path) => entryAt(path)?.isDirectory() || entryAt(path)?.isSocket());
  return { shown: [{ ...resolver, real: folder }], hidden };
}

/** The links by which the user reaches these folders. Scripts and tools record such paths. */
export function usualLinks(host: Host, folders: readonly string[]): Resolved[] {
  const linksNearby = ["/", host.home].flatMap(entriesOf).filter((path) => entryAt(path)?.isSymbolicLink());
  const entered = host.env.get("PWD") ?? "";
  const candidates = [...linksNearby, ...(entered.startsWith("/") ? [entered] : [])].flatMap(
    (it) => resolveLinks(it) ?? [],
  );
  const isRelated = ({ real }: Resolved): boolean => folders.some((it) => isUnder(real, it) || isUnder(it, real));
  return [...candidates.filter(isRelated), ...["/var/run", "/var/lock"].flatMap((it) => resolveLinks(it) ?? [])];
}

export function mountPointsOf(pid: number): string[] {
  const unescaped = (text: string): string =>
    text.replace(/\\(\d{3})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 8)));
  return (tryReadText(`/proc/${pid}/mountinfo`) ?? "").split("\n").map((line) => unescaped(line.split(" ")[4] ?? ""));
}
