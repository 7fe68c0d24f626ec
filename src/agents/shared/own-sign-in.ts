// Whether an agent can sign in without any of its key variables.
import type { Agent, AgentContext, OwnSignIn } from "../agent";

export function ownSignIn(agent: Agent, context: AgentContext, hasKeyring: boolean): OwnSignIn {
  return agent.ownSignIn?.(context, hasKeyring) ?? (agent.hasSavedSignIn?.(context) ? "found" : "unknown");
}

/** A cloud's credentials can come from the machine itself, in any home. */
export const usesCloud = (agent: Agent, context: AgentContext): boolean => agent.usesCloud?.(context) === true;
