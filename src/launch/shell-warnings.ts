// Where a shell does not do what the user expects of it, and envgate cannot make it.
import { basename } from "node:path";
import type { LaunchFacts } from "../protections/facts";
import { direnvWarning } from "../snapshot/direnv";
import { realPathOf } from "../system/files";
import type { Invocation } from "../system/spawn";
import { isTerminal } from "../system/terminal";

function isInteractiveDash({ program, argv }: Invocation): boolean {
  if (basename(realPathOf(program) ?? program) !== "dash" || !isTerminal(0)) return false;
  const args = argv.slice(1);
  const firstOperand = args.findIndex((arg) => !arg.startsWith("-"));
  return firstOperand < 0 || args.slice(0, firstOperand).some((option) => /[im]/.test(option));
}

/** At its end dash returns the terminal to the process group that it started in, which the sandbox does not show. */
const DASH_WARNING =
  "in the sandbox, an interactive dash ends with an error about the tty process group, and exit code 2. Use bash or zsh.";

export function shellWarnings({ profile, exports }: LaunchFacts, invocation: Invocation): string[] {
  const dash = profile.traits.isConfined && isInteractiveDash(invocation) ? DASH_WARNING : undefined;
  return [direnvWarning(profile, exports), dash].filter((warning) => warning !== undefined);
}
