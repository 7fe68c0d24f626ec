// The files that git runs because a setting names them.
import { basename, join } from "node:path";
import { wordSet } from "../../../base/glob";
import { expandPath, type Host } from "../../../base/host";
import { isUnder } from "../../../base/paths";
import { statOf } from "../../../system/files";
import type { Role } from "./watched-paths";

/** From githooks(5). */
const HOOK_NAMES = wordSet(`applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg
  commit-msg post-commit pre-rebase post-checkout post-merge pre-push pre-receive update proc-receive post-receive
  post-update reference-transaction push-to-checkout pre-auto-gc post-rewrite sendemail-validate fsmonitor-watchman
  p4-changelist p4-prepare-changelist p4-post-changelist p4-pre-submit post-index-change`);

const INTERPRETER = /^(\.|source|(ba|da|k|z)?sh|fish|python[\d.]*|node|deno|bun|tsx|ruby|perl|php|lua|awk|sed|make)$/;

const SCRIPT_ENDING = /\.((ba|z)?sh|py|[cm]?[jt]s|rb|pl|php|lua|awk|sed|jar)$/;

/** What to watch for a value of `core.hooksPath`. */
export function hookPaths(host: Host, worktree: string, value: string): string[] {
  if (value === "") return [];
  // husky keeps its hooks one folder above the one that it names.
  const folder = expandPath(host, value, worktree).replace(/(?<=\/\.husky)\/_$/, "");
  // The rest of a folder that holds the whole worktree is the user's work.
  return isUnder(folder, worktree) ? [...HOOK_NAMES].map((name) => join(folder, name)) : [folder];
}

/** The files that a shell command names. One that it only seems to read, as in `cat notes.md`, is merely reported. */
export function filesInCommand(host: Host, worktree: string, command: string): [string, Role][] {
  return command.split(/[;&|\n]/).flatMap((simpleCommand) => {
    const words = simpleCommand.split(/[\s!"']+/).filter(Boolean);
    const isInterpreted = words.some((word) => INTERPRETER.test(basename(word)));
    return words.flatMap((word, index): [string, Role][] => {
      const path = expandPath(host, word, worktree);
      const file = statOf(path);
      const isProgram = index === 0 && word.includes("/");
      const isScript = SCRIPT_ENDING.test(word);
      if (!file) return isProgram || (isScript && isInterpreted) ? [[path, "git-hook"]] : [];
      if (!file.isFile()) return [];
      const isExecutable = (file.mode & 0o100) !== 0;
      return [[path, isProgram || isScript || isInterpreted || isExecutable ? "git-hook" : "reported"]];
    });
  });
}
