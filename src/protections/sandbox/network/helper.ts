// Starts the helper that runs in the holder's network, and has it make sockets there. envgate then serves them itself.
import type { Socket as UdpSocket } from "node:dgram";
import type { Server, Socket } from "node:net";
import { join } from "node:path";
import { emptyEnv } from "../../../policy/env-builder";
import { type ChildProcess, startProcess } from "../../../system/spawn";
import type { LaunchContext } from "../../launch-context";
import type { Holder } from "../holder/holder";
import type { Endpoint, HelperRequest, Numbered } from "./messages";

/** Each method gives undefined if the socket cannot be made. */
export class NetworkHelper {
  readonly #child: ChildProcess;
  readonly #waiting = new Map<number, (socket: unknown) => void>();
  #count = 0;

  constructor({ enter }: Holder, { facts: { self }, supervisor }: LaunchContext) {
    const argv = [...enter, self.node, join(self.dist, "network.cjs")];
    const invocation = { program: argv[0] ?? "", argv, env: emptyEnv(), cwd: "/" };
    // Detached, or the terminal's Ctrl-C would end it.
    this.#child = startProcess(invocation, ["ignore", "ignore", "ignore", "ipc"], true);
    supervisor.defer(() => void this.#child.kill("SIGKILL"));
    const giveUp = (): void => {
      for (const id of this.#waiting.keys()) this.#answer(id, undefined);
    };
    this.#child.on("error", giveUp).on("exit", giveUp);
    this.#child.on("message", ({ id }: Numbered, socket) => this.#answer(id, socket));
  }

  #answer(id: number, socket: unknown): void {
    this.#waiting.get(id)?.(socket);
    this.#waiting.delete(id);
  }

  #ask<Result>(request: HelperRequest, server?: Server): Promise<Result | undefined> {
    const id = this.#count++;
    return new Promise((resolve) => {
      this.#waiting.set(id, (socket) => resolve(socket as Result | undefined));
      this.#child.send({ id, ...request }, server);
    });
  }

  listen = (listen: Endpoint): Promise<Server | undefined> => this.#ask({ listen });

  bindUdp = (bindUdp: Endpoint): Promise<UdpSocket | undefined> => this.#ask({ bindUdp });

  connect = (connect: number): Promise<Socket | undefined> => this.#ask({ connect });

  publish = (publish: number, server: Server): Promise<unknown> => this.#ask({ publish }, server);
}
