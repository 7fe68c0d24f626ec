import { basename } from "node:path";
import { UserError } from "../base/errors";
import { wordSet } from "../base/glob";
import type { ProfileContext, ScriptExports } from "../policy/environment";
import { withProgress } from "../report/progress";
import type { HelperRunner } from "../system/helper";
import { scriptEnv } from "../system/helper-env";
import { parseVariables, splitBytes } from "../system/host";
import { HELPER_ID, newHelperId } from "../system/orphans";
import { findProgram } from "../system/program";
import { randomHex } from "../system/random";
import { printPosixEnv } from "./print-env";
import { inSpellingOf, printWindowsEnv } from "./windows-shell";

/** Every shell changes these by running at all. */
const SHELL_VARIABLES = wordSet("_ PWD OLDPWD SHLVL");
const USE_GIT_BASH = String.raw`On Windows, init_script needs Git Bash: program = 'C:\Program Files\Git\bin\bash.exe'`;

const NOT_POSIX = /^(fish|nu|t?csh|pwsh|powershell|cmd|elvish|xonsh|node|python[\d.]*)(\.exe)?$/i;

/** The script travels in a variable: it may hold a secret, and arguments show in process listings. */
const SCRIPT_VARIABLE = "ENVGATE_INIT_SCRIPT";

/** The markers set the result apart from whatever a login file or an exit trap prints. */
const wrapper = (marker: string, platform: string): string =>
  `set -e; envgate_script=$${SCRIPT_VARIABLE}; unset ${SCRIPT_VARIABLE}; { eval "$envgate_script"; } >/dev/null 2>&1; ` +
  `set +x; printf %s ${marker}; ${platform === "win32" ? printWindowsEnv(process.execPath) : printPosixEnv(platform)}; printf %s ${marker}`;

/** Runs `init_script` and returns what it changed. */
export async function captureExports(context: ProfileContext, run: HelperRunner): Promise<ScriptExports> {
  const { host, profile, root } = context;
  const failure = (cause: string, remedy: string): UserError =>
    new UserError(`profile ${profile.name} in ${root}: ${cause}.`, remedy);
  const remedyOr = (usual: string): string => (host.platform === "win32" ? USE_GIT_BASH : usual);
  if (NOT_POSIX.test(basename(profile.program))) {
    throw failure(`${profile.program} is not a POSIX shell`, remedyOr("Set program to sh, bash or zsh."));
  }
  const program = findProgram(profile.program, { ...host, cwd: root });
  if (!program)
    throw failure(`its program ${profile.program} was not found`, remedyOr("Install it, or change program."));

  const builder = scriptEnv(context);
  builder.override({ name: HELPER_ID, value: newHelperId(), rule: "script", reason: "it tags what the script starts" });
  const before = builder.toEnv();
  builder.override({
    name: SCRIPT_VARIABLE,
    value: profile.init_script,
    rule: "script",
    reason: "it carries the script",
  });
  const marker = randomHex(16);
  const invocation = {
    program,
    argv: [program, ...profile.args, wrapper(marker, host.platform)],
    env: builder.toEnv(),
    cwd: root,
  };
  const result = await withProgress(
    (seconds) => `preparing profile ${profile.name}… ${seconds} s`,
    () => run(invocation, { timeoutSeconds: profile.init_timeout }),
  );
  if (result.failure) {
    const remedy = result.timedOut
      ? "Raise init_timeout, or take out what it waits for."
      : `Its output may hold secrets and is not shown. Run it yourself there, with ${profile.program} -e.`;
    throw failure(
      `init_script ${result.failure}${result.exitCode === 127 ? ", so a command in it was not found" : ""}`,
      remedy,
    );
  }
  const [start, end] = [result.stdout.indexOf(marker), result.stdout.lastIndexOf(marker)];
  if (start === end) {
    throw failure(
      "init_script ended before its result could be read",
      "Leave out exit and exec, and end args with -c.",
    );
  }

  const printed = parseVariables(splitBytes(result.stdout.subarray(start + marker.length, end)));
  const after = host.platform === "win32" ? { ...printed, env: inSpellingOf(before, printed.env) } : printed;
  const [corrupt] = after.undecodable;
  if (corrupt) throw failure(`init_script exports ${corrupt}, which is not UTF-8`, "Unset it at the script's end.");
  return {
    values: new Map([...after.env].filter(([name, value]) => before[name] !== value && !SHELL_VARIABLES.has(name))),
    // Some shells leave out a name that they could not have assigned.
    unset: Object.keys(before).filter(
      (name) => !after.env.has(name) && !SHELL_VARIABLES.has(name) && /^\w+$/.test(name),
    ),
    uncachedExports: new Map(),
  };
}
