// Runs a launch's command with envgate's own terminal and standard streams.

import { basename } from "node:path";
import { needsFlags } from "../policy/grant-remedy";
import type { LaunchFacts } from "../protections/facts";
import { repeatedNotice, withheldNotice } from "../report/notice";
import { direnvWarning } from "../snapshot/direnv";
import { realPathOf } from "../system/files";
import { say, warn } from "../system/messages";
import type { Invocation, Outcome } from "../system/spawn";
import { isTerminal } from "../system/terminal";
import type { ReadyCommand } from "./launch";
import { asksForVersion, isFirstShowing, isSameAsLastTime, pauseToRead, wouldBeCovered } from "./notice-pause";

function isInteractiveDash({ program, argv }: Invocation): boolean {
  if (basename(realPathOf(program) ?? program) !== "dash" || !isTerminal(0)) return false;
  const args = argv.slice(1);
  const firstOperand = args.findIndex((arg) => !arg.startsWith("-"));
  return firstOperand < 0 || args.slice(0, firstOperand).some((option) => /[im]/.test(option));
}

/** At its end dash returns the terminal to the process group that it started in, which the sandbox does not show. */
const DASH_WARNING =
  "in the sandbox, an interactive dash ends with an error about the tty process group, and exit code 2. Use bash or zsh.";

/** Where a shell does not do what the user expects of it, and envgate cannot make it. */
function shellWarnings({ profile, exports }: LaunchFacts, invocation: Invocation): string[] {
  const dash = profile.traits.isConfined && isInteractiveDash(invocation) ? DASH_WARNING : undefined;
  return [direnvWarning(profile, exports), dash].filter((warning) => warning !== undefined);
}

export interface TerminalOptions {
  /** The value of `--profile`, which a later `explain` would need too. */
  readonly profile?: string;
  /** The descriptors above 2 that envgate was given. */
  readonly descriptors: readonly number[];
}

/** If envgate can replace itself with the command, this never returns. */
export async function runCommand(
  { plan, invocation, runner, context }: ReadyCommand,
  { profile, descriptors }: TerminalOptions,
): Promise<Outcome> {
  const { facts, supervisor, recorder } = context;
  const isVersion = asksForVersion(facts);
  const isQuiet = context.isQuiet || isVersion;
  const usesFlags = needsFlags(facts);
  const notice = withheldNotice(plan.decisions, profile, usesFlags);
  // A CI job's log and an agent's output are read without the last launch's.
  if (notice && !isQuiet) say(!usesFlags && isSameAsLastTime(facts, notice) ? repeatedNotice(plan.decisions) : notice);
  // An agent that only prints its version reaches no model, so nothing is at stake.
  const warnings = isVersion && facts.recognition ? [] : [...plan.warnings, ...shellWarnings(facts, invocation)];
  for (const warning of warnings) warn(warning);
  const notes = isQuiet ? [] : plan.notes.filter((note) => isFirstShowing(facts, note));
  for (const note of notes) say(note);
  if (!isQuiet && wouldBeCovered(facts)) {
    const isNoticeNew = notice !== undefined && isFirstShowing(facts, notice);
    if (isNoticeNew || notes.length > 0) await pauseToRead();
  }

  if (!facts.profile.traits.isConfined) {
    if (descriptors.length === 0) supervisor.replaceWithCommand(invocation);
    if (!supervisor.isErased && notice && facts.host.platform === "linux") {
      warn("cannot blank envgate's own /proc entry here, so the command can read withheld values from it.");
    }
  }
  const relay = plan.rewrite && (await import("./relay")).relayInput(plan.rewrite);
  const outcome = await runner.run(invocation, { descriptors, relay });
  recorder.note({ event: "exit", ...outcome });
  return outcome;
}
