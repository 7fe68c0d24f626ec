// bubblewrap would die of the terminal's signals and take the command along. So it starts with them ignored, and the
// command gets them back. A shell cannot restore a signal that it found ignored.
import { UserError } from "../../base/errors";
import { emptyEnv } from "../../policy/env-builder";
import { statOf } from "../../system/files";
import { query } from "../../system/helper";

/** SIGTERM is restored last, which tells that the command is starting. */
export const SIGNALS = ["HUP", "INT", "QUIT", "USR1", "USR2", "ALRM", "TERM"];

/** Not every `env` can restore signals. Ubuntu, whose uutils could not, always has Perl. */
export type SignalReset = "env" | "perl";

export const PERL = "/usr/bin/perl";

export async function findSignalReset(): Promise<SignalReset> {
  const argv = ["env", "--ignore-signal=INT", "--default-signal=INT", "/bin/sh", "-c", ":"];
  if ((await query({ program: "/usr/bin/env", argv, env: emptyEnv() })).exitCode === 0) return "env";
  if (statOf(PERL)) return "perl";
  throw new UserError(
    "the sandbox needs an env that has --default-signal, or else Perl.",
    "Install perl or coreutils.",
  );
}
