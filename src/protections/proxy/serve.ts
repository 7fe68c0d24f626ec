// Puts the broker, the mask and the hooks of one launch together.
import type { Socket } from "node:net";
import { warn } from "../../system/messages";
import type { LaunchContext } from "../launch-context";
import { Broker } from "./broker/server";
import { HookAnswerer } from "./hooks/answerer";
import { Mask } from "./mask/mask";
import type { ProxyPlan } from "./plan";

export interface Serving {
  readonly mask: Mask | undefined;
  readonly maskBody: NonNullable<LaunchContext["maskBody"]>;
  accept(socket: Socket): void;
  close(): Promise<void>;
}

/** `startedAt` is a time before the agent started. */
export function serve(plan: ProxyPlan, context: LaunchContext, startedAt: number): Serving {
  const broker = new Broker();
  const mask = plan.mask && new Mask(plan.mask, context, startedAt);
  const hooks = plan.hooks && mask && new HookAnswerer(plan.hooks, mask, () => broker.hasSeenRequest);
  broker.serve(plan, context.recorder, mask, hooks);
  return {
    mask,
    maskBody: (request, isModelRoute) => broker.maskForProxy(request, mask, isModelRoute),
    accept: (socket) => broker.accept(socket),
    async close() {
      const hasWorked = context.supervisor.outcome?.code === 0;
      if (plan.bypassWarning && hasWorked && !broker.hasSeenRequest) warn(plan.bypassWarning);
      hooks?.close();
      broker.close();
      await mask?.close();
    },
  };
}
