// Tells the model what is withheld and what to ask the user for. It has two places in the list of protections, since
// the sandbox must know of its folder, and its text must know of the sandbox.
import { hasOwnHome } from "../../policy/profile";
import { agentContext, type LaunchFacts, wantsMask } from "../facts";
import type { Protection } from "../protection";
import { BRIEF_SETTINGS, type BriefSettings } from "./settings";

function isWanted(facts: LaunchFacts<BriefSettings>): boolean {
  const agent = facts.recognition?.agent;
  const { profile } = facts;
  const isOnlyForMask = !profile.sources.has("brief") && !profile.traits.isGuarded && !hasOwnHome(profile);
  const canBeMasked = wantsMask(facts) && agent?.upstreams !== undefined && !facts.isCacheReadOnly;
  if (isOnlyForMask && !profile.traits.isMaskAskedFor && !canBeMasked) return false;
  return profile.brief && agent !== undefined && !agent.brief?.startsNoSession?.(agentContext(facts));
}

/** Decides whether there is a brief, and opens its folder to the command. */
export const briefAccess: Protection<BriefSettings, undefined, undefined, undefined> = {
  id: "brief-access",
  settings: BRIEF_SETTINGS,
  completeProfile(profile) {
    if (profile.sources.has("brief")) return profile;
    return { ...profile, brief: profile.traits.isMasked || profile.traits.isGuarded || hasOwnHome(profile) };
  },
  probeSettings: () => ({ brief: false }),
  isOn: isWanted,
  planOff: () => ({ plan: undefined }),
  loadPlanner: async () => (await import("./plan")).planAccess,
};

export const brief: Protection<BriefSettings, undefined, undefined, undefined> = {
  id: "brief",
  settings: {},
  isOn: isWanted,
  planOff: () => ({ plan: undefined, json: { brief: null } }),
  loadPlanner: async () => (await import("./plan")).planBrief,
};
