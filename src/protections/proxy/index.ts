// What stands between the agent and the network. The broker holds the agent's key, and gives it a placeholder.
// The mask takes secrets out of the requests that go through the broker.
import { warn } from "../../system/messages";
import { randomHex } from "../../system/random";
import { wantsMask } from "../facts";
import type { Protection } from "../protection";
import type { BrokerAddress } from "./broker/plan";
import type { Broker } from "./broker/server";
import type { Mask } from "./mask/mask";
import type { ProxyPlan } from "./plan";
import { PROXY_OPTIONS, PROXY_SETTINGS, type ProxySettings, withMaskTrait } from "./settings";

declare module "../../policy/decision" {
  interface ProtectionRules {
    "broker-no-proxy": true;
    "mask-sign-in": true;
  }
}

interface RunningBroker extends BrokerAddress {
  readonly server: Broker;
  readonly Mask: typeof Mask | undefined;
}

export const proxy: Protection<ProxySettings, ProxyPlan | undefined, RunningBroker, undefined> = {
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

  async start(plan, { supervisor }) {
    if (!plan) return undefined;
    const { Broker } = await import("./broker/server");
    const server = new Broker();
    supervisor.defer(() => server.close());
    const Mask = plan.mask && (await import("./mask/mask")).Mask;
    return { server, Mask, origin: await server.listen(), nonce: randomHex(24), pathNonce: randomHex(16) };
  },

  async activate(plan, { server, Mask }, context) {
    if (!plan) return;
    const mask = plan.mask && Mask && new Mask(plan.mask, context);
    if (mask) context.supervisor.defer(() => mask.close());
    await mask?.start();
    const Answerer = plan.hooks && (await import("./hooks/answerer")).HookAnswerer;
    const hooks = plan.hooks && mask && Answerer && new Answerer(plan.hooks, mask, () => server.hasSeenRequest);
    if (hooks) context.supervisor.defer(() => hooks.close());
    if (mask) context.maskBody = (request, isModelRoute) => server.maskForProxy(request, mask, isModelRoute);
    context.supervisor.defer(() => {
      const hasWorked = context.supervisor.outcome?.code === 0;
      if (plan.bypassWarning && hasWorked && !server.hasSeenRequest) warn(plan.bypassWarning);
    });
    server.serve(plan, context.recorder, mask, hooks);
  },
};
