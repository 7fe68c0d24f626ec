// How the broker reaches an upstream: directly or through the user's proxy, trusting the user's certificates.
import http from "node:http";
import { join } from "node:path";
import type { ConnectionOptions } from "node:tls";
import { listFolder, tryReadText } from "../../../system/files";
import type { Route } from "./plan";

export interface Transport {
  request(url: URL, options: http.RequestOptions): http.ClientRequest;
}

export function certificatesIn(authorities: readonly string[]): string[] {
  const files = authorities.flatMap((path) => [path, ...listFolder(path).map((name) => join(path, name))]);
  return files.flatMap(
    (file) => tryReadText(file)?.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [],
  );
}

async function trusting(authorities: readonly string[]): Promise<ConnectionOptions> {
  const tls = await import("node:tls");
  return { secureContext: tls.createSecureContext({ ca: [...tls.rootCertificates, ...certificatesIn(authorities)] }) };
}

/** In a proxy's tunnel to an IP address, Node would check the certificate against "localhost". */
async function expecting(hostname: string): Promise<ConnectionOptions> {
  const tls = await import("node:tls");
  return {
    checkServerIdentity: (_, certificate) => tls.checkServerIdentity(hostname.replace(/^\[|\]$/g, ""), certificate),
  };
}

export async function transportFor(
  { protocol, hostname }: URL,
  proxy: Route["proxy"],
  authorities: readonly string[],
): Promise<Transport> {
  const isSecure = protocol === "https:";
  const client = isSecure ? await import("node:https") : http;
  const trust = authorities.length > 0 ? await trusting(authorities) : {};
  const options = { keepAlive: true, ...trust };

  let agent: http.Agent;
  if (!proxy) agent = new client.Agent(options);
  else if (isSecure) agent = new (await import("https-proxy-agent")).HttpsProxyAgent(proxy.reveal(), options);
  else agent = new (await import("http-proxy-agent")).HttpProxyAgent(proxy.reveal(), options);
  const identity = proxy && isSecure ? await expecting(hostname) : {};
  return { request: (url, more) => client.request(url, { ...trust, ...identity, ...more, agent }) };
}
