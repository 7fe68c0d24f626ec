// MCP servers and a browser that run outside the agent, so that it never holds their credentials.
import type { Protection } from "../protection";
import type { RunningGate, ToolsPlan } from "./plan";
import { BROWSER_OPTION, TOOLS_SETTINGS, type ToolsSettings } from "./settings";

export const tools: Protection<ToolsSettings, ToolsPlan, RunningGate, undefined> = {
  id: "tools",
  settings: TOOLS_SETTINGS,
  options: [BROWSER_OPTION],

  completeProfile(profile) {
    const sources = Object.values(profile.tools).flatMap(({ secrets = {} }) => Object.values(secrets));
    const helperSecrets = [...profile.traits.helperSecrets, ...sources];
    return { ...profile, traits: { ...profile.traits, helperSecrets } };
  },

  probeSettings: () => ({ tools: {}, browser: { enabled: false, path: "" } }),

  isOn: ({ profile }) => profile.browser.enabled || Object.keys(profile.tools).length > 0,
  planOff: () => ({
    plan: { tools: [] },
    ratings: [{ id: "tools", strength: "off", reason: "no tool server is configured" }],
    json: { tools: [] },
  }),
  loadPlanner: async () => (await import("./plan")).planTools,

  async start(plan, launch) {
    if (!plan.isGateNeeded) return undefined;
    const { startGate } = await import("./start");
    return startGate(plan, launch);
  },

  checks: async () => (await import("./checks")).TOOLS_CHECKS,
};
