// What stands between the agent and the network. The broker holds the agent's key, and gives it a placeholder.
import { randomHex } from "../../system/random";
import type { Protection } from "../protection";
import { type BrokerAddress, type BrokerPlan, planBroker } from "./broker/plan";
import type { Broker } from "./broker/server";

declare module "../../policy/decision" {
  interface ProtectionRules {
    "broker-no-proxy": true;
  }
}

interface RunningBroker extends BrokerAddress {
  readonly server: Broker;
}

/** Its one setting, `agent_key`, is the policy's, since the rules decide which variables the broker holds. */
export const proxy: Protection<unknown, BrokerPlan | undefined, RunningBroker, undefined> = {
  id: "proxy",
  settings: {},
  rules: { "broker-no-proxy": { toChange: "--agent-key pass" } },

  plan: planBroker,

  async start(plan, { supervisor }) {
    if (!plan) return undefined;
    const { Broker } = await import("./broker/server");
    const server = new Broker();
    supervisor.defer(() => server.close());
    return { server, origin: await server.listen(), nonce: randomHex(24) };
  },

  activate(plan, { server }, { recorder }) {
    if (plan) server.serve(plan, recorder);
  },
};
