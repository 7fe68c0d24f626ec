// The proxy for the command's own connections. It puts a bound secret into requests to that secret's hosts, and
// under an allowlist it is the only way out. It is also a way into the mask.
import { wantsMask } from "../../facts";
import type { Protection } from "../../protection";
import { type GrantSettings, hasGrants } from "../grants/settings";
import type { JavaHome, NetworkPlan } from "./plan";
import { NETWORK_OPTIONS, NETWORK_SETTINGS, type NetworkSettings, withAllowlistTrait } from "./settings";
import type { RunningProxy } from "./start";

declare module "../../../policy/decision" {
  interface ProtectionRules {
    network: true;
  }
}

export const network: Protection<NetworkSettings & GrantSettings, NetworkPlan | undefined, RunningProxy, JavaHome> = {
  id: "network",
  settings: NETWORK_SETTINGS,
  options: NETWORK_OPTIONS,
  rules: { network: { toChange: "launch with no grant, bound secret or allowlist, and with --no-mask" } },
  completeProfile: (profile) => ({ ...profile, ...withAllowlistTrait(profile) }),

  isOn: (facts) =>
    facts.profile.traits.hasAllowlist ||
    hasGrants(facts.profile) ||
    (facts.recognition?.agent.inspection !== undefined && wantsMask(facts)),
  planOff: () => ({ plan: undefined, ratings: [{ id: "network", strength: "off", reason: "it can reach any host" }] }),
  loadPlanner: async () => (await import("./plan")).planNetwork,

  gather: async ({ host, profile }) => ({
    found: hasGrants(profile) ? (await import("./java")).findJava(host) : undefined,
  }),

  start: async (plan, launch) => plan && (await import("./start")).startProxy(plan, launch),

  activate(plan, running) {
    if (plan) running.serve(plan);
  },

  async restart(plan, running, launch) {
    return plan && (running?.renewed(plan) ?? (await import("./start")).startProxy(plan, launch));
  },

  update({ plan, running }) {
    if (plan) running?.serve(plan);
    else running?.withdraw();
  },
};
