// What to type for a command that works in a Windows shell, and that Windows itself cannot start.
import { win32 } from "node:path";

/** The endings of what Windows starts with no help from a shell's file associations. */
export const STARTABLE: readonly string[] = [".com", ".exe", ".bat", ".cmd"];

const BUILT_INTO_CMD = /^(cd|copy|del|dir|echo|md|mkdir|move|rd|ren|rmdir|set|start|type|ver)$/i;

const INTERPRETERS: Readonly<Record<string, string>> = {
  ".ps1": "powershell -File",
  ".js": "node",
  ".mjs": "node",
  ".cjs": "node",
  ".py": "python",
  ".sh": "bash",
};

export function scriptAdvice(word: string): string | undefined {
  const interpreter = INTERPRETERS[win32.extname(word).toLowerCase()];
  return interpreter && `Windows cannot start a script by itself, so put ${interpreter} before it.`;
}

/** `exists` says whether a word, as it is or with an ending, names a file. */
export function notFoundAdvice(word: string, exists: (word: string) => boolean): string | undefined {
  if (BUILT_INTO_CMD.test(word)) return "It is built into cmd.exe, so put cmd /c before it.";
  if (/^(env|printenv)$/.test(word)) return "On Windows, cmd /c set prints the environment.";
  if (!exists(word) && !exists(`.\\${word}`)) return undefined;
  const isBare = !/[\\/]/.test(word);
  return scriptAdvice(word) ?? (isBare ? `The working directory is not searched, so write .\\${word}` : undefined);
}
