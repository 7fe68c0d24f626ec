// Lends the command a sign-in without its token. The network's proxy swaps each placeholder at its hosts.
import type { Protection } from "../../protection";
import type { GrantsPlan } from "./plan";
import { GRANT_OPTION, GRANT_SETTINGS, type GrantSettings, hasGrants } from "./settings";
import type { Started } from "./started";

declare module "../../../policy/decision" {
  interface ProtectionRules {
    grant: true;
  }
}

export const grants: Protection<GrantSettings, GrantsPlan | undefined, Started, undefined> = {
  id: "grants",
  settings: GRANT_SETTINGS,
  options: [GRANT_OPTION],
  rules: { grant: { toChange: "take out the grant, or the secret's hosts" } },
  probeSettings: () => ({ grants: [] }),
  isOn: ({ profile }) => hasGrants(profile),
  planOff: () => ({ plan: undefined, json: { grants: [] } }),
  loadPlanner: async () => (await import("./plan")).planGrants,
  start: async (plan, launch) => plan && (await import("./start")).startGrants(plan, launch),
  restart: async (plan, running, launch) => plan && (await import("./start")).restartGrants(plan, running, launch),
  // Its variables and files are all that changes, and the proxy takes its secrets.
  update() {},
};
