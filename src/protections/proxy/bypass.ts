// Notices an agent that has answered its prompt with no request through the mask.
import { hasFlag } from "../../agents/shared/flags";
import { agentContext, type LaunchFacts } from "../facts";

/** What to say if the command succeeds and the mask has seen no request. Undefined if that would prove nothing. */
export function bypassWarning(facts: LaunchFacts): string | undefined {
  const agent = facts.recognition?.agent;
  const context = agentContext(facts);
  const isGiven = (word: string): boolean => (word.startsWith("-") ? hasFlag(context, word) : context.args[0] === word);
  if (!agent?.answersOnceWith?.some(isGiven) || ["-h", "--help"].some(isGiven)) return undefined;
  return `none of ${agent.id}'s requests passed the mask, so its model may have been sent secrets. To look: envgate leaks`;
}
