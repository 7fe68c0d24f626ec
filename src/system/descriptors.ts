import { constants, fstatSync, readdirSync, readlinkSync } from "node:fs";
import { orUndefined } from "../base/errors";

/** For `<(…)` bash counts down from 63, and zsh up from 10, among Node's own descriptors. */
const LOWEST_OF_BASH = 60;
const LOWEST_OF_ZSH = 10;

/** The shell puts the path of a `<(…)` in an argument or a variable. */
function isNamed(fd: number): boolean {
  const path = new RegExp(`/dev/fd/${fd}(?!\\d)`);
  return [...process.argv, ...Object.values(process.env)].some((text = "") => path.test(text));
}

const isShellsPipe = (fd: number): boolean => fd >= LOWEST_OF_BASH || (fd >= LOWEST_OF_ZSH && isNamed(fd));

function describe(fd: number): string | undefined {
  if (process.platform === "linux") return readlinkSync(`/proc/self/fd/${fd}`);
  const kind = fstatSync(fd).mode & constants.S_IFMT;
  return kind === constants.S_IFREG || (kind === constants.S_IFIFO && isShellsPipe(fd)) ? "file" : undefined;
}

/**
 * The descriptors above 2 that envgate was given, as by `3<file` or `<(…)`. Call it before opening anything.
 * Node's own are its anonymous inodes, and among them the pipes of which it holds both ends. Where the system does
 * not tell those apart, only files and the pipes that shells use for `<(…)` count.
 */
export function inheritedDescriptors(): number[] {
  const names = orUndefined(() => readdirSync(process.platform === "linux" ? "/proc/self/fd" : "/dev/fd")) ?? [];
  const open = names
    .map(Number)
    .sort((a, b) => a - b)
    // The last is usually the listing's own descriptor, closed by now.
    .flatMap((fd) => (fd > 2 ? { fd, target: orUndefined(() => describe(fd)) ?? "" } : []))
    .filter(({ target }) => target !== "");
  const loop = open.filter(({ target }) => target.startsWith("anon_inode:")).map(({ fd }) => fd);
  const [first, last] = [loop[0] ?? 0, loop.at(-1) ?? 0];
  const isOwnPipe = ({ fd, target }: (typeof open)[number]): boolean =>
    fd > first && fd < last && target.startsWith("pipe:") && open.some((it) => it.fd !== fd && it.target === target);
  return open.filter((it) => !loop.includes(it.fd) && !isOwnPipe(it)).map(({ fd }) => fd);
}
