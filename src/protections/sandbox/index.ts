// A boundary round the command's files and processes, which Linux enforces through bubblewrap.
import { sandboxAdvice } from "../../base/platform-advice";
import type { Traits } from "../../policy/profile";
import type { Protection } from "../protection";
import type { Layout } from "./layout";
import type { SandboxPlan } from "./plan";
import { GUARD_OPTION, SANDBOX_SETTINGS, type SandboxSettings } from "./settings";

export const sandbox: Protection<SandboxSettings, SandboxPlan | undefined, undefined, Layout> = {
  id: "sandbox",
  settings: SANDBOX_SETTINGS,
  options: [GUARD_OPTION],

  completeProfile(profile) {
    const { enabled, read, write, hide } = profile.sandbox;
    const traits: Traits = {
      ...profile.traits,
      isConfined: enabled || profile.guard,
      isGuarded: profile.guard,
      // The sandbox hides the real home, so it asks for another.
      home: enabled ? "disposable" : "real",
      paths: { read, write, hide },
    };
    return { ...profile, traits };
  },

  isOn: ({ profile }) => profile.traits.isConfined,
  planOff({ facts }) {
    const { host, profile } = facts;
    const advice = sandboxAdvice(host, "--guard or -p sandboxed turns it on", "it needs Linux; use");
    const ignored =
      profile.traits.paths.hide.length > 0 ? "sandbox.hide hides nothing without the guard or the sandbox" : "";
    // Whoever types --no-guard knows that, so only `explain` repeats it.
    const isKnown = profile.sources.get("guard") === "--no-guard";
    const remedy = sandboxAdvice(host, "Add --guard", "They need Linux; use");
    return {
      plan: undefined,
      ratings: [{ id: "sandbox", strength: "off", reason: ignored && isKnown ? ignored : advice }],
      warnings: ignored && !isKnown ? [`${ignored}. ${remedy}.`] : [],
      json: { sandbox: null },
    };
  },
  loadPlanner: async () => (await import("./plan")).planSandbox,

  async gather(facts) {
    const { confinementOf, surveyLayout } = await import("./survey");
    const layout = await surveyLayout(facts);
    return { found: layout, confinement: confinementOf(layout) };
  },

  async confine(layout, plan, launch) {
    const { sandboxRunner } = await import("./runner");
    const { protectProject } = await import("./exit-check");
    const { announceAtExit } = await import("./pending/summary");
    announceAtExit(launch.supervisor, launch.facts.recognition?.agent.commands[0] ?? "the command");
    // Without a plan this is for `init_script`.
    if (layout.roots.length > 0) protectProject(layout, launch, plan !== undefined);
    return sandboxRunner(layout, plan, launch);
  },

  update: async (change, launch) => (await import("./update")).updateSandbox(change, launch),

  checks: async () => (await import("./checks")).SANDBOX_CHECKS,
};
