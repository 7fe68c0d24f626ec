// Where `envgate setup` keeps its shims, and how to tell one from the program that it stands for.
import { getVariable, type Host, pathsOf } from "../base/host";
import { readHead } from "./files";

/** In a comment at the top of every shim, followed by the version of its format. */
export const SHIM_MARK = "envgate-shim";

const MARKED = new RegExp(`^\\uFEFF?(#|@?rem) ${SHIM_MARK} \\d`, "m");

export function shimFolder(host: Host): string {
  const paths = pathsOf(host);
  const names = host.platform === "win32" ? ["XDG_DATA_HOME", "LOCALAPPDATA"] : ["XDG_DATA_HOME"];
  const named = names.map((name) => getVariable(host, name) ?? "").find((path) => paths.isAbsolute(path));
  return paths.join(named ?? paths.join(host.home, ".local/share"), "envgate", "shims");
}

/** Whether `envgate setup` wrote it. A copy of a shim and a link to one count too. */
export const isShim = (path: string): boolean => MARKED.test(readHead(path, 128).toString());

const LONGEST_HAND_MADE_SHIM = 4096;

/** Whether it is a short script that hands `command`, by that bare name or as its own name, to envgate. */
export function isHandMadeShim(path: string, command: string): boolean {
  const head = readHead(path, LONGEST_HAND_MADE_SHIM);
  if (head.length === LONGEST_HAND_MADE_SHIM || head.includes(0)) return false;
  const lines = head.toString().replace(/\\\r?\n/g, " ");
  const name = String.raw`["']?(${command}["']?(\s|$)|\$\(basename |\$\{0##)`;
  const launch = String.raw`^[^#\n]*envgate(\.js|\.cmd)?["']?[ \t]+(run[ \t]+(.*[ \t]--[ \t]+|--[ \t]+)?)?`;
  return new RegExp(launch + name, "m").test(lines);
}
