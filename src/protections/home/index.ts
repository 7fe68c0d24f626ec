// A home of the command's own, without the user's sign-ins and agent settings.

import type { Rating } from "../../report/explain";
import type { GitSetting } from "../../system/git";
import { warn } from "../../system/messages";
import { findProgram } from "../../system/program";
import type { Protection } from "../protection";
import { planRealLoginShell } from "./login-shell";
import type { HomePlan } from "./plan";
import { HOME_OPTION, HOME_SETTINGS, type HomeSettings } from "./settings";

declare module "../../policy/decision" {
  interface ProtectionRules {
    "home-redirect": true;
    "home-toolchain": true;
  }
}

const REDIRECT = { heading: "Redirected", toChange: "--home real" } as const;

function rateRealHome(isGuarded: boolean): Rating {
  const id = "home";
  if (!isGuarded) return { id, strength: "off", reason: "it has your home, with your saved sign-ins" };
  return { id, strength: "enforced", reason: "it has your home without the credentials, and cannot change it" };
}

export const home: Protection<HomeSettings, HomePlan | undefined, readonly GitSetting[], undefined> = {
  id: "home",
  settings: HOME_SETTINGS,
  options: [HOME_OPTION],
  rules: { "home-redirect": REDIRECT, "home-toolchain": REDIRECT },

  completeProfile(profile) {
    // A later protection can ask for a separate home, and gets one unless the user chose otherwise.
    const needsOwnHome = profile.traits.home !== "real" && !profile.sources.has("home") && profile.home === "real";
    const home = needsOwnHome ? "disposable" : profile.home;
    return { ...profile, home, traits: { ...profile.traits, home } };
  },

  probeSettings: ({ home }) => ({ home: home === "real" ? "real" : "disposable" }),

  isOn: ({ profile }) => profile.home !== "real",
  planOff: ({ facts, earlier }) => ({
    plan: undefined,
    ratings: [rateRealHome(facts.profile.traits.isGuarded)],
    ...planRealLoginShell(facts, earlier.env),
  }),
  loadPlanner: async () => (await import("./plan")).planHome,

  async start(_plan, { facts: { host } }) {
    const { readGitConfig } = await import("../../system/git");
    const settings = await readGitConfig(host, host.cwd);
    if (!settings && findProgram("git", host)) warn("git config failed, so the separate home has no git settings.");
    return settings ?? [];
  },

  checks: async () => (await import("./checks")).HOME_CHECKS,
};
