// Which of the agent's sign-in variables the broker may take.
import type { MaskRecipe } from "../../../agents/agent";
import { Secret } from "../../../base/secret";
import type { Decision } from "../../../policy/decision";
import type { EnvEdit, EnvView } from "../../../policy/env-builder";
import { type Profile, sourceOf } from "../../../policy/profile";

const isSignIn = (decision: Decision): boolean =>
  [decision, ...decision.beat].some((it) => it.rule === "agent-sign-in");

/** Those that the policy holds for it, and under the mask those that the agent would have been passed. */
export function keysOnOffer(env: EnvView, recipe: MaskRecipe | undefined): Map<string, Secret> {
  const offered = new Map<string, Secret>();
  for (const decision of env.decisions()) {
    const { name } = decision;
    const passed = recipe && !recipe.keepsKeys && isSignIn(decision) ? env.value(name) : undefined;
    const key = env.heldValue(name) ?? (passed ? new Secret(passed) : undefined);
    if (key) offered.set(name, key);
  }
  return offered;
}

/** Withholds a key that the policy would have passed. */
export const withheldByMask = (profile: Profile, name: string, reason: string): EnvEdit => ({
  name,
  value: undefined,
  rule: "mask-sign-in",
  reason,
  source: sourceOf(profile, "mask"),
});
