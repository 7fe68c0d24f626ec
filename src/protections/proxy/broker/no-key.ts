// What to say when the broker has no key for the agent. It may well be signed in without one.

import type { Agent } from "../../../agents/agent";
import { exportVerb, hasSandbox } from "../../../base/platform-advice";
import { hasOwnHome } from "../../../policy/profile";
import { agentContext, type LaunchFacts } from "../../facts";
import type { Draft } from "../../protection";

/** Whether the home that the agent will get holds a sign-in. Undefined if envgate cannot tell for this agent. */
function isSignedIn(facts: LaunchFacts, { agent: { home }, env }: Draft, agent: Agent): boolean | undefined {
  const context = agentContext(facts);
  if (home === undefined) return agent.hasSavedSignIn?.(context);
  if (facts.profile.traits.home === "disposable") return false;
  const variables = new Map<string, string>();
  for (const { name } of env.decisions()) {
    const value = env.value(name);
    if (value !== undefined) variables.set(name, value);
  }
  return agent.hasSavedSignIn?.({ ...context, host: { ...context.host, home, env: variables } });
}

/** `obstacle` is why the broker cannot be used, and undefined if there merely is no key. */
export function noKeyWarnings(facts: LaunchFacts, draft: Draft, agent: Agent, obstacle: string | undefined): string[] {
  const { profile, host } = facts;
  const signedIn = isSignedIn(facts, draft, agent);
  if (signedIn) return [];
  const context = agentContext(facts);
  const start = `${agent.id} starts without a key`;
  const keeping = profile.traits.home === "disposable" ? " (--home persistent keeps the sign-in)" : "";
  const signIn = `${signedIn === false ? "Sign" : "Unless it is signed in, sign"} in when it starts${keeping}`;
  if (obstacle) return [`${start}: ${obstacle}. ${signIn}, or pass its key with --agent-key pass.`];
  if (hasOwnHome(profile) && agent.hasSavedSignIn?.(context)) {
    const flags = hasSandbox(host) ? "--home real --guard" : "--home real --mask";
    const saved = `your ${agent.variantOf ?? agent.id} sign-in stays in your real home`;
    return [`${saved}, so this launch is signed out. To use it, add ${flags}`];
  }
  return [`${start}. ${signIn}, or ${exportVerb(host)} ${agent.signIn(context)[0] ?? "its key"}.`];
}
