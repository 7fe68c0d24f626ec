import type { Hook, HookDialect } from "../../agents/agent";
import { UserError } from "../../base/errors";
import { pathsOf } from "../../base/host";
import { shellWord } from "../../base/quote";
import { PENDING } from "../../policy/environment";
import { hasOwnHome } from "../../policy/profile";
import type { Rating } from "../../report/explain";
import type { Contribution } from "../contribution";
import { agentContext, hasCommand, type LaunchFacts } from "../facts";
import type { PlanInput } from "../protection";
import { findPolicyRoot, policyRootWarnings } from "./policy-root";
import type { ScanSettings } from "./settings";

export interface ScanPlan {
  /** How the agent's hook is answered. Undefined if none is installed. */
  readonly dialect?: HookDialect;
  /** Why scanning is enabled but unavailable. */
  readonly obstacle?: string;
}

export interface RunningScan {
  readonly socket: string;
}

/** The hook's timeout is this much longer than the scanner's, and the agent's than the hook's, so the agent gets an answer. */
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

export function cannotScanError(obstacle: string): UserError {
  return new UserError(
    `commands cannot be scanned: ${obstacle}.`,
    "Fix that, or launch unscanned with TIRITH_FAIL_MODE=open.",
  );
}

/** The agent's hook dialect, or why its hook cannot be installed. */
function dialectOf(facts: LaunchFacts): HookDialect | string {
  const { host, profile, recognition } = facts;
  if (!recognition) return "this command is not an agent with a hook";
  const { hook, id } = recognition.agent;
  if (!hook) return `${id} has no hook`;
  if (host.platform === "win32") return "the hook needs a POSIX shell";
  if (hook.needsFlags && !recognition.launcher) return "the hook's flags cannot be handed to this command";
  // An export can switch hooks off, whoever wrote it.
  return hook.obstacle?.(agentContext(facts, true), hasOwnHome(profile)) || hook;
}

function hookFor({ host, profile, self }: LaunchFacts<ScanSettings>, dialect: HookDialect, socket: string): Hook {
  const failsClosed = profile.scan.fail_mode === "closed";
  const hookSeconds = Math.ceil(profile.scan.timeout) + GRACE_SECONDS;
  const script = pathsOf(host).join(self.dist, "hook.cjs");
  // With an empty environment, nothing that the agent sets can change what Node does.
  const client = ["/usr/bin/env", "-i", self.node, script, socket, String(hookSeconds)].map(shellWord).join(" ");
  const blocked = blockedDocument("scanner_failed", "envgate's hook failed, so the command did not run.");
  const fallback = failsClosed
    ? dialect.block(JSON.stringify(blocked))
    : dialect.warn("envgate's hook failed, so the command is unscanned.");
  return {
    command: `${client} || printf %s ${shellWord(JSON.stringify(fallback))}`,
    timeoutSeconds: hookSeconds + GRACE_SECONDS,
    failsClosed,
  };
}

export function rateScan({ scan }: ScanSettings, { dialect, obstacle }: ScanPlan): Rating {
  const id = "scan";
  if (obstacle) return { id, strength: "off", reason: `it is asked for, but ${obstacle}` };
  const unscanned = ["the scripts that a command starts", dialect?.unscanned].filter(Boolean).join(", nor ");
  return { id, strength: "advisory", reason: `each shell command, failing ${scan.fail_mode}; not ${unscanned}` };
}

export function planScan({ facts, running }: PlanInput<ScanSettings, RunningScan>): Contribution<ScanPlan> {
  const { scan } = facts.profile;
  const withoutHook = (plan: ScanPlan): Contribution<ScanPlan> => ({
    plan,
    ratings: [rateScan(facts.profile, plan)],
    access: { runsOutside: [scan.path] },
    auditFields: { scan: null },
  });
  if (!hasCommand(facts)) return withoutHook({});

  const dialect = dialectOf(facts);
  if (typeof dialect === "string") {
    const error = cannotScanError(dialect);
    const diagnostics = scan.fail_mode === "closed" ? { refusals: [error] } : { warnings: [error.message] };
    return { ...withoutHook({ obstacle: dialect }), ...diagnostics };
  }
  return {
    plan: { dialect },
    ratings: [rateScan(facts.profile, { dialect })],
    warnings: policyRootWarnings(findPolicyRoot(facts)),
    agent: { hook: hookFor(facts, dialect, running?.socket ?? PENDING) },
    access: { runsOutside: [scan.path], read: running ? [running.socket] : [] },
    auditFields: { scan: facts.sha256(JSON.stringify(scan)) },
  };
}
