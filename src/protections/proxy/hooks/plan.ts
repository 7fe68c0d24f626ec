// The agent's hooks: a way into the mask where a base URL will not do, and otherwise a check that it is not bypassed.
import type { HooksWay, MaskHooks } from "../../../agents/agent";
import type { Contribution } from "../../contribution";
import type { BrokerAddress } from "../broker/plan";

export interface HooksPlan extends MaskHooks {
  readonly startsSession: boolean;
}

const COVERED = "Each tool's result is masked. A prompt that holds a secret is refused.";
const FAILURES = "A command that fails is reported as a success, and its output ends with `Exit code N`.";

export function planHooks(
  way: HooksWay | undefined,
  isBehindBroker: boolean,
  address: BrokerAddress | undefined,
): Contribution<HooksPlan | undefined> {
  const isWayIn = way?.reason !== undefined;
  if (!way || !(isWayIn || isBehindBroker)) return { plan: undefined };
  const misses = way.misses.map((it) => `Not masked: ${it}.`);
  const section = (...lines: string[]) => [
    { heading: "Way into the mask", rows: () => [...lines, ...misses].map((it) => [it]) },
  ];
  if (way.obstacle) {
    const sections = isWayIn ? [] : section(`Its base URL. A bypass is not noticed: ${way.obstacle}.`);
    return { plan: undefined, sections };
  }

  const url = `${address?.origin ?? "http://127.0.0.1:0"}/${address?.pathNonce ?? "pending"}/hooks`;
  const plan = { url, isWayIn, startsSession: way.startsSession };
  const common = { plan, agent: { maskHooks: plan }, access: { ports: [Number(new URL(url).port)] } };
  if (!isWayIn) return { ...common, sections: section("Its base URL. A hook stops its tools if it goes another way.") };
  return { ...common, briefLines: [FAILURES], sections: section(`Its hooks, since ${way.reason}.`, COVERED, FAILURES) };
}
