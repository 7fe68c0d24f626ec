// Claude's background sessions run in a shared daemon, with the environment of whichever launch started it.
import { isOn } from "../../base/host";
import type { AgentContext, AgentSetup, Integrations } from "../agent";
import { hasFlag } from "../shared/flags";
import { setting } from "./setting";

const SWITCH = "CLAUDE_CODE_DISABLE_AGENT_VIEW";

/** They act on sessions that already exist, and Claude refuses them too while the switch is set. */
const MANAGING = ["attach", "kill", "logs", "respawn", "rm", "stop"];

const SHARED = "keeps the environment that Claude's daemon started with";

export function daemonSetup(context: AgentContext, { childGets }: Integrations): AgentSetup {
  const [subcommand = "", action = "run"] = context.args;
  if (["attach", "respawn"].includes(subcommand))
    return { warnings: [`that session ${SHARED}. This launch neither filters nor scans it.`] };
  if (MANAGING.includes(subcommand) || (subcommand === "daemon" && action !== "run")) return {};
  if (subcommand === "agents" && hasFlag(context, "--json")) return {};

  const chosen = childGets(SWITCH) ? setting(context, SWITCH) : undefined;
  if (chosen !== undefined && !isOn(chosen))
    return { warnings: [`${SWITCH} is off: a background session ${SHARED}, so withheld names can return.`] };

  const isWanted =
    ["agents", "daemon"].includes(subcommand) || ["--bg", "--background"].some((it) => hasFlag(context, it));
  const refusal = `background sessions are off, since each ${SHARED}. To accept that: --set ${SWITCH}=0`;
  return { env: { [SWITCH]: "1" }, warnings: isWanted ? [refusal] : [] };
}
