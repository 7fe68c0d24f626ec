import { say } from "../../../system/messages";
import { randomHex } from "../../../system/random";
import type { LaunchContext } from "../../launch-context";
import { certificatesIn, systemCertificates } from "../forward/authorities";
import { Listener } from "../forward/listener";
import type { Authority } from "./authority";
import { ConnectionLog } from "./connection-log";
import { Inspector } from "./inspector";
import type { NetworkPlan, ProxyAddress } from "./plan";
import { ProxyRouter } from "./router";
import type { Trust } from "./trust";

export interface RunningProxy extends ProxyAddress {
  /** Call it again when the plan changes. */
  serve(plan: NetworkPlan): void;
  /** The last grant is gone. Commands may still use the proxy, so it goes on with no secret. */
  withdraw(): void;
  /** The same proxy, with a further authority if the plan opens other hosts than before. */
  renewed(plan: NetworkPlan): Promise<RunningProxy>;
}

function certificatesFor(trust: Trust, authorities: readonly Authority[]): ProxyAddress["certificates"] {
  const roots =
    trust.system.length > 0 ? certificatesIn(trust.system) : process.getBuiltinModule("node:tls").rootCertificates;
  const extra = [...certificatesIn(trust.command), ...authorities.map(({ certificate }) => certificate)];
  const joined = (certificates: readonly string[]): string => `${[...new Set(certificates)].join("\n")}\n`;
  return { bundle: joined([...roots, ...systemCertificates(), ...extra]), extra: joined(extra) };
}

export async function startProxy(first: NetworkPlan, launch: LaunchContext): Promise<RunningProxy> {
  const { supervisor, recorder, ownServers } = launch;
  const log = new ConnectionLog(recorder);
  const password = randomHex(24);
  const listener = new Listener();
  supervisor.defer(() => {
    listener.close();
    log.close();
    const refused = log.refusedLine();
    if (refused) say(refused);
  });
  const port = await listener.listen();
  ownServers.set(port, (socket) => listener.accept(socket.setNoDelay()));
  const authorities: Authority[] = [];
  let vouchedFor: string | undefined;
  let router: ProxyRouter | undefined;

  function serve(plan: NetworkPlan): void {
    const authority = authorities.at(-1);
    const isFirst = router === undefined;
    const inspector = isFirst ? plan.inspection && new Inspector(plan.inspection, plan.maskedMark, launch) : undefined;
    router ??= new ProxyRouter(plan, authority, password, log, inspector);
    if (isFirst) router.serve(listener);
    else router.update(plan, authority);
  }

  const withdraw = (): void => router?.update({ ...first, bindings: [] }, authorities.at(-1));

  async function renewed({ opened, trust, inspection }: NetworkPlan): Promise<RunningProxy> {
    const hosts = inspection?.discovery ? undefined : opened;
    const names = String(hosts?.map(({ name }) => name));
    if (trust && names !== vouchedFor) {
      authorities.push(new (await import("./authority")).Authority(hosts));
      vouchedFor = names;
    }
    return { port, password, certificates: trust && certificatesFor(trust, authorities), serve, withdraw, renewed };
  }

  return renewed(first);
}
