import type { AgentContext, Hook } from "../../agents/agent";
import { UserError } from "../../base/errors";
import { pathsOf } from "../../base/host";
import { shellWord } from "../../base/quote";
import { PENDING } from "../../policy/environment";
import type { Diagnostics, LaunchFacts, Resources } from "../facts";

export interface ScanPlan {
  readonly hook?: Hook;
  /** Why scanning was asked for and cannot be had. */
  readonly obstacle?: string;
}

/** The hook gives up after the scanner, and the agent after the hook, so that a timeout is answered and not ignored. */
const GRACE_SECONDS = 5;

/** What an agent is told of a command that did not run. */
export const blockedDocument = (errorType: string, message: string, findings: readonly object[] = []): object => ({
  version: 1,
  status: "error",
  error_type: errorType,
  tirith_action: errorType === "security_blocked" ? "block" : null,
  message,
  findings,
});

function obstacleTo({ host, profile, recognition }: LaunchFacts, context: AgentContext): string | undefined {
  if (!recognition) return "this command is not an agent with a hook";
  const { hook, id } = recognition.agent;
  if (!hook) return `${id} has no hook`;
  if (host.platform === "win32") return "the hook needs a POSIX shell";
  if (hook.needsFlags && !recognition.launcher) return "the hook's flags cannot be handed to this command";
  return hook.obstacle?.(context, profile.home !== "real") || undefined;
}

export function unscannable(obstacle: string): UserError {
  return new UserError(
    `commands cannot be scanned: ${obstacle}.`,
    "Mend that, or launch unscanned with TIRITH_FAIL_MODE=open.",
  );
}

export function planScan(facts: LaunchFacts, context: AgentContext, resources: Resources, said: Diagnostics): ScanPlan {
  const { enabled, timeout, fail_mode } = facts.profile.scan;
  if (!enabled || (facts.command.length === 0 && !facts.recognition)) return {};
  const failsClosed = fail_mode === "closed";
  const obstacle = obstacleTo(facts, context);
  if (obstacle) {
    if (failsClosed) said.refusals.push(unscannable(obstacle));
    else said.warnings.push(unscannable(obstacle).message);
    return { obstacle };
  }

  const patience = Math.ceil(timeout) + GRACE_SECONDS;
  const script = pathsOf(facts.host).join(facts.self.dist, "hook.cjs");
  // With an empty environment, nothing that the agent sets can steer Node.
  const client = ["/usr/bin/env", "-i", facts.self.node, script, resources.socket ?? PENDING, String(patience)]
    .map(shellWord)
    .join(" ");
  const reason = JSON.stringify(
    blockedDocument("scanner_failed", "envgate's hook failed, so the command did not run."),
  );
  const dialect = facts.recognition?.agent.hook;
  const fallback = failsClosed
    ? dialect?.block(reason)
    : dialect?.warn("envgate's hook failed, so the command is unscanned.");
  return {
    hook: {
      command: `${client} || printf %s ${shellWord(JSON.stringify(fallback))}`,
      timeoutSeconds: patience + GRACE_SECONDS,
      failsClosed,
    },
  };
}
