// Claude knows several subcommands only as its first argument. After an added flag, it sends them to the model.
import type { AgentContext } from "../agent";
import { hasFlag } from "../shared/flags";

const WITHOUT_SESSION = [
  "accept-program",
  "attach",
  "auth",
  "daemon",
  "gateway",
  "import",
  "install",
  "kill",
  "logs",
  "purge",
  "respawn",
  "rm",
  "setup-token",
  "stop",
  "update",
  "upgrade",
];

/** Whether it starts no session that a hook or a tool server could be added to. */
export const startsNoSession = ({ args: [first = ""] }: AgentContext): boolean => WITHOUT_SESSION.includes(first);

/** These take flags, and ask no model on this machine. */
const MANAGEMENT = ["auto-mode", "doctor", "mcp", "plugin", "plugins", "ultrareview"];

export const asksNoModel = (context: AgentContext): boolean =>
  startsNoSession(context) || MANAGEMENT.includes(context.args[0] ?? "");

export const isPrinting = (context: AgentContext): boolean => hasFlag(context, "-p") || hasFlag(context, "--print");

export const isRemoteControl = ({ args: [first = ""] }: AgentContext): boolean =>
  ["remote-control", "rc"].includes(first);

/** Where an added flag goes. Remote Control takes its flags after its name. */
export const firstFlagAt = (context: AgentContext): number => (isRemoteControl(context) ? 1 : 0);
