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
  serve(plan: NetworkPlan): void;
}

function certificatesFor(trust: Trust, authority: Authority): ProxyAddress["certificates"] {
  const roots =
    trust.system.length > 0 ? certificatesIn(trust.system) : process.getBuiltinModule("node:tls").rootCertificates;
  const extra = [...certificatesIn(trust.command), authority.certificate];
  const joined = (certificates: readonly string[]): string => `${[...new Set(certificates)].join("\n")}\n`;
  return { bundle: joined([...roots, ...systemCertificates(), ...extra]), extra: joined(extra) };
}

export async function startProxy(
  { opened, trust, inspection }: NetworkPlan,
  launch: LaunchContext,
): Promise<RunningProxy> {
  const { supervisor, recorder, ownServers } = launch;
  const log = new ConnectionLog(recorder);
  const password = randomHex(24);
  const listener = new Listener("proxy");
  supervisor.defer(() => {
    listener.close();
    log.close();
    const refused = log.refusedLine();
    if (refused) say(refused);
  });
  const port = await listener.listen();
  ownServers.set(port, (socket) => listener.accept(socket.setNoDelay()));
  const authority = trust && new (await import("./authority")).Authority(inspection?.discovery ? undefined : opened);
  return {
    port,
    password,
    certificates: trust && authority && certificatesFor(trust, authority),
    serve: (plan) => {
      const inspector = plan.inspection && new Inspector(plan.inspection, plan.maskedMark, launch);
      new ProxyRouter(plan, authority, password, log, inspector).serve(listener);
    },
  };
}
