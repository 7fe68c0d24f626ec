// Git Bash keeps PATH and TEMP in POSIX form, and converts them only for a Windows program that it starts.
import type { Variables } from "../base/host";
import { shellWord } from "../base/quote";

/** It has no slash or backslash, which Git Bash would convert in an argument. */
const PRINT =
  "for (const pair of Object.entries(process.env)) process.stdout.write(pair.join(`=`) + String.fromCharCode(0))";

/** A command that prints what `env -0` would, as a Windows program sees it. */
export const printWindowsEnv = (node: string): string =>
  `${shellWord(node.replaceAll("\\", "/"))} -e ${shellWord(PRINT)}`;

/** Git Bash also puts some names in capitals, which is no change on Windows. */
export function inSpellingOf(before: Readonly<Record<string, string>>, after: Variables): Variables {
  const spellings = new Map(Object.keys(before).map((name) => [name.toUpperCase(), name]));
  return new Map([...after].map(([name, value]) => [spellings.get(name.toUpperCase()) ?? name, value]));
}
