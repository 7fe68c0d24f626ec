// Runs a launch's command with envgate's own terminal and standard streams.
import { withheldNotice } from "../report/notice";
import { say, warn } from "../system/messages";
import type { Outcome } from "../system/spawn";
import type { ReadyCommand } from "./launch";
import { pauseForNewNotice } from "./notice-pause";
import { shellWarnings } from "./shell-warnings";

export interface TerminalOptions {
  readonly quiet: boolean;
  /** The value of `--profile`, which a later `explain` would need too. */
  readonly profile?: string;
  /** The descriptors above 2 that envgate was given. */
  readonly descriptors: readonly number[];
}

/** If envgate can replace itself with the command, this never returns. */
export async function runCommand(
  { plan, invocation, runner, context }: ReadyCommand,
  { quiet, profile, descriptors }: TerminalOptions,
): Promise<Outcome> {
  const { facts, supervisor, recorder } = context;
  const notice = withheldNotice(plan.decisions, profile);
  if (notice && !quiet) say(notice);
  for (const warning of [...plan.warnings, ...shellWarnings(facts, invocation)]) warn(warning);
  if (notice && !quiet) await pauseForNewNotice(facts, notice);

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
