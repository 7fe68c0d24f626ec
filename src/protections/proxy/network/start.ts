import { createServer } from "node:net";
import { closerOf, listenOnLoopback } from "../../../system/loopback";
import { say, warn } from "../../../system/messages";
import { randomHex } from "../../../system/random";
import type { LaunchContext } from "../../launch-context";
import { certificatesIn, systemCertificates } from "../forward/authorities";
import { Listener } from "../forward/listener";
import type { Authority } from "./authority";
import { ConnectionLog } from "./connection-log";
import { parseTarget } from "./host-pattern";
import { Inspector } from "./inspector";
import { isFromThisUser, javaCertificates, trustStoreOf } from "./java";
import { type NetworkPlan, PROXY_USER, type ProxyAddress } from "./plan";
import { Renewals } from "./renewals";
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

function certificatesFor(
  trust: Trust,
  authorities: readonly Authority[],
  javasOwn: readonly string[] | undefined,
): ProxyAddress["certificates"] {
  const roots =
    trust.system.length > 0 ? certificatesIn(trust.system) : process.getBuiltinModule("node:tls").rootCertificates;
  const extra = [...certificatesIn(trust.command), ...authorities.map(({ certificate }) => certificate)];
  const bundle = [...roots, ...systemCertificates(), ...extra];
  const joined = (certificates: readonly string[]): string => `${[...new Set(certificates)].join("\n")}\n`;
  const java = javasOwn ? trustStoreOf([...javasOwn, ...bundle]).toString("base64") : "";
  return { bundle: joined(bundle), extra: joined(extra), java };
}

export async function startProxy(first: NetworkPlan, launch: LaunchContext): Promise<RunningProxy> {
  const { supervisor, recorder, ownServers } = launch;
  const log = new ConnectionLog(recorder);
  const renewals = new Renewals(launch);
  const passwords = { command: randomHex(24), browser: randomHex(24) };
  const listener = new Listener();
  supervisor.defer(() => {
    listener.close();
    log.close();
    const refused = log.refusedLine();
    if (refused) say(refused);
    const unswapped = log.unswappedLine();
    if (unswapped) warn(unswapped);
    for (const failure of renewals.failures.values()) warn(`after a 401, ${failure}`);
  });
  const port = await listener.listen();
  ownServers.set(port, (socket) => listener.accept(socket.setNoDelay()));
  const authorities: Authority[] = [];
  let vouchedFor: string | undefined;
  let router: ProxyRouter | undefined;

  let javaPort: number | undefined;
  if (first.allowlist) {
    launch.allowedHosts = {
      browserProxy: { server: `http://127.0.0.1:${port}`, username: PROXY_USER, password: passwords.browser },
      portsOf: (name) => router?.portsOf(name) ?? [],
      addresses: () => router?.addresses() ?? [],
      accept: (socket, target) => router?.acceptDirect(socket.setNoDelay(), target),
      // Programs look up their own machine, and names of a search list, as a matter of course.
      noteRefused: (name) => name.includes(".") && parseTarget(name, 443) && log.host(name, false),
    };
  }

  function serve(plan: NetworkPlan): void {
    const authority = authorities.at(-1);
    if (router) return void router.update(plan, authority);
    const inspector = plan.inspection && new Inspector(plan.inspection, plan.maskedMark, launch);
    router = new ProxyRouter(plan, authority, { passwords, listener, log, renewals, inspector, launch });
  }

  function listenForJava(): Promise<number> {
    const server = createServer({ noDelay: true, allowHalfOpen: true }, (socket) =>
      router && isFromThisUser(socket.remotePort, socket.localPort ?? 0) ? router.acceptJava(socket) : socket.destroy(),
    );
    supervisor.defer(closerOf(server));
    return listenOnLoopback(server, "proxy");
  }

  const withdraw = (): void => router?.update({ ...first, bindings: [] }, authorities.at(-1));

  async function renewed({ opened, trust, inspection, java }: NetworkPlan): Promise<RunningProxy> {
    const hosts = inspection?.discovery ? undefined : opened;
    const names = String(hosts?.map(({ name }) => name));
    if (trust && names !== vouchedFor) {
      authorities.push(new (await import("./authority")).Authority(hosts));
      vouchedFor = names;
    }
    if (java?.needsPort) javaPort ??= await listenForJava();
    const javasOwn = java && (await javaCertificates(launch.facts, java.home));
    const certificates = trust && certificatesFor(trust, authorities, javasOwn);
    return { port, password: passwords.command, javaPort, certificates, serve, withdraw, renewed };
  }

  return renewed(first);
}
