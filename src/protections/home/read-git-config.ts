import type { Host } from "../../base/host";
import { query } from "../../system/helper";
import { helperEnv } from "../../system/helper-env";
import { warn } from "../../system/messages";
import { findProgram } from "../../system/program";
import type { GitEntry } from "./gitconfig";
import { GIT_KEYS } from "./gitconfig";

const NO_SUCH_KEY = 1;

/** Asks git itself, which knows about includes and their conditions. */
export async function readGitEntries(host: Host): Promise<GitEntry[]> {
  const program = findProgram("git", host);
  if (!program) return [];
  const argv = ["git", "config", "--null", "--show-scope", "--get-regexp", GIT_KEYS];
  const { exitCode, stdout } = await query({ program, argv, env: helperEnv(host, "allowlist"), cwd: host.cwd });
  if (exitCode !== 0 && exitCode !== NO_SUCH_KEY) warn("git config failed, so the separate home has no git identity.");
  return (
    [...stdout.matchAll(/([^\0]*)\0([^\0\n]*)\n?([^\0]*)\0/g)]
      // A repository may name its author, but not what is safe or which helper runs.
      .filter(([, scope = "", key = ""]) => key.startsWith("user.") || ["system", "global"].includes(scope))
      .map(([, , key = "", value = ""]) => ({ key, value }))
  );
}
