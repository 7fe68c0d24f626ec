// Where `envgate setup` keeps its shims, and how to tell one from the program that it stands for.
import { type Host, ownFolder, pathsOf } from "../base/host";
import { readHead } from "./files";
import { startupVariables } from "./host";

/** In a comment at the top of every shim, followed by the version of its format. */
export const SHIM_MARK = "envgate-shim";

const MARKED = new RegExp(`^\\uFEFF?(#|@?rem) ${SHIM_MARK} \\d`, "m");

export const shimFolder = (host: Host): string =>
  pathsOf(host).join(ownFolder(host, "XDG_DATA_HOME", ".local/share", "LOCALAPPDATA"), "shims");

/** Whether `envgate setup` wrote it. A copy of a shim and a link to one count too. */
export const isShim = (path: string): boolean => MARKED.test(readHead(path, 128).toString());

const LONGEST_HAND_MADE_SHIM = 4096;

/** The words after `envgate` on each line that starts it. */
function envgateCalls(script: string): string[][] {
  const lines = script.replace(/\\\r?\n/g, " ").split("\n");
  const calls = lines.flatMap((line) => /^[^#]*?envgate(?:\.js|\.cmd)?\}?["']?[\s,](.*)/i.exec(line)?.[1] ?? []);
  return calls.map((call) =>
    call
      .replace(/["'[\],]/g, " ")
      .trim()
      .split(/\s+/),
  );
}

/** Whether these arguments of envgate's launch `command` by its bare name, or by the script's own name. */
function launchesByName(words: readonly string[], command: string): boolean {
  const isName = (word = ""): boolean => word === command || /^(\$\(basename|`basename|\$\{0##)/.test(word);
  if (words[0] !== "run") return isName(words[0]);
  if (words.includes("--")) return isName(words[words.indexOf("--") + 1]);
  return words.some((word, at) => isName(word) && !/^(--agent|--profile|-p)$/.test(words[at - 1] ?? ""));
}

/**
 * Whether it is a short script that would ask envgate for `command` again. Inside an agent, any that starts envgate
 * counts: that ends the loop of one whose words give nothing away.
 */
export function isHandMadeShim(path: string, command: string): boolean {
  const head = readHead(path, LONGEST_HAND_MADE_SHIM);
  if (head.length === LONGEST_HAND_MADE_SHIM || head.includes(0)) return false;
  const isInsideAgent = startupVariables().env.has("ENVGATE_AGENT");
  return envgateCalls(head.toString()).some(
    (words) => launchesByName(words, command) || (isInsideAgent && words[0] === "run"),
  );
}
