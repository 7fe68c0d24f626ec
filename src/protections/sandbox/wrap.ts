// Turns an invocation into one that runs inside the sandbox.

import { UserError } from "../../base/errors";
import { emptyEnv } from "../../policy/environment";
import type { HelperRunner } from "../../system/helper";
import type { Invocation } from "../../system/spawn";
import type { LaunchFacts } from "../facts";
import { cannotStart } from "./bubblewrap";
import { bubblewrapCommand, type Layout, type Mount } from "./plan";

export function layoutOf({ layout }: LaunchFacts): Layout {
  if (!layout) throw cannotStart();
  return layout;
}

/** Codex's own sandbox needs a user namespace, which root with no capabilities may not map. */
const userOptions = ({ recognition }: LaunchFacts): string[] =>
  process.getuid?.() === 0 && recognition?.agent.id === "codex" ? ["--uid", "1000", "--gid", "1000"] : [];

export function wrap(
  facts: LaunchFacts,
  mounts: readonly Mount[],
  { program, argv, env, cwd }: Invocation,
  more: string[],
): Invocation {
  if (program.includes("="))
    throw new UserError("the sandbox cannot start a program with = in its path.", "Rename its folder.");
  const confinement = {
    bubblewrap: layoutOf(facts).bubblewrap,
    mounts,
    cwd: cwd ?? facts.host.cwd,
    options: [...userOptions(facts), ...more],
  };
  const command = bubblewrapCommand(confinement, [program, ...argv.slice(1)], env);
  return { ...command, program: command.argv[0] ?? "", cwd: "/" };
}

/** A helper has no terminal to push keys into, so it needs no filter. */
export function helperRunner(facts: LaunchFacts, mounts: readonly Mount[], runOutside: HelperRunner): HelperRunner {
  return async (invocation, options) => {
    const result = await runOutside(wrap(facts, mounts, invocation, []), options);
    if (!result.failure) return result;
    const trial = wrap(facts, mounts, { program: "/usr/bin/env", argv: ["env"], env: emptyEnv() }, []);
    if ((await runOutside(trial, { timeoutSeconds: 10 })).failure) throw cannotStart();
    return result;
  };
}
