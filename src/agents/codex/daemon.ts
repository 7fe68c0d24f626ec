// A daemon left by an earlier launch would run this one's commands in that launch's environment.
import type { AgentContext } from "../agent";
import { hasFlag } from "../shared/flags";
import { codexOperands } from "./config";

/** The last version that rejects `--no-daemon` is 0.155. */
const LAST_MINOR_WITHOUT_FLAG = 155;

/** How the user asked for a server that outlives this launch. Codex refuses `--no-daemon` with these. */
export function sharedServerUse(context: AgentContext): string | undefined {
  const [subcommand, action] = codexOperands(context);
  if (hasFlag(context, "--remote")) return "--remote";
  return subcommand === "queue" || (subcommand === "remote-control" && action) ? subcommand : undefined;
}

export function daemonFlags(context: AgentContext, version: () => string | undefined): string[] {
  if (hasFlag(context, "--no-daemon") || sharedServerUse(context)) return [];
  const minor = /^[~^=v]?0\.(\d+)/.exec(version() ?? "")?.[1];
  if (minor === undefined || Number(minor) > LAST_MINOR_WITHOUT_FLAG) return ["--no-daemon"];
  // Those versions start no daemon, and join a running one only if they are given no override.
  return ["-c", "features.daemon_auto_start=false"];
}

export function daemonWarnings(context: AgentContext): string[] {
  const use = sharedServerUse(context);
  return use ? [`codex ${use} uses a server with its own environment, which this launch does not filter.`] : [];
}
