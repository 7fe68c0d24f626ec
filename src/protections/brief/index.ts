// Tells the model what is withheld and what to ask the user for. It has two places in the list of protections, since
// the sandbox must know of its folder, and its text must know of the sandbox.
import { hasOwnHome } from "../../policy/profile";
import type { Protection } from "../protection";
import { planAccess, planBrief } from "./plan";
import { BRIEF_SETTINGS, type BriefSettings } from "./settings";

/** Decides whether there is a brief, and opens its folder to the command. */
export const briefAccess: Protection<BriefSettings, undefined, undefined, undefined> = {
  id: "brief-access",
  settings: BRIEF_SETTINGS,
  completeProfile(profile) {
    if (profile.sources.has("brief")) return profile;
    return { ...profile, brief: profile.traits.isMasked || profile.traits.isGuarded || hasOwnHome(profile) };
  },
  probeSettings: () => ({ brief: false }),
  plan: planAccess,
};

export const brief: Protection<BriefSettings, undefined, undefined, undefined> = {
  id: "brief",
  settings: {},
  plan: planBrief,
};
