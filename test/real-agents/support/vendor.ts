import { makeWorld } from "../../support/world";
import { HOME, type MachineOptions } from "./machine";

const HOSTS = [
  "api.anthropic.com",
  "api.openai.com",
  "generativelanguage.googleapis.com",
  "chatgpt.com",
  "gateway.corp.test",
  "api.github.com",
  "api.business.githubcopilot.com",
];

/** Has the mock answer under the vendors' own names, inside the machine. Agents act differently behind a base URL. */
export function mockVendor(): Required<Pick<MachineOptions, "vendor" | "env" | "files">> {
  const world = makeWorld();
  const create = "req -x509 -newkey rsa:2048 -nodes -days 2";
  const names = HOSTS.map((host) => `DNS:${host}`).join(",");
  for (const command of [
    `${create} -keyout ca.key -out ca -subj /CN=authority`,
    `${create} -keyout key -out cert -subj /CN=vendor -CA ca -CAkey ca.key -addext subjectAltName=${names} -addext basicConstraints=CA:FALSE`,
  ]) {
    const { status, stderr } = world.exec("openssl", command.split(" "));
    if (status !== 0) throw new Error(`openssl failed: ${stderr}`);
  }
  const authority = `${HOME}/authority.crt`;
  return {
    vendor: { hosts: HOSTS, key: world.read("project/key"), cert: world.read("project/cert") },
    env: { NODE_EXTRA_CA_CERTS: authority, SSL_CERT_FILE: authority },
    files: { "home/authority.crt": world.read("project/ca") },
  };
}
