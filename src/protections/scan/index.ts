// A hook in the agent that has Tirith scan each shell command before it runs.
import type { Protection } from "../protection";
import type { RunningScan, ScanPlan } from "./plan";
import { SCAN_OPTION, SCAN_SETTINGS, type ScanSettings, tirithVariables } from "./settings";

export const scan: Protection<ScanSettings, ScanPlan, RunningScan, undefined> = {
  id: "scan",
  settings: SCAN_SETTINGS,
  options: [SCAN_OPTION],
  settingsFromEnvironment: tirithVariables,
  probeSettings: ({ scan }) => ({ scan: { ...scan, enabled: false } }),

  isOn: ({ profile }) => profile.scan.enabled,
  planOff: () => ({
    plan: {},
    ratings: [{ id: "scan", strength: "off", reason: "--scan turns it on" }],
    auditFields: { scan: null },
  }),
  loadPlanner: async () => (await import("./plan")).planScan,

  async start({ dialect }, launch) {
    if (!dialect) return undefined;
    const { startScanner } = await import("./start");
    return startScanner(dialect, launch);
  },

  checks: async () => (await import("./checks")).SCAN_CHECKS,
};
