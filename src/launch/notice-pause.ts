// A full-screen agent covers the line that names what was withheld until it exits. Printing into the agent's screen
// would need envgate to stay between it and the terminal, so the line is given time to be read instead.
import { join } from "node:path";
import type { Agent, AgentContext } from "../agents/agent";
import { hasFlag } from "../agents/shared/flags";
import { orUndefined } from "../base/errors";
import { agentContext, type LaunchFacts } from "../protections/facts";
import { statOf, tryReadText, writeAtomically } from "../system/files";
import { isTerminal } from "../system/terminal";

const PAUSE_MILLISECONDS = 2000;

export function takesOverScreen(agent: Agent, context: AgentContext): boolean {
  if (["-h", "--help", "-v", "-V", "--version"].some((flag) => hasFlag(context, flag))) return false;
  return agent.takesOverScreen?.(context) === true && !agent.brief?.startsNoSession?.(context);
}

/** Whether the user has not been shown this text before. It then counts as shown. */
export function isFirstShowing(facts: LaunchFacts, text: string): boolean {
  const marker = join(facts.places.cache, "notices", facts.sha256(text));
  if (statOf(marker)) return false;
  // A cache that cannot be written only means that the next launch counts as the first too.
  orUndefined(() => writeAtomically(marker, ""));
  return true;
}

/** Whether the last notice in this project was this one. It then counts as the last. */
export function isSameAsLastTime({ places, root, sha256 }: LaunchFacts, notice: string): boolean {
  const marker = join(places.cache, "last-notices", sha256(root));
  if (tryReadText(marker) === sha256(notice)) return true;
  orUndefined(() => writeAtomically(marker, sha256(notice)));
  return false;
}

export function asksForVersion({ command, recognition }: LaunchFacts): boolean {
  const args = command.slice(recognition?.launcher?.length ?? 1);
  return args.length === 1 && (args[0] === "--version" || (recognition !== undefined && /^-[vV]$/.test(args[0] ?? "")));
}

export function wouldBeCovered(facts: LaunchFacts): boolean {
  const agent = facts.recognition?.agent;
  return agent !== undefined && takesOverScreen(agent, agentContext(facts)) && [0, 1, 2].every(isTerminal);
}

/** Only for a text's first showing, so that daily launches do not wait. */
export const pauseToRead = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
