import { constants, fstatSync, readdirSync, readlinkSync } from "node:fs";

function describe(fd: number): string | undefined {
  try {
    if (process.platform === "linux") return readlinkSync(`/proc/self/fd/${fd}`);
    const stats = fstatSync(fd);
    const kind = stats.mode & constants.S_IFMT;
    return kind === constants.S_IFREG || (kind === constants.S_IFIFO && fd >= 60) ? "file" : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The descriptors above 2 that envgate was given, as by `3<file` or `<(…)`. Call it before opening anything.
 * Node's own are its anonymous inodes, and among them the pipes of which it holds both ends. Where the system does
 * not tell those apart, only files and the high descriptors that shells use for `<(…)` count.
 */
export function inheritedDescriptors(): number[] {
  let open: { fd: number; target: string }[];
  try {
    open = readdirSync(process.platform === "linux" ? "/proc/self/fd" : "/dev/fd")
      .map(Number)
      .sort((a, b) => a - b)
      // The last is usually the listing's own descriptor, closed by now.
      .flatMap((fd) => (fd > 2 ? { fd, target: describe(fd) ?? "" } : []))
      .filter(({ target }) => target !== "");
  } catch {
    return [];
  }
  const loop = open.filter(({ target }) => target.startsWith("anon_inode:")).map(({ fd }) => fd);
  const [first, last] = [loop[0] ?? 0, loop.at(-1) ?? 0];
  const isOwnPipe = ({ fd, target }: (typeof open)[number]): boolean =>
    fd > first && fd < last && target.startsWith("pipe:") && open.some((it) => it.fd !== fd && it.target === target);
  return open.filter((it) => !loop.includes(it.fd) && !isOwnPipe(it)).map(({ fd }) => fd);
}
