// A login shell reorders or replaces PATH, which would lose the one that the profile prepared.
import { getVariable, pathsOf } from "../../base/host";
import type { PlannedFile } from "../../base/planned-file";
import type { EnvEdit, EnvView } from "../../policy/env-builder";
import type { Contribution } from "../contribution";
import type { LaunchFacts } from "../facts";

const RESTORE_PATH = 'if [ -n "$ENVGATE_PATH" ]; then export PATH="$ENVGATE_PATH"; fi\n';

/** The shells that read /etc/profile. */
const PROFILE_SHELL = /(^|\/)(ba|da)?sh$/;

/** An assignment that does not build on the PATH so far. */
const RESETS_PATH = /^[ \t]*(export )?PATH=(?!.*\$\{?PATH)/m;

export const savedPath = (env: EnvView): EnvEdit => ({
  name: "ENVGATE_PATH",
  value: env.value("PATH"),
  rule: "launch-marker",
  reason: "a login shell restores PATH from it",
});

export const loginFiles = ({ host }: LaunchFacts, home: string): PlannedFile[] =>
  [".profile", ".zprofile"].map((name) => ({
    path: pathsOf(host).join(home, name),
    content: (existing = "") => (existing.includes(RESTORE_PATH) ? existing : RESTORE_PATH + existing),
  }));

function usesLoginShell({ recognition, command: [program = "", ...args] }: LaunchFacts, env: EnvView): boolean {
  if (recognition) return recognition.agent.usesLoginShell === true && PROFILE_SHELL.test(env.value("SHELL") ?? "sh");
  return PROFILE_SHELL.test(program) && args.some((arg) => /^(-[a-z]*l[a-z]*|--login)$/.test(arg));
}

/** envgate does not edit the user's own start-up files, so it can only say what to add. */
export function planRealLoginShell(facts: LaunchFacts, env: EnvView): Pick<Contribution<never>, "env" | "warnings"> {
  const { host, read } = facts;
  const isPrepared = env.value("PATH") !== getVariable(host, "PATH");
  if (!isPrepared || !usesLoginShell(facts, env) || !RESETS_PATH.test(read("/etc/profile") ?? "")) return {};
  // bash reads only the first of these that exists.
  const textOf = (name: string): string | undefined => read(pathsOf(host).join(host.home, name));
  const name = [".bash_profile", ".bash_login"].find((it) => textOf(it) !== undefined) ?? ".profile";
  const warning = `/etc/profile resets the prepared PATH in a login shell. To keep it, add this to ~/${name}: ${RESTORE_PATH.trim()}`;
  return { env: [savedPath(env)], warnings: textOf(name)?.includes("ENVGATE_PATH") ? [] : [warning] };
}
