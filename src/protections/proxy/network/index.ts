// The proxy for the command's own connections. It puts a bound secret into requests to that secret's hosts, and
// under an allowlist it is the only way out.
import type { Protection } from "../../protection";
import { type NetworkPlan, planNetwork } from "./plan";
import { NETWORK_OPTIONS, NETWORK_SETTINGS, type NetworkSettings, withAllowlistTrait } from "./settings";
import type { RunningProxy } from "./start";

declare module "../../../policy/decision" {
  interface ProtectionRules {
    network: true;
  }
}

export const network: Protection<NetworkSettings, NetworkPlan | undefined, RunningProxy, undefined> = {
  id: "network",
  settings: NETWORK_SETTINGS,
  options: NETWORK_OPTIONS,
  rules: { network: { toChange: "launch with no grant, bound secret or allowlist" } },
  completeProfile: withAllowlistTrait,

  plan: planNetwork,

  start: async (plan, launch) => plan && (await import("./start")).startProxy(plan, launch),

  activate(plan, running) {
    if (plan) running.serve(plan);
  },
};
