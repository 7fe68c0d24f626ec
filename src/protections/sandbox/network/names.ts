// Lets a client that knows no proxy reach an allowed host. envgate answers its look-up with a loopback address for that
// name alone, and listens there on the allowed ports. No question leaves the machine.

import type { RemoteInfo, Socket as UdpSocket } from "node:dgram";
import { mkdtempSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { hostname } from "node:os";
import { join } from "node:path";
import { AUTHORITATIVE_ANSWER, decode, encode, RECURSION_AVAILABLE } from "dns-packet";
import { emptyEnv } from "../../../policy/env-builder";
import { realPathOf, tryReadText } from "../../../system/files";
import { query } from "../../../system/helper";
import { acceptAndForward } from "../../../system/loopback";
import { say, warn } from "../../../system/messages";
import type { AllowedHosts } from "../../launch-context";
import type { Mount } from "../mounts";
import type { NetworkHelper } from "./helper";

/** The second is systemd's, which shows through if the machine's own resolv.conf is replaced during the launch. */
const NAME_SERVERS = ["127.0.0.1", "127.0.0.53"];
/** A wildcard has no end of names, and each takes a listener for each port. */
const MOST_NAMES = 100;
const FIRST_ADDRESS = 0x7f4d0001;
const [FAILED, NO_SUCH_NAME] = [2, 3];

const withoutBrackets = (address: string): string => address.replace(/[[\]]/g, "");

interface Host {
  readonly address: string;
  /** By port, the function that ends its listener. */
  readonly listeners: Map<number, Promise<(() => void) | undefined>>;
}

/** The machine's own files would lead an allowed name to an address that the sandbox cannot reach. */
export function resolverMounts(allowed: AllowedHosts, parent: string): Mount[] {
  const lines = `${tryReadText("/etc/hosts") ?? ""}\n127.0.0.1 localhost ${hostname()}`.split("\n");
  const ownHosts = lines.flatMap((line) => {
    const [address = "", ...names] = line.replace(/#.*/, "").trim().split(/\s+/);
    const kept = names.filter((name) => allowed.portsOf(name.toLowerCase()).length === 0);
    return /^(127\.|::1$)/.test(address) && kept.length > 0 ? `${address} ${kept.join(" ")}\n` : [];
  });
  const files = {
    hosts: ownHosts.join(""),
    "resolv.conf": `nameserver ${NAME_SERVERS[0]}\nsearch .\n`,
  };
  const folder = mkdtempSync(join(parent, "resolver-"));
  return Object.entries(files).flatMap(([name, text]): Mount[] => {
    const [path, source] = [realPathOf(`/etc/${name}`), join(folder, name)];
    writeFileSync(source, text);
    return path ? [{ kind: "read", path, source }] : [];
  });
}

export class Names {
  /** The one that was last asked for comes last. */
  readonly #byName = new Map<string, Host>();
  readonly #byAddress = new Map<string, Host>();
  readonly #servers: UdpSocket[] = [];
  /** A client that tries another port is refused by the kernel, unseen. All that shows is a look-up with no connection. */
  readonly #connected = new Set<string>();
  #count = 0;

  /** `addAddress` is the command that gives the sandbox's network an address, if `ip` is installed. */
  constructor(
    private readonly helper: NetworkHelper,
    private readonly allowed: AllowedHosts,
    private readonly addAddress: readonly string[] | undefined,
  ) {}

  async start(): Promise<void> {
    for (const host of NAME_SERVERS) {
      const server = await this.helper.bindUdp({ host, port: 53 });
      if (!server)
        return warn("this system lets the sandbox have no name server, so only clients of the proxy reach a host.");
      this.#servers.push(server.on("error", () => {}));
      // What cannot be read gets no answer.
      server.on("message", (message, from) => this.#answer(server, message, from).catch(() => {}));
    }
  }

  /** False if no port could be opened. */
  async #listen({ address, listeners }: Host, name: string): Promise<boolean> {
    for (const port of this.allowed.portsOf(name)) {
      if (listeners.has(port)) continue;
      const accept = (socket: Socket): void => {
        this.#connected.add(address);
        this.allowed.accept(socket, { name, port });
      };
      const listening = this.helper.listen({ host: withoutBrackets(address), port }).then((server) => {
        // A server of the command's own may have the port for now.
        if (!server) listeners.delete(port);
        return server && acceptAndForward(server, port, accept);
      });
      listeners.set(port, listening);
    }
    return (await Promise.all(listeners.values())).some(Boolean);
  }

  #hostFor(name: string): Host {
    const number = Buffer.alloc(4);
    number.writeUInt32BE(FIRST_ADDRESS + this.#count);
    const host = this.#byName.get(name) ?? { address: number.join("."), listeners: new Map() };
    if (!this.#byName.delete(name)) this.#count++;
    this.#byName.set(name, host);
    for (const [oldest, it] of [...this.#byName].slice(0, -MOST_NAMES)) {
      this.#byName.delete(oldest);
      closeAll(it);
    }
    return host;
  }

  async #answer(server: UdpSocket, message: Buffer, from: RemoteInfo): Promise<void> {
    const { id, questions = [] } = decode(message);
    const [question] = questions;
    if (!question) return;
    const name = question.name.toLowerCase();
    const host = this.allowed.portsOf(name).length > 0 ? this.#hostFor(name) : undefined;
    if (!host && question.type === "A") this.allowed.noteRefused(name);
    const code = !host ? NO_SUCH_NAME : (await this.#listen(host, name)) ? 0 : FAILED;
    const hasAddress = host && code === 0 && question.type === "A";
    const answers = hasAddress ? [{ type: "A" as const, name: question.name, ttl: 0, data: host.address }] : [];
    const flags = AUTHORITATIVE_ANSWER | RECURSION_AVAILABLE | code;
    server.send(encode({ id, type: "response", flags, questions: [question], answers }), from.port, from.address);
  }

  /** An entry that is an address is never looked up, so the sandbox's network is given that very address. */
  async openAddresses(): Promise<void> {
    for (const address of this.allowed.addresses()) {
      const host = this.#byAddress.get(address) ?? { address, listeners: new Map() };
      const argv = this.addAddress && [...this.addAddress, withoutBrackets(address), "dev", "lo"];
      if (argv && !this.#byAddress.has(address))
        await query({ program: argv[0] ?? "", argv, env: emptyEnv(), cwd: "/" });
      this.#byAddress.set(address, host);
      if (!(await this.#listen(host, address)))
        warn(
          `only clients of the proxy can reach ${address}. For the others, install iproute2, or allow the host's name.`,
        );
    }
  }

  close(): void {
    const [unreached] = [...this.#byName].find(([, { address }]) => !this.#connected.has(address)) ?? [];
    const ports = unreached ? this.allowed.portsOf(unreached).join(" or ") : "";
    if (ports)
      say(`${unreached} was looked up, but not reached on port ${ports}. For another: envgate allow ${unreached}:PORT`);
    for (const server of this.#servers) server.close();
    for (const host of [...this.#byName.values(), ...this.#byAddress.values()]) closeAll(host);
  }
}

function closeAll({ listeners }: Host): void {
  for (const listener of listeners.values()) void listener.then((close) => close?.());
}
