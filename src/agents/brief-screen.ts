// Which launches open a full-screen interface, which at once covers what envgate has printed.
import type { AgentContext } from "./agent";
import { BRIEF_RECIPES } from "./briefs";
import { subcommandOf } from "./codex/config";
import { hasFlag, operands } from "./shared/flags";

const hasAny = (context: AgentContext, ...flags: string[]): boolean => flags.some((flag) => hasFlag(context, flag));

const CODEX_WITHOUT_SCREEN = ["app-server", "debug", "e", "exec", "mcp-server", "remote-control", "review"];

/** Gemini is not here, since it draws below what is on the screen. */
const IS_INTERACTIVE: Readonly<Record<string, ((context: AgentContext) => boolean) | undefined>> = {
  claude: (context) => !hasAny(context, "-p", "--print"),
  codex: (context) => !CODEX_WITHOUT_SCREEN.includes(subcommandOf(context)),
  opencode: (context) => operands(context, ["-m", "--model", "-s", "--session", "--agent", "--prompt"]).length === 0,
  qwen: (context) => operands(context, ["-i", "--prompt-interactive", "-m", "--model", "-r", "--resume"]).length === 0,
  copilot: (context) => operands(context, ["-i", "--interactive", "--model", "--agent", "--resume"]).length === 0,
};

export function takesOverScreen(agentId: string, context: AgentContext): boolean {
  if (hasAny(context, "-h", "--help", "-v", "-V", "--version")) return false;
  return IS_INTERACTIVE[agentId]?.(context) === true && !BRIEF_RECIPES[agentId]?.startsNoSession?.(context);
}
