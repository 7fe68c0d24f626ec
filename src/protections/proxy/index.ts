// What stands between the agent and the network. The broker holds the agent's key, and gives it a placeholder.
// The mask takes secrets out of the requests that go through the broker.
import { wantsMask } from "../facts";
import type { Protection } from "../protection";
import type { ProxyPlan } from "./plan";
import { PROXY_OPTIONS, PROXY_SETTINGS, type ProxySettings, withMaskTrait } from "./settings";
import type { BrokerPort } from "./start";

declare module "../../policy/decision" {
  interface ProtectionRules {
    "broker-no-proxy": true;
    "mask-sign-in": true;
  }
}

export const proxy: Protection<ProxySettings, ProxyPlan | undefined, BrokerPort, undefined> = {
  id: "proxy",
  settings: PROXY_SETTINGS,
  options: PROXY_OPTIONS,
  rules: { "broker-no-proxy": { toChange: "--agent-key pass" }, "mask-sign-in": { toChange: "--agent-key pass" } },
  completeProfile: withMaskTrait,

  isOn: (facts) => wantsMask(facts) || facts.profile.agent_key === "broker",
  planOff: ({ facts }) => ({
    plan: undefined,
    ratings: [
      { id: "broker", strength: "off", reason: `agent_key is ${facts.profile.agent_key}` },
      { id: "mask", strength: "off", reason: "requests go to the model as they are" },
    ],
  }),
  loadPlanner: async () => (await import("./plan")).planProxy,

  start: async (plan, context) => plan && (await import("./start")).openPort(context),
  activate: async (plan, port, context) => plan && (await import("./start")).serveWhenStarted(plan, port, context),
};
