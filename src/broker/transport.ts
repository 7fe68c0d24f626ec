// How the broker reaches an upstream: directly or through the user's proxy, trusting the user's certificates.
import http from "node:http";
import { join } from "node:path";
import type { Route } from "../policy/broker";
import { listFolder, peekText } from "../system/files";

export interface Transport {
  request(url: URL, options: http.RequestOptions): http.ClientRequest;
}

function certificatesIn(authorities: readonly string[]): string[] {
  const files = authorities.flatMap((path) => [path, ...listFolder(path).map((name) => join(path, name))]);
  return files.flatMap(
    (file) => peekText(file)?.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [],
  );
}

export async function transportFor({ baseUrl, proxy }: Route, authorities: readonly string[]): Promise<Transport> {
  const isSecure = new URL(baseUrl).protocol === "https:";
  const client = isSecure ? await import("node:https") : http;
  const tls = authorities.length > 0 ? await import("node:tls") : undefined;
  const trust = tls && {
    secureContext: tls.createSecureContext({ ca: [...tls.rootCertificates, ...certificatesIn(authorities)] }),
  };
  const options = { keepAlive: true, ...trust };

  let agent: http.Agent;
  if (!proxy) agent = new client.Agent(options);
  else if (isSecure) agent = new (await import("https-proxy-agent")).HttpsProxyAgent(proxy.reveal(), options);
  else agent = new (await import("http-proxy-agent")).HttpProxyAgent(proxy.reveal(), options);
  return { request: (url, more) => client.request(url, { ...trust, ...more, agent }) };
}
